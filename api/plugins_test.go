package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/plugin"
	"holdfast/routing"
	"holdfast/webhook"
)

var _ = allow(
	rule{route: "GET /v1/plugins", who: forStaff},
	rule{route: "GET /v1/contacts/{key}/cards/{plugin}", who: forStaff, path: "/v1/contacts/k/cards/none"},
	rule{route: "POST /v1/contacts/{key}/actions/{plugin}", who: forStaff, path: "/v1/contacts/k/actions/none", body: `{"action": "remind"}`},
)

const (
	pluginSecret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	cardsPath    = "GET /v1/contacts/" + servedKey + "/cards/"
	actionsPath  = "POST /v1/contacts/" + servedKey + "/actions/"
	someCards    = `{"cards":[{"title":"订单 1","fields":[{"label":"Due","value":"12.50"}],"actions":[{"action":"remind","label":"Remind","value":"1"}]}]}`
)

// A shop is a workbench whose plug-ins are all one endpoint. It answers an action as that action's value says.
type shop struct {
	site
	agent    string
	requests chan plugin.Request
	// cards holds the next answer to a request for cards.
	cards chan string
}

func newShop(t *testing.T) shop {
	s := shop{requests: make(chan plugin.Request, 100), cards: make(chan string, 1)}
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request plugin.Request
		body, _ := io.ReadAll(r.Body)
		if len(body) == 0 || !assert.NoError(t, must(standard.NewWebhook(pluginSecret)).Verify(body, r.Header)) || !assert.NoError(t, json.Unmarshal(body, &request)) {
			return
		}
		if request.Plugin == "late" {
			<-r.Context().Done()
			return
		}
		switch s.requests <- request; {
		case request.Plugin == "slow":
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		case request.Type == "cards":
			_, _ = io.WriteString(w, <-s.cards)
		case request.Value == "cut":
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(map[string]int{"1": 200, "paid": 409, "crash": 500}[request.Value])
			_, _ = fmt.Fprintf(w, `{"message": %q}`, request.Value)
		}
	}))
	t.Cleanup(endpoint.Close)
	s.site = workbench(t, strings.ReplaceAll(`plugins:
  - {name: orders, @, timeout: 20s}
  - {name: slow, @, timeout: 20s, concurrency: 1}
  - {name: late, @, timeout: 10ms}
  - {name: bills, @, queues: [billing]}
`, "@", fmt.Sprintf(`url: "%s/?key=s3cret", secret: %q, actions: [remind]`, endpoint.URL, pluginSecret)))
	s.agent = s.token(api.RoleAgent, "a")
	return s
}

