package gateway

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	shop = "https://shop.example"
	web  = `name: web, kind: widget, queue: support, origins: ["` + shop + `"], secret: ` + secret
)

// A browser is a page of the shop.
type browser struct {
	gateway, token, address string
}

func (b *browser) header() http.Header {
	return http.Header{"Origin": {shop}, "Authorization": {"Bearer " + b.token}, "X-Forwarded-For": {b.address}}
}

func (b *browser) post(n *node, route string, body fields) answer {
	return n.do("POST", b.gateway+"/"+route, b.header(), encode(body))
}

func (b *browser) open(n *node, body fields) answer {
	if body["ticket"] == nil {
		body["ticket"] = n.do("GET", b.gateway+"/welcome", b.header(), nil).ok(n).fields["ticket"]
	}
	a := b.post(n, "open", body)
	b.token, _ = a.fields["token"].(string)
	return a
}

type update struct {
	standing
	Whole    bool
	Messages []line
	raw      string
}

// follow opens a stream, and returns the way to its next event.
func (b *browser) follow(n *node) func() update {
	request, err := http.NewRequestWithContext(n.Context(), "GET", n.url+b.gateway+"/stream", nil)
	require.NoError(n, err)
	request.Header = b.header()
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	require.NoError(n, err)
	n.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(n, http.StatusOK, response.StatusCode)
	lines := bufio.NewScanner(response.Body)
	return func() (u update) {
		for found := false; !found; u.raw, found = strings.CutPrefix(lines.Text(), "data: ") {
			require.True(n, lines.Scan(), lines.Err())
		}
		require.NoError(n, json.Unmarshal([]byte(u.raw), &u))
		return u
	}
}

func TestAVisitorChatsThroughAnyNodeAndSeesNothingInternal(t *testing.T) {
	s, b := newSite(t, web), &browser{gateway: "web"}
	opening := fields{"pages": []routing.Page{{URL: shop + "/cart", Title: "Cart"}, {URL: "https://elsewhere.example/"}}}
	b.open(s.a, opening).ok(t)
	b.open(s.b, opening).ok(t)
	require.Equal(t, []routing.Page{{URL: shop + "/cart", Title: "Cart"}}, s.only().Chat.Pages)
	require.Equal(t, routing.Anonymous, s.only().Caller)

	first := b.post(s.a, "send", fields{"id": "1", "text": "<b>你好</b>", "from": "agent"}).ok(t)
	require.Equal(t, "customer", first.fields["from"])
	require.Equal(t, first.text, b.post(s.b, "send", fields{"id": "1", "text": "<b>你好</b>"}).text)
	b.post(s.b, "send", fields{"id": "1", "text": "other"}).is(t, 409, "id_taken")
	next := b.follow(s.b)
	u := next()
	require.Equal(t, standing{State: "waiting", Position: 1}, u.standing)
	require.True(t, u.Whole)
	require.Len(t, u.Messages, 1)

	ct := s.answer()
	s.reply(ct.Channel, "hello")
	b.post(s.a, "send", fields{"type": "close"}).ok(t)
	b.post(s.a, "send", fields{"type": "rating", "rating": 6}).is(t, 422, "invalid")
	b.post(s.a, "send", fields{"type": "rating", "rating": 4}).ok(t)
	b.post(s.a, "send", fields{"id": "2", "text": "late"}).is(t, 409, "ended")
	var heard []string
	for !u.Rated {
		u = next()
		require.NotRegexp(t, "agent-1001|support|"+ct.Channel, u.raw)
		for _, m := range u.Messages {
			heard = append(heard, string(m.From)+": "+m.Text)
		}
	}
	require.Equal(t, []string{"agent: hello"}, heard)
	require.Equal(t, standing{State: "ended", Reason: finished, Rated: true}, u.standing)
	require.Len(t, b.follow(s.a)().Messages, 2)
}

func TestAVisitorReachesOnlyTheirOwnChat(t *testing.T) {
	s, b := newSite(t, web, strings.Replace(web, "web", "other", 1)), &browser{gateway: "web"}
	b.open(s.a, fields{}).ok(t)
	ct := s.only()
	for _, other := range []browser{{gateway: "web"}, {gateway: "web", token: ct.Channel}, {gateway: "web", token: b.token + "x"}, {gateway: "other", token: b.token}} {
		other.post(s.b, "send", fields{"id": "1", "text": "hello"}).is(t, 404, "no_chat")
		other.post(s.b, "send", fields{"type": "close"}).is(t, 404, "no_chat")
		s.b.do("GET", other.gateway+"/stream", other.header(), nil).is(t, 404, "no_chat")
	}
	old := fmt.Sprintf("%d.%s", time.Now().Add(-2*freshness).Unix(), strings.Repeat("A", 26))
	for _, ticket := range []string{"", old, strconv.FormatInt(time.Now().Unix(), 10) + ".short"} {
		b.open(s.a, fields{"ticket": ticket}).is(t, 401, "ticket")
	}
	require.Empty(t, s.transcript(s.only().Channel))
}

