package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

// A bridge is a platform's end of a webhook gateway. It records a text, or "ended: REASON".
type bridge struct {
	record
	url string
}

// newBridge answers each event with the status that judge gives.
func newBridge(t *testing.T, judge func(*http.Request, parcel) int) *bridge {
	b, seen := &bridge{}, &sync.Map{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil { // The sender has been stopped.
			return
		}
		verifier, _ := standardwebhooks.NewWebhook(secret)
		var e struct{ Data parcel }
		assert.NoError(t, errors.Join(verifier.Verify(body, r.Header), json.Unmarshal(body, &e)))
		assert.NotContains(t, string(body), "agent-1001")
		if judge != nil {
			if status := judge(r, e.Data); status != http.StatusOK {
				w.WriteHeader(status)
				return
			}
		}
		if e.Data.Reason != "" {
			e.Data.Text = "ended: " + e.Data.Reason
		}
		if _, repeat := seen.LoadOrStore(r.Header.Get("Webhook-Id"), true); !repeat {
			b.add(e.Data.Visitor, e.Data.Text)
		}
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *bridge) gateway(name, queue string) string {
	return fmt.Sprintf("name: %s, kind: webhook, queue: %s, url: %q, secret: %s", name, queue, b.url, secret)
}

func signed(key string, at time.Time, body []byte) http.Header {
	signer, _ := standardwebhooks.NewWebhook(key)
	signature, _ := signer.Sign("id", at, body)
	return http.Header{"Webhook-Id": {"id"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)}, "Webhook-Signature": {signature}}
}

func (n *node) push(gateway string, body fields) answer {
	return n.do("POST", gateway+"/messages", signed(secret, time.Now(), encode(body)), encode(body))
}

// write returns the chat that a message went to.
func (n *node) write(gateway, visitor, id string) string {
	return n.push(gateway, fields{"visitor": visitor, "id": id, "text": "text " + id}).ok(n).fields["chat"].(string)
}

func TestAWebhookTakesOnlyWhatIsSignedAndSound(t *testing.T) {
	s := newSite(t, newBridge(t, nil).gateway("app", "support"))
	body := encode(fields{"visitor": "v", "id": "1", "text": "hello"})
	for _, header := range []http.Header{nil, signed("b3RoZXI=", time.Now(), body), signed(secret, time.Now().Add(-time.Hour), body), signed(secret, time.Now(), nil)} {
		s.a.do("POST", "app/messages", header, body).is(t, 401, "signature")
	}
	for _, wrong := range []fields{{"id": "1", "text": "x"}, {"visitor": "v", "text": "x"}, {"visitor": "v", "id": "1"}, {"visitor": 1}, {"visitor": "v", "type": "dance"}} {
		s.a.push("app", wrong).is(t, 422, "invalid")
	}
	s.a.push("app", fields{"visitor": "v", "type": "close"}).is(t, 404, "no_chat")
	require.Empty(t, s.open())
}

func TestTwoNodesMakeOneChatOfANewVisitor(t *testing.T) {
	s := newSite(t, newBridge(t, nil).gateway("app", "support"))
	const visitors, each = 10, 4
	var writing sync.WaitGroup
	for i := range visitors * each {
		writing.Go(func() {
			a := []*node{s.a, s.b}[i%2].push("app", fields{"visitor": fmt.Sprint("v", i/each), "id": strconv.Itoa(i), "text": "hello"})
			assert.Equal(t, 200, a.status, a.text)
		})
	}
	writing.Wait()
	require.Len(t, s.open(), visitors)
	for _, ct := range s.open() {
		require.Len(t, s.transcript(ct.Channel), each)
		require.Equal(t, ct.Chat.Visitor+"@app", ct.Caller)
	}
}

