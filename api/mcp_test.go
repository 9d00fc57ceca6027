package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/knowledge"
	"holdfast/routing"
	"holdfast/ticket"
)

type arguments = map[string]any

// An assistant is the SDK's own client, with a token.
type assistant struct {
	*mcp.ClientSession
	t *testing.T
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func (s site) connect(address, token, protocol string) (assistant, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: bearer(token)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err == nil {
		s.t.Cleanup(func() { _ = session.Close() })
	}
	return assistant{session, s.t}, err
}

func (s site) assistant(token string) assistant { return must(s.connect(s.URL+"/mcp", token, "")) }

func (a assistant) call(name string, with arguments) (text string, refused bool) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: with})
	require.NoError(a.t, err, name)
	text = result.Content[0].(*mcp.TextContent).Text
	if !result.IsError {
		require.JSONEq(a.t, text, string(must(json.Marshal(result.StructuredContent))))
	}
	return text, result.IsError
}

func (a assistant) gets(name string, with arguments) answer {
	a.t.Helper()
	text, refused := a.call(name, with)
	require.False(a.t, refused, "%s: %s", name, text)
	return answer{body: text}
}

func (a assistant) isRefused(why, name string, with arguments) {
	a.t.Helper()
	text, refused := a.call(name, with)
	require.True(a.t, refused, "%s: %.300s", name, text)
	require.Contains(a.t, text, why)
}

func TestEachRoleHasTheToolsOfItsRoutes(t *testing.T) {
	s := workbench(t, "")
	s.observe(s.call("w", "sales", time.Second))
	article := decode[knowledge.Article](t, s.expect(201, admin, "POST /v1/articles", `{"title": "退款 refunds", "body": "Five days."}`))
	require.Eventually(t, func() bool {
		status, _ := s.status(admin, "GET /v1/reports/calls", "")
		return status == http.StatusOK
	}, time.Minute, 20*time.Millisecond)
	calls := map[string]struct {
		who  callers
		with arguments
		has  string
	}{
		"list-queues":       {forWatchers, nil, `"waiting":1`},
		"list-alerts":       {forWatchers, nil, `"items"`},
		"list-agents":       {forEveryRole, nil, `"id":"a"`},
		"get-agent":         {forEveryRole, arguments{"id": "a"}, `"talking"`},
		"get-site":          {forEveryRole, nil, `"time_zone"`},
		"set-agent-state":   {forStaff, arguments{"id": "a", "state": "paused", "reason": "lunch"}, `"lunch"`},
		"list-contacts":     {forEveryRole, arguments{"queue": "sales"}, servedKey},
		"explain":           {forWatchers, arguments{"key": "w"}, `"position":1`},
		"report-queues":     {forWatchers, arguments{"medium": "chat"}, `"total"`},
		"report-agents":     {forWatchers, nil, `"total"`},
		"report-intervals":  {forWatchers, arguments{"from": "2026-03-01", "to": "2026-03-01", "interval": "day"}, `"2026-03-01T00:00:00Z"`},
		"report-unreturned": {forWatchers, nil, `"items"`},
		"list-hot-topics":   {forWatchers, arguments{"last": "2h"}, `"from"`},
		"get-reception":     {forWatchers, nil, `"queues"`},
		"list-scorecards":   {forWatchers, nil, `"from"`},
		"search-articles":   {forEveryRole, arguments{"q": "怎么退款"}, "Five days."},
		"list-articles":     {forEveryRole, nil, "Five days."},
		"get-article":       {forEveryRole, arguments{"id": article.ID}, "Five days."},
		"list-departments":  {forStaff, nil, "stores"},
		"list-tickets":      {forStaff, arguments{"status": "open"}, `"items"`},
		"raise-ticket":      {forStaff, arguments{"subject": "Late", "department": "stores", "contact": servedKey}, salesCaller},
	}
	for who, role := range map[callers]api.Role{byAgent: api.RoleAgent, byReadOnly: api.RoleReadOnly, bySupervisor: api.RoleSupervisor, byAdmin: api.RoleAdmin} {
		a := s.assistant(s.token(role, "a"))
		var allowed, listed []string
		for name, c := range calls {
			if c.who&who == 0 {
				a.isRefused("this needs the role", name, c.with)
				continue
			}
			allowed = append(allowed, name)
			require.Contains(t, a.gets(name, c.with).body, c.has, name)
		}
		list := must(a.ListTools(t.Context(), nil))
		require.Equal(t, "private", list.CacheScope)
		for _, tool := range list.Tools {
			listed = append(listed, tool.Name)
			require.Equal(t, tool.Name != "set-agent-state" && tool.Name != "raise-ticket", tool.Annotations.ReadOnlyHint, tool.Name)
			require.Equal(t, tool.Name != "raise-ticket", tool.Annotations.IdempotentHint, tool.Name)
			require.Contains(t, tool.Meta["holdfast/roles"], string(role))
			require.NotRegexp(t, `\$ref|tenant|percent|"array"`, string(must(json.Marshal(tool.InputSchema))))
		}
		require.ElementsMatch(t, allowed, listed, role)
	}
}