// node returns another process, which may reach the endpoint.
func (s shop) node() http.Handler {
	o := s.Peer(s.t)
	o.Webhooks = webhook.NewClient([]netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")})
	s.t.Cleanup(func() { require.NoError(s.t, o.Webhooks.Close()) })
	return api.Handler(o)
}

func (s shop) ask(node http.Handler, token, route, body, key string) (int, string) {
	w := s.browser("192.0.2.1").at(node).send(route, body, withKey(token, key)...)
	assert.NotRegexp(s.t, `s3cret|127\.0\.0\.1`, w.Body.String())
	return w.Code, strings.TrimSpace(w.Body.String())
}

func TestCardsAreForOnesOwnContactAndMustKeepToTheFormat(t *testing.T) {
	s := newShop(t)
	node := s.node()
	s.expect(502, s.agent, cardsPath+"orders", "") // This process has not been allowed the address.
	for route, token := range map[string]string{"orders": s.token(api.RoleAgent, "b"), "late": s.token(api.RoleSupervisor, "", "billing"), "bills": s.agent} {
		s.expect(404, token, cardsPath+route, "")
		s.expect(404, token, actionsPath+route, `{"action": "remind"}`)
	}
	require.Empty(t, s.requests)
	require.NotRegexp(t, "s3cret|whsec|bills", s.expect(200, s.token(api.RoleAgent, "a", "sales"), "GET /v1/plugins", "").body)

	export := s.expect(200, admin, "GET /v1/config", "").body
	require.NotContains(t, export, pluginSecret)
	require.Empty(t, s.apply(export, client.ApplyOptions{}).Differences)
	s.cards <- someCards
	_, body := s.ask(node, s.agent, cardsPath+"orders", "", "")
	require.JSONEq(t, someCards, body)
	request := <-s.requests
	require.Equal(t, plugin.Contact{Key: servedKey, Medium: "call", Customer: salesCaller, Queue: "sales"}, request.Contact)
	require.Equal(t, "a", request.User.Agent)

	for answer, cause := range map[string]string{
		"<html>": "not JSON", "{}": "not JSON", `{"cards": [{}]}`: "a card's title", strings.Repeat(" ", 300<<10): "too large",
		strings.Replace(someCards, `"12.50"`, "12.5", 1): "value must not be a JSON number", strings.Replace(someCards, "remind", "refund", 1): "does not list its action",
	} {
		s.cards <- answer
		status, body := s.ask(node, s.agent, cardsPath+"orders", "", "")
		require.Equal(t, 502, status)
		require.Contains(t, body, cause)
	}
}

func TestASlowPluginHoldsUpNothingElse(t *testing.T) {
	s := newShop(t)
	node := s.node()
	var waiting sync.WaitGroup
	t.Cleanup(waiting.Wait)
	waiting.Go(func() { s.ask(node, s.agent, cardsPath+"slow", "", "") })
	<-s.requests
	status, _ := s.ask(node, s.agent, actionsPath+"slow", `{"action": "remind", "value": "1"}`, "1")
	require.Equal(t, 429, status)
	s.cards <- someCards
	for name, want := range map[string]int{"orders": 200, "late": 504} {
		status, _ = s.ask(node, s.agent, cardsPath+name, "", "")
		require.Equal(t, want, status, name)
	}
	status, _ = s.ask(node, s.agent, actionsPath+"orders", `{"action": "remind", "value": "1"}`, "1")
	require.Equal(t, 200, status, "a refusal does not spend the key")
}

func TestAnAgentActsOnlyOnAContactThatTheyHaveAnswered(t *testing.T) {
	s := newShop(t)
	node, consulted := s.node(), s.token(api.RoleAgent, "b")
	act := func(token, key string) (int, string) {
		return s.ask(node, token, "POST /v1/contacts/"+key+"/actions/orders", `{"action": "remind", "value": "1"}`, key)
	}
	ringing := answered(s.call("rung", "billing", time.Second), "c", 0)
	ringing.Legs[0].Ring = ""
	s.observe(ringing)
	must(s.Admin.SetState(t.Context(), "b", routing.Ready, ""))
	s.expect(202, s.agent, "POST /v1/contacts/"+servedKey+"/consult", `{"agent": "b"}`)

	rung := s.token(api.RoleAgent, "c")
	for token, key := range map[string]string{rung: "rung", consulted: servedKey} {
		status, body := act(token, key)
		require.Equal(t, 403, status, key)
		require.Contains(t, body, "answer the contact first")
	}
	require.Empty(t, s.requests)

	ringing.Legs[0].Ring = routing.Answered
	s.observe(ringing)
	for token, key := range map[string]string{rung: "rung", s.agent: servedKey} {
		status, body := act(token, key)
		require.Equal(t, 200, status, body)
	}
}

func TestAnActionRunsOnceHoweverOftenAndWhereverItIsRepeated(t *testing.T) {
	s := newShop(t)
	nodes := []http.Handler{s.node(), s.node()}
	s.expect(422, s.agent, actionsPath+"orders", `{"action": "remind"}`)
	status, _ := s.ask(nodes[0], s.agent, actionsPath+"orders", `{"action": "refund"}`, "1")
	require.Equal(t, 422, status)

	for value, outcome := range map[string]string{"1": plugin.Done, "paid": plugin.Failed, "crash": plugin.Unknown, "cut": plugin.Unknown} {
		var repeats sync.WaitGroup
		for i := range 4 {
			repeats.Go(func() {
				assert.Eventually(t, func() bool { // A repeat that has waited long is told to come back.
					_, body := s.ask(nodes[i%2], s.agent, actionsPath+"orders", `{"action": "remind", "value": "`+value+`"}`, value)
					return strings.Contains(body, `"outcome":"`+outcome+`"`)
				}, time.Minute, 10*time.Millisecond, value)
			})
		}
		repeats.Wait()
		require.Len(t, s.requests, 1, value)
		require.Equal(t, value, (<-s.requests).Value)
	}
	entries := s.audits("run-action")
	require.Len(t, entries, 4+3, "each action, and each outcome but done")
	require.Equal(t, servedKey, entries[0].Target)
}
