package results

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/history/historytest"
	"holdfast/analytics/pipeline"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/routing"
)

// databases holds a way to start each kind, which gives the URLs of empty databases. The tag real adds PostgreSQL.
var databases = map[string]func(testing.TB) func() string{
	"sqlite": func(t testing.TB) func() string {
		return func() string { return "sqlite:" + filepath.Join(t.TempDir(), "history.db") }
	},
}

const (
	furious = "This is terrible, I am furious! Worst service ever, useless idiots!"
	rude    = "That is not my problem, shut up."
)

var (
	monday    = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	everybody = Scope{Tenant: acd.DefaultTenant}
	firstPage = database.Page{Limit: 100}
	// words keep the tests apart from the default lists.
	words = routing.Analytics{Topics: map[string][]string{"refund": {"refund"}, "delivery": {"parcel"}}, Forbidden: []string{"shut up"}}
)

// A rig is a site with the queues sales and support and one ready agent, and its store.
type rig struct {
	*historytest.Site
	t        *testing.T
	store    *Store
	settings atomic.Pointer[routing.Analytics]
	newURL   func() string
}

func onEach(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Parallel()
	for kind, start := range databases {
		t.Run(kind, func(t *testing.T) {
			r := &rig{Site: historytest.NewSite(t, monday, historytest.Config("sales", "support")), t: t, newURL: start(t)}
			r.settings.Store(&words)
			r.store = r.open(r.newURL())
			r.Set("agent-1", routing.Ready, "")
			test(t, r)
		})
	}
}

func (r *rig) open(url string) *Store {
	past := must(history.Open(history.Options{URL: url, Now: func() time.Time { return r.Now }}))
	r.t.Cleanup(func() { require.NoError(r.t, past.Close()) })
	return New(Options{History: past, Pipeline: pipeline.New(pipeline.Options{Settings: func(_ context.Context, tenant string) (*routing.Analytics, error) {
		if tenant != r.Tenant {
			return nil, pipeline.ErrNoTenant
		}
		return r.settings.Load(), nil
	}})})
}

func (r *rig) configure(change func(*routing.Analytics)) {
	next := *r.settings.Load()
	change(&next)
	r.settings.Store(&next)
}

// feed gives the store every event so far, so that each test is one of repeats too.
func (r *rig) feed() *Store {
	r.t.Helper()
	require.NoError(r.t, r.store.Take(r.t.Context(), acd.Batch{Events: r.Events}))
	return r.store
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func listed[T any](items []T, _ string, err error) []T { return must(items, err) }

func uuidOf(key string) string { return key[strings.LastIndexByte(key, ':')+1:] }

// chat opens one that the agent takes.
func (r *rig) chat(customer, queue string) string {
	key := r.Write(customer, queue, false)
	r.Accept(key)
	return key
}

// alerts returns the open ones, after a look at the unanswered messages.
func (r *rig) alerts(scope Scope) []QualityAlert {
	require.NoError(r.t, r.feed().watch(r.t.Context(), r.Now))
	return listed(r.store.Alerts(r.t.Context(), AlertSearch{Scope: scope, Page: firstPage, Open: true}))
}

func (r *rig) load(lines ...string) ImportReport {
	return must(r.store.Import(r.t.Context(), r.Tenant, []byte(strings.Join(lines, "\n"))))
}

// message and order are records of some minutes ago.
func (r *rig) message(id string, ago int, conversation, from, text, more string) string {
	return fmt.Sprintf(`{"type": "message", "id": %q, "time": %d, "conversation": %q, "from": %q, "text": %q%s}`, id, r.Now.Unix()-60*int64(ago), conversation, from, text, more)
}

func (r *rig) order(id string, ago int, customer string, amount float64) string {
	return fmt.Sprintf(`{"type": "order", "id": %q, "time": %d, "customer": %q, "amount": %g}`, id, r.Now.Unix()-60*int64(ago), customer, amount)
}

// all returns every finding of a store, oldest first.
func all(s *Store) []finding.Finding {
	var items []*item
	must(0, s.db.Read(context.Background(), func(t *database.Tx) (err error) {
		items, err = load(t, "ORDER BY at, id")
		return err
	}))
	return plain(items)
}

func (r *rig) sum(metric string) (sum float64) {
	for _, f := range all(r.store) {
		sum += f.Values[metric]
	}
	return sum
}

// seriesAgree rolls the windows up, and checks them against the findings.
func (r *rig) seriesAgree() {
	r.t.Helper()
	windows, ctx := series.New(series.Options{DB: r.store.db}), r.t.Context()
	require.NoError(r.t, windows.RollUp(ctx, r.Tenant, r.Now.Add(time.Hour)))
	got := must(windows.Query(ctx, seriestest.Minutes(r.Tenant, monday.Add(-time.Hour), monday.Add(time.Hour))))
	require.Empty(r.t, seriestest.Differences(seriestest.Oracle(r.Tenant, all(r.store)), got))
}

// Name and Reread make the rig a Stream, of three events at a time.
func (r *rig) Name() string { return r.Tenant }

func (r *rig) Reread(_ context.Context, from time.Time, cursor string) (events []acd.Event, next string, err error) {
	start := len(cursor)
	end := min(start+3, len(r.Events))
	if end < len(r.Events) {
		next = strings.Repeat("x", end)
	}
	return slices.DeleteFunc(slices.Clone(r.Events[start:end]), func(e acd.Event) bool { return e.Time.Before(from) }), next, nil
}

func (r *rig) replay(from time.Time) (total ReplayProgress) {
	for cursor, more := "", true; more; more = cursor != "" {
		done := must(r.store.Replay(r.t.Context(), r, from, cursor))
		total.Added, total.Judged, total.Changed, cursor = total.Added+done.Added, total.Judged+done.Judged, total.Changed+done.Changed, done.NextCursor
	}
	return total
}
