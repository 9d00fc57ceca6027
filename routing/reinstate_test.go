package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func (s *site) reinstate(before *routing.Floor) *routing.Change {
	return s.do(func(c *routing.Change) error { c.Reinstate(before); return nil })
}

func TestAConsultationThatAFailoverLostKeepsItsAgents(t *testing.T) {
	s := newConversation(t)
	kept := len(s.log)
	s.consult("a2")
	s.conduct("c1", "a2", routing.Answered)
	before := s.failOver(kept)
	s.reinstate(before)
	s.expectAgent("a1", "ready talking c1")
	s.expectAgent("a2", "ready talking c1")

	s.conduct("c1", "a1", routing.Left)
	require.True(t, s.reinstate(before).Empty(), "a replica that lagged undid the hand-over")
}

func TestACallbackIsNotMadeTwiceForAFailover(t *testing.T) {
	s, key := newCallback(t)
	s.ready("a1", nil)
	kept := len(s.log)
	s.expectOffersAfter(5, key+">a1")
	s.reinstate(s.failOver(kept))
	s.expectOffers()

	s.conduct(key, "a1", routing.Answered)
	over := s.Contact(key).Report()
	over.Outcome, over.EndedAt = routing.Completed, s.now
	s.observe(over)
	s.reinstate(s.failOver(kept))
	require.Empty(t, s.callbacks())
	s.expectAgent("a1", "ready idle")
}

// The store compares only the records that a commit writes, so two nodes must not hand an agent on with none in common.
func TestReassertionsThatShareAnAgentConflict(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.WrapUp = 0 })
	s.ready("a1", nil)
	s.talk("c1", "a1")
	kept := len(s.log)
	s.end("c1", routing.Completed)
	s.talk("c2", "a1")
	s.failOver(kept)
	draft := func(key string) *routing.Change {
		c := s.Begin(s.now)
		c.Observe(*s.reports[key])
		return c
	}
	require.Contains(t, draft("c2").Agents, "a1", "c1's end could free the agent meanwhile")
	s.report("c2")
	require.Contains(t, draft("c1").Contacts, "c2", "c2 could end meanwhile, and leave the agent booked for ever")
}

func TestAVisitThatAFailoverLostEndsThoughATransferHasReplacedIt(t *testing.T) {
	s := siteWith(t, func(*routing.Queue) {})
	s.ready("a1", nil)
	kept := len(s.log)
	s.talk("c1", "a1")
	s.do(func(c *routing.Change) error { return c.Transfer("c1", routing.Transfer{Queue: "q"}) })
	s.conduct("c1", "a1", routing.Answered)
	next := routing.Report{Call: s.reports["c1"].Call, Owner: routing.Owner{Node: "other", Token: "other", Claim: 2}}
	next.Visit++
	s.observe(next)
	events := s.reinstate(s.failOver(kept)).Events
	require.Len(t, events, 1)
	require.Equal(t, "c1/1/contact.ended/", events[0].Identity)
	s.observe(next)
	require.Equal(t, routing.Waiting, s.Contact("c1").Phase)
}
