package routing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAnAgentNeedsEverySkillAtItsLevel(t *testing.T) {
	for name, c := range map[string]struct {
		has, needs routing.Skills
		want       []string
	}{
		"at the level":     {routing.Skills{"x": 2}, routing.Skills{"x": 2}, []string{"c1>a1"}},
		"above it":         {routing.Skills{"x": 3}, routing.Skills{"x": 2}, []string{"c1>a1"}},
		"below it":         {routing.Skills{"x": 1}, routing.Skills{"x": 2}, nil},
		"another skill":    {routing.Skills{"y": 9}, routing.Skills{"x": 1}, nil},
		"both":             {routing.Skills{"x": 1, "y": 2}, routing.Skills{"x": 1, "y": 2}, []string{"c1>a1"}},
		"first of two":     {routing.Skills{"x": 1}, routing.Skills{"x": 1, "y": 1}, nil},
		"second of two":    {routing.Skills{"y": 1}, routing.Skills{"x": 1, "y": 1}, nil},
		"nothing is asked": {nil, nil, []string{"c1>a1"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, queue("q", c.needs))
			s.ready("a1", c.has)
			s.call("c1", "q")
			s.expectOffers(c.want...)
		})
	}
}

func TestTheLongestIdleAgentGoesFirstWhateverTheirLevel(t *testing.T) {
	s := newSite(t, queue("q", routing.Skills{"x": 1}))
	s.ready("a2", routing.Skills{"x": 1})
	s.wait(1)
	s.ready("a1", routing.Skills{"x": 9})
	s.call("c1", "q")
	s.call("c2", "q")
	s.expectOffers("c1>a2", "c2>a1")
}

func TestTheOldestCallerGoesFirstAcrossQueues(t *testing.T) {
	s := newSite(t, queue("q1", nil), queue("q2", nil))
	s.call("c3", "q2")
	s.wait(1)
	s.call("c2", "q1")
	s.wait(1)
	s.call("c1", "q2")
	s.ready("a1", nil)
	s.ready("a2", nil)
	s.expectOffers("c3>a1", "c2>a2")
}

func TestWorkAnAgentMayNotTakeNeverBlocksWorkTheyMay(t *testing.T) {
	s := newSite(t, queue("hard", routing.Skills{"x": 3}), queue("easy", routing.Skills{"x": 1}))
	s.call("c1", "hard")
	s.wait(1)
	s.call("c2", "easy")
	s.ready("a1", routing.Skills{"x": 1})
	s.expectOffers("c2>a1")
	s.ready("a2", nil)
	s.expectOffers()
	s.put(profile("a2", routing.Skills{"x": 3}))
	s.expectOffers("c1>a2")
}

func TestAMissedCallerTriesOtherAgentsFirstThenWhoeverMissedLongestAgo(t *testing.T) {
	s := newSite(t)
	s.ready("a2", nil)
	s.call("c1", "q")
	s.expectOffers("c1>a2")
	s.ring("c1", routing.NoAnswer)
	s.wait(10)
	s.ready("a1", nil)
	for _, next := range []string{"a1", "a2", "a1"} {
		s.expectOffers("c1>" + next)
		s.ring("c1", routing.Fault) // A fault leaves a2 the longest idle.
		s.wait(2)
	}
	require.Equal(t, []string{"a2", "a1"}, s.Contact("c1").Tried)
}

func TestAContactRemembersOnlyItsLatestMisses(t *testing.T) {
	s := newSite(t)
	s.call("c1", "q")
	var tried []string
	for i := range 40 {
		id := fmt.Sprint("a", i)
		s.ready(id, nil)
		s.expectOffers("c1>" + id)
		s.ring("c1", routing.Busy)
		tried = append(tried, id)
	}
	require.Equal(t, tried[8:], s.Contact("c1").Tried)
}

func TestAMissCostsNoRank(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.call("c2", "q")
	s.expectOffers("c2>a1")
	s.wait(1)
	s.call("c1", "q")
	s.wait(20)
	s.ring("c2", routing.NoAnswer)
	s.ready("a2", nil)
	s.expectOffers("c2>a2")
}

func TestARemovedQueueOffersNobody(t *testing.T) {
	s := newSite(t)
	s.call("c1", "q")
	s.configure(routing.Config{}, false)
	s.ready("a1", nil)
	s.call("c2", "q")
	s.expectOffers()
	require.Empty(t, s.Summary())
}
