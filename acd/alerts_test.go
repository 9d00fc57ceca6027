package acd_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

// beside runs something beside the member's service, until stop or the end of the test.
func beside(t *testing.T, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func (m *member) limit(t *testing.T, limits routing.Thresholds) {
	require.NoError(t, m.Update(t.Context(), func(c *routing.Change) error {
		c.Configure(routing.Config{Queues: []routing.Queue{routing.NewQueue("help")}, Site: routing.Site{Alerts: limits}}, true)
		return nil
	}))
}

func TestAnAlertIsToldOnceWhicheverProcessWatches(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker, first, second := c.worker(), c.start(false, false), c.start(false, false)
	badDay := func(context.Context, string, *routing.Config) (map[string]acd.Day, error) {
		return map[string]acd.Day{"help": {Calls: acd.Visits{Tally: routing.Tally{Offered: 10, Abandoned: 5}}}}, nil
	}
	stopFirst := beside(t, func(ctx context.Context) { first.service.Watch(ctx, badDay) })
	worker.limit(t, routing.Thresholds{Abandonment: 10})
	eventually(t, "the alert reaches a process that does not judge", func() bool { return len(second.Alerts()) == 1 })
	raised := second.Alerts()[0]
	require.Equal(t, routing.Reading{Queue: "help", Kind: routing.HighAbandonment, Value: 50, Threshold: 10}, raised.Reading)

	beside(t, func(ctx context.Context) { second.service.Watch(ctx, badDay) })
	stopFirst()
	worker.limit(t, routing.Thresholds{Abandonment: 10, ServiceLevel: 80})
	eventually(t, "the next process takes its turn", func() bool { return len(worker.Alerts()) == 2 })
	require.Equal(t, raised, worker.Alerts()[0])
	worker.limit(t, routing.Thresholds{})
	eventually(t, "the alerts are cleared", func() bool { return len(c.bus.about("help")) >= 4 })
	var types []string
	for _, e := range c.bus.about("help") {
		types = append(types, e.Type)
	}
	require.Equal(t, []string{"holdfast.alert.raised", "holdfast.alert.raised", "holdfast.alert.cleared", "holdfast.alert.cleared"}, types)
}

func TestAHistoryThatHangsDelaysNoOtherAlert(t *testing.T) {
	t.Parallel()
	node := newCluster(t).node()
	var asked atomic.Int32
	beside(t, func(ctx context.Context) {
		node.service.Watch(ctx, func(ctx context.Context, _ string, _ *routing.Config) (map[string]acd.Day, error) {
			asked.Add(1)
			<-ctx.Done()
			return nil, ctx.Err()
		})
	})
	node.limit(t, routing.Thresholds{Waiting: 1, ServiceLevel: 80})
	eventually(t, "history is asked", func() bool { return asked.Load() > 0 })
	node.Submit(node.report("k"))
	eventually(t, "the alert", func() bool {
		return slices.ContainsFunc(node.Alerts(), func(a routing.Alert) bool { return a.Kind == routing.ManyWaiting })
	})
	require.EqualValues(t, 1, asked.Load())
	require.Nil(t, node.Today())
}
