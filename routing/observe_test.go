package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestEveryStepOfACallYieldsOneEventAtItsOwnTime(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.call("c1", "")
	s.wait(4)
	s.reports["c1"].Queue, s.reports["c1"].JoinedAt = "q", second(3)
	s.report("c1")
	s.missRounds(routing.Busy)
	s.expectOffers("c1>a1")
	s.wait(1)
	s.ring("c1", routing.Answered)
	s.wait(10)
	s.end("c1", routing.Abandoned)
	require.Equal(t, []string{
		"0 contact.arrived", "3 contact.queued", "4 contact.offered", "4 contact.missed",
		"6 contact.offered", "7 contact.answered", "17 contact.ended",
	}, s.story("c1"))
	require.Equal(t, routing.Completed, s.Contact("c1").Outcome, "a conversation is never abandoned")
}

func TestRepeatsAreDroppedUntilTheTombstoneGoes(t *testing.T) {
	s := newCall(t)
	submission := *s.reports["c1"]
	require.True(t, s.observe(submission).Empty())
	s.end("c1", routing.Abandoned)
	s.wait(119)
	require.True(t, s.observe(submission).Empty())
	s.wait(1)
	require.Nil(t, s.Contact("c1"))
}

func TestANewVisitEndsTheLastAndFreesItsAgent(t *testing.T) {
	s := newCall(t)
	s.expectOffers("c1>a1")
	first := *s.reports["c1"]
	s.wait(1)
	ended := s.observe(routing.Report{Call: routing.Call{Key: "c1", Visit: 2, ArrivedAt: s.now}}).Events[0]
	require.Equal(t, routing.Transferred, ended.Data.(routing.ContactData).Outcome)
	require.Equal(t, []string{"1 contact.ended", "1 contact.arrived"}, s.story("c1")[3:])
	s.expectAgent("a1", "ready idle")
	require.True(t, s.observe(first).Empty())
}

func TestATakeoverKeepsTheRankAndSilencesTheOldOwner(t *testing.T) {
	s := newCall(t)
	old := *s.reports["c1"]
	s.wait(1)
	s.reports["c1"].Owner = routing.Owner{Node: "n2", Token: "t2", Claim: 2}
	s.report("c1")
	old.Outcome = routing.Lost
	require.True(t, s.observe(old).Empty())
	require.Equal(t, []string{"0 contact.arrived", "0 contact.queued", "1 contact.resumed"}, s.story("c1"))
	require.Equal(t, epoch, s.Contact("c1").JoinedAt)
}

func TestAStrandedContactKeepsOnlyAnOfferThatMayStillBeAnswered(t *testing.T) {
	for name, c := range map[string]struct {
		grip  routing.Grip
		rung  bool
		agent string
	}{
		"released before ringing": {routing.Released, false, "ready ringing c1"},
		"broken before ringing":   {routing.Broken, false, "ready idle"},
		"broken while ringing":    {routing.Broken, true, "ready ringing c1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCall(t)
			s.expectOffers("c1>a1")
			r := *s.reports["c1"]
			if r.Owner.Grip = c.grip; !c.rung {
				r.Round, r.Legs = 0, nil
			}
			s.observe(r)
			s.expectAgent("a1", "ready ringing c1")
			s.strand("c1")
			s.wait(10)
			s.expectOffers()
			s.expectAgent("a1", c.agent)
		})
	}
}

func (s *site) strand(key string) {
	s.do(func(c *routing.Change) error {
		c.Strand(key, s.Contact(key).Owner)
		return nil
	})
}

func TestACallerWhoseSocketBrokeKeepsTheirTurn(t *testing.T) {
	for claimed, want := range map[bool]string{true: "ready ringing c1", false: "ready idle"} {
		s := newCall(t)
		r := *s.reports["c1"]
		r.Owner.Grip = routing.Broken
		s.observe(r)
		s.expectOffers("c1>a1")
		if claimed {
			r.Owner = routing.Owner{Node: "other", Token: "next", Claim: r.Owner.Claim + 1}
			s.observe(r)
		}
		s.strand("c1")
		s.expectAgent("a1", want)
	}
}

func TestLosingACallPausesItsAgentOnlyIfItMayGoOn(t *testing.T) {
	for mayGoOn, want := range map[bool]string{true: "paused call_unconfirmed wrap_up", false: "ready wrap_up"} {
		s := newSite(t)
		s.ready("a1", nil)
		s.talk("c1", "a1")
		s.do(func(c *routing.Change) error { return c.Lose("c1", mayGoOn) })
		s.expectAgent("a1", want)
		require.Equal(t, routing.Lost, s.Contact("c1").Outcome)
		require.ErrorIs(t, s.Begin(s.now).Lose("c1", mayGoOn), routing.ErrNoContact)
	}
}

func TestASupervisorsReleaseSkipsTheWrapUp(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.do(func(c *routing.Change) error { return c.ReleaseAgent("a1") })
	require.Equal(t, routing.Lost, s.Contact("c1").Outcome)
	s.talk("c2", "a1")
}

func TestTheFirstOfTwoEqualClaimsStands(t *testing.T) {
	s := newCall(t)
	rival := *s.reports["c1"]
	rival.Owner.Token, rival.Outcome = "t2", routing.Abandoned
	require.True(t, s.Contact("c1").Outdates(rival))
	require.True(t, s.observe(rival).Empty())
}

func TestAStrandedCallerBooksNobodyUntilTheirOwnerIsHeard(t *testing.T) {
	s := newCall(t)
	s.do(func(c *routing.Change) error { c.Strand("c1", s.reports["c1"].Owner); return nil })
	s.expectOffers()
	s.report("c1")
	s.expectOffers("c1>a1")
}
