package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func (s *site) restore(before *routing.Floor) *routing.Change {
	return s.do(func(c *routing.Change) error { c.Restore(before); return nil })
}

func TestReassertionRebuildsALostConversation(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	kept := len(s.log)
	s.talk("c1", "a1")
	contact, agent := s.Contact("c1"), s.Agent("a1")
	s.failOver(kept)
	s.report("c1")
	require.Equal(t, contact, s.Contact("c1"))
	require.Equal(t, agent, s.Agent("a1"))
}

func TestAnAgentOnALostCallStaysBookedWhicheverOwnerReportsFirst(t *testing.T) {
	for _, order := range [][]string{{"old", "new"}, {"new", "old"}} {
		t.Run(order[0], func(t *testing.T) {
			s := newSite(t)
			s.ready("a1", nil)
			s.talk("old", "a1")
			kept := len(s.log)
			s.end("old", routing.Completed)
			s.wait(5)
			s.talk("new", "a1")

			s.failOver(kept)
			s.report(order[0])
			s.report(order[1])
			s.wait(5)
			s.expectAgent("a1", "ready talking new")
			s.end("new", routing.Completed)
			s.expectAgent("a1", "ready wrap_up")
		})
	}
}

func TestALostCallWithdrawsAnotherOfferToItsAgent(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	kept := len(s.log)
	s.talk("c1", "a1")
	s.failOver(kept)
	s.call("c2", "q")
	s.expectOffers("c2>a1")

	s.report("c1")
	s.expectAgent("a1", "ready talking c1")
	require.True(t, s.Contact("c2").Revokes(*s.reports["c2"]))
	require.True(t, s.report("c2").Empty())
}

func TestAnAgentRestoredAfterTheirCallIsBookedForIt(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	before := s.failOver(1)
	s.report("c1")
	s.restore(before)
	s.expectAgent("a1", "ready talking c1")
}

func TestRestorePutsBackWhatPeopleHadSet(t *testing.T) {
	s := newSite(t)
	s.ready("edited", nil)
	s.ready("removed", nil)
	kept := len(s.log)
	s.wait(1)
	s.configure(routing.Config{Queues: []routing.Queue{queue("other", nil)}}, false)
	s.put(profile("edited", routing.Skills{"x": 2}))
	s.setState("edited", routing.Paused, "lunch")
	s.remove("removed")
	s.ready("added", nil)

	before := s.failOver(kept)
	s.restore(before)
	require.Equal(t, before.Live(), s.Live())
	s.expectAgent("edited", "paused lunch idle")
	s.expectAgent("added", "ready idle")
	require.True(t, s.restore(before).Empty())
}

func TestRestoreLeavesLaterEditsAlone(t *testing.T) {
	s := newSite(t)
	s.ready("edited", nil)
	s.ready("removed", nil)
	before := s.failOver(len(s.log))
	s.wait(1)
	s.configure(routing.Config{}, false)
	s.setState("edited", routing.Offline, "")
	s.remove("removed")
	require.True(t, s.restore(before).Empty())
}

func TestTheLatestEditWinsWhicheverNodeRestoresFirst(t *testing.T) {
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		s := newSite(t)
		s.ready("a1", nil)
		kept := len(s.log)
		var views []*routing.Floor
		for _, state := range []routing.State{routing.Paused, routing.Ready} {
			s.wait(1)
			s.setState("a1", state, "")
			views = append(views, s.failOver(len(s.log)))
		}
		s.failOver(kept)
		s.wait(1)
		s.restore(views[order[0]])
		s.restore(views[order[1]])
		s.expectAgent("a1", "ready idle")
	}
}

func TestALostMissDoesNotCountAgainstAnAgentWhoHasSinceAnswered(t *testing.T) {
	s := newCall(t)
	kept := len(s.log)
	s.missRounds(routing.NoAnswer)
	s.end("c1", routing.Abandoned)
	s.talk("c2", "a1")
	s.failOver(kept)
	s.report("c2")
	talking := *s.Agent("a1")
	s.report("c1")
	require.Equal(t, talking, *s.Agent("a1"))
}

func TestALostAgentWhoIsAddedAgainIsBookedForTheirCall(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.failOver(1)
	s.report("c1")
	s.ready("a1", nil)
	s.expectAgent("a1", "ready talking c1")
}

func TestRoundsThatAFailoverLostAreNotOfferedAgain(t *testing.T) {
	s := newCall(t)
	kept := len(s.log)
	s.missRounds(routing.Fault, routing.Fault)
	s.reports["c1"].Legs = nil
	s.failOver(kept)
	s.report("c1")
	s.expectOffers("c1>a1")
	require.Equal(t, 3, s.Contact("c1").Round)
}
