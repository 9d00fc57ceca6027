package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/chat"
	"holdfast/internal/config"
	"holdfast/internal/testserver"
	"holdfast/routing"
	"holdfast/store/sqlite"
	"holdfast/webhook"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

// A site is a store and two nodes. It has no worker, so a chat is offered only when a test says so.
type site struct {
	*testing.T
	store *frailStore
	a, b  *node
}

// A frailStore can fail the calls with which every read begins, and every write ends.
type frailStore struct {
	acd.Store
	down atomic.Bool
}

func (s *frailStore) Head(ctx context.Context, tenant string) (acd.Position, error) {
	if s.down.Load() {
		return acd.Position{}, io.ErrClosedPipe
	}
	return s.Store.Head(ctx, tenant)
}

func (s *frailStore) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	if s.down.Load() {
		return acd.Position{}, io.ErrClosedPipe
	}
	return s.Store.Commit(ctx, tenant, c)
}

type node struct {
	*site
	url    string
	tenant *acd.Tenant
	chats  *chat.Service
}

func newSite(t *testing.T, gateways ...string) *site {
	store, err := sqlite.Open(t.TempDir(), 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	s := &site{T: t, store: &frailStore{Store: store}}
	s.a, s.b = s.node(), s.node()
	s.configure(gateways...)
	return s
}

func (s *site) configure(gateways ...string) {
	text := `
hours: [{name: never, time_zone: UTC, open: ["mon 09:00-10:00"], holidays: [` + s.aroundToday() + `]}]
queues: [{name: support}, {name: diverted, hours: never, closed: support}, {name: shut, hours: never}]
agents: [{id: agent-1001, endpoint: user/1001}]
gateways:
`
	for _, g := range gateways {
		text += "  - {" + g + "}\n"
	}
	file, err := config.Parse("site", []byte(text))
	require.NoError(s, err)
	s.update(func(c *routing.Change) error {
		c.Configure(file.Config, true)
		return nil
	})
	require.NoError(s, s.b.tenant.View(s.Context(), func(*routing.Floor) {}))
}

func (s *site) aroundToday() string {
	now := s.a.tenant.Now().UTC()
	return now.Format("2006-01-02, ") + now.AddDate(0, 0, 1).Format("2006-01-02")
}

func (s *site) service() *acd.Service {
	service := acd.New(acd.Options{ID: uuid.NewString(), Store: s.store, Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	testserver.Run(s, service.Run)
	return service
}

func (s *site) node() *node {
	service := s.service()
	tenant, err := service.Open(s.Context(), acd.DefaultTenant)
	require.NoError(s, err)
	chats := chat.New(service, service.Metrics)
	server := httptest.NewServer(Handler(Options{Service: service, Chats: chats, Proxies: loopback, Log: zap.NewNop(), Metrics: service.Metrics}))
	s.Cleanup(server.Close)
	return &node{s, server.URL + Prefix + "default/", tenant, chats}
}

// sender starts another process, which delivers to those addresses.
func (s *site) sender(allowed ...netip.Prefix) (registry *prometheus.Registry, stop func()) {
	client, registry := webhook.NewClient(allowed), prometheus.NewRegistry()
	s.Cleanup(func() { require.NoError(s, client.Close()) })
	return registry, testserver.Run(s, (&Sender{Service: s.service(), Client: client, Log: zap.NewNop(), Metrics: registry}).Run)
}

func (s *site) update(change func(*routing.Change) error) {
	require.NoError(s, s.a.tenant.Update(s.Context(), change))
}

// open returns the chats that have not ended.
func (s *site) open() (chats []*routing.Contact) {
	require.NoError(s, s.a.tenant.View(s.Context(), func(f *routing.Floor) { chats = slices.Collect(f.Contacts()) }))
	return chats
}

func (s *site) only() *routing.Contact {
	chats := s.open()
	require.Len(s, chats, 1)
	return chats[0]
}

// answer has agent-1001 take the one chat.
func (s *site) answer() *routing.Contact {
	s.update(func(c *routing.Change) error { return c.SetState("agent-1001", routing.Ready, "") })
	s.update(func(c *routing.Change) error {
		offers := c.Floor().Dispatch(s.a.tenant.Now(), 1, uuid.NewString)
		c.Records, c.Events = offers.Records, offers.Events
		return nil
	})
	ct := s.only()
	s.update(func(c *routing.Change) error { return c.AcceptChat(ct.Key, "agent-1001") })
	return ct
}

func (s *site) reply(chatID string, texts ...string) {
	for _, text := range texts {
		_, err := s.a.chats.Say(s.Context(), s.a.tenant, chatID, routing.Message{ID: "agent-1001-" + uuid.NewString(), From: routing.FromAgent, Agent: "agent-1001", Text: text})
		assert.NoError(s, err)
	}
}

func (s *site) transcript(chatID string) (texts []string) {
	v, err := s.a.chats.Read(s.Context(), s.a.tenant, chatID)
	require.NoError(s, err)
	for _, m := range v.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// settled waits until the outbox is empty.
func (s *site) settled() {
	testserver.Until(s, "the outbox is empty", func() error {
		rows, err := s.a.tenant.Rows(s.Context())
		for key := range outbox.Keys(rows, "") {
			return fmt.Errorf("it has %s", key)
		}
		return err
	})
}

type answer struct {
	status int
	header http.Header
	text   string
	fields map[string]any
}

// do asks again while the node is unavailable, as every client does. It may be called from any goroutine.
func (n *node) do(method, path string, header http.Header, body []byte) (a answer) {
	for range 10 {
		if a = n.doOnce(method, path, header, body); a.fields["code"] != "unavailable" {
			break
		}
	}
	return a
}

func (n *node) doOnce(method, path string, header http.Header, body []byte) (a answer) {
	request, err := http.NewRequestWithContext(n.Context(), method, n.url+path, bytes.NewReader(body))
	if !assert.NoError(n, err) {
		return a
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(n, err) {
		return a
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	assert.NoError(n, err)
	a = answer{status: response.StatusCode, header: response.Header, text: string(text)}
	_ = json.Unmarshal(text, &a.fields) // Not every answer is JSON.
	return a
}

func (a answer) is(t testing.TB, status int, code string) answer {
	t.Helper()
	require.Equal(t, status, a.status, a.text)
	if code != "" {
		require.Equal(t, code, a.fields["code"])
	}
	return a
}

func (a answer) ok(t testing.TB) answer {
	t.Helper()
	return a.is(t, http.StatusOK, "")
}

type fields = map[string]any

func encode(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}

// A record is what a mock has taken, by visitor.
type record struct {
	mu    sync.Mutex
	texts map[string][]string
}

func (r *record) add(visitor, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.texts == nil {
		r.texts = map[string][]string{}
	}
	r.texts[visitor] = append(r.texts[visitor], text)
}

func (r *record) of(visitor string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.texts[visitor])
}

func (r *record) await(t testing.TB, visitor string, want ...string) {
	t.Helper()
	testserver.Until(t, fmt.Sprintf("%s has %.60q", visitor, want), func() error {
		if got := r.of(visitor); !slices.Equal(got, want) {
			return fmt.Errorf("they have %.60q", got)
		}
		return nil
	})
}
