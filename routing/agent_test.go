package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// missRounds has a1 miss c1 once for each cause, and rest for exactly the retry delay.
func (s *site) missRounds(causes ...routing.Ring) {
	s.t.Helper()
	for _, cause := range causes {
		s.expectOffers("c1>a1")
		s.ring("c1", cause)
		s.wait(1)
		s.expectOffers()
		s.wait(1)
	}
}

func newCall(t *testing.T) *site {
	s := newSite(t)
	s.ready("a1", nil)
	s.call("c1", "q")
	return s
}

func TestThreeMissesPauseAnAgentWithTheLastCause(t *testing.T) {
	for _, cause := range []routing.Ring{routing.NoAnswer, routing.Busy, routing.Rejected, routing.Unreachable} {
		t.Run(string(cause), func(t *testing.T) {
			s := newCall(t)
			s.missRounds(cause, routing.Busy)
			s.expectAgent("a1", "ready idle")
			s.missRounds(cause)
			s.expectAgent("a1", "paused "+string(cause)+" idle")
			s.expectOffers()

			s.setState("a1", routing.Ready, "ignored")
			s.missRounds(cause, cause)
			s.expectAgent("a1", "ready idle")
		})
	}
}

func TestFaultsNeverCountAgainstAnAgent(t *testing.T) {
	s := newCall(t)
	s.wait(1)
	s.missRounds(routing.Fault, routing.Fault, routing.Fault, routing.Fault)
	s.expectAgent("a1", "ready idle")
	require.Zero(t, s.Agent("a1").Misses)
	require.Equal(t, epoch, s.Agent("a1").IdleSince)
}

func TestAMissSendsAnAgentToTheBack(t *testing.T) {
	s := newCall(t)
	s.wait(1)
	s.missRounds(routing.Busy)
	require.Equal(t, second(1), s.Agent("a1").IdleSince)
}

func TestAnAnswerClearsTheMisses(t *testing.T) {
	s := newCall(t)
	s.missRounds(routing.Busy, routing.Busy)
	s.expectOffers("c1>a1")
	s.ring("c1", routing.Answered)
	require.Zero(t, s.Agent("a1").Misses)
}

func TestAThirdMissLeavesAnAgentsOwnChoiceAlone(t *testing.T) {
	s := newCall(t)
	s.missRounds(routing.Busy, routing.Busy)
	s.expectOffers("c1>a1")
	s.setState("a1", routing.Paused, "lunch")
	s.expectAgent("a1", "paused lunch ringing c1")
	s.ring("c1", routing.Rejected)
	s.expectAgent("a1", "paused lunch idle")
}

func TestACallerWhoGivesUpCostsTheAgentNothing(t *testing.T) {
	s := newCall(t)
	before := *s.Agent("a1")
	s.expectOffers("c1>a1")
	s.wait(3600)
	s.expectAgent("a1", "ready ringing c1")
	s.end("c1", routing.Abandoned)
	before.ActivitySince, before.OfferedAt, before.Sequence = s.now, epoch, s.now.UnixMicro()
	require.Equal(t, before, *s.Agent("a1"))
}

func TestWrapUpTimersAreIndependent(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.ready("a2", nil)
	s.talk("c1", "a1")
	s.talk("c2", "a2")
	s.end("c2", routing.Completed)
	s.wait(3)
	s.end("c1", routing.Completed)
	for _, next := range []struct {
		agent    string
		wait, at int
	}{{"a2", 2, 5}, {"a1", 3, 8}} {
		wake, _ := s.NextWake()
		require.Equal(t, second(next.at), wake)
		s.wait(next.wait - 1)
		s.expectAgent(next.agent, "ready wrap_up")
		s.wait(1)
		s.expectAgent(next.agent, "ready idle")
	}
	wake, _ := s.NextWake()
	require.Equal(t, second(120), wake, "only tombstones are left")
	s.wait(120)
	_, pending := s.NextWake()
	require.False(t, pending)
}

func TestAnOfferKeepsItsTermsWhenTheQueueGoes(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.configure(routing.Config{}, false)
	s.end("c1", routing.Completed)
	require.Equal(t, second(5), s.Agent("a1").Until)
}

func TestBecomingReadyDuringWrapUpGainsNeitherTimeNorRank(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.end("c1", routing.Completed)
	s.setState("a1", routing.Paused, "")
	s.setState("a1", routing.Ready, "")
	s.wait(4)
	s.expectAgent("a1", "ready wrap_up")
	s.ready("a2", nil)
	s.wait(1)
	s.talk("c2", "a2")
}

func TestAnAgentRemovedAndAddedDuringACallIsNotBookedTwice(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.remove("a1")
	require.Nil(t, s.Agent("a1"))
	s.wait(3600)
	s.ready("a1", nil)
	s.expectAgent("a1", "ready talking c1")
}

func TestAMissingAgentCannotBeEdited(t *testing.T) {
	s := newSite(t)
	s.ready("removed", nil)
	s.remove("removed")
	for _, id := range []string{"removed", "unknown"} {
		c := s.Begin(s.now)
		require.ErrorIs(t, c.SetState(id, routing.Ready, ""), routing.ErrNoAgent)
		require.ErrorIs(t, c.RemoveAgent(id), routing.ErrNoAgent)
		require.ErrorIs(t, c.ReleaseAgent(id), routing.ErrNoAgent)
		require.True(t, c.Empty())
	}
}