func TestAChatIsOpenedForANodeThatDiedAfterClaimingIt(t *testing.T) {
	s := newSite(t, newBridge(t, nil).gateway("app", "support"))
	r := &request{tenant: s.a.tenant, gateway: routing.Gateway{Name: "app"}}
	c, _, err := r.claimFor(t.Context(), sender{Visitor: "v", Customer: "customer-42"}, "1")
	require.NoError(t, err)
	require.NoError(t, s.a.tenant.Transact(t.Context(), func(tx *acd.Tx) error {
		return visitors.Put(tx, "app/gone", claim{Chat: "forgotten", At: tx.Rows.Now().Add(-time.Hour)})
	}))
	require.NoError(t, forgetVisitors(t.Context(), s.a.tenant))
	require.Equal(t, []string{visitorKey("app", "v")}, slices.Collect(visitors.Keys(s.a.tenant.PeekRows(), "")))
	require.Equal(t, c.Chat, s.b.write("app", "v", "1"))
	require.Equal(t, "customer-42", s.only().Caller)
}

func TestAPlatformHearsAChatToItsEndAndTheNextMessageStartsAnother(t *testing.T) {
	b := newBridge(t, nil)
	s := newSite(t, b.gateway("app", "support"), b.gateway("night", "shut"))
	first := s.a.write("app", "v", "1")
	ct := s.answer()
	s.reply(first, "one")
	s.update(func(c *routing.Change) error { return c.DeclineChat(ct.Key, "agent-1001") }) // This ends a visit, and not the chat.
	s.reply(first, "two")
	s.b.push("app", fields{"visitor": "v", "type": "close"}).ok(t)
	require.Equal(t, true, s.b.push("app", fields{"visitor": "v", "type": "rating", "rating": 5}).ok(t).fields["rated"])
	require.Equal(t, first, s.b.write("app", "v", "1"))
	second := s.b.write("app", "v", "2")
	require.NotEqual(t, first, second)
	require.Equal(t, first, s.a.write("app", "v", "1"))
	s.reply(second, "three")
	s.a.push("night", fields{"visitor": "w", "id": "1", "text": "anyone?"}).is(t, 409, closed)

	s.sender(loopback...) // It starts late, and misses nothing.
	b.await(t, "v", "one", "two", "ended: left", "three")
	b.await(t, "w", "ended: closed")
}

