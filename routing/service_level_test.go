package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestEachDefinitionOfServiceLevelCountsItsOwnCallers(t *testing.T) {
	for definition, want := range map[routing.Definition]float64{
		routing.OfAnswered: 0.75, routing.OfQueued: 0.70, routing.WithAbandons: 0.60, routing.WithoutShortAbandons: 0.632,
	} {
		level, tally := routing.DefaultServiceLevel(), routing.Tally{}
		level.Definition = definition
		_, defined := level.Of(tally)
		require.False(t, defined)
		for _, group := range []struct {
			calls    int
			answered bool
			wait     time.Duration
		}{
			{60, true, level.Target}, {20, true, level.Target + 1},
			{5, false, level.ShortAbandon - 1}, {5, false, level.ShortAbandon}, {10, false, level.Target + 1},
		} {
			for range group.calls {
				level.Count(&tally, group.answered, !group.answered, group.wait)
			}
		}
		got, defined := level.Of(tally)
		require.True(t, defined)
		require.InDelta(t, want, got, 0.0005, definition)
	}
}

func TestAQueuesOwnGoalsReplaceTheSites(t *testing.T) {
	c := routing.Config{
		Site: routing.Site{
			ServiceLevel: &routing.ServiceLevel{Definition: routing.OfQueued, Target: time.Minute},
			Alerts:       routing.Thresholds{Waiting: 10, ServiceLevel: 80},
		},
		Queues: []routing.Queue{{Name: "vip", ServiceTarget: time.Second, Alerts: routing.Thresholds{Waiting: 2}}},
	}
	require.Equal(t, routing.ServiceLevel{Definition: routing.OfQueued, Target: time.Second}, c.ServiceLevelOf("vip"))
	require.Equal(t, *c.Site.ServiceLevel, c.ServiceLevelOf("removed"))
	require.Equal(t, routing.Thresholds{Waiting: 2, ServiceLevel: 80}, c.ThresholdsOf("vip"))
}
