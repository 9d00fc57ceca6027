package series_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
)

// databases holds a way to start each kind, which gives the URLs of empty databases. The tag real adds PostgreSQL.
var databases = map[string]func(testing.TB) func() string{
	"sqlite": func(t testing.TB) func() string {
		return func() string { return "sqlite:" + filepath.Join(t.TempDir(), "history.db") }
	},
}

const tenant = "default"

var monday = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// A rig is one process's view of a database.
type rig struct {
	*series.Store
	t      testing.TB
	url    string
	newURL func() string
	// all has every finding that was added.
	all []finding.Finding
}

func onEach(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Parallel()
	for kind, start := range databases {
		t.Run(kind, func(t *testing.T) { test(t, (&rig{t: t, newURL: start(t)}).empty()) })
	}
}

// empty returns a rig on a new database of the same server.
func (r *rig) empty() *rig { return (&rig{t: r.t, newURL: r.newURL, url: r.newURL()}).peer() }

// peer returns another process on the same database.
func (r *rig) peer() *rig {
	db := must(database.Open(r.url))
	r.t.Cleanup(func() { require.NoError(r.t, db.Close()) })
	return &rig{Store: series.New(series.Options{DB: db}), t: r.t, url: r.url, newURL: r.newURL}
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (r *rig) add(findings ...finding.Finding) {
	r.t.Helper()
	seriestest.Store(r.t, r.DB, findings...)
	r.all = append(r.all, findings...)
}

func (r *rig) rollUp() {
	r.t.Helper()
	require.NoError(r.t, r.RollUp(r.t.Context(), tenant, time.Now().AddDate(10, 0, 0)))
}

func (r *rig) exec(query string, args ...any) {
	r.t.Helper()
	require.NoError(r.t, r.DB.Write(r.t.Context(), func(tx *database.Tx) error { return tx.Exec(query, args...) }))
}

func (r *rig) count(from string) (n int) {
	r.t.Helper()
	require.NoError(r.t, r.DB.Read(r.t.Context(), func(tx *database.Tx) error { return tx.Row("SELECT count(*) FROM " + from).Scan(&n) }))
	return n
}

func (r *rig) query(q series.Query) series.SeriesSet {
	r.t.Helper()
	set, err := r.Query(r.t.Context(), q)
	require.NoError(r.t, err)
	return set
}

// points returns those of a query's only series.
func (r *rig) points(q series.Query) []series.SeriesPoint {
	r.t.Helper()
	set := r.query(q)
	require.Len(r.t, set.Items, 1)
	return set.Items[0].Points
}

func period(from, to time.Duration) history.Period {
	return history.Period{From: monday.Add(from), To: monday.Add(to)}
}

func ask(metric string, from, to, step time.Duration) series.Query {
	return series.Query{Selection: series.Selection{Tenant: tenant, Metrics: []string{metric}}, Period: period(from, to), Step: step}
}

// sample is a finding with one value, at a time from monday.
func sample(at time.Duration, metric string, value float64) finding.Finding {
	return finding.Finding{
		ID: fmt.Sprint(at, metric, value), At: monday.Add(at), Due: monday.Add(at), Values: map[string]float64{metric: value},
		Labels: finding.Labels{Tenant: tenant, Queue: "sales", Agent: "agent-1001"},
	}
}

func said(at time.Duration, contact, from string) finding.Finding {
	f := sample(at, finding.Messages, 1)
	f.ID, f.Contact, f.From = fmt.Sprint(at, contact, from), contact, from
	return f
}
