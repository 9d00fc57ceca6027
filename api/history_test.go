package api_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/analytics/history/historytest"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/calllog"
	"holdfast/internal/simulate"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

var _ = allow(
	rule{route: "GET /v1/history/contacts", who: forEveryRole},
	rule{route: "GET /v1/history/contacts", who: forWatchers, path: "/v1/history/contacts?number=5550199"},
	rule{route: "GET /v1/history/contacts/{key}", who: forEveryRole},
	rule{route: "GET /v1/history/contacts/{key}", who: forWatchers, path: "/v1/history/contacts/w"},
	rule{route: "GET /v1/history/contacts/{key}/recording", who: forSupervisors},
	rule{route: "POST /v1/history/erasures", who: forAdmins, body: `{"number": "5550199"}`},
	rule{route: "GET /v1/audit", who: forAdmins},

	rule{route: "GET /v1/reports/queues", who: forWatchers},
	rule{route: "GET /v1/reports/queues", who: forWatchers &^ byScoped, path: "/v1/reports/queues?queue=billing"},
	rule{route: "GET /v1/reports/queues.csv", who: forWatchers},
	rule{route: "GET /v1/reports/agents", who: forWatchers},
	rule{route: "GET /v1/reports/agents.csv", who: forWatchers},
	rule{route: "GET /v1/reports/intervals", who: forWatchers, path: "/v1/reports/intervals?by_queue=true"},
	rule{route: "GET /v1/reports/intervals.csv", who: forWatchers},
	rule{route: "GET /v1/reports/unreturned", who: forWatchers},
	rule{route: "GET /v1/reports/unreturned.csv", who: forWatchers},
	rule{route: "GET /v1/reports/calls", who: forWatchers},
)

// recorded waits until history has all that has happened, and returns the audit entries that a query finds.
func (s site) recorded(query string) []history.AuditEntry {
	mark := time.Now().String()
	require.NoError(s.t, s.Options.Service.Tenant(acd.DefaultTenant).Transact(s.t.Context(), func(tx *acd.Tx) error {
		tx.Audit(acd.Audit{Target: mark})
		return nil
	}))
	testserver.Until(s.t, "history has caught up", func() error {
		if _, body := s.status(admin, "GET /v1/audit?limit=1", ""); !strings.Contains(body, mark) {
			return io.ErrNoProgress
		}
		return nil
	})
	return decode[api.List[history.AuditEntry]](s.t, s.expect(200, admin, "GET /v1/audit?"+query, "")).Items
}

// talked has agent a finish a recorded call, and returns its key.
func (s site) talked(number, id string, wrapUp time.Duration) string {
	r := answered(s.call(number+":"+id, "sales", time.Minute), "a", 10*time.Second)
	r.Caller, r.Legs[0].Offer.Record, r.Legs[0].Offer.WrapUp = number, "/r/"+id+".wav", wrapUp
	r.Outcome, r.EndedAt = routing.Completed, r.JoinedAt.Add(time.Minute)
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Recordings, id+".wav"), []byte("RIFF sound"), 0o600))
	s.observe(r)
	return r.Key
}

func (s site) found(token, query string) (keys []string) {
	for _, c := range decode[api.List[history.PastContact]](s.t, s.expect(200, token, "GET /v1/history/contacts?"+query, "")).Items {
		keys = append(keys, c.Key)
	}
	return keys
}

func pastPath(key string) string { return "GET /v1/history/contacts/" + url.PathEscape(key) }

func TestAnAgentSeesTheHistoryOfTheirCallerAlone(t *testing.T) {
	s := newSite(t)
	agent := s.token(api.RoleAgent, "a")
	earlier, longer := s.talked("+5550100", "1", 0), s.talked("+445550100", "2", 0)
	s.talked("anonymous", "3", 0)
	s.recorded("")
	s.expect(403, agent, "GET /v1/history/contacts", "")
	s.expect(403, agent, pastPath(earlier), "")
	require.Equal(t, []string{longer, earlier}, s.found(admin, "number=%2B555+0100"))

	current := s.talked("5550100", "4", time.Hour)
	s.recorded("")
	require.Equal(t, []string{current, earlier}, s.found(agent, ""))
	require.Equal(t, []string{current, earlier}, s.found(agent, "number=555-0100"))
	require.Len(t, decode[history.PastContact](t, s.expect(200, agent, pastPath(earlier), "")).Timeline, 5)
	s.expect(403, agent, pastPath(longer), "")
	s.expect(403, agent, "GET /v1/history/contacts?number=445550100", "")

	s.talked("anonymous", "5", time.Hour)
	s.recorded("")
	require.Empty(t, s.found(agent, ""))
	s.expect(403, agent, pastPath("anonymous:3"), "")
}

