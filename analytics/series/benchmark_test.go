package series_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
)

var benchURL = flag.String("database", "", "a database for the benchmark to fill and keep (default: a temporary one of each kind)")

const benchDays, benchChats, benchQueues, benchAgents, benchTopics = 30, 33_334, 20, 300, 12

// busyDay returns 12 hours of chats from monday, with 12 findings each. Every agent works in two queues.
func busyDay() (all []finding.Finding) {
	r := rand.New(rand.NewPCG(1, 2))
	for chat := range benchChats {
		agent, topic := r.IntN(benchAgents), fmt.Sprint("topic-", r.IntN(benchTopics))
		f := finding.Finding{At: monday.Add(12 * h / benchChats * time.Duration(chat)), Contact: fmt.Sprintf("%08x", r.Uint32())}
		f.Tenant, f.Queue = tenant, fmt.Sprint("queue-", (agent+r.IntN(2))%benchQueues)
		add := func(from, topic string, values map[string]float64, terms ...string) {
			f.At = f.At.Add(time.Duration(r.IntN(40_000)) * time.Millisecond)
			f.ID, f.Due, f.From, f.Topic, f.Values, f.Terms = fmt.Sprint(len(all)), f.At, from, topic, values, terms
			all = append(all, f)
		}
		add("", "", map[string]float64{finding.Queued: 1})
		f.Agent = fmt.Sprint("agent-", 1001+agent)
		add("", "", map[string]float64{finding.Answered: 1, finding.WaitSeconds: r.ExpFloat64() * 20})
		for range 2 {
			add("customer", topic, map[string]float64{finding.Messages: 1, finding.Mentions: 1, finding.Sentiment: r.Float64()})
			add("agent", "", map[string]float64{finding.Messages: 1, finding.Quality: 90, finding.Courteous: 1})
			add("customer", "", map[string]float64{finding.Messages: 1, finding.Sentiment: -r.Float64()}, fmt.Sprint(r.IntN(50)), fmt.Sprint(r.IntN(5000)))
			add("agent", "", map[string]float64{finding.Messages: 1, finding.Quality: 80})
		}
		add("", "", map[string]float64{finding.Ended: 1, finding.HandleSeconds: r.ExpFloat64() * 200})
		add("", "", map[string]float64{finding.Rating: float64(1 + r.IntN(5))})
	}
	slices.SortFunc(all, func(a, b finding.Finding) int { return a.At.Compare(b.At) })
	return all
}

// fill stores and rolls up one day, and copies its hours to the days before.
func (r *rig) fill() {
	for batch := range slices.Chunk(busyDay(), 1000) {
		seriestest.Store(r.t, r.DB, batch...)
	}
	r.rollUp()
	first := monday.Truncate(d).UnixMicro()
	for i := range time.Duration(benchDays - 1) {
		back := ((i + 1) * d).Microseconds()
		r.exec("INSERT INTO series_windows SELECT tenant, span, start - ?, version / 2 + ?, rolled, due FROM series_windows WHERE span > 60000000 AND start >= ?", back, back, first)
		r.exec(`INSERT INTO series_points SELECT tenant, span, start - ?, sheet, metric, queue, agent, topic, samples, total, squares, lowest, highest
			FROM series_points WHERE tenant = ? AND span IN (3600000000, 86400000000) AND start >= ?`, back, tenant, first)
	}
	if r.DB.File == "" { // As its autovacuum would have. SQLite never has statistics.
		r.exec("ANALYZE")
	}
}

func BenchmarkMonth(b *testing.B) {
	kinds := databases
	if *benchURL != "" {
		kinds = map[string]func(testing.TB) func() string{"given": func(testing.TB) func() string { return func() string { return *benchURL } }}
	}
	for kind, start := range kinds {
		b.Run(kind, func(b *testing.B) {
			r := (&rig{t: b, newURL: start(b)}).empty()
			if r.count("series_windows") == 0 {
				r.fill()
			}
			r.measure(b)
		})
	}
}

// measure takes it to be ten hours into the last day, with that minute open.
func (r *rig) measure(b *testing.B) {
	const now = 10*h + 30*m
	ctx, open := b.Context(), []finding.Finding{sample(now-s, "", 0)}
	reopen := func() {
		require.NoError(b, r.DB.Write(ctx, func(tx *database.Tx) error { return series.Added(tx, tenant, open) }))
	}
	reopen()
	month := series.View{Tenant: tenant, Period: period(-17*h-(benchDays-2)*d, now)}
	query := func(metric string, from, step time.Duration, by series.By) func(*series.Store) (any, error) {
		q := ask(metric, now-from, now, step)
		q.By = by
		return func(s *series.Store) (any, error) { return s.Query(ctx, q) }
	}
	for _, c := range []struct {
		name string
		run  func(*series.Store) (any, error)
	}{
		{"month by hour and queue", query(finding.Sentiment, benchDays*d, h, series.By{Queue: true})},
		{"month by day and topic", query(finding.Mentions, benchDays*d, d, series.By{Topic: true})},
		{"month by day and agent", query(finding.ReplySeconds, benchDays*d, d, series.By{Agent: true})},
		{"month of scorecards", func(s *series.Store) (any, error) { return s.Scorecards(ctx, month) }},
		{"today by minute and queue", query(finding.Messages, now, m, series.By{Queue: true})},
		{"reception", func(s *series.Store) (any, error) {
			return s.Reception(ctx, series.View{Tenant: tenant, Period: period(now-15*m, now)}, nil, m)
		}},
		{"topics", func(s *series.Store) (any, error) {
			return s.Topics(ctx, series.View{Tenant: tenant, Period: period(now-h, now)}, true)
		}},
	} {
		b.Run(c.name+"/first", func(b *testing.B) {
			for b.Loop() {
				must(c.run(series.New(r.Options)))
			}
		})
		b.Run(c.name+"/again", func(b *testing.B) {
			must(c.run(r.Store))
			for b.Loop() {
				must(c.run(r.Store))
			}
		})
	}
	for name, by := range map[string]time.Duration{"minute": now, "minute and hour": now + h, "minute, hour and day": now + d} {
		b.Run("roll up "+name, func(b *testing.B) {
			for b.Loop() {
				reopen()
				require.NoError(b, r.RollUp(ctx, tenant, monday.Add(by)))
			}
		})
	}
}
