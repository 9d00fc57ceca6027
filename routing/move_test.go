package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func (s *site) move(key, queue string) {
	s.t.Helper()
	s.do(func(c *routing.Change) error { return c.Move(key, queue) })
}

// obey is a node that makes a contact's move, and dies before it reports the first visit's end.
func (s *site) obey(key string) *routing.Change {
	r, move := s.reports[key], s.Contact(key).Move
	r.Priority = move.Priority
	r.Call = r.Joining(move.Queue, s.now)
	return s.report(key)
}

func TestAMovedCallerKeepsTheirWaitAndTheirOwnPriority(t *testing.T) {
	urgent := queue("urgent", routing.Skills{"x": 1})
	urgent.Priority = time.Hour
	s := newSite(t, queue("q", nil), urgent)
	s.call("older", "q")
	s.wait(20)
	s.call("younger", "q")
	s.wait(5)
	s.call("moved", "urgent")
	s.do(func(c *routing.Change) error { return c.Prioritise("moved", time.Hour+10*time.Second) })
	s.wait(30)
	s.move("moved", "q")
	s.wait(2)

	ended := s.obey("moved").Events[0].Data.(routing.ContactData)
	require.Equal(t, []any{"urgent", routing.Moved}, []any{ended.Queue, ended.Outcome})
	require.Equal(t, second(15), s.Contact("moved").Rank)
	require.Zero(t, s.Contact("moved").Move)
	for _, id := range []string{"a1", "a2", "a3"} {
		s.ready(id, nil)
	}
	s.expectOffers("older>a1", "moved>a2", "younger>a3")
}

func TestAMoveOutlastsANodeButNotAnAnswerOrSecondThoughts(t *testing.T) {
	s := newSite(t, queue("q", nil), queue("other", nil))
	s.call("c1", "q")
	s.move("c1", "other")
	s.reports["c1"].Owner = routing.Owner{Node: "n2", Token: "t2", Claim: 2}
	s.report("c1")
	require.Equal(t, "other", s.Contact("c1").Move.Queue)

	s.move("c1", "q")
	require.Zero(t, s.Contact("c1").Move)

	s.ready("a1", nil)
	s.expectOffers("c1>a1")
	s.move("c1", "other")
	s.ring("c1", routing.Answered)
	require.Zero(t, s.Contact("c1").Move)
}

func TestOnlyACallerOnTheLineIsMovedAndOnlyToAnOpenQueue(t *testing.T) {
	s := newSite(t)
	s.configure(routing.Config{Queues: []routing.Queue{queue("q", nil), queue("open", nil), queue("shut", nil)}, Site: routing.Site{Callback: callbackRules()}}, false)
	s.close("shut", routing.Closure{})
	s.ready("a1", nil)
	s.talk("talking", "a1")
	s.call("choosing", "")
	s.call("waiting", "q")
	s.dial("left", "+15550100")
	s.end("left", routing.WillCallBack)
	callback := s.log[len(s.log)-1].Events[1].Subject

	for _, refused := range []struct {
		key, queue string
		why        error
	}{
		{"nobody", "open", routing.ErrNoContact}, {"left", "open", routing.ErrNoContact},
		{"talking", "open", routing.ErrNotWaiting}, {"choosing", "open", routing.ErrNotWaiting}, {callback, "open", routing.ErrNotMovable},
		{"waiting", "nowhere", routing.ErrNoQueue}, {"waiting", "shut", routing.ErrQueueClosed},
	} {
		c := s.Begin(s.now)
		require.ErrorIs(t, c.Move(refused.key, refused.queue), refused.why, refused.key)
		require.True(t, c.Empty())
	}
}