func TestARecordingPlaysInRangesAndEachListenIsAudited(t *testing.T) {
	s := newSite(t)
	key, supervisor := s.talked("+5550100", "1", 0), s.token(api.RoleSupervisor, "")
	s.recorded("")
	route := pastPath(key) + "/recording"
	ranged := func(token string) {
		req := must(http.NewRequestWithContext(t.Context(), "GET", s.URL+strings.TrimPrefix(route, "GET "), nil))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Range": {"bytes=5-"}}
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		require.Equal(t, []any{206, "sound"}, []any{resp.StatusCode, string(must(io.ReadAll(resp.Body)))})
		require.NoError(t, resp.Body.Close())
	}
	whole := s.expect(200, admin, route, "")
	require.Equal(t, []string{"RIFF sound", "audio/wav"}, []string{whole.body, whole.header.Get("Content-Type")})
	ranged(admin)
	ranged(supervisor)
	ranged(supervisor)
	s.expect(404, s.token(api.RoleSupervisor, "", "billing"), route, "")
	s.expect(404, s.tokenFor("acme"), route, "")
	listens := s.recorded("action=play-recording")
	require.Len(t, listens, 2)
	require.Equal(t, []string{"supervisor", "token:admin", key}, []string{listens[0].Role, listens[1].Actor, listens[1].Target})

	s.Outage.Store(true)
	require.NotContains(t, s.expect(503, admin, route, "").body, "RIFF", "nobody listens without an entry")
	s.Outage.Store(false)
	require.NoError(t, os.Remove(filepath.Join(s.Recordings, "1.wav")))
	require.NotContains(t, s.expect(404, admin, route, "").body, s.Recordings)
}

func TestAnErasureReachesRoutingAndTheAuditLog(t *testing.T) {
	s := newSite(t)
	s.apply(strings.Replace(twoDesk, "wrap_up: 5s", "last_agent: 5s", 1), client.ApplyOptions{})
	key, tenant := s.talked("+5550100", "1", 0), s.Options.Service.Tenant(acd.DefaultTenant)
	s.recorded("")
	s.expect(200, admin, pastPath(key)+"/recording", "")
	class := func() (class string) {
		tenant.Peek(func(f *routing.Floor) { class = f.ClassOf("+5550100") })
		return class
	}
	require.Equal(t, routing.ReturningCustomer, class())

	live := s.call("+5550100:2", "sales", 0)
	s.observe(live)
	s.expect(409, admin, "POST /v1/history/erasures", `{"number": "555 0100"}`)
	live.Outcome, live.EndedAt = routing.Abandoned, live.JoinedAt
	s.observe(live)
	s.recorded("")
	s.expect(422, admin, "POST /v1/history/erasures", `{"number": "anonymous"}`)
	done := decode[history.Erasure](t, s.expect(200, admin, "POST /v1/history/erasures", `{"number": "555 0100"}`))
	require.Equal(t, []int{2, 1}, []int{done.Contacts, done.RecordingsDeleted})
	require.Equal(t, routing.NewCustomer, class())
	require.Len(t, s.recorded("action=erase-customer"), 1)
	for _, route := range []string{"GET /v1/audit", "GET /v1/history/contacts", "GET /v1/reports/unreturned"} {
		require.NotContains(t, s.expect(200, admin, route, "").body, "0100", route)
	}
	s.expect(404, admin, pastPath(key), "")
}

// replayed gives history a past day, in Kathmandu.
func replayed(t *testing.T) site {
	s := newSite(t)
	s.apply("site: {time_zone: Asia/Kathmandu}\nqueues: [{name: sales, priority: 10s}, {name: billing}]", client.ApplyOptions{})
	config := historytest.Config("sales", "billing")
	config.Queues[0].Priority = 10 * time.Second
	day := historytest.NewSite(t, time.Date(2026, 1, 4, 18, 15, 0, 0, time.UTC), config)
	day.Set("=cmd|'/c calc'!A1", routing.Paused, "x;=1+1")
	day.Wait(0.25)
	day.Set("=cmd|'/c calc'!A1", routing.Ready, "")
	day.Talk("5550001", "sales", 61.5)
	day.Abandon("+442079460123", "billing", 12)
	day.Abandon("02079460124", "sales", 3)
	day.Abandon("5550004", "", 3)
	day.Set("=cmd|'/c calc'!A1", routing.Offline, "")
	require.NoError(t, s.Options.History.Record(t.Context(), day.Events))
	return s
}

