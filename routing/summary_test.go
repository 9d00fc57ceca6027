package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestSummaryCountsEachQueuesCallersAndAbleAgents(t *testing.T) {
	require.Nil(t, routing.NewFloor().Summary())
	open, skilled := queue("q", nil), queue("expert", routing.Skills{"x": 1})
	s := newSite(t, open, skilled)
	s.ready("a1", nil)
	s.talk("talking", "a1")
	s.call("gone", "q")
	s.end("gone", routing.Abandoned)
	s.wait(1)
	s.ready("a2", nil)
	s.call("ringing", "q")
	s.expectOffers("ringing>a2")
	s.wait(1)
	s.call("waiting", "q")
	s.call("choosing", "")
	for _, id := range []string{"idle", "paused", "removed"} {
		s.ready(id, routing.Skills{"x": 1})
	}
	s.setState("paused", routing.Paused, "lunch")
	s.remove("removed")

	got := s.Summary()
	require.Equal(t, []routing.QueueSummary{{
		Queue: open, Waiting: 2, Talking: 1, OldestJoin: second(1), OldestCall: second(1), Newcomer: s.Outlook("q", ""),
		States:     map[routing.State]int{routing.Ready: 3, routing.Paused: 1},
		Activities: map[routing.Activity]int{routing.Idle: 1, routing.BeingRung: 1, routing.OnCall: 1},
	}, {
		Queue: skilled, Newcomer: s.Outlook("expert", ""),
		States:     map[routing.State]int{routing.Ready: 1, routing.Paused: 1},
		Activities: map[routing.Activity]int{routing.Idle: 1},
	}}, got)
	require.Equal(t, 9*time.Second, got[0].LongestWait(second(10)))
	require.Zero(t, got[0].LongestWait(epoch), "a slow clock")
	require.Zero(t, got[1].LongestWait(second(10)))
}
