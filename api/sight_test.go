package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

func (s site) holding(token string) *client.Client { return &client.Client{URL: s.URL, Token: token} }

func idsOf(agents []api.Agent) (ids []string) {
	for _, a := range agents {
		ids = append(ids, a.ID)
	}
	return ids
}

func TestAQueuesSupervisorSeesItsCallersAndAgentsOnly(t *testing.T) {
	s, ctx := guarded(t), t.Context()
	s.expect(200, admin, "PUT /v1/agents/a", `{"skills": {"sales": 1, "billing": 1}}`)
	s.observe(s.call("bill", "billing", time.Second), s.call("menu", "", time.Second))
	token := s.token(api.RoleSupervisor, "", "billing")
	lead := s.holding(token)

	require.Equal(t, []string{"bill"}, keysOf(must(lead.Contacts(ctx, ""))))
	require.Len(t, must(lead.Queues(ctx)), 1)
	agents := must(lead.Agents(ctx))
	require.Equal(t, []string{"a", "c"}, idsOf(agents))
	require.Equal(t, routing.OnCall, agents[0].Activity)
	require.Empty(t, agents[0].Contact+agents[0].LastContact+agents[0].Endpoint, "a shared agent's caller is another queue's")
	require.Equal(t, map[string]int{"offline": 2}, must(lead.Explain(ctx, "bill")).Counts)
	s.expect(403, token, "POST /v1/agents/a/release", "")
	s.expect(403, token, "PUT /v1/agents/a/code", `{"code": "sale"}`)
	require.Empty(t, must(lead.SetState(ctx, "a", routing.Paused, "")).Contact)

	sales := s.token(api.RoleSupervisor, "", "sales")
	s.expect(404, sales, "POST /v1/contacts/k/transfer", `{"agent": "c"}`)
	s.expect(404, sales, "POST /v1/contacts/k/monitor", `{"agent": "c", "mode": "listen"}`)
	s.expect(202, s.token(api.RoleSupervisor, "c", "sales"), "POST /v1/contacts/k/monitor", `{"agent": "c", "mode": "listen"}`)
}

func TestAQueuesSupervisorCannotWidenTheirReach(t *testing.T) {
	s := guarded(t)
	s.expect(200, admin, "PUT /v1/config/queues/expert", `skills: {billing: 5}`)
	lead := s.token(api.RoleSupervisor, "", "billing")
	for route, bodies := range map[string][]string{
		"PUT /v1/agents/b":              {`{"skills": {"sales": 1, "billing": 1}}`},
		"PUT /v1/agents/c":              {`{"skills": {"billing": 5}}`, `{"skills": {"billing": 1, "french": 1}}`, `{"skills": {"billing": 1}, "tiers": {"sales": {}}}`},
		"PUT /v1/config/queues/billing": {`{}`, `skills: {sales: 1}`, `{skills: {billing: 1}, widen: [{after: 1s, skills: {billing: 0}}]}`, `{skills: {billing: 1}, closed: sales}`},
	} {
		for _, body := range bodies {
			s.expect(403, lead, route, body)
		}
	}
	s.expect(200, lead, "PUT /v1/agents/c", `{"skills": {"billing": 4}, "tiers": {"billing": {"level": 2}}}`)
	require.Equal(t, "user/3", must(s.Admin.Agent(t.Context(), "c")).Endpoint)
	s.expect(200, admin, "PUT /v1/config/queues/billing", `{skills: {billing: 1}, closed: sales}`)
	s.expect(200, lead, "PUT /v1/config/queues/billing", `{skills: {billing: 1}, closed: sales, strategy: ring-all}`)
}

func TestAnAgentSeesOnlyTheirDesk(t *testing.T) {
	s, ctx := guarded(t), t.Context()
	token := s.token(api.RoleAgent, "a")
	desk := s.holding(token)
	require.Equal(t, []string{"a"}, idsOf(must(desk.Agents(ctx))))
	require.Equal(t, []string{"k"}, keysOf(must(desk.Contacts(ctx, ""))))
	s.expect(403, token, "GET /v1/agents/b", "")
	s.expect(404, token, "GET /v1/contacts/w", "")
	require.Equal(t, []api.Colleague{{ID: "b", Ready: true, Free: true, Chats: true}}, decode[api.List[api.Colleague]](t, s.expect(200, token, "GET /v1/directory", "")).Items)

	before := must(desk.Contact(ctx, "k"))
	must(s.Admin.Monitor(ctx, "k", "c", routing.Listen))
	require.Equal(t, before, must(desk.Contact(ctx, "k")), "a listener is silent")

	must(desk.Consult(ctx, "k", "b", ""))
	consulted := s.token(api.RoleAgent, "b")
	s.expect(200, consulted, "GET /v1/contacts/k", "")
	s.expect(403, consulted, "POST /v1/contacts/k/consult/complete", "")
}

func TestASupervisorsEditKeepsWhatTheyCannotSee(t *testing.T) {
	s := guarded(t)
	lead := s.token(api.RoleSupervisor, "")
	before := must(s.Admin.Export(t.Context()))
	for _, path := range []string{"config/site", "config/queues/sales", "config/numbers/5009", "agents/a"} {
		shown := s.expect(200, lead, "GET /v1/"+path, "").body
		require.NotContains(t, shown, dialPassword)
		s.expect(200, lead, "PUT /v1/"+path, strings.Replace(shown, `"wrap_up": "5s"`, `"wrap_up": "7s"`, 1))
	}
	require.Equal(t, strings.Replace(string(before), "wrap_up: 5s", "wrap_up: 7s", 1), string(must(s.Admin.Export(t.Context()))))
	s.expect(403, lead, "PUT /v1/config/queues/sales", `{skills: {sales: 1}, music: hidden-1}`)
}