func TestOnlyTheSitesOriginsAreServed(t *testing.T) {
	s := newSite(t, web, "name: trial, kind: widget, queue: support")
	own := strings.TrimSuffix(s.a.url, Prefix+"default/")
	for _, origin := range []string{"https://shop.example.org", "http://shop.example", "null", own} {
		for _, route := range [][2]string{{"GET", "welcome"}, {"OPTIONS", "send"}, {"POST", "open"}, {"POST", "send"}, {"GET", "stream"}} {
			a := s.a.do(route[0], "web/"+route[1], http.Header{"Origin": {origin}}, nil).is(t, 403, "origin")
			require.Empty(t, a.header.Get("Access-Control-Allow-Origin"))
		}
	}
	s.a.do("POST", "web/open", nil, nil).is(t, 403, "origin")
	require.Equal(t, shop, s.a.do("OPTIONS", "web/send", http.Header{"Origin": {shop}}, nil).ok(t).header.Get("Access-Control-Allow-Origin"))
	require.Equal(t, string(script), s.a.do("GET", "web/widget.js", nil, nil).ok(t).text)
	s.a.do("GET", "web/try", nil, nil).is(t, 404, "no_trial")
	s.a.do("POST", "web/messages", nil, nil).is(t, 404, "no_gateway")

	s.a.do("GET", "trial/try", nil, nil).ok(t)
	s.a.do("GET", "trial/welcome", http.Header{"Origin": {own}}, nil).ok(t)
	s.a.do("GET", "trial/welcome", http.Header{"Origin": {shop}}, nil).is(t, 403, "origin")
}

func TestASiteVouchesOnlyWithASoundIdentity(t *testing.T) {
	s := newSite(t, web, `name: plain, kind: widget, queue: support, origins: ["`+shop+`"]`, strings.NewReplacer("web", "restored", secret, "hidden").Replace(web))
	sign := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return signed
	}
	soon, hs256, key := time.Now().Add(time.Hour), jwt.SigningMethodHS256, []byte(secret)
	sound, b := jwt.MapClaims{"sub": "customer-42", "name": " Customer\t42\n", "exp": soon.Unix()}, &browser{gateway: "web"}
	for _, identity := range []string{
		"words",
		sign(hs256, []byte("another"), sound),
		sign(jwt.SigningMethodHS512, key, sound),
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, sound),
		sign(hs256, key, jwt.MapClaims{"sub": "customer-42"}),
		sign(hs256, key, jwt.MapClaims{"sub": "customer-42", "exp": soon.Add(-2 * time.Hour).Unix()}),
		sign(hs256, key, jwt.MapClaims{"sub": "customer-42", "exp": soon.UnixMilli()}),
		sign(hs256, key, jwt.MapClaims{"exp": soon.Unix()}),
	} {
		b.open(s.a, fields{"identity": identity}).is(t, 401, "identity")
	}
	(&browser{gateway: "plain"}).open(s.a, fields{"identity": sign(hs256, []byte{0}, sound)}).is(t, 401, "identity")
	(&browser{gateway: "restored"}).open(s.a, fields{"ticket": "", "identity": sign(hs256, []byte("hidden"), sound)}).is(t, 503, "no_secret")

	b.open(s.a, fields{"identity": sign(hs256, key, sound), "customer": "customer-1"}).ok(t)
	require.Equal(t, [2]string{"customer-42", "Customer 42"}, [2]string{s.only().Caller, s.only().CallerName})
}

func TestClosedHoursAreToldBeforeAndAfterOpening(t *testing.T) {
	s, b := newSite(t, strings.Replace(web, "support", "shut", 1)), &browser{gateway: "web"}
	require.Equal(t, false, s.a.do("GET", "web/welcome", b.header(), nil).ok(t).fields["open"])
	b.open(s.a, fields{}).ok(t)
	require.Equal(t, standing{State: "ended", Reason: closed}, b.follow(s.b)().standing)

	s.configure(strings.Replace(web, "support", "diverted", 1))
	require.Equal(t, true, s.a.do("GET", "web/welcome", b.header(), nil).ok(t).fields["open"])
}

