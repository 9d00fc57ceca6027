package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func (s *site) close(queue string, closure routing.Closure) {
	s.t.Helper()
	s.do(func(c *routing.Change) error { return c.Close(queue, closure) })
}

func (s *site) expectTurnedAway(queue string, want routing.Destination) {
	s.t.Helper()
	to, outcome := s.Admit(queue, "", s.now, false)
	require.Equal(s.t, []any{want, routing.QueueClosed, false}, []any{to, outcome, s.Open(queue, s.now)})
}

func (s *site) expectAdmitted(queue string) {
	s.t.Helper()
	_, outcome := s.Admit(queue, "", s.now, false)
	require.Equal(s.t, []any{routing.Outcome(""), true}, []any{outcome, s.Open(queue, s.now)})
}

func TestAClosedQueueTurnsNewcomersAwayUntilItReopens(t *testing.T) {
	q := queue("q", nil)
	q.Closed = routing.Destination{Sound: "night.wav", Transfer: "9000"}
	s := newSite(t, q, queue("other", nil))

	s.close("q", routing.Closure{})
	s.expectTurnedAway("q", q.Closed)
	s.expectAdmitted("other")
	s.wait(1)
	s.close("q", routing.Closure{To: routing.Destination{Sound: "drill.wav"}})
	s.expectTurnedAway("q", routing.Destination{Sound: "drill.wav", Transfer: "9000"})
	require.Equal(t, epoch, s.Setup().Closures["q"].Since)
	for range 2 {
		s.do(func(c *routing.Change) error { return c.Reopen("q") })
	}
	s.expectAdmitted("q")

	s.close("q", routing.Closure{To: routing.Destination{Queue: "other"}, Until: second(11)})
	s.wait(9)
	s.expectTurnedAway("q", routing.Destination{Queue: "other"})
	s.wait(1)
	s.expectAdmitted("q")
	require.Equal(t, []string{"0 queue.closed", "1 queue.closed", "1 queue.reopened", "1 queue.closed"}, s.story("q"))
}

func TestThoseWaitingStayUnlessTheClosureClearsThem(t *testing.T) {
	s := newSite(t)
	s.call("c1", "q")
	s.close("q", routing.Closure{})
	_, cleared := s.Clears(&s.Contact("c1").Call, s.now)
	require.False(t, cleared)

	s.close("q", routing.Closure{Clear: true, To: routing.Destination{Transfer: "9000"}})
	to, cleared := s.Clears(&s.Contact("c1").Call, s.now)
	require.Equal(t, []any{"9000", true}, []any{to.Transfer, cleared})
	_, cleared = s.Clears(&routing.Call{Queue: "q", Agent: "a1"}, s.now)
	require.False(t, cleared, "a caller who was sent to an agent")
}

func TestAClosureCannotLeadNowhereOrInACircle(t *testing.T) {
	s := newSite(t)
	s.configure(routing.Config{
		Queues:  []routing.Queue{queue("q", nil), queue("other", nil)},
		Numbers: []routing.Number{{Number: "5000", Destination: routing.Destination{Queue: "q"}}},
	}, false)
	s.close("other", routing.Closure{To: routing.Destination{Queue: "q"}, Until: second(5)})
	for _, to := range []routing.Destination{{Queue: "nowhere"}, {Queue: "q"}, {Queue: "other"}, {Transfer: "5000"}} {
		c := s.Begin(s.now)
		require.IsType(t, &routing.ConfigFault{}, c.Close("q", routing.Closure{To: to}), "%+v", to)
		require.True(t, c.Empty())
	}
	require.ErrorIs(t, s.Begin(s.now).Close("nowhere", routing.Closure{}), routing.ErrNoQueue)
	s.wait(5)
	s.close("q", routing.Closure{To: routing.Destination{Queue: "other"}})
}

func TestAClosureOutlastsNewConfigurationsAndAFailover(t *testing.T) {
	q, other, looping := queue("q", nil), queue("other", nil), queue("other", nil)
	looping.Closed = routing.Destination{Queue: "q"}
	to := routing.Destination{Queue: "other", Sound: "drill.wav"}
	for name, c := range map[string]struct {
		queues []routing.Queue
		want   routing.Destination
	}{
		"another queue is added":     {[]routing.Queue{q, other, queue("new", nil)}, to},
		"its destination is removed": {[]routing.Queue{q}, routing.Destination{Sound: "drill.wav"}},
		"its destination leads back": {[]routing.Queue{q, looping}, routing.Destination{Sound: "drill.wav"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, q, other)
			s.wait(1)
			s.close("q", routing.Closure{To: to})
			before := s.failOver(1)
			s.do(func(c *routing.Change) error { c.Restore(before); return nil })
			_, applied := s.configure(routing.Config{Queues: c.queues}, true)
			require.True(t, applied)
			s.expectTurnedAway("q", c.want)

			s.configure(routing.Config{Queues: []routing.Queue{other}}, false)
			s.configure(routing.Config{Queues: []routing.Queue{q, other}}, false)
			s.expectAdmitted("q")
		})
	}
}

func TestExitsAreWhatTheConfigurationAlreadyUses(t *testing.T) {
	q := queue("q", nil)
	q.Music, q.MaxWaitSound, q.Closed = "music.wav", "sorry.wav", routing.Destination{Sound: "night.wav", Transfer: "9000 XML default"}
	config := routing.Config{Queues: []routing.Queue{q}, Numbers: []routing.Number{
		{Number: "5000", Destination: routing.Destination{Menu: &routing.Menu{Prompt: "menu.wav", Options: map[string]routing.Destination{"1": {Sound: "sorry.wav"}, "2": {Sound: "drill.wav"}}}}},
		{Number: "5009", Action: routing.LogIn},
	}}
	sounds, transfers := config.Exits(func(string) bool { return true })
	require.Equal(t, []string{"drill.wav", "night.wav", "sorry.wav"}, sounds)
	require.Equal(t, []string{"5000", "9000 XML default"}, transfers)
}
