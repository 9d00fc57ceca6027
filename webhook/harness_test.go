package webhook

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/testserver"
	"holdfast/routing"
	"holdfast/store/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

// A site is a store, and one process on it that sends nothing.
type site struct {
	*testing.T
	store   acd.Store
	backlog int
	tenant  *acd.Tenant
}

func newSite(t *testing.T, backlog int) *site {
	t.Parallel()
	store, err := sqlite.Open(t.TempDir(), backlog)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	s := &site{T: t, store: store, backlog: backlog}
	s.tenant, err = s.service().Open(t.Context(), acd.DefaultTenant)
	require.NoError(t, err)
	return s
}

func (s *site) service() *acd.Service {
	service := acd.New(acd.Options{ID: uuid.NewString(), Store: s.store, Backlog: s.backlog, Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	testserver.Run(s, service.Run)
	return service
}

// sender starts another process, which sends.
func (s *site) sender() (stop func()) {
	client := NewClient(loopback)
	s.Cleanup(func() { require.NoError(s, client.Close()) })
	return testserver.Run(s, (&Sender{Service: s.service(), Client: client, Log: zap.NewNop(), Metrics: prometheus.NewRegistry()}).Run)
}

func (s *site) transact(change func(*acd.Tx) error) {
	require.NoError(s, s.tenant.Transact(s.Context(), change))
}

// happen commits an event for each word, whose first letter is its subject.
func (s *site) happen(words ...string) {
	s.transact(func(tx *acd.Tx) error {
		for _, word := range words {
			tx.Events = append(tx.Events, routing.Event{Type: routing.AgentStateChanged, Subject: word[:1], Data: routing.AgentData{Reason: word}})
		}
		return nil
	})
}

// An endpoint checks each request with the specification's own library.
type endpoint struct {
	*site
	hook Hook

	mu sync.Mutex
	// answer gives the status for an event's word. It may block.
	answer       func(r *http.Request, word string) int
	tried, taken []string
}

func (s *site) endpoint(types ...string) *endpoint {
	e := &endpoint{site: s}
	server := httptest.NewServer(e)
	s.Cleanup(server.Close)
	e.hook = New(Settings{URL: server.URL, Types: types})
	s.transact(func(tx *acd.Tx) error {
		_, err := Add(tx, e.hook)
		return err
	})
	return e
}

func (e *endpoint) answers(answer func(*http.Request, string) int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = answer
}

func always(status int) func(*http.Request, string) int {
	return func(*http.Request, string) int { return status }
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The sender has stopped.
	}
	verifier, err := standardwebhooks.NewWebhook(e.hook.Secret)
	assert.NoError(e, err)
	assert.NoError(e, verifier.Verify(body, r.Header))
	var event struct {
		ID   string
		Data struct{ Reason, Cause, Error string }
	}
	assert.NoError(e, json.Unmarshal(body, &event))
	assert.Equal(e, event.ID, r.Header.Get("webhook-id"))
	word, status := event.Data.Reason+event.Data.Cause+event.Data.Error, http.StatusNoContent
	e.mu.Lock()
	answer := e.answer
	e.tried = append(e.tried, word)
	e.mu.Unlock()
	if answer != nil {
		status = answer(r, word)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if w.WriteHeader(status); status < 300 {
		e.taken = append(e.taken, word)
	}
}

func (e *endpoint) await(what string, met func() bool) {
	e.Helper()
	require.Eventually(e, func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return met()
	}, 20*time.Second, 2*time.Millisecond, what)
}

// takes waits for exactly these words since its last call, each subject's in order.
func (e *endpoint) takes(words ...string) {
	e.Helper()
	var taken []string
	e.await("the events are taken", func() bool {
		if taken = e.taken; len(taken) < len(words) {
			return false
		}
		e.taken = nil
		return true
	})
	bySubject := func(a, b string) int { return int(a[0]) - int(b[0]) }
	require.Equal(e, slices.SortedStableFunc(slices.Values(words), bySubject), slices.SortedStableFunc(slices.Values(taken), bySubject))
}

func (e *endpoint) stands(what string, met func(Standing) bool) (found Standing) {
	e.Helper()
	e.await(what, func() bool {
		list, err := List(e.Context(), e.tenant)
		assert.NoError(e, err)
		found = list[slices.IndexFunc(list, func(s Standing) bool { return s.ID == e.hook.ID })]
		return met(found)
	})
	return found
}

func (e *endpoint) is(state string) Standing {
	e.Helper()
	return e.stands("it is "+state, func(s Standing) bool { return s.State == state })
}

func (e *endpoint) edit(disabled bool) {
	e.transact(func(tx *acd.Tx) error {
		_, err := Edit(tx, e.hook.ID, Settings{URL: e.hook.URL, Disabled: disabled})
		return err
	})
}