func TestTroubleWithOneChatOrEndpointHoldsUpNoOther(t *testing.T) {
	var mended atomic.Bool
	b := newBridge(t, func(_ *http.Request, p parcel) int {
		switch {
		case p.Text == "refused":
			return http.StatusUnprocessableEntity
		case p.Text == "stuck" && !mended.Load():
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	dead := newBridge(t, func(r *http.Request, _ parcel) int {
		<-r.Context().Done()
		return http.StatusBadGateway
	})
	s := newSite(t, b.gateway("app", "support"), dead.gateway("dead", "support"))
	s.sender(loopback...)
	for i := range lanes + 1 {
		s.reply(s.a.write("dead", strconv.Itoa(i), "1"), "unheard")
	}
	s.reply(s.a.write("app", "stuck", "1"), "stuck", "behind")
	s.reply(s.a.write("app", "picky", "1"), "refused", "after")
	s.reply(s.a.write("app", "fine", "1"), "one", "two")
	b.await(t, "fine", "one", "two")
	b.await(t, "picky", "after")
	require.Empty(t, b.of("stuck"))
	mended.Store(true)
	b.await(t, "stuck", "stuck", "behind")
}

func TestAnErasureDropsOnlyThatCustomersReplies(t *testing.T) {
	var mended atomic.Bool
	b := newBridge(t, func(*http.Request, parcel) int {
		if mended.Load() {
			return http.StatusOK
		}
		return http.StatusInternalServerError
	})
	s := newSite(t, b.gateway("app", "support"))
	s.sender(loopback...)
	erased := s.a.write("app", "erased", "1")
	s.reply(erased, "private")
	s.reply(s.a.write("app", "other", "1"), "kept")
	tenant := s.a.tenant
	owed := func() (texts []string) {
		for _, p := range outbox.All(tenant.PeekRows(), "") {
			texts = append(texts, p.Text)
		}
		return texts
	}
	require.Eventually(t, func() bool { return len(owed()) == 2 }, time.Minute, time.Millisecond)

	var customer string
	tenant.Peek(func(f *routing.Floor) { customer = f.Chat(erased).Caller })
	require.NoError(t, Erase(t.Context(), tenant, func(id string) bool { return id == customer }))
	require.Equal(t, []string{"kept"}, owed())
	mended.Store(true)
	b.await(t, "other", "kept")
}

func TestARefusedMessageIsToldInTheEventStream(t *testing.T) {
	s := newSite(t, newBridge(t, func(*http.Request, parcel) int { return http.StatusGone }).gateway("app", "support"))
	id := s.a.write("app", "v", "1")
	s.reply(id, "refused")
	var told UndeliveredData
	// The log is trimmed to its slowest reader.
	require.NoError(t, s.store.Advance(t.Context(), acd.DefaultTenant, "test", acd.Position{}))
	s.sender(loopback...)
	testserver.Until(t, "the event is in the log", func() error {
		entries, err := s.store.Read(t.Context(), acd.DefaultTenant, 0, 1000, 0)
		for _, entry := range entries {
			events, _ := acd.DecodeEvents(entry.Events)
			if i := slices.IndexFunc(events, func(e acd.Event) bool { return e.Type == acd.EventPrefix+routing.ChatUndelivered }); i >= 0 {
				return json.Unmarshal(events[i].Data, &told)
			}
		}
		return errors.Join(err, errors.New("it is not"))
	})
	require.Equal(t, [2]string{id, "it answered 410 Gone"}, [2]string{told.Channel, told.Error})
	s.settled()
}

func TestAnotherSenderGoesOnFromWhereOneStopped(t *testing.T) {
	var first atomic.Bool
	caught := make(chan struct{})
	b := newBridge(t, func(r *http.Request, p parcel) int {
		if p.Text == "three" && first.CompareAndSwap(false, true) {
			close(caught)
			<-r.Context().Done()
			return http.StatusBadGateway
		}
		return http.StatusOK
	})
	s := newSite(t, b.gateway("app", "support"))
	_, stop := s.sender(loopback...)
	id := s.a.write("app", "v", "1")
	s.reply(id, "one", "two", "three", "four")
	<-caught
	stop()
	// A killed process has not saved its cursor.
	require.NoError(t, s.store.Release(t.Context(), acd.DefaultTenant, reader))
	s.reply(id, "five")
	s.sender(loopback...)
	b.await(t, "v", "one", "two", "three", "four", "five")
	s.settled()
	at, _ := places.Get(s.a.tenant.PeekRows(), reader)
	require.EqualValues(t, 5, at.Count, "none was collected twice")
}

func TestAPrivateEndpointNeedsTheOperatorsLeave(t *testing.T) {
	b := newBridge(t, nil)
	s := newSite(t, b.gateway("app", "support"))
	s.reply(s.a.write("app", "v", "1"), "one")
	registry, _ := s.sender()
	testserver.Until(t, "an attempt has been made", func() error {
		if counted, err := registry.Gather(); len(counted) == 0 {
			return errors.Join(err, errors.New("none has"))
		}
		return nil
	})
	require.Empty(t, b.of("v"))
}

func TestEventsThatAFailoverRepeatsAreLeftOut(t *testing.T) {
	now := time.Now()
	said := func(text string, at time.Time) routing.Event {
		data := routing.MessageData{ChatData: routing.ChatData{Gateway: "app", Visitor: "v"}, From: routing.FromAgent, Text: text}
		return routing.Event{Type: routing.ChatMessage, Time: at, Data: data}
	}
	config := &routing.Config{Gateways: []routing.Gateway{{Name: "app", Kind: routing.WebhookGateway}}}
	parcels, _ := parcelsOf(config, acd.NewEvents("", "", []routing.Event{said("old", now.Add(-time.Minute)), said("new", now)}), now.Add(-forkSlack))
	require.Len(t, parcels, 1)
	require.Equal(t, "new", parcels[0].Text)
}
