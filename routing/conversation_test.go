package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// newConversation has a1 talking to c1, and a2 free.
func newConversation(t *testing.T) *site {
	s := siteWith(t, func(q *routing.Queue) { q.Record, q.WrapUpCodes = "/calls/{leg}.wav", []string{"sold"} })
	s.ready("a1", nil)
	s.ready("a2", nil)
	s.talk("c1", "a1")
	return s
}

func (s *site) consult(agent string) {
	s.do(func(c *routing.Change) error { return c.Consult("c1", agent, "", s.newID()) })
}

func (s *site) endConsult(handOver bool) {
	s.do(func(c *routing.Change) error { return c.EndConsult("c1", handOver) })
}

func (s *site) dismissed() (agents []string) {
	for _, offer := range only(s.Contact("c1").Offers, func(o routing.Offer) bool { return o.Dismissed }) {
		agents = append(agents, offer.Agent)
	}
	return agents
}

func TestAWishIsRecordedOnlyOnceTheSwitchConfirmsIt(t *testing.T) {
	s := newConversation(t)
	for _, on := range []bool{true, false} {
		s.do(func(c *routing.Change) error { return c.Hold("c1", on) })
		s.do(func(c *routing.Change) error { return c.PauseRecording("c1", on) })
		s.wait(1)
		s.conduct("c1", "a1", routing.Answered)
	}
	require.Equal(t, []string{
		"1 contact.held", "1 contact.recording_paused", "2 contact.retrieved", "2 contact.recording_resumed",
	}, s.story("c1")[4:])
	s.end("c1", routing.Completed)
	s.expectAgent("a1", "ready talking c1") // The node no longer speaks for the call.
}

func TestAConsultationNeverLeavesTheCallerAlone(t *testing.T) {
	for name, c := range map[string]struct {
		play      func(*site)
		dismissed []string
		servedBy  string
	}{
		"a change of mind": {func(s *site) { s.endConsult(true); s.endConsult(false) }, []string{"a2"}, "a1"},
		"no answer":        {func(s *site) { s.endConsult(true); s.conduct("c1", "a2", routing.NoAnswer) }, nil, "a1"},
		"the first hangs up": {func(s *site) {
			s.conduct("c1", "a2", routing.Answered)
			s.endConsult(false)
			s.conduct("c1", "a1", routing.Left)
		}, nil, "a2"},
		"a late answer": {func(s *site) { s.conduct("c1", "a1", routing.Left); s.conduct("c1", "a2", routing.Answered) }, nil, "a2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newConversation(t)
			s.consult("")
			c.play(s)
			serving, _ := s.Contact("c1").Serving()
			require.Equal(t, c.dismissed, s.dismissed())
			require.Equal(t, c.servedBy, serving.Agent)
		})
	}
}

func TestMonitoringNeedsNoReadinessAndEarnsNoWrapUp(t *testing.T) {
	s := newConversation(t)
	s.put(profile("supervisor", nil))
	s.do(func(c *routing.Change) error { return c.Monitor("c1", "supervisor", routing.Whisper, s.newID()) })
	s.conduct("c1", "supervisor", routing.Answered)
	s.expectAgent("supervisor", "offline talking c1")
	s.conduct("c1", "supervisor", routing.Left)
	s.expectAgent("supervisor", "offline idle")
	require.Zero(t, s.Agent("supervisor").Calls)
	require.Equal(t, "a1", s.Contact("c1").ServedBy)
}

func TestReleasingAMonitorLeavesTheConversationAlone(t *testing.T) {
	s := newConversation(t)
	s.do(func(c *routing.Change) error { return c.Monitor("c1", "a2", routing.Listen, s.newID()) })
	s.conduct("c1", "a2", routing.Answered)
	s.do(func(c *routing.Change) error { return c.ReleaseAgent("a2") })
	s.expectAgent("a1", "ready talking c1")
	s.expectAgent("a2", "ready idle")
}

func TestARefusedWishFreesWhomItBooked(t *testing.T) {
	s := newConversation(t)
	s.consult("a2")
	s.do(func(c *routing.Change) error { c.Refuse("c1"); return nil })
	s.expectAgent("a2", "ready idle")
	require.False(t, s.Contact("c1").Wished())
}

func TestAConversationRefusesWhatItCannotDo(t *testing.T) {
	s := newConversation(t)
	s.put(profile("away", nil))
	s.call("choosing", "")
	c := s.Begin(s.now)
	for i, refusal := range []struct{ got, want error }{
		{c.Hold("unknown", true), routing.ErrNoContact},
		{c.Hold("choosing", true), routing.ErrNotTalking},
		{c.Transfer("c1", routing.Transfer{Queue: "unknown"}), routing.ErrNoQueue},
		{c.Transfer("c1", routing.Transfer{Agent: "unknown"}), routing.ErrNoAgent},
		{c.Transfer("c1", routing.Transfer{Agent: "away"}), routing.ErrNobodyFree},
		{c.Consult("c1", "a1", "", "o"), routing.ErrNobodyFree},
		{c.Consult("c1", "", "unknown", "o"), routing.ErrNoQueue},
		{c.EndConsult("c1", true), routing.ErrNotConsulted},
		{c.Monitor("c1", "a1", routing.Listen, "o"), routing.ErrNobodyFree},
		{c.Monitor("c1", "a2", "", "o"), routing.ErrNotAMonitor},
		{c.SetWrapUp("a1", 0), routing.ErrNotWrappingUp},
		{c.Code("a2", "sold"), routing.ErrNothingToCode},
		{c.Code("a1", "unknown"), routing.ErrUnknownCode},
	} {
		require.ErrorIs(t, refusal.got, refusal.want, "refusal %d", i)
	}
	require.True(t, c.Empty())
	require.NoError(t, c.Consult("c1", "a2", "", "o"))
	require.ErrorIs(t, c.Consult("c1", "a2", "", "p"), routing.ErrConsulting)
	require.ErrorIs(t, c.Transfer("c1", routing.Transfer{Queue: "q"}), routing.ErrConsulting)
}

func TestAWrapUpCanBeCodedExtendedAndEnded(t *testing.T) {
	s := newConversation(t)
	s.end("c1", routing.Completed)
	code := func(c *routing.Change) error { return c.Code("a1", "sold") }
	require.Equal(t, routing.CodeData{Served: routing.Served{Key: "c1", Visit: 1, Queue: "q", Code: "sold"}, Agent: "a1"}, s.do(code).Events[0].Data)
	require.True(t, s.do(code).Empty())
	s.do(func(c *routing.Change) error { return c.SetWrapUp("a1", 2*time.Hour) })
	require.Equal(t, second(3600), s.Agent("a1").Until)
	s.do(func(c *routing.Change) error { return c.SetWrapUp("a1", 0) })
	s.expectAgent("a1", "ready idle")
}
