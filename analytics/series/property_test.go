package series_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
)

func TestShuffledRepeatedAndLateFindingsGiveTheOraclesSeries(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for seed, length := range []time.Duration{10 * time.Minute, 3 * time.Hour, 70 * time.Hour} {
			r, random := r.empty(), rand.New(rand.NewPCG(uint64(seed), 0))
			reader, end := r.peer(), monday.Add(length)
			var queries []series.Query
			for range 10 {
				queries = append(queries, anyQuery(random, monday, length))
			}
			findings := seriestest.Generate(uint64(seed), monday, length, 240)
			require.True(t, slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Late }))
			// The same queries follow every batch, so a cache that was stale would show.
			for batch := range slices.Chunk(seriestest.Deliver(uint64(seed), findings), 80) {
				r.add(batch...)
				for _, by := range []time.Time{monday, monday.Add(time.Duration(random.Int64N(int64(2 * length))))} {
					require.NoError(t, r.RollUp(t.Context(), tenant, by))
					for _, q := range queries {
						requireTrue(t, r.all, q, reader.query(q))
					}
				}
			}
			r.rollUp()
			for _, tenant := range seriestest.Tenants {
				require.Empty(t, seriestest.Differences(seriestest.Oracle(tenant, findings), reader.query(seriestest.Minutes(tenant, monday, end))), "seed %d", seed)
			}
		}
	})
}

// anyQuery returns one about findings that Generate made.
func anyQuery(r *rand.Rand, start time.Time, length time.Duration) series.Query {
	some := func(all ...string) []string {
		if r.IntN(3) > 0 {
			return nil
		}
		return []string{all[r.IntN(len(all))], all[r.IntN(len(all))]}
	}
	zone := time.FixedZone("", []int{0, 8 * 3600, -12600}[r.IntN(3)])
	edge := func() time.Duration { return time.Duration(r.Int64N(int64(length/2))) - length/4 }
	q := series.Query{
		Period: history.Period{From: start.Add(edge()).In(zone), To: start.Add(length + edge()).In(zone)},
		Step:   []time.Duration{0, 0, time.Minute, 5 * time.Minute, time.Hour, series.Day}[r.IntN(6)],
		Selection: series.Selection{
			Tenant: tenant, Metrics: some("reply_seconds", "sentiment", "late", "wait_seconds"), By: series.By{Queue: r.IntN(2) == 0, Agent: r.IntN(2) == 0, Topic: r.IntN(2) == 0},
			Queues: some("sales", "refunds"), Agents: some("agent-1001", "agent-1002"), Topics: some(seriestest.Topics...),
		},
	}
	q.Window = q.Step * time.Duration(r.IntN(4))
	return q
}

// requireTrue checks each point against the samples in its window, and that every sample in the period has its windows.
func requireTrue(t *testing.T, findings []finding.Finding, q series.Query, got series.SeriesSet) {
	t.Helper()
	require.False(t, got.From.After(q.From) || got.To.Before(q.To), "%+v", q)
	passes := func(only []string, value string) bool { return only == nil || slices.Contains(only, value) }
	label := func(grouped bool, value string) string { return map[bool]string{true: value}[grouped] }
	type point struct {
		series.Key
		end int64
	}
	step := map[bool]time.Duration{true: q.Step, false: got.To.Sub(got.From)}[q.Step > 0]
	window, want := max(step, q.Window), map[point][]float64{}
	for _, s := range seriestest.Samples(q.Tenant, findings) {
		if !passes(q.Metrics, s.Metric) || !passes(q.Queues, s.Queue) || !passes(q.Agents, s.Agent) || !passes(q.Topics, s.Topic) {
			continue
		}
		key := series.Key{Metric: s.Metric, Queue: label(q.By.Queue, s.Queue), Agent: label(q.By.Agent, s.Agent), Topic: label(q.By.Topic, s.Topic)}
		for end := got.From.Add(step * max(1, s.At.Sub(got.From)/step)); !end.After(got.To) && !s.At.Before(end.Add(-window)); end = end.Add(step) {
			if s.At.Before(end) {
				want[point{key, end.Unix()}] = append(want[point{key, end.Unix()}], s.Value)
			}
		}
	}
	for _, s := range got.Items {
		for _, p := range s.Points {
			at := point{series.Key{Metric: s.Metric, Queue: s.Queue, Agent: s.Agent, Topic: s.Topic}, p.End.Unix()}
			values, sum, deviations := want[at], 0.0, 0.0
			require.Len(t, values, int(p.Count), "%v of %+v", at, q)
			for _, value := range values {
				sum, deviations = sum+value, deviations+(value-p.Mean)*(value-p.Mean)
			}
			require.Equal(t, window, p.End.Sub(p.Start))
			require.InDeltaSlice(t, []float64{sum, sum / float64(p.Count), math.Sqrt(deviations / float64(p.Count)), slices.Min(values), slices.Max(values)},
				[]float64{p.Sum, p.Mean, p.Spread, p.Min, p.Max}, 1e-4, "%v of %+v", at, q)
			delete(want, at)
		}
	}
	require.Empty(t, want, "%+v", q)
}
