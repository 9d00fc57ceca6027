package history

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history/historytest"
	"holdfast/routing"
)

// databases holds a way to start each kind, which gives the URLs of empty databases. The tag real adds PostgreSQL.
var databases = map[string]func(testing.TB) func() string{
	"sqlite": func(t testing.TB) func() string {
		return func() string { return "sqlite:" + filepath.Join(t.TempDir(), "history.db") }
	},
}

var (
	monday    = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	everybody = Scope{Tenant: acd.DefaultTenant}
)

// A rig is a site with the queues sales and support, and its database.
type rig struct {
	*historytest.Site
	t      *testing.T
	db     *DB
	newURL func() string
}

func onEach(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Parallel()
	for kind, start := range databases {
		t.Run(kind, func(t *testing.T) {
			r := &rig{Site: historytest.NewSite(t, monday, historytest.Config("sales", "support")), t: t, newURL: start(t)}
			r.db = r.open(r.newURL())
			test(t, r)
		})
	}
}

func (r *rig) open(url string) *DB {
	db, err := Open(Options{URL: url, Now: func() time.Time { return r.Now }})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, db.Close()) })
	return db
}

// record gives the database every event so far, so that each test is one of repeats too.
func (r *rig) record() *DB {
	r.t.Helper()
	require.NoError(r.t, r.db.Record(r.t.Context(), r.Events))
	return r.db
}

func (r *rig) question(from, to string, queues ...string) Question {
	r.t.Helper()
	p, err := ParsePeriod(from, to, r.Config.Site.Location(), r.Now)
	require.NoError(r.t, err)
	return Question{Scope: Scope{Tenant: r.Tenant, Queues: queues}, Period: p, Config: r.Config}
}

func (r *rig) today(queues ...string) Question { return r.question("", "", queues...) }

// must returns a result whose error must be nil.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (r *rig) queues(q Question) QueueReport { return must(r.record().Queues(r.t.Context(), q)) }

func (r *rig) agents(q Question) AgentReport { return must(r.record().Agents(r.t.Context(), q, nil)) }

func (r *rig) intervals(q Question, length time.Duration) IntervalReport {
	return must(r.record().Intervals(r.t.Context(), q, length, false))
}

// find returns the keys of all that a search finds, two to a page.
func (r *rig) find(s Search) (keys []string) {
	r.t.Helper()
	r.record()
	for s.Tenant, s.Limit = r.Tenant, 2; ; {
		contacts, next, err := r.db.Contacts(r.t.Context(), s)
		require.NoError(r.t, err)
		for _, c := range contacts {
			keys = append(keys, c.Key)
		}
		if s.Cursor = next; next == "" {
			return keys
		}
	}
}

// callback has a caller ask for one, and returns its key.
func (r *rig) callback(number, queue string) string {
	key := r.Call(number, queue)
	r.Wait(30)
	r.End(key, routing.WillCallBack)
	r.Wait(5)
	for ct := range r.Contacts() {
		if ct.Callback != nil && ct.Caller == number {
			return ct.Key
		}
	}
	panic("no callback")
}

var tables = []string{"tenants", "contacts", "messages", "tags", "agent_steps", "agents", "long_stretches", "totals", "gaps", "audit", "erasures", "discards"}

// dump returns every row of these tables, but for totals that have come to nothing.
func dump(t testing.TB, db *DB, tables ...string) (lines []string) {
	for _, table := range tables {
		rows, err := db.Database.Writers.Query("SELECT * FROM " + table + map[string]string{"totals": " WHERE length(counts) > 0"}[table])
		require.NoError(t, err)
		row := make([]string, len(must(rows.Columns())))
		var into []any
		for i := range row {
			into = append(into, &row[i])
		}
		for rows.Next() {
			require.NoError(t, rows.Scan(into...))
			lines = append(lines, fmt.Sprintf("%s %q", table, row))
		}
		require.NoError(t, rows.Err())
	}
	slices.Sort(lines)
	return lines
}
