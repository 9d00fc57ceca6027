//go:build real

package journey

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testbrowser"
	"holdfast/routing"
)

const helpDeskSetup = `
site:
  chat: {capacity: 2, call_excludes_chats: false, away: 1h}
queues:
  - {name: refunds, skills: {refunds: 1}, ring_timeout: 5m, retry_delay: 100ms, wrap_up_codes: [refunded, declined]}
  - {name: orders, skills: {orders: 1}, ring_timeout: 5m}
numbers:
  - {number: 5000, queue: refunds}
`

// newHelpDesk is a shop whose agents take chats beside a call. The one for refunds is ready.
func newHelpDesk(t *testing.T, moreSetup string, flags ...string) *shop {
	s := &shop{centre: newCentre(t, helpDeskSetup+moreSetup, flags...)}
	s.refunder, s.orderer = s.ready(s.hire("agent-1001", routing.Skills{"refunds": 1})), s.hire("agent-1002", routing.Skills{"orders": 1})
	return s
}

// write opens a chat in refunds with the customer's first message.
func (s *shop) write(customer, text string) api.Chat {
	s.Helper()
	chat, err := s.hub.API.OpenChat(s.Context(), api.ChatRequest{Queue: "refunds", Customer: customer, Pages: []api.ChatPage{{URL: "https://shop.example/returns", Title: "Returns"}}})
	require.NoError(s, err)
	s.say(chat, routing.FromCustomer, text)
	return chat
}

func (s *shop) say(chat api.Chat, from routing.Speaker, text string) {
	s.Helper()
	_, err := s.hub.API.Say(s.Context(), chat.ID, api.MessageRequest{ID: uuid.NewString(), From: from, Text: text})
	require.NoError(s, err)
}

// transcriptIs waits until the server has exactly these messages.
func (s *shop) transcriptIs(chat api.Chat, want ...string) {
	s.Helper()
	s.hub.Await(fmt.Sprintf("the transcript is %q", want), func() error {
		said, err := s.hub.API.Messages(s.Context(), chat.ID)
		var texts []string
		for _, m := range said {
			texts = append(texts, m.Text)
		}
		return expect(err == nil && slices.Equal(texts, want), texts)
	})
}

func (s *shop) chatIs(chat api.Chat, met func(api.Chat) bool) {
	s.Helper()
	s.hub.Await("the chat changes", func() error {
		found, err := s.hub.API.Chat(s.Context(), chat.ID)
		return expect(err == nil && met(found), found)
	})
}

// logIs waits until the page shows exactly these messages.
func logIs(b *testbrowser.Browser, want ...string) {
	testbrowser.Eval[any](b.Role("log", ""), `(log, want) => {
		const shown = JSON.stringify([...log.querySelectorAll("li > p")].map((p) => p.textContent))
		if (shown !== JSON.stringify(want)) throw Error(shown)
	}`, want)
}

func titleStarts(b *testbrowser.Browser, prefix string) {
	testbrowser.Eval[any](b.Element, "(_, title) => { if (!document.title.startsWith(title)) throw Error(document.title) }", prefix)
}

