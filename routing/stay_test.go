package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestACallBringsItsWaitToItsNextQueue(t *testing.T) {
	call := routing.Call{Visit: 1, Agent: "a1", ArrivedAt: epoch}
	call.Heed(routing.Destination{Skills: routing.Skills{"x": 1}, Priority: time.Second})
	call = call.Joining("q", epoch.Add(time.Minute))
	require.Equal(t, []any{1, "a1", time.Second}, []any{call.Visit, call.Agent, call.Priority})
	later := epoch.Add(3 * time.Minute)
	require.Equal(t,
		routing.Call{Visit: 2, Queue: "r", ArrivedAt: later, JoinedAt: later, Skills: routing.Skills{"x": 1}, Priority: 121 * time.Second},
		call.Joining("r", later))
	require.Equal(t, routing.MaxPriority, call.Joining("r", later.Add(48*time.Hour)).Priority)
}

func TestTimeWithNobodyAtWorkStartsAgainAfterAnyoneComes(t *testing.T) {
	q := routing.Queue{MaxWait: time.Minute, Overflow: []routing.Overflow{{On: routing.OnNoAgents, After: 10 * time.Second}}}
	var stay routing.Stay
	for _, step := range []struct {
		at      time.Duration
		staffed bool
		why     routing.Outcome
		left    time.Duration
	}{{5, false, "", 10}, {14, false, "", 1}, {15, true, "", 45}, {20, false, "", 10}, {30, false, routing.Overflowed, 0}, {60, true, routing.TimedOut, 0}} {
		_, why, left := stay.Due(&q, &routing.Call{JoinedAt: epoch}, step.staffed, epoch.Add(step.at*time.Second))
		require.Equal(t, []any{step.why, step.left * time.Second}, []any{why, left}, "%+v", step)
	}
}
