package simulate

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/simulate/banktest"
	"holdfast/routing"
)

var longer = flag.Int("longer", 1, "how many times longer than usual to make the runs on generated calls")

const (
	seeds = 10
	// With ten samples, the truth lies within so many standard errors of their mean 95% and 99.9% of the time.
	likely, certain = 2.262, 4.781
)

func TestResultsAgreeWithErlangsFormulas(t *testing.T) {
	var cases []struct {
		Model, Unit      string
		Inputs, Expected map[string]float64
		Tolerance        float64
	}
	require.NoError(t, json.Unmarshal(banktest.Read(t, "erlang.json"), &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		in := c.Inputs
		t.Run(fmt.Sprint(c.Model, "/agents=", in["agents"]), func(t *testing.T) {
			t.Parallel()
			minutes := func(n float64) time.Duration { return time.Duration(n * float64(time.Minute)) }
			length := minutes(float64(*longer) * 2500 / in["arrival_rate"])
			config := site(t, "queues: [{name: q, max_wait: 24h}]", make([]string, int(in["agents"]))...)
			samples := map[string][]float64{}
			for seed := range uint64(seeds) {
				calls := poisson(t, length, seed, Stream{"q", 60 * in["arrival_rate"], minutes(in["mean_service"]), minutes(in["mean_patience"])})
				result, err := Run(t.Context(), config, calls, Options{})
				require.NoError(t, err)
				n, got := float64(len(calls)), map[string]float64{"occupancy": result.Occupancy}
				for i, fate := range result.Fates {
					share := func(name string, counts bool) {
						if counts {
							got[name] += 1 / n
						}
					}
					share("p_wait", fate.Wait > 0)
					share("p_abandon", fate.Outcome == routing.Abandoned)
					share("service_level", fate.Outcome == routing.Completed && fate.Wait <= minutes(in["target"]))
					got["mean_wait_all"] += fate.Wait.Minutes() / n
					got["mean_queue_length"] += fate.Wait.Minutes() / length.Minutes()
					got["mean_time_in_system"] += (fate.Wait + calls[i].Talk).Minutes() / n
				}
				for name, value := range got {
					samples[name] = append(samples[name], value)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(c.Expected)) {
				mean, standardError := interval(samples[name])
				t.Logf("%s: expected %g, simulated %.4f ± %.4f", name, c.Expected[name], mean, likely*standardError)
				require.InDelta(t, c.Expected[name], mean, certain*standardError+c.Tolerance, name)
				require.Less(t, standardError, c.Expected[name]/10, "%s is too uncertain to show anything", name)
			}
		})
	}
}

func TestSpecialistsLastLosesAQuarterFewerCallersThanLongestIdle(t *testing.T) {
	t.Parallel()
	const mean = 180 * time.Second
	agents := slices.Concat(slices.Repeat([]string{"skills: {general: 1}"}, 30),
		slices.Repeat([]string{"skills: {general: 1, spanish: 1}", "skills: {general: 1, claims: 1}"}, 6))
	lost := map[routing.Strategy][]float64{}
	for seed := range uint64(seeds) {
		erlangs := func(queue string, load float64) Stream { return Stream{queue, load / mean.Hours(), mean, mean} }
		calls := poisson(t, time.Duration(*longer)*10*time.Hour, seed, erlangs("general", 28), erlangs("spanish", 3), erlangs("claims", 3))
		for _, strategy := range []routing.Strategy{routing.LongestIdle, routing.SpecialistsLast} {
			queues := "queues:"
			for _, name := range []string{"general", "spanish", "claims"} {
				queues += fmt.Sprintf("\n  - {name: %s, skills: {%[1]s: 1}, strategy: %s}", name, strategy)
			}
			result, err := Run(t.Context(), site(t, queues, agents...), calls, Options{})
			require.NoError(t, err)
			lost[strategy] = append(lost[strategy], 100*float64(result.Offered-result.Answered)/float64(result.Offered))
		}
	}
	var savings []float64
	for i, usual := range lost[routing.LongestIdle] {
		savings = append(savings, 100*(1-lost[routing.SpecialistsLast][i]/usual))
	}
	for _, strategy := range slices.Sorted(maps.Keys(lost)) {
		share, standardError := interval(lost[strategy])
		t.Logf("%s loses %.2f%% ± %.2f", strategy, share, likely*standardError)
	}
	saving, standardError := interval(savings)
	t.Logf("that is %.1f%% ± %.1f fewer", saving, likely*standardError)
	require.Greater(t, saving-likely*standardError, 25.0)
}