func TestAnAgentHoldsTwoChatsBesideACall(t *testing.T) {
	s := newHelpDesk(t, "")
	s.ready(s.orderer)
	b := s.desk(s.refunder, testbrowser.English)
	chats, message := b.Region("Chats"), b.Field("Message")
	const markup = `<img src=x onerror=alert(1)> & <b>bold</b>`

	first := s.write("customer-1", markup)
	titleStarts(b, "● New chat")
	chats.Button("Accept").Click()
	message.Fill("nihao")
	testbrowser.Eval[any](message, `(box) => { // The Enter that ends a composition, as Chromium and as Safari report it.
		box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing: true, bubbles: true}))
		box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", keyCode: 229, bubbles: true}))
	}`)
	message.Fill("你好")
	b.Press(kb.Enter)
	s.transcriptIs(first, markup, "你好")
	logIs(b, markup, "你好")
	message.Fill("A draft for the first")

	second := s.write("", "Where is my refund?")
	chats.Shows("Where is my refund?", "left")
	b.Look("desk-chat-offer")
	chats.Button("Accept").Click()
	b.Region("Customer's history").Shows("has not signed in")
	b.Region("Pages visited").Shows("Returns")
	require.Empty(t, message.Value())
	s.say(first, routing.FromCustomer, "Are you there?")
	titleStarts(b, "● 1 unread")

	caller, _ := s.dial(customer(1), refundsNumber)
	s.takes(s.refunder, caller)
	b.Region("Call").Button("Hold").Await()
	b.Look("desk-chats-and-call")
	caller.Hangup()
	b.Region("Call").Gone()

	chats.Button("Transfer the chat").Click()
	b.Dialog().Button("Transfer to agent-1002").Click()
	s.chatIs(second, func(c api.Chat) bool { return c.Agent == s.orderer.id })
	logIs(b, markup, "你好", "Are you there?")
	b.Reload()
	logIs(b, markup, "你好", "Are you there?")
	require.Equal(t, "A draft for the first", message.Value())

	chats.Button("Close the chat").Click()
	b.Dialog().Button("Close it anyway").Click()
	chats.Button("refunded").Click()
	s.chatIs(first, func(c api.Chat) bool { return c.State == routing.Ended && c.Code == "refunded" })
	b.Look("desk-chat-ended")
	chats.Button("Done").Click()
	chats.Gone()

	third := s.write("customer-3", "Hello?")
	chats.Button("Decline").Await()
	b.Region("My state").Button("Pause").Click() // Or it would be offered again.
	b.Shows("No new chats will come")
	chats.Button("Decline").Click()
	s.chatIs(third, func(c api.Chat) bool { return c.State == routing.Waiting })
	chats.Gone()
}

// A line is a proxy in front of the API, which can fail as a network does.
type line struct {
	*httptest.Server
	down atomic.Bool
	// deaf counts the messages that will yet arrive, and have their answer lost.
	deaf atomic.Int32
}

func newLine(t *testing.T, origin string) *line {
	target, err := url.Parse(origin)
	require.NoError(t, err)
	l, proxy := &line{}, httputil.NewSingleHostReverseProxy(target)
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/messages") && l.deaf.Add(-1) >= 0:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		case l.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(l.Close)
	return l
}

func (l *line) cut() {
	l.down.Store(true)
	l.CloseClientConnections()
}

func TestADeskThatLosesItsLineMissesAndDoublesNothing(t *testing.T) {
	s := newHelpDesk(t, "")
	l := newLine(t, s.hub.API.URL)
	s.addUser(user{Name: s.refunder.id, Role: "agent", Agent: s.refunder.id})
	b := testbrowser.Open(t, l.URL, testbrowser.Chinese)
	b.Tolerate(`Failed to load resource|EventSource`)
	b.Field("用户名").Fill(s.refunder.id)
	b.Field("密码").Fill(password)
	b.Press(kb.Enter)
	chat := s.write("customer-1", "一")
	b.Button("接入").Click()
	send := func(text string) {
		b.Field("消息内容").Fill(text)
		b.Press(kb.Enter)
	}
	b.Field("消息内容").Await()

	l.cut()
	l.deaf.Store(1)
	send("二")
	s.transcriptIs(chat, "一", "二")
	send("四")
	s.say(chat, routing.FromCustomer, "三")
	b.Shows("尚未发出")
	b.Look("desk-chat-cut-off")
	l.down.Store(false)
	s.transcriptIs(chat, "一", "二", "三", "四")
	logIs(b, "一", "二", "三", "四")

	// The chat ends unseen. Its last message still arrives, and the one that came too late is marked.
	l.cut()
	send("迟了")
	s.say(chat, routing.FromCustomer, "五")
	_, err := s.hub.API.CloseChat(t.Context(), chat.ID)
	require.NoError(t, err)
	l.down.Store(false)
	b.Shows("会话已结束", "发送失败")
	logIs(b, "一", "二", "三", "四", "五", "迟了")
	s.transcriptIs(chat, "一", "二", "三", "四", "五")
}
