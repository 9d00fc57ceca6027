package series_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
)

const (
	s = time.Second
	m = time.Minute
	h = time.Hour
	d = series.Day
)

func counts(points []series.SeriesPoint) (all []int64) {
	for _, p := range points {
		all = append(all, p.Count)
	}
	return all
}

func TestWindowsAreFixedOrSliding(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.add(sample(-1*s, "x", 100), sample(0, "x", 2), sample(m-time.Millisecond, "x", 6), sample(m, "x", 1e-200), sample(4*m, "x", -3))
		q := ask("x", 10*s, 5*m, m)
		points := r.points(q)
		require.Equal(t, series.SeriesPoint{Start: monday, End: monday.Add(m), Count: 2, Sum: 8, Mean: 4, Spread: 2, Min: 2, Max: 6}, points[0])
		require.Equal(t, []int64{2, 1, 1}, counts(points))
		q.Window = 3 * m
		require.Equal(t, []int64{3, 4, 3, 1, 1}, counts(r.points(q)))
	})
}

func TestDaysAreTheSitesEvenWhenItsClocksChange(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		saturday := time.Date(2026, 4, 4, 0, 0, 0, 0, must(time.LoadLocation("Australia/Adelaide")))
		for i := range 73 {
			r.add(sample(saturday.Sub(monday)+time.Duration(i)*h, "x", 1))
		}
		r.rollUp()
		q := ask("x", 0, 0, d)
		q.Period = history.Period{From: saturday, To: saturday.AddDate(0, 0, 3)}
		require.Equal(t, []int64{24, 25, 24}, counts(r.points(q)))
	})
}

func TestAReplyIsTimedFromTheFirstUnansweredMessage(t *testing.T) {
	late := said(s, "late", "customer")
	late.Late = true
	flood := []finding.Finding{said(200*s, "flood", "agent")}
	for i := range 130 {
		flood = append(flood, said(time.Duration(i)*s, "flood", "customer"))
	}
	cases := []struct {
		want []float64
		chat []finding.Finding
	}{
		{[]float64{70, 5}, []finding.Finding{
			said(0, "a", "agent"), said(s, "a", "customer"), said(9*s, "a", "customer"), said(71*s, "a", "agent"), said(72*s, "a", "agent"),
			said(115*s, "a", "customer"), said(120*s, "a", "agent"),
		}},
		{[]float64{3}, []finding.Finding{said(0, "bot", "customer"), said(s, "bot", "bot"), said(5*s, "bot", "customer"), said(8*s, "bot", "agent")}},
		{[]float64{4}, []finding.Finding{late, said(3*s, "late", "customer"), said(7*s, "late", "agent")}},
		{[]float64{86340}, []finding.Finding{said(0, "old", "customer"), said(m, "old", "customer"), said(d, "old", "agent")}},
		{[]float64{170}, flood},
	}
	onEach(t, func(t *testing.T, r *rig) {
		for _, c := range cases {
			q := ask(finding.ReplySeconds, 0, 2*d, m)
			q.Queues = []string{c.chat[0].Contact}
			for i := len(c.chat) - 1; i >= 0; i-- { // Each reply is rolled up before its question comes.
				f := c.chat[i]
				f.Queue = f.Contact
				if r.add(f); f.From == "agent" {
					r.rollUp()
				}
			}
			var got []float64
			for _, p := range r.points(q) {
				got = append(got, p.Sum)
			}
			require.Equal(t, c.want, got, q.Queues)
		}
	})
}

func TestClosedWindowsAreCachedUntilAnyProcessChangesThem(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		q, other, big := ask("x", -d, 2*d, 0), r.peer(), sample(20*h, "x", 50)
		r.add(sample(0, "x", 1), big)
		r.rollUp()
		require.Equal(t, 51.0, r.points(q)[0].Sum)
		r.exec("UPDATE series_points SET total = 0")
		require.Equal(t, 51.0, r.points(q)[0].Sum, "it is from the cache")
		require.Equal(t, 0.0, other.points(q)[0].Sum, "and otherwise from the points")
		r.exec("UPDATE series_points SET total = highest")

		other.add(sample(20*h+s, "x", 7))
		require.Equal(t, 58.0, r.points(q)[0].Sum)
		other.rollUp()
		require.Equal(t, 58.0, r.points(q)[0].Sum)

		require.NoError(t, other.DB.Write(t.Context(), func(tx *database.Tx) error {
			require.NoError(t, tx.Exec("DELETE FROM findings WHERE id = ?", big.ID))
			return series.Replaced(tx, tenant, []finding.Finding{big})
		}))
		require.Equal(t, 7.0, r.points(q)[0].Max)
		other.rollUp()
		require.Equal(t, 7.0, r.points(q)[0].Max)
	})
}

func TestRivalRollUpsOfAChangingWindowLeaveItExact(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		var many []finding.Finding
		for i := range 2100 { // Its points need several transactions.
			f := sample(time.Duration(i)*time.Millisecond, "x", 1)
			f.Agent = fmt.Sprint("agent-", i)
			many = append(many, f)
		}
		r.add(many...)
		var rivals sync.WaitGroup
		defer rivals.Wait()
		for range 2 {
			rival := r.peer()
			rivals.Go(func() {
				for range 3 {
					assert.NoError(t, rival.RollUp(t.Context(), tenant, monday.Add(h)))
				}
			})
		}
		q := ask("x", 0, h, 0)
		q.By = series.By{Agent: true, Topic: true}
		for i := range 5 {
			f := sample(time.Duration(i)*s, "x", 2)
			f.Agent = fmt.Sprint("new-", i)
			r.add(f)
			require.Len(t, r.query(q).Items, len(r.all))
		}
		rivals.Wait()
		r.rollUp()
		require.Zero(t, r.count("series_windows WHERE rolled = 0"))
		require.Len(t, r.query(q).Items, len(r.all))

		require.NoError(t, r.Expire(t.Context(), tenant, series.Horizons{Findings: monday, Minutes: monday.Add(2 * d), Hours: monday.Add(2 * d)}))
		require.Zero(t, r.count("series_windows")+r.count("series_points"))
	})
}

