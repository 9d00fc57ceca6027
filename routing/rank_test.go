package routing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

const customer = "+15550100"

var vipFirst = map[string]routing.Destination{"vip": {Priority: 20 * time.Second}}

func (s *site) expectRank(key string, at int) {
	s.t.Helper()
	require.Equal(s.t, second(at), s.Contact(key).Rank)
}

func (s *site) lookUp(key, class string) {
	s.reports[key].Class = class
	s.report(key)
}

func TestThePrioritiesOfQueueClassAndCallAddUp(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Priority, q.Classes = time.Second, vipFirst })
	s.enter(routing.Call{Key: "c1", Queue: "q", Class: "vip", Priority: 300 * time.Second})
	s.expectRank("c1", -321)
}

func TestMenuTimeCountsOnlyWhereTheQueueSaysSo(t *testing.T) {
	for counts, rank := range map[bool]int{true: 0, false: 8} {
		s := siteWith(t, func(q *routing.Queue) { q.CountMenuTime = counts })
		s.call("c1", "")
		s.wait(8)
		s.reports["c1"].Queue, s.reports["c1"].JoinedAt = "q", s.now
		s.report("c1")
		s.expectRank("c1", rank)
	}
}

func TestAnEndlessStreamOfPriorityCallersStarvesNobody(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Classes, q.WrapUp = vipFirst, 0 })
	s.ready("a1", nil)
	s.call("plain", "q")
	for i := range 7 { // They come every 3 s, so the eighth is the first to have waited 20 s less.
		key := fmt.Sprint("vip", i)
		s.enter(routing.Call{Key: key, Queue: "q", Class: "vip"})
		s.expectOffers(key + ">a1")
		s.wait(3)
		s.end(key, routing.Abandoned)
	}
	s.enter(routing.Call{Key: "vip7", Queue: "q", Class: "vip"})
	s.expectOffers("plain>a1")
}

func TestNoPriorityExceedsADay(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Priority = time.Hour })
	s.enter(routing.Call{Key: "c1", Queue: "q", Priority: 1<<63 - 1})
	s.expectRank("c1", -86400)
	s.do(func(c *routing.Change) error { return c.Prioritise("c1", -1000*time.Hour) })
	s.expectRank("c1", 86400)
}

func TestOnlyAWaitingContactCanBePrioritised(t *testing.T) {
	s := newSite(t)
	s.call("choosing", "")
	require.ErrorIs(t, s.Begin(s.now).Prioritise("choosing", time.Hour), routing.ErrNotWaiting)
	require.ErrorIs(t, s.Begin(s.now).Prioritise("unknown", time.Hour), routing.ErrNoContact)
}

func TestALateLookupChangesTheRankEitherWay(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Classes = vipFirst })
	s.dial("c1", customer)
	s.lookUp("c1", "vip")
	s.expectRank("c1", -20)
	s.lookUp("c1", "plain")
	s.expectRank("c1", 0)
}

func TestRediallingDoesNotPileUpPriority(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Classes, q.Resume = vipFirst, time.Minute })
	for _, key := range []string{"c1", "c2", "c3"} {
		s.dial(key, customer)
		s.lookUp(key, "vip")
		s.expectRank(key, -20)
		s.end(key, routing.Abandoned)
		s.wait(1)
	}
}

func TestAPlaceIsResumedOnceInTimeAndNeverByAnAnonymousCaller(t *testing.T) {
	for _, c := range []struct {
		number     string
		outcome    routing.Outcome
		away, rank int
	}{
		{customer, routing.Abandoned, 59, 0}, {customer, routing.Lost, 1, 0},
		{customer, routing.Abandoned, 61, 71}, {customer, routing.TimedOut, 1, 11},
		{"", routing.Abandoned, 1, 11}, {"anonymous", routing.Abandoned, 1, 11}, {"Restricted", routing.Abandoned, 1, 11},
		{"0000000000", routing.Abandoned, 1, 11}, {"+266696687", routing.Abandoned, 1, 11},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			s := siteWith(t, func(q *routing.Queue) { q.Resume = time.Minute })
			s.dial("c1", c.number)
			s.wait(10)
			s.end("c1", c.outcome)
			s.now = s.now.Add(time.Duration(c.away) * time.Second) // The record may outlast its time.
			s.dial("c2", c.number)
			s.expectRank("c2", c.rank)
			s.dial("c3", c.number)
			s.expectRank("c3", 10+c.away)
		})
	}
}

// returning has a customer who has talked to "last", and an agent who has been idle for longer.
func returning(t *testing.T) *site {
	s := siteWith(t, func(q *routing.Queue) { q.LastAgent = 15 * time.Second })
	s.ready("last", nil)
	s.dial("c1", customer)
	s.expectOffers("c1>last")
	s.ring("c1", routing.Answered)
	s.ready("other", nil)
	s.end("c1", routing.Completed)
	return s
}

func TestACallerWaitsForTheirLastAgentButNotForLong(t *testing.T) {
	t.Run("who finishes in time", func(t *testing.T) {
		s := returning(t)
		s.dial("c2", customer)
		s.expectOffersAfter(5, "c2>last")
		s.ring("c2", routing.NoAnswer)
		s.expectOffers("c2>other")
	})
	t.Run("who stays busy", func(t *testing.T) {
		s := returning(t)
		s.do(func(c *routing.Change) error { return c.SetWrapUp("last", time.Minute) })
		s.dial("c2", customer)
		s.expectOffersAfter(15, "c2>other")
	})
	t.Run("who is not at work", func(t *testing.T) {
		s := returning(t)
		s.setState("last", routing.Paused, "lunch")
		s.dial("c2", customer)
		s.expectOffers("c2>other")
	})
}

func TestANamedAgentNeedsNeitherTheSkillsNorAnOpenTier(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Skills, q.Tiers = routing.Skills{"x": 1}, routing.TierRules{Wait: time.Hour} })
	s.ready("skilled", routing.Skills{"x": 1})
	s.placed("named", 2, 1)
	for _, key := range []string{"c1", "c2"} {
		s.enter(routing.Call{Key: key, Queue: "q", Agent: "named"})
	}
	s.expectOffers("c1>named")
	s.expectOffersAfter(60, "c2>skilled")
}

func TestAClassComesFromTheFirstListOrElseFromMemory(t *testing.T) {
	s := returning(t)
	require.Equal(t, routing.ReturningCustomer, s.ClassOf(customer))
	require.Equal(t, routing.NewCustomer, s.ClassOf("+15550199"))
	s.wait(7 * 86400)
	require.Equal(t, routing.NewCustomer, s.ClassOf(customer))
	s.configure(routing.Config{Classes: []routing.Class{{Name: "vip", Numbers: []string{customer}}, {Name: "gold", Numbers: []string{customer}}}}, false)
	require.Equal(t, "vip", s.ClassOf(customer))
}
