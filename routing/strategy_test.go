package routing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// listed has agents a, b and c at positions 1 to 3, idle for longest in the opposite order, and no wrap-up.
func listed(t *testing.T, strategy routing.Strategy) *site {
	s := siteWith(t, func(q *routing.Queue) { q.Strategy, q.WrapUp = strategy, 0 })
	for i, id := range []string{"c", "b", "a"} {
		s.placed(id, 1, 3-i)
		s.wait(1)
	}
	return s
}

func TestEachStrategyTakesSuccessiveCallsInItsOwnOrder(t *testing.T) {
	talk := map[rune]int{'a': 10, 'b': 4, 'c': 3}
	for strategy, order := range map[routing.Strategy]string{
		routing.LongestIdle:   "cbacba",
		routing.LeastTalkTime: "abccbc",
		routing.FewestCalls:   "abcabc",
		routing.InOrder:       "aaaaaa",
		routing.TopDown:       "aaaaaa",
		routing.RoundRobin:    "abcabc",
	} {
		t.Run(string(strategy), func(t *testing.T) {
			s := listed(t, strategy)
			for i, agent := range order {
				key := fmt.Sprint("c", i)
				s.talk(key, string(agent))
				s.wait(talk[agent])
				s.end(key, routing.Completed)
			}
		})
	}
}

func TestCallsAndTalkTimeCountFromLoggingIn(t *testing.T) {
	s := listed(t, routing.FewestCalls)
	s.talk("c1", "a")
	s.wait(7)
	s.end("c1", routing.Completed)
	s.setState("a", routing.Paused, "")
	require.Equal(t, []any{1, 7 * time.Second}, []any{s.Agent("a").Calls, s.Agent("a").TalkTime})
	s.setState("a", routing.Offline, "")
	s.setState("a", routing.Ready, "")
	s.talk("c2", "a")
}

func TestTopDownWalksOnWhereInOrderStartsAgain(t *testing.T) {
	for strategy, next := range map[routing.Strategy]string{routing.TopDown: "c", routing.InOrder: "a"} {
		s := listed(t, strategy)
		s.setState("a", routing.Paused, "")
		s.call("c1", "q")
		s.expectOffers("c1>b")
		s.setState("a", routing.Ready, "")
		s.ring("c1", routing.NoAnswer)
		s.expectOffers("c1>" + next)
	}
}

func TestRingProgressivelyAddsAPhoneAtEachStep(t *testing.T) {
	s := listed(t, routing.RingProgressively)
	s.call("c1", "q")
	s.expectOffers("c1>a")
	s.expectOffersAfter(10, "c1>b")
	s.expectOffersAfter(10, "c1>c")
	require.Len(t, s.Contact("c1").Offers, 3)
}

func TestRingAllRingsNoMoreThanItsLimit(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Strategy = routing.RingAll })
	var want []string
	for i := range routing.MaxRinging + 1 {
		s.placed(fmt.Sprint("a", i), 1, i+1)
		want = append(want, fmt.Sprint("c", 1+i/routing.MaxRinging, ">a", i))
	}
	s.call("c1", "q")
	s.call("c2", "q")
	s.expectOffers(want...)
}

func TestMostSkilledSumsOnlyTheSkillsThatTheCallerNeeds(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Strategy, q.Skills = routing.MostSkilled, routing.Skills{"x": 1} })
	s.ready("a1", routing.Skills{"x": 1, "y": 9})
	s.ready("a2", routing.Skills{"x": 3, "y": 1})
	s.ready("a3", routing.Skills{"x": 2, "y": 1})
	s.call("c1", "q")
	s.enter(routing.Call{Key: "c2", Queue: "q", Skills: routing.Skills{"y": 1}})
	s.expectOffers("c1>a2", "c2>a1")
}