func TestAnAssistantStaysWithinItsTenantQueuesAndDesk(t *testing.T) {
	s := workbench(t, "")
	acme, scoped, agent := s.tokenFor("acme"), s.assistant(s.token(api.RoleSupervisor, "", "billing")), s.assistant(s.token(api.RoleAgent, "b"))
	before := s.head()
	for _, a := range []assistant{s.assistant(acme), scoped, agent, must(s.connect(s.URL+"/mcp?tenant=acme", admin, ""))} {
		require.NotContains(t, a.gets("list-contacts", nil).body, salesCaller)
		require.NotContains(t, a.gets("list-agents", nil).body, `"a"`)
		a.isRefused(`"status":40`, "set-agent-state", arguments{"id": "a", "state": "ready"})
		a.isRefused("tenant", "list-agents", arguments{"tenant": "default"})
	}
	require.Equal(t, before, s.head())
	_, err := s.connect(s.URL+"/mcp?tenant=default", acme, "")
	require.ErrorContains(t, err, "Forbidden")
	s.expect(401, "", "POST /mcp", "{}")
	s.expect(405, admin, "GET /mcp", "")
	s.browser("192.0.2.1").expect(403, "POST /mcp", "{}", "Authorization", "Bearer "+admin, "Origin", "https://elsewhere.example")

	token := decode[api.NewToken](t, s.expect(201, admin, "POST /v1/tokens", `{"name": "brief"}`))
	revoked := s.assistant(token.Secret)
	s.expect(204, admin, "DELETE /v1/tokens/brief", "")
	_, err = revoked.CallTool(t.Context(), &mcp.CallToolParams{Name: "list-queues"})
	require.ErrorContains(t, err, "Unauthorized")
}