func TestSeriesOutliveFindingsAndHoursOutliveMinutes(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		for i := range time.Duration(5) {
			r.add(sample(i*d+10*m, "x", 1), sample(i*d+50*m, "x", 1))
		}
		r.add(said(3*d-20*s, "a", "customer"), said(3*d-10*s, "a", "agent"))
		findings := monday.Add(4 * d)
		r.exec("INSERT INTO analytics_tenants (tenant, horizon) VALUES (?, ?)", tenant, database.Micro(findings))
		require.NoError(t, r.Expire(t.Context(), tenant, series.Horizons{Findings: findings, Minutes: monday.Add(2 * d), Hours: monday.Add(d)}))
		// This comes before the old reply in the window's order, and must not make that one's minute stale.
		early := said(4*d, "a", "customer")
		early.Due = monday.Add(3*d - 15*s)
		r.add(early)
		r.exec("DELETE FROM findings WHERE at < ?", database.Micro(findings))
		r.rollUp()

		require.Equal(t, []int64{2, 2, 2, 2}, counts(r.points(ask("x", 0, 5*d, h))))
		require.Equal(t, []int64{1, 1, 1, 1, 1, 1}, counts(r.points(ask("x", 2*d, 5*d, m))))
		require.Equal(t, 10.0, r.points(ask(finding.ReplySeconds, 0, 5*d, 0))[0].Sum)
		_, err := r.Query(t.Context(), ask("x", d, 5*d, m))
		require.ErrorContains(t, err, "before 2026-01-07T09:00:00Z, where only hours are kept")
		widened := r.points(ask("x", d+20*m, d+30*m, 0))[0]
		require.Equal(t, []any{monday.Add(d), monday.Add(d + h), int64(2)}, []any{widened.Start, widened.End, widened.Count})
		require.Zero(t, r.count(fmt.Sprintf("series_points WHERE start < %d", monday.Add(15*h).UnixMicro())))
		require.Zero(t, r.count(fmt.Sprintf("series_points WHERE span = 60000000 AND start < %d", monday.Add(2*d).UnixMicro())))

		require.NoError(t, r.Expire(t.Context(), tenant, series.Horizons{Findings: monday, Minutes: monday, Hours: monday}))
		_, err = r.Query(t.Context(), ask("x", d, 5*d, m))
		require.ErrorIs(t, err, series.ErrQuery, "a longer retention does not bring minutes back")
	})
}

func TestFindingsThatOutliveMinutesStillChangeTheirHours(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		kept := series.Horizons{Findings: monday, Minutes: monday.Add(3 * d), Hours: monday}
		r.add(sample(d+10*m, "x", 1))
		r.rollUp()
		require.NoError(t, r.Expire(t.Context(), tenant, kept))
		r.add(sample(d+20*m, "x", 1))
		for range 2 {
			require.Equal(t, []int64{2}, counts(r.points(ask("x", 0, 5*d, h))))
			require.Equal(t, []int64{2}, counts(r.points(ask("x", 0, 5*d, 0))))
			r.rollUp()
		}
		require.NoError(t, r.Expire(t.Context(), tenant, kept))
		require.Zero(t, r.count("series_points WHERE span = 60000000")+r.count("series_windows WHERE span = 60000000"))
	})
}

func TestStoredWindowsOpenWhole(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.exec("INSERT INTO series_windows VALUES ('default', 3600000000, 1767603600000000, 77, 1, 1767603601000000)")
		r.exec("INSERT INTO series_points VALUES ('default', 3600000000, 1767603600000000, 1, 'x', 'sales', 'agent-1001', '', 2, 8, 40, 2, 6)")
		q := ask("x", 0, h, h)
		q.By.Agent = true
		require.Equal(t, []series.TimeSeries{{Metric: "x", Agent: "agent-1001", Points: []series.SeriesPoint{
			{Start: monday, End: monday.Add(h), Count: 2, Sum: 8, Mean: 4, Spread: 2, Min: 2, Max: 6},
		}}}, r.query(q).Items)
	})
}

func TestAQueryPastALimitIsRefused(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		wide := sample(0, "x", 1)
		for i := range 3400 {
			wide.Values[fmt.Sprint("rule", i)] = 1
		}
		r.add(wide)
		for want, change := range map[string]func(*series.Query){
			"up to 400 days":          func(q *series.Query) { q.To = q.From.Add(402 * d) },
			"more than 10100 steps":   func(q *series.Query) { q.To = q.From.Add(8 * d) },
			"that divide an hour":     func(q *series.Query) { q.Step = 7 * m },
			"1 to 60 whole steps":     func(q *series.Query) { q.Window = 61 * m },
			"more than 1000 agents":   func(q *series.Query) { q.Agents = make([]string, 1001) },
			"more than 200000 points": func(q *series.Query) { q.Metrics, q.Window = nil, h },
		} {
			q := ask("x", 0, h, m)
			change(&q)
			_, err := r.Query(t.Context(), q)
			require.ErrorIs(t, err, series.ErrQuery)
			require.ErrorContains(t, err, want)
		}
		q := ask("x", 0, h, m)
		q.Topics = []string{"\x00\xff", "') OR 1=1 --"}
		require.Empty(t, r.query(q).Items)
	})
}