func TestSpecialistsLastSavesWhoeverHasTheScarcerSkillNow(t *testing.T) {
	q := queue("q", routing.Skills{"x": 1})
	q.Strategy = routing.SpecialistsLast
	s := newSite(t, q, queue("welsh", routing.Skills{"cy": 1}), queue("french", routing.Skills{"fr": 1}))
	s.ready("a1", routing.Skills{"x": 1, "cy": 1})
	s.ready("a2", routing.Skills{"x": 1, "fr": 1})
	s.put(profile("french", routing.Skills{"fr": 1}))
	s.call("c1", "q")
	s.expectOffers("c1>a2")
	s.end("c1", routing.Abandoned)
	for i := range 3 {
		s.put(profile(fmt.Sprint("welsh", i), routing.Skills{"cy": 1}))
	}
	s.call("c2", "q")
	s.expectOffers("c2>a1")
}

func TestRandomIsNearUniform(t *testing.T) {
	for _, agents := range []int{2, 7, 16} {
		s, counts, chiSquared := siteWith(t, func(q *routing.Queue) { q.Strategy = routing.Random }), map[string]float64{}, 0.0
		for i := range agents {
			s.ready(fmt.Sprint("a", i), nil)
		}
		const each = 200
		for i := range agents * each {
			key := fmt.Sprint("+15550100:", i)
			s.call(key, "q")
			counts[s.Dispatch(s.now, 1, s.newID).Contacts[key].Offers[0].Agent]++
			s.end(key, routing.Abandoned)
		}
		for _, count := range counts {
			chiSquared += (count - each) * (count - each) / each
		}
		require.Len(t, counts, agents)
		// A fair draw exceeds these once in a thousand times.
		require.Less(t, chiSquared, map[int]float64{2: 10.8, 7: 22.5, 16: 37.7}[agents], "%v", counts)
	}
}

func TestATierOpensWhenItsRuleSays(t *testing.T) {
	const wait = 10 * time.Second
	for name, c := range map[string]struct {
		rules   routing.TierRules
		staffed bool
		opens   int
	}{
		"no rules":                 {routing.TierRules{}, true, 0},
		"one wait":                 {routing.TierRules{Wait: wait}, true, 10},
		"multiplied":               {routing.TierRules{Wait: wait, Multiply: true}, true, 30},
		"nobody before it":         {routing.TierRules{Wait: wait}, false, 0},
		"waiting even though none": {routing.TierRules{Wait: wait, WaitWhenEmpty: true}, false, 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWith(t, func(q *routing.Queue) { q.Tiers = c.rules })
			s.placed("third", 3, 1)
			s.placed("first", 1, 9)
			s.talk("c1", "first")
			s.call("c2", "q")
			if !c.staffed {
				s.setState("first", routing.Paused, "lunch")
			}
			if c.opens == 0 {
				s.expectOffers("c2>third")
			} else {
				s.expectOffersAfter(c.opens, "c2>third")
			}
		})
	}
}

func TestNeedsWidenAsTheWaitGrows(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) {
		q.Skills = routing.Skills{"x": 3}
		q.Widen = []routing.Widening{{After: 30 * time.Second, Skills: routing.Skills{"y": 0}}, {After: 10 * time.Second, Skills: routing.Skills{"x": 2}}}
	})
	s.ready("a1", routing.Skills{"x": 2})
	s.ready("a2", routing.Skills{"x": 2})
	s.enter(routing.Call{Key: "c1", Queue: "q", Skills: routing.Skills{"y": 1}})
	s.call("c2", "q")
	s.expectOffersAfter(10, "c2>a1")
	s.expectOffersAfter(20, "c1>a2")
}

func TestASkillAskedAtLevelZeroExcludesNobody(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.enter(routing.Call{Key: "c1", Queue: "q", Skills: routing.Skills{"x": 0}})
	s.expectOffers("c1>a1")
}

func TestAnOfferFillsInItsRecordingPathSafely(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Record = "/calls/{date}/{time}_{queue}_{agent}_{caller}_{leg}.wav" })
	s.ready("a1", nil)
	s.dial("c1", "../${x}")
	s.expectOffers("c1>a1")
	require.Equal(t, "/calls/2026-01-05/09-00-00_q_a1______x__o1.wav", s.Contact("c1").Offers[0].Record)
}