func TestAnAssistantsChangesAreAuditedAndMadeOnceOnAnyNode(t *testing.T) {
	s := workbench(t, "")
	nodes, turn := []http.Handler{s.node(), s.node()}, atomic.Int32{}
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Host = "holdfast.example"
		nodes[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	t.Cleanup(balancer.Close)
	token := decode[api.NewToken](t, s.expect(201, admin, "POST /v1/tokens", `{"name": "assistant", "role": "supervisor"}`)).Secret
	var raised []string
	for _, protocol := range mcp.SupportedProtocolVersions() {
		a := must(s.connect(balancer.URL+"/mcp", token, protocol))
		a.gets("set-agent-state", arguments{"id": "b", "state": "paused", "reason": "lunch"})
		raised = append(raised, decode[ticket.Ticket](t, a.gets("raise-ticket", arguments{"subject": "Late", "department": "stores", "idempotency_key": "1"})).ID)
		a.isRefused("used for another request", "raise-ticket", arguments{"subject": "Lost", "department": "stores", "idempotency_key": "1"})
	}
	require.Len(t, slices.Compact(raised), 1)
	require.Equal(t, []string{"Late"}, s.subjects(admin, ""))
	require.Len(t, s.audits("raise-ticket"), 1)
	require.Equal(t, []acd.Audit{{
		Actor: "token:assistant", Role: "supervisor", Action: "set-agent-state", Target: "b", Detail: map[string]any{"state": "paused", "reason": "lunch", "via": "mcp"},
	}}, s.audits("set-agent-state"))
}

func TestAToolsArgumentsStayText(t *testing.T) {
	s := workbench(t, "")
	a := s.assistant(admin)
	for _, id := range []string{"..", "../tokens", "a/state", "a?tenant=acme#", "50% 客服", "{id}"} {
		s.change(func(c *routing.Change) { c.PutAgent(routing.Profile{ID: id, Endpoint: "user/9"}) })
		require.Equal(t, id, decode[api.Agent](t, a.gets("get-agent", arguments{"id": id})).ID)
		require.Equal(t, id, decode[api.Agent](t, a.gets("set-agent-state", arguments{"id": id, "state": "ready"})).ID)
	}
	for _, id := range []string{"", "/", "search"} {
		a.isRefused("nothing has that id", "get-article", arguments{"id": id})
	}
	a.gets("raise-ticket", arguments{"subject": "Late", "department": "stores", "customer": "a&status=closed"})
	require.Contains(t, a.gets("list-tickets", arguments{"customer": "a&status=closed"}).body, "Late")
	a.isRefused("state", "set-agent-state", arguments{"id": "a", "state": "talking"})
	a.isRefused("id", "get-agent", nil)
	a.isRefused("no department", "raise-ticket", arguments{"subject": "Late", "department": "none"})
}

func TestResultsAndBatchesAreBounded(t *testing.T) {
	s := workbench(t, "")
	require.NoError(t, s.Options.Service.Tenant(acd.DefaultTenant).Transact(t.Context(), func(tx *acd.Tx) error {
		for i := range 120 {
			id := fmt.Sprint(i)
			require.NoError(t, knowledge.Articles.Put(tx, id, knowledge.Article{ID: id, Title: id, Body: strings.Repeat("x", 10_000)}))
		}
		return nil
	}))
	a := s.assistant(admin)
	first := decode[api.List[knowledge.Article]](t, a.gets("list-articles", nil))
	require.Len(t, first.Items, 50)
	require.Len(t, decode[api.List[knowledge.Article]](t, a.gets("list-articles", arguments{"cursor": first.NextCursor, "limit": 100})).Items, 70)
	a.isRefused("over 1 MB", "list-articles", arguments{"limit": 10_000})

	var batch []string
	for i := range 25 {
		batch = append(batch, fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": "get-site"}}`, i))
	}
	b, headers := s.browser("192.0.2.1"), append(withKey(admin, "not for a tool"), "Accept", "application/json, text/event-stream")
	answered := b.expect(200, "POST /mcp", "["+strings.Join(batch, ",")+"]", headers...).body
	require.Equal(t, 5, strings.Count(answered, "the batch is too long"))
	require.Equal(t, 20, strings.Count(answered, "structuredContent"))
	b.expect(413, "POST /mcp", strings.Repeat(" ", 1<<20+1), headers...)
}

func TestAToolThatPanicsLeavesTheProcessRunning(t *testing.T) {
	s := workbench(t, "")
	s.Options.Chats = nil // The search needs it.
	broken := httptest.NewServer(api.Handler(s.Options))
	t.Cleanup(broken.Close)
	a := must(s.connect(broken.URL+"/mcp", admin, ""))
	_, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "search-articles", Arguments: arguments{"q": "refund"}})
	require.ErrorContains(t, err, "the request failed")
	a.gets("list-queues", nil)
}

func TestAMalformedMessageIsRefusedWithoutAFault(t *testing.T) {
	s := workbench(t, "")
	b := s.browser("192.0.2.1")
	for _, method := range []string{"initialize", "ping", "server/discover", "tools/list", "tools/call", "resources/read", "subscriptions/listen", "notifications/cancelled", "none"} {
		for _, rest := range []string{"", `, "id": 1`, `, "id": 1, "params": null`, `, "params": {}`, `, "id": 1, "params": []`, `, "id": 1, "params": {"name": "list-queues", "arguments": 7}`} {
			message := fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q%s}`, method, rest)
			w := b.send("POST /mcp", message, "Authorization", "Bearer "+admin, "Accept", "application/json, text/event-stream")
			require.Less(t, w.Code, 500, message)
			require.NotContains(t, w.Body.String(), "the request failed", message)
		}
	}
}

func TestAnAccountHasOneRateForRESTAndMCP(t *testing.T) {
	s := workbench(t, "")
	const each = 6
	s.Options.RequestsPerMinute = each
	b, began := s.browser("192.0.2.1"), time.Now()
	as := func(token string) []string {
		return []string{"Authorization", "Bearer " + token, "Accept", "application/json, text/event-stream"}
	}
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get-site"}}`
	token := s.token(api.RoleReadOnly, "")
	require.Contains(t, b.expect(200, "POST /mcp", call, as(token)...).body, "time_zone")
	spent := 2 // The request, and its call.
	for ; spent < 100 && b.send("GET /v1/site", "", as(token)...).Code == http.StatusOK; spent++ {
	}
	require.GreaterOrEqual(t, spent, each)
	require.LessOrEqual(t, spent, each+int(each*time.Since(began).Minutes()))
	require.Eventually(t, func() bool {
		w := b.send("POST /mcp", call, as(token)...)
		return w.Code == http.StatusTooManyRequests && w.Header().Get("Retry-After") == "10"
	}, time.Minute, time.Millisecond)
	b.expect(200, "GET /v1/site", "", as(admin)...)
}
