//go:build real

package series_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testserver"
)

// BenchmarkVictoria gives the server one metric of the busy day, for each day of a month. The database has only the windows.
func BenchmarkVictoria(b *testing.B) {
	j, r, end := startJob(b), sqliteRig(b), time.Now().Truncate(d).Add(-d)
	month := history.Period{From: end.Add(-benchDays * d), To: end}
	byKey, samples := map[series.Key]map[int64]series.Sums{}, int64(0)
	for at, sums := range seriestest.Oracle(tenant, busyDay()) {
		if at.Metric == finding.ReplySeconds {
			if byKey[at.Key] == nil {
				byKey[at.Key] = map[int64]series.Sums{}
			}
			byKey[at.Key][at.Start-monday.Unix()], samples = sums, samples+sums.Count*benchDays
		}
	}
	for key, points := range byKey {
		var times []int64
		parts := map[string][]float64{}
		for day := month.From; day.Before(end); day = day.Add(d) {
			for at, s := range points {
				times = append(times, (day.Unix()+at)*1000)
				for part, value := range partsOf(s) {
					parts[part] = append(parts[part], value)
				}
			}
		}
		var lines bytes.Buffer
		for part, values := range parts {
			labels := map[string]string{"__name__": "holdfast_" + part, "tenant": tenant, "metric": key.Metric, "queue": key.Queue, "agent": key.Agent}
			require.NoError(b, json.NewEncoder(&lines).Encode(map[string]any{"metric": labels, "timestamps": times, "values": values}))
		}
		resp, err := http.Post(j.URL+"/api/v1/import", "application/json", &lines)
		require.NoError(b, err)
		require.NoError(b, resp.Body.Close())
	}
	for at := month.From; at.Before(end); at = at.Add(h) {
		r.add(sample(at.Sub(monday), "x", 1))
	}
	j.closed(month.From.Add(-h), 2*m)
	j.closed(end, m)
	q := series.Query{Selection: series.Selection{Tenant: tenant, Metrics: []string{finding.ReplySeconds}}, Period: month}
	testserver.Until(b, "all can be read", func() error {
		j.use(r, q)
		if items := r.query(q).Items; len(items) == 0 || items[0].Points[0].Count != samples {
			return fmt.Errorf("it has %v of %d", items, samples)
		}
		return nil
	})
	byQueue, byAgent := q, q
	byQueue.Step, byQueue.By.Queue, byAgent.Step, byAgent.By.Agent = h, true, d, true
	for name, q := range map[string]series.Query{"month by hour and queue": byQueue, "month by day and agent": byAgent} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, "victoriametrics", must(series.New(r.Options).Query(b.Context(), q)).Source)
			}
		})
	}
}
