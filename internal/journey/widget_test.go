//go:build real

package journey

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

const (
	widgetSecret = "a secret of thirty-two characters"
	widgetSetup  = `
site: {chat: {away: 1h}}
queues:
  - {name: support, ring_timeout: 5m}
  - {name: helper, bot: {}}
agents: [{id: agent-1001, endpoint: user/1001}]
gateways:
  - {name: web, kind: widget, queue: support, origins: [%[1]q], secret: ` + widgetSecret + `}
  - {name: bot, kind: widget, queue: helper, origins: [%[1]q]}
`
)

// A balancer sends every request to one node.
type balancer struct {
	*httptest.Server
	node atomic.Pointer[testcluster.Holdfast]
	// deaf lets requests through, and loses what the node says, in its streams too.
	deaf atomic.Bool
}

func newBalancer(t *testing.T) *balancer {
	b := &balancer{}
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(b.node.Load().API.URL)
			r.SetURL(target)
			r.Out.Host = r.In.Host
		},
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy.ServeHTTP(lossy{w, &b.deaf}, r)
	}))
	t.Cleanup(b.Close)
	return b
}

type lossy struct {
	http.ResponseWriter
	deaf *atomic.Bool
}

func (w lossy) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w lossy) Write(data []byte) (int, error) {
	if w.deaf.Load() {
		return 0, io.ErrClosedPipe
	}
	return w.ResponseWriter.Write(data)
}

// A storefront is a site whose pages embed the gateway that their query names. Its styles and its policy are harsh.
type storefront struct {
	*testing.T
	url   string
	front *balancer
}