// table returns an export's rows, by their headings.
func (s site) table(route string) (rows []map[string]string) {
	got := s.expect(200, admin, route, "")
	require.Equal(s.t, "text/csv; charset=utf-8", got.header.Get("Content-Type"))
	text, marked := strings.CutPrefix(got.body, "\uFEFF")
	require.True(s.t, marked)
	records := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, heading := range records[0] {
			row[heading] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestExportsAreSafeInASpreadsheet(t *testing.T) {
	s := replayed(t)
	require.Subset(t, s.table("GET /v1/reports/agents.csv?from=2026-01-05")[0], map[string]string{
		"agent": "'=cmd|'/c calc'!A1", "handled": "1", "handle_seconds": "66.5", "time.pauses.x;'=1+1": "0.25", "may_be_short": "false",
	})
	require.Subset(t, s.table("GET /v1/reports/queues.csv?from=2026-01-05")[0], map[string]string{"queue": "billing", "service_level": "0", "answer_seconds": ""})
	hours := s.table("GET /v1/reports/intervals.csv?from=2026-01-05&interval=1h")
	require.Len(t, hours, 24)
	require.Subset(t, hours[0], map[string]string{"start": "2026-01-05T00:00:00+05:45", "calls": "4", "menu_hang_ups": "1", "abandonment": "0.6667"})
	unreturned := s.table("GET /v1/reports/unreturned.csv?from=2026-01-05")
	require.Equal(t, []string{"'02079460124", "'+442079460123"}, []string{unreturned[0]["caller"], unreturned[1]["caller"]})
	require.Empty(t, s.table("GET /v1/reports/calls?from=2026-01-04"))
	require.Contains(t, s.expect(422, admin, "GET /v1/reports/calls?from=05/01/2026", "").body, "not a date")
}

func TestTheSimulatorReadsTheCallsExport(t *testing.T) {
	got := replayed(t).expect(200, admin, "GET /v1/reports/calls?from=2026-01-05", "")
	require.Equal(t, `attachment; filename="holdfast-calls-2026-01-05.csv"`, got.header.Get("Content-Disposition"))
	path := filepath.Join(t.TempDir(), "calls.csv")
	require.NoError(t, os.WriteFile(path, []byte(got.body), 0o600))
	calls, _, err := calllog.Read(path, calllog.Options{Start: time.Unix(0, 0).UTC()})
	require.NoError(t, err)
	var times []string
	for i, call := range calls {
		times, calls[i].Arrival = append(times, call.Arrival.UTC().Format("15:04:05.99")), time.Time{}
	}
	require.Equal(t, []string{"18:15:00.25", "18:16:06.75", "18:16:18.75"}, times)
	require.Equal(t, []simulate.Call{
		{Queue: "sales", Talk: 61500 * time.Millisecond, Patience: simulate.Endless},
		{Queue: "billing", Talk: simulate.Unknown, Patience: 12 * time.Second},
		{Queue: "sales", Talk: simulate.Unknown, Patience: 3 * time.Second},
	}, calls)
}

func TestOnlyHistorysRoutesFailWithoutItsDatabase(t *testing.T) {
	s := newSite(t)
	down := must(history.Open(history.Options{URL: "postgres://user:s3cret@" + testserver.FreeAddr(t) + "/history"}))
	unwritten := must(history.Open(history.Options{URL: "sqlite:" + filepath.Join(t.TempDir(), "history.db")}))
	for why, db := range map[string]*history.DB{"the same --database": nil, "unavailable": down, "the analytics role": unwritten} {
		options := s.Options
		options.History = db
		server := httptest.NewServer(api.Handler(options))
		s.URL = server.URL
		for _, r := range rules {
			if strings.Contains(r.route, "GET /v1/history") || strings.Contains(r.route, "/v1/reports") || r.route == "GET /v1/audit" {
				body := s.expect(503, admin, r.request(""), "").body
				require.Contains(t, body, why)
				require.NotContains(t, body, "127.0.0.1")
			}
		}
		s.expect(200, admin, "PUT /v1/agents/a/state", `{"state": "ready"}`)
		s.expect(200, "", "GET /readyz", "")
		server.Close()
	}
	require.NoError(t, down.Close())
	require.NoError(t, unwritten.Close())
}

func TestAnErasedNumberLeavesTheDeskThatLastHadIt(t *testing.T) {
	s := newSite(t)
	s.apply(strings.Replace(twoDesk, "wrap_up: 5s", "wrap_up_codes: [sale]", 1), client.ApplyOptions{})
	key := s.talked("+5550100", "1", time.Hour)
	s.recorded("")
	s.expect(200, admin, "POST /v1/history/erasures", `{"number": "555010"}`)
	require.Equal(t, key, must(s.Admin.Agent(t.Context(), "a")).LastContact)

	erased := len(s.log())
	s.expect(200, admin, "POST /v1/history/erasures", `{"number": "555 0100"}`)
	require.NotContains(t, s.expect(200, admin, "GET /v1/agents", "").body, "5550100")
	s.expect(409, admin, "PUT /v1/agents/a/code", `{"code": "sale"}`)
	s.expect(200, admin, "PUT /v1/agents/a/wrap-up", `{"seconds": 0}`)
	for _, entry := range s.log()[erased:] {
		require.NotContains(t, string(entry.Events), "+5550100")
	}
}

func TestAReceiverCanWorkOutWhoWasErased(t *testing.T) {
	sum := sha256.Sum256([]byte("customer\x00default\x00442079460123"))
	require.Equal(t, base64.RawURLEncoding.EncodeToString(sum[:12]), history.Customer("default", "+44 20 7946 0123"))
}

func TestAskingForACallOpensNobodysHistory(t *testing.T) {
	s := guarded(t)
	agent := s.token(api.RoleAgent, "b")
	gone := s.call("+5550199:1", "sales", time.Minute)
	gone.Caller, gone.Outcome, gone.EndedAt = "+5550199", routing.Abandoned, gone.JoinedAt
	s.observe(gone)
	s.change(func(c *routing.Change) {
		must(c.Place(routing.Outbound{Agent: "b", Number: "+5550199", Queue: "sales"}, "2", "offer"))
	})
	s.recorded("")
	s.expect(403, agent, "GET /v1/history/contacts", "")
	s.expect(403, agent, pastPath(gone.Key), "")
}

// heldUp is a client that takes its answer slowly, and notes how long it is given.
type heldUp struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (h *heldUp) SetWriteDeadline(at time.Time) error {
	h.deadline = at
	return nil
}

// get leaves the request open until ctx ends.
func get(ctx context.Context, node http.Handler, path string) *heldUp {
	w, r := &heldUp{ResponseRecorder: httptest.NewRecorder()}, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	r.Header.Set("Authorization", "Bearer "+admin)
	node.ServeHTTP(w, r)
	return w
}

func TestALongRecordingOutlastsTheServersTimeout(t *testing.T) {
	s := newSite(t)
	key := s.talked("+5550100", "1", 0)
	s.recorded("")
	w := get(t.Context(), api.Handler(s.Options), strings.TrimPrefix(pastPath(key), "GET ")+"/recording")
	require.Equal(t, "RIFF sound", w.Body.String())
	require.Greater(t, time.Until(w.deadline), 30*time.Minute)
}

func TestOnlySoManyLargeReportsAreInMemory(t *testing.T) {
	s := replayed(t)
	const large = "/v1/reports/intervals?from=2026-01-01&to=2026-03-31&interval=15m&by_queue=true"
	node := api.Handler(s.Options)
	first, done := context.WithCancel(t.Context())
	require.Equal(t, 200, get(first, node, large).Code)
	require.Equal(t, 200, get(t.Context(), node, large).Code)
	require.Equal(t, 429, get(t.Context(), node, large).Code)
	require.Equal(t, 200, get(t.Context(), node, "/v1/reports/intervals?from=2026-01-05&by_queue=true").Code)
	done()
	require.Eventually(t, func() bool { return get(t.Context(), node, large).Code == 200 }, time.Minute, 10*time.Millisecond)
}
