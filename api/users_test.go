package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/store/sqlite"
	"holdfast/webhook"
)

// serve starts a process on a store, and waits until it has loaded.
func serve(t testing.TB, store acd.Store) (*server, *acd.Tenant) {
	registry, done := prometheus.NewRegistry(), make(chan error)
	service := acd.New(acd.Options{ID: "test", Store: store, Log: zap.NewNop(), Metrics: registry})
	go func() { done <- service.Run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-done) })
	tenant, err := service.Open(t.Context(), acd.DefaultTenant)
	require.NoError(t, err)
	return Handler(Options{Service: service, Metrics: registry, REST: true, Log: zap.NewNop()}).(*server), tenant
}

func openStore(t testing.TB) acd.Store {
	store, err := sqlite.Open(t.TempDir(), 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	return store
}

func TestARouteThatDeclaresNoAudienceIsNotServed(t *testing.T) {
	s, _ := serve(t, openStore(t))
	_, err := StoreAdminToken(t.Context(), s.Service, "secret", true)
	require.NoError(t, err)
	s.mux.HandleFunc("GET /v1/open", func(http.ResponseWriter, *http.Request) { t.Error("it was served") })
	for _, path := range []string{"/v1/open", "/%761/open"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set("Authorization", "Bearer secret")
		s.ServeHTTP(w, r)
		require.Equal(t, http.StatusNotFound, w.Code)
	}
}

// reopens checks that a stored value loses nothing when it is read and written again.
func reopens[T any](t *testing.T, stored string) {
	var value T
	require.NoError(t, json.Unmarshal([]byte(stored), &value))
	again, err := json.Marshal(value)
	require.NoError(t, err)
	require.JSONEq(t, stored, string(again))
}

func TestAccountsOfFormat1OpenWhole(t *testing.T) {
	const at, grant = `"2026-01-02T03:04:05Z"`, `"role": "supervisor", "queues": ["q"], "agent": "a"`
	reopens[user](t, `{`+grant+`, "password": {"passes": 2, "kib": 19456, "salt": "s", "key": "a2V5"}, "created_at": `+at+`, "edited_at": `+at+`}`)
	reopens[token](t, `{`+grant+`, "name": "crm", "created_at": `+at+`, "hash": "00"}`)
	reopens[session](t, `{"kind": "user", "name": "u", "stamp": "00", "display": true, "expires": `+at+`}`)
	reopens[webhook.Hook](t, `{"url": "https://crm.example", "description": "d", "types": ["holdfast.audit"], "disabled": true,
		"id": "h", "secret": "whsec_", "created_at": `+at+`, "from": {"Seq": 7, "ID": "x"}, "version": "v"}`)
}

// BenchmarkUsers has a tenant of this many users, of whom a tenth are signed in.
func BenchmarkUsers(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		store, hash := openStore(b), unsetPassword()
		hash.Key = hash.derive("correct horse")
		s, tenant := serve(b, store)
		var last caller
		for first := 0; first < count; first += 1000 {
			require.NoError(b, tenant.Transact(b.Context(), func(tx *acd.Tx) (err error) {
				for i := first; i < first+1000 && err == nil; i++ {
					u, name := user{Grant{Role: RoleAdmin}, hash, tx.Rows.Now(), tx.Rows.Now()}, fmt.Sprint("user-", i)
					if err = users.Put(tx, name, u); err == nil && i%10 == 0 {
						last, err = beginSession(tx, u.caller(acd.DefaultTenant, name), false)
					}
				}
				return err
			}))
		}
		request := func(name, method, path, body string) {
			b.Run(fmt.Sprintf("%d/%s", count, name), func(b *testing.B) {
				for b.Loop() {
					w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(body))
					r.AddCookie(&http.Cookie{Name: sessionCookie, Value: last.secret})
					s.ServeHTTP(w, r)
					require.Less(b, w.Code, http.StatusMultipleChoices)
				}
			})
		}
		request("authenticate", http.MethodGet, "/v1/session", "")
		request("sign-in", http.MethodPost, "/v1/session", `{"name": "user-1", "password": "correct horse"}`)
		request("list", http.MethodGet, "/v1/users", "")
		b.Run(fmt.Sprintf("%d/load", count), func(b *testing.B) {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			began := time.Now()
			for range b.N {
				serve(b, store)
			}
			took := time.Since(began)
			runtime.GC()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(took.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(int64(after.HeapAlloc-before.HeapAlloc))/float64(b.N)/1e6, "MB/process")
		})
	}
}