func newStorefront(t *testing.T) *storefront {
	s := &storefront{T: t, front: newBalancer(t)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src "+s.front.URL+"; style-src 'nonce-shop'; img-src data:; require-trusted-types-for 'script'")
		_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
			<style nonce="shop">html { font-size: 30px } * { color: brown !important; font-family: serif !important; letter-spacing: 2px } button, textarea { display: none }</style>`)
		_, _ = fmt.Fprintf(w, `<title>Shop</title><h1>Shop</h1><a href="/returns?%s">Returns</a>`, r.URL.Query().Encode())
		if gateway := r.FormValue("gateway"); gateway != "" {
			_, _ = fmt.Fprintf(w, `<script src="%s/chat/default/%s/widget.js" data-identity="%s" async></script>`, s.front.URL, url.PathEscape(gateway), url.QueryEscape(r.FormValue("identity")))
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *storefront) visit(language testbrowser.Language, query string) *testbrowser.Browser {
	b := testbrowser.Open(s, s.url, language)
	b.Tolerate("another origin: " + s.front.URL + "/chat/")
	b.Navigate(s.url + "/?" + query)
	return b
}

// identityOf is the site's word that a visitor is a customer.
func identityOf(t *testing.T, customer string) string {
	identity, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": customer, "exp": time.Now().Add(time.Hour).Unix()}).SignedString([]byte(widgetSecret))
	require.NoError(t, err)
	return identity
}

func types(b *testbrowser.Browser, field, text string) {
	b.Field(field).Fill(text)
	b.Press(kb.Enter)
}

// widgetShows waits until the widget has exactly these messages after its greeting, all acknowledged.
func widgetShows(b *testbrowser.Browser, want ...string) {
	testbrowser.Eval[any](b.Role("log", ""), `(log, want) => {
		const shown = JSON.stringify([...log.querySelectorAll("li:not(.greeting)")].map((li) => li.matches(".sending, .refused") ? li.innerText : li.firstChild.textContent))
		if (shown !== JSON.stringify(want)) throw Error(shown)
	}`, want)
}

func (c *centre) onlyChat() (chat api.Chat) {
	c.Helper()
	c.hub.Await("there is a chat", func() error {
		contacts, err := c.hub.API.Contacts(c.Context(), "")
		if err != nil || len(contacts) != 1 {
			return expect(false, fmt.Sprint(contacts, err))
		}
		chat, err = c.hub.API.Chat(c.Context(), contacts[0].ChatID)
		return err
	})
	return chat
}

func TestAChatOutlivesTheNodeOfEachSide(t *testing.T) {
	t.Parallel()
	redis, shop, office := testserver.StartRedis(t), newStorefront(t), newBalancer(t)
	one, two := testcluster.New(t, "one", "--redis", redis.URL, "--roles", "worker,api"), testcluster.New(t, "two", "--redis", redis.URL, "--roles", "worker,api")
	one.WithConfig(fmt.Sprintf(widgetSetup, shop.url))
	one.Start()
	two.Start()
	shop.front.node.Store(one)
	office.node.Store(two)
	staff := *two
	staff.API = new(*two.API)
	staff.API.URL = office.URL
	c := &centre{T: t, hub: &staff}

	visitor := shop.visit(testbrowser.English, "gateway=web&identity="+identityOf(t, "customer-42"))
	agent := c.signIn(user{Name: "agent-1001", Role: "agent", Agent: "agent-1001"}, testbrowser.English)
	visitor.Tolerate("Failed to load resource|blocked by CORS policy") // A balancer's own 502 allows no origin.
	agent.Tolerate("Failed to load resource")
	agent.Go("#/desk")

	said := []string{`<img src=x onerror=alert(1)> Where is my <b>parcel</b>?`}
	say := func(b *testbrowser.Browser, text string) {
		said = append(said, text)
		types(b, "Message", text)
	}
	bothShowAll := func() {
		widgetShows(visitor, said...)
		logIs(agent, said...)
	}
	visitor.Button("Open the chat").Await()
	visitor.Link("Returns").Click()
	testbrowser.Eval[any](visitor.Element, `() => { if (location.pathname !== "/returns") throw Error(location) }`)
	visitor.Button("Open the chat").Click()
	types(visitor, "Message", said[0])
	visitor.Dialog().Shows("You are next in the queue")
	chat := c.onlyChat()
	require.Equal(t, "customer-42", chat.Customer)
	require.Equal(t, []api.ChatPage{{URL: shop.url + "/", Title: "Shop"}, {URL: shop.url + "/returns", Title: "Shop"}}, chat.Pages)
	_, err := staff.API.SetState(t.Context(), "agent-1001", routing.Ready, "")
	require.NoError(t, err)
	agent.Region("Chats").Button("Accept").Click()
	say(agent, "One moment, please.")
	bothShowAll()
	visitor.Look("widget-talking")

	// The visitor's node stores a message, and dies before they hear so.
	shop.front.deaf.Store(true)
	say(visitor, "Stored, and never acknowledged")
	logIs(agent, said...)
	visitor.Dialog().Shows("never acknowledged Sending")
	one.Kill()
	shop.front.deaf.Store(false)
	say(agent, "Said while you were cut off")
	two.Await("the agent's message is stored", func() error {
		stored, err := two.API.Messages(t.Context(), chat.ID)
		return expect(err == nil && len(stored) == len(said), stored)
	})
	say(visitor, "Written to a dead node")
	visitor.Dialog().Shows("Reconnecting", "Sending")
	visitor.Look("widget-offline")
	shop.front.node.Store(two)
	bothShowAll()

	// Then the agent's dies, and the visitor loads the page again.
	one.Start()
	shop.front.node.Store(one)
	two.Kill()
	say(visitor, "Said while the agent was cut off")
	widgetShows(visitor, said...)
	visitor.Reload()
	say(agent, "It arrives tomorrow.")
	office.node.Store(one)
	bothShowAll()
	stored, err := one.API.Messages(t.Context(), chat.ID)
	require.NoError(t, err)
	require.Len(t, stored, len(said))
	for i, m := range stored {
		require.Equal(t, said[i], m.Text)
	}

	visitor.Button("End chat").Click()
	visitor.Look("widget-ending")
	visitor.Button("End").Click()
	visitor.Field("4 out of 5").Click()
	visitor.Look("widget-rating")
	visitor.Button("Send rating").Click()
	visitor.Dialog().Shows("Thank you")
	chat, err = one.API.Chat(t.Context(), chat.ID)
	require.NoError(t, err)
	require.EqualValues(t, 4, chat.Rating)

	// The next user of this browser sees none of it.
	visitor.Navigate(shop.url + "/?gateway=web")
	visitor.Dialog().Shows("How can we help?")
	visitor.Dialog().Lacks("parcel", "ended")
}

func TestAnAnonymousChatFollowsItsVisitorThroughSigningIn(t *testing.T) {
	shop := newStorefront(t)
	c := newCentre(t, fmt.Sprintf(widgetSetup, shop.url))
	shop.front.node.Store(c.hub)
	b := shop.visit(testbrowser.English, "gateway=web")
	b.Button("Open the chat").Click()
	types(b, "Message", "Before signing in")
	widgetShows(b, "Before signing in")
	chat := c.onlyChat()

	// The page names the customer without loading again. The widget is made anew, so the old one cannot pass for it.
	signIn := func(identity string) {
		testbrowser.Eval[any](b.Element, `(page, identity) => {
			page.querySelector("holdfast-chat").dataset.old = ""
			page.querySelector("script").dataset.identity = identity
		}`, identity)
		testbrowser.Eval[any](b.Element, `(page) => { if (!page.querySelector("holdfast-chat:not([data-old])")) throw Error("the old widget") }`)
	}
	signIn(identityOf(t, "customer-42"))
	widgetShows(b, "Before signing in")
	types(b, "Message", "After signing in")
	widgetShows(b, "Before signing in", "After signing in")
	same := c.onlyChat()
	require.Equal(t, []string{chat.ID, "anonymous"}, []string{same.ID, same.Customer})

	// From then on it is theirs alone.
	for _, other := range []string{"", identityOf(t, "customer-43")} {
		signIn(other)
		b.Dialog().Shows("How can we help?")
		require.Empty(t, testbrowser.Eval[string](b.Element, `() => Object.keys(localStorage).filter((key) => JSON.parse(localStorage[key]).token && !key.endsWith("/customer-42")).join()`), "the keys with a chat's token")
		b.Dialog().Lacks("signing in")
	}
	b.Navigate(shop.url + "/?gateway=web&identity=" + identityOf(t, "customer-42"))
	widgetShows(b, "Before signing in", "After signing in")
}

func TestAVisitorMeetsTheBotAQueueAndClosedHoursInChinese(t *testing.T) {
	shop := newStorefront(t)
	c := newCentre(t, fmt.Sprintf(widgetSetup, shop.url))
	shop.front.node.Store(c.hub)
	c.request("POST", "/v1/articles", map[string]any{"title": "如何开发票", "body": "在订单详情页点击“申请发票”。", "public": true}, nil)

	b := shop.visit(testbrowser.Chinese, "gateway=bot")
	b.Button("打开在线客服").TabTo()
	b.Look("widget-launcher")
	b.Press(kb.Enter)
	require.Equal(t, "rgb(23, 28, 38) normal", testbrowser.Eval[string](b.Field("消息"), `(e) => getComputedStyle(e).color + " " + getComputedStyle(e).letterSpacing`))
	b.Field("消息").Fill("ruhe")
	testbrowser.Eval[any](b.Field("消息"), `(e) => void e.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing: true}))`)
	types(b, "消息", "如何开发票")
	b.Dialog().Shows("申请发票", "智能助手")
	b.Dialog().Lacks("ruhe")
	b.Look("widget-bot")

	chat := c.onlyChat()
	b.Button("转人工").Click()
	b.Dialog().Shows("下一位就是您")
	b.Press(kb.Escape)
	_, err := c.hub.API.Say(t.Context(), chat.ID, api.MessageRequest{ID: "1", From: routing.FromAgent, Text: strings.Repeat("很长的回复。", 30)})
	require.NoError(t, err)
	b.Button("打开在线客服，1 条未读").Await()
	b.Look("widget-unread")
	b.Button("打开在线客服，1 条未读").Click()

	c.request("PUT", "/v1/queues/support/closure", map[string]any{}, nil)
	b.Navigate(shop.url + "/?gateway=web")
	b.Button("打开在线客服").Click()
	b.Dialog().Shows("非工作时间")
	b.Field("消息").Gone()
	b.Look("widget-closed")
}
