//go:build real

package series_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testserver"
)

// A job writes to a VictoriaMetrics what the stream job would.
type job struct {
	t testing.TB
	*testserver.Victoria
	reader *series.Victoria
}

func startJob(t testing.TB, flags ...string) job {
	server := testserver.StartVictoria(t, flags...)
	reader := must(series.NewVictoria(server.URL))
	reader.Timeout = time.Minute
	return job{t, server, reader}
}

type put struct {
	Metric    string            `json:"metric"`
	Timestamp int64             `json:"timestamp"`
	Value     float64           `json:"value"`
	Tags      map[string]string `json:"tags"`
}

func (j job) put(samples []put) {
	resp, err := http.Post(j.OpenTSDB+"/api/put", "application/json", bytes.NewReader(must(json.Marshal(samples))))
	require.NoError(j.t, err)
	require.NoError(j.t, resp.Body.Close())
	require.Equal(j.t, http.StatusNoContent, resp.StatusCode)
}

func partsOf(s series.Sums) map[string]float64 {
	return map[string]float64{"count": float64(s.Count), "sum": s.Sum, "squares": s.Squares, "min": s.Min, "max": s.Max}
}

// write sends each point twice, at some milliseconds into its minute.
func (j job) write(findings []finding.Finding, offset int64) {
	var samples []put
	for _, tenant := range seriestest.Tenants {
		for at, s := range seriestest.Oracle(tenant, findings) {
			tags := map[string]string{"tenant": tenant, "metric": at.Metric, "queue": at.Queue, "agent": at.Agent, "topic": at.Topic}
			maps.DeleteFunc(tags, func(_, value string) bool { return value == "" })
			for part, value := range partsOf(s) {
				samples = append(samples, put{"holdfast_" + part, at.Start*1000 + offset, value, tags})
			}
		}
	}
	j.put(samples)
	j.put(samples)
}

// closed leaves a mark, some time ago.
func (j job) closed(at time.Time, ago time.Duration) {
	j.put([]put{{"holdfast_closed", time.Now().Add(-ago).UnixMilli(), float64(at.Unix()), map[string]string{}}})
}

// await waits until all of some findings can be read.
func (j job) await(findings []finding.Finding, from, to time.Time) {
	testserver.Until(j.t, "VictoriaMetrics has the oracle's points", func() error {
		j.Flush()
		set, err := j.reader.Query(j.t.Context(), seriestest.Minutes(tenant, from, to))
		if wrong := seriestest.Differences(seriestest.Oracle(tenant, findings), set); err == nil && len(wrong) > 0 {
			err = fmt.Errorf("%d differ, such as %s", len(wrong), wrong[0])
		}
		return err
	})
}

// use gives the rig a new store, as soon as one would read a query from the job's server.
func (j job) use(r *rig, q series.Query) {
	testserver.Until(j.t, "the marks can be read", func() error {
		j.Flush()
		r.Store = series.New(series.Options{DB: r.DB, Victoria: j.reader})
		if source := r.query(q).Source; source != "victoriametrics" {
			return fmt.Errorf("the source is %s", source)
		}
		return nil
	})
}

func sqliteRig(t testing.TB) *rig { return (&rig{t: t, newURL: databases["sqlite"](t)}).empty() }

func TestClosedWindowsComeFromVictoriaMetrics(t *testing.T) {
	t.Parallel()
	const length = 52 * h
	j, r, start := startJob(t), sqliteRig(t), time.Now().Add(-4*d).Truncate(d).Add(-2*h).UTC()
	findings, supplement := seriestest.Generate(1, start, length, 600), seriestest.Generate(2, start, length, 600)
	r.add(append(findings, supplement...)...)
	j.write(findings, 0)
	j.write(supplement, 59_999)
	j.closed(start.Add(-h), 2*m)
	j.closed(start.Add(length+h), m)
	j.await(r.all, start, start.Add(length))
	r.exec("DELETE FROM findings") // So the database cannot be what answers.
	j.use(r, seriestest.Minutes(tenant, start, start.Add(length)))
	random := rand.New(rand.NewPCG(1, 0))
	for range 30 {
		q := anyQuery(random, start, length)
		requireTrue(t, r.all, q, r.query(q))
	}
	for _, topic := range append(seriestest.Topics, ".*", `"} or {a="`, "deliver", "\n\\") {
		q := seriestest.Minutes(tenant, start, start.Add(length))
		q.Topics = []string{topic}
		requireTrue(t, r.all, q, must(j.reader.Query(t.Context(), q)))
	}
}

func TestWhatVictoriaMetricsLacksComesFromTheDatabase(t *testing.T) {
	t.Parallel()
	j, r, base := startJob(t), sqliteRig(t), time.Now().Add(-3*h).Truncate(h).Sub(monday)
	early, sent, replayed, open := sample(base, "x", 1), sample(base+20*m, "x", 2), sample(base+21*m, "x", 4), sample(base+40*m, "x", 8)
	r.add(early, sent, replayed, open)
	j.write([]finding.Finding{sent, replayed}, 0)
	j.closed(monday.Add(base+10*m), 2*m)
	j.closed(monday.Add(base+30*m), m)
	j.await([]finding.Finding{sent, replayed}, early.At, open.At)
	q := ask("x", base, base+h, 0)
	j.use(r, q)
	require.Equal(t, 15.0, r.points(q)[0].Sum, "with what came before the job, and after its mark")

	imported := sample(base+20*m, "x", 16)
	imported.Due = monday.Add(base + 30*m)
	r.peer().add(imported)
	require.Equal(t, 31.0, r.points(q)[0].Sum)
	require.NoError(t, r.DB.Write(t.Context(), func(tx *database.Tx) error {
		require.NoError(t, tx.Exec(`UPDATE findings SET vals = '{"x": 36}' WHERE id = ?`, replayed.ID))
		return series.Replaced(tx, tenant, []finding.Finding{replayed})
	}))
	require.Equal(t, 63.0, r.points(q)[0].Sum)

	r.add(sample(base+25*m, "x", 64))
	j.Kill()
	set := r.query(q)
	require.Equal(t, []any{"database", 127.0}, []any{set.Source, set.Items[0].Points[0].Sum})
}

func TestAVictoriaMetricsThatKeepsRepeatsIsNotRead(t *testing.T) {
	t.Parallel()
	j, r := startJob(t, "-dedup.minScrapeInterval=0"), sqliteRig(t)
	r.add(sample(0, "x", 1))
	testserver.Until(t, "the log names the flag", func() error {
		core, logs := observer.New(zap.WarnLevel)
		r.Store = series.New(series.Options{DB: r.DB, Victoria: j.reader, Log: zap.New(core)})
		require.Equal(t, "database", r.query(ask("x", 0, h, m)).Source)
		if said := fmt.Sprint(logs.All()[0].ContextMap()); !strings.Contains(said, "must run with -dedup.minScrapeInterval=1ms") {
			return fmt.Errorf("it says %s", said)
		}
		return nil
	})
}
