package simulate_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/calllog"
	"holdfast/internal/simulate"
	"holdfast/internal/simulate/banktest"
	"holdfast/routing"
)

// misses sums how far each estimate is from the waits of the calls that wait.
type misses struct{ calls, ours, asterisk float64 }

// estimates replays calls into one queue with 6 agents. Each caller is told both estimates as they arrive.
func estimates(t *testing.T, calls []simulate.Call, period func(time.Time) string) map[string]misses {
	c := routing.Config{Queues: []routing.Queue{routing.NewQueue("q")}}
	c.Queues[0].MaxWait = 24 * time.Hour
	for i := range 6 {
		c.Agents = append(c.Agents, routing.Profile{ID: fmt.Sprint("a", i)})
	}
	sums, told, asterisk := map[string]misses{}, map[string][2]float64{}, 0.0
	result, err := simulate.Run(t.Context(), c, calls, simulate.Options{Watch: func(c *routing.Change) {
		for _, e := range c.Events {
			switch data, _ := e.Data.(routing.ContactData); e.Type {
			case routing.ContactQueued:
				told[e.Subject] = [2]float64{c.Floor().Outlook("q", "").Wait.Seconds(), asterisk}
			case routing.ContactAnswered:
				wait := e.Time.Sub(data.JoinedAt).Seconds()
				if sum, was := sums[period(data.JoinedAt)], told[e.Subject]; wait > 0 {
					sums[period(data.JoinedAt)] = misses{sum.calls + 1, sum.ours + math.Abs(was[0]-wait), sum.asterisk + math.Abs(was[1]-wait)}
				}
				asterisk = (3*asterisk + wait) / 4
			}
		}
	}})
	require.NoError(t, err)
	require.Equal(t, len(calls), result.Answered)
	for name, m := range sums {
		t.Logf("%s: %.0f calls wait; mean absolute error %.1f s against Asterisk's %.1f s, %.1f%% less", name, m.calls, m.ours/m.calls, m.asterisk/m.calls, 100-100*m.ours/m.asterisk)
	}
	return sums
}

func TestTheWaitEstimateErrsAQuarterLessThanAsterisksOnTheBanksCalls(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "bank.csv")
	require.NoError(t, os.WriteFile(path, []byte(banktest.Log(t, true)), 0o600))
	calls, _, err := calllog.Read(path, calllog.Options{})
	require.NoError(t, err)
	for i := range calls {
		calls[i].Queue = "q"
	}
	unseen := estimates(t, calls, func(at time.Time) string {
		return map[bool]string{false: "1-15 January", true: "16-31 January"}[at.Day() > 15]
	})["16-31 January"]
	require.Less(t, unseen.ours, 0.75*unseen.asterisk)
}

func TestTheWaitEstimateAlsoBeatsAsterisksOnSteadyTraffic(t *testing.T) {
	t.Parallel()
	stream := simulate.Stream{Queue: "q", PerHour: 102, Talk: 3 * time.Minute}
	calls, err := simulate.Poisson([]simulate.Stream{stream}, time.Unix(1e9, 0), 100*time.Hour, 1)
	require.NoError(t, err)
	_, err = simulate.Complete(calls, func(string) simulate.Stream { return stream }, 1)
	require.NoError(t, err)
	all := estimates(t, calls, func(time.Time) string { return "Poisson" })["Poisson"]
	require.Less(t, all.ours, 0.75*all.asterisk)
}