func TestEachAddressAndChatHasItsLimits(t *testing.T) {
	s := newSite(t, web+", chats_per_hour: 1, messages_per_minute: 3")
	one, two := &browser{gateway: "web", address: "203.0.113.1"}, &browser{gateway: "web", address: "203.0.113.2"}
	one.open(s.a, fields{}).ok(t)
	refused := (&browser{gateway: "web", address: "198.51.100.9, 203.0.113.1"}).open(s.a, fields{}).is(t, 429, "too_many")
	wait, err := strconv.Atoi(refused.header.Get("Retry-After"))
	require.NoError(t, err)
	require.InDelta(t, 3300, wait, 300)
	two.open(s.a, fields{}).ok(t)

	sent := 0
	for ; sent < 20 && one.post(s.a, "send", fields{"id": strconv.Itoa(sent), "text": "again"}).status == 200; sent++ {
	}
	require.True(t, sent >= 3 && sent < 20, "a slow machine earns a few more, but it sent %d", sent)
	two.post(s.a, "send", fields{"id": "1", "text": strings.Repeat("😀", routing.MaxMessageLength)}).ok(t)
	two.post(s.a, "send", fields{"id": "2", "text": strings.Repeat("x", maxBody)}).is(t, 413, "too_large")

	for range 1 + spareStreams {
		two.follow(s.b)
	}
	require.NotEmpty(t, s.b.do("GET", "web/stream", two.header(), nil).is(t, 429, "too_many").header.Get("Retry-After"))
	one.follow(s.b)
}

func TestRetriesWhileTheStoreIsDownSpendNoAllowance(t *testing.T) {
	s, b := newSite(t, web+", chats_per_hour: 1"), &browser{gateway: "web", address: "203.0.113.1"}
	opening := fields{"ticket": s.a.do("GET", "web/welcome", b.header(), nil).ok(t).fields["ticket"]}
	s.store.down.Store(true)
	b.open(s.a, opening).is(t, 503, "unavailable")
	s.store.down.Store(false)
	b.open(s.a, opening).ok(t)
	b.open(s.a, fields{}).is(t, 429, "too_many")
}

func TestAVisitorCannotFillMemoryWithOneChat(t *testing.T) {
	s, b := newSite(t, web), &browser{gateway: "web"}
	b.open(s.a, fields{}).ok(t)
	longest := strings.Repeat("😀", routing.MaxMessageLength)
	for i := range routing.MaxVisitorBytes / len(longest) {
		b.post(s.a, "send", fields{"id": strconv.Itoa(i), "text": longest}).ok(t)
	}
	b.post(s.a, "send", fields{"id": "more", "text": longest}).is(t, 409, "full")
}

func TestAnAllowanceRefillsAndItsMemoryIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, a := &limits{}, allowance{count: 2, period: time.Minute}
		require.NoError(t, l.spend(a))
		require.NoError(t, l.spend(a))
		require.Equal(t, 30*time.Second, refusalOf(l.spend(a)).wait)
		time.Sleep(30 * time.Second)
		require.NoError(t, l.spend(a))
		require.Error(t, l.spend(a))
		for i := range maxAllowances + 10 {
			_ = l.spend(allowance{who: strconv.Itoa(i), count: 1, period: time.Minute})
		}
		require.LessOrEqual(t, len(l.whole)+len(l.older), maxAllowances)
	})
}

func TestAnAddressIsTheLastHopThatIsNotOurs(t *testing.T) {
	s := &server{Options: Options{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}, Log: zap.NewNop()}}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"203.0.113.1:1", []string{"198.51.100.9"}, "203.0.113.1"},
		{"10.0.1.1:1", []string{"198.51.100.9"}, "10.0.1.1"},
		{"10.0.0.1:1", nil, "10.0.0.1"},
		{"10.0.0.1:1", []string{"198.51.100.9, 203.0.113.1", "10.0.0.2"}, "203.0.113.1"},
		{"[::ffff:10.0.0.1]:1", []string{"203.0.113.1:4711"}, "203.0.113.1"},
		{"10.0.0.1:1", []string{"198.51.100.9, unknown"}, "10.0.0.1"},
		{"10.0.0.1:1", []string{"2001:db8:1:2:3::4"}, "2001:db8:1:2::"},
	} {
		r := httptest.NewRequest("GET", "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, c.forwarded
		require.Equal(t, c.want, s.address(r), c)
	}
}
