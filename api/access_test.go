package api_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/internal/config"
)

func TestATokenReachesOnlyItsTenant(t *testing.T) {
	s := newSite(t)
	before, token := must(s.Admin.Agents(t.Context())), s.tokenFor("acme")
	s.expect(403, token, "PUT /v1/config", "tenant: default\n"+queues)
	s.expect(200, token, "PUT /v1/agents/own", `{"endpoint": "user/9"}`)
	s.expect(404, token, "GET /v1/agents/a", "")
	s.expect(401, "default"+strings.TrimPrefix(token, "acme"), "GET /v1/agents", "")
	s.expect(200, admin, "GET /v1/agents/own?tenant=acme", "")
	require.Equal(t, before, must(s.Admin.Agents(t.Context())))
}

func TestOnlyAConfigurationOrAnAgentCreatesATenant(t *testing.T) {
	s := newSite(t)
	for _, r := range rules {
		if r.route != "PUT /v1/config" && r.route != "PUT /v1/agents/{id}" && r.who != public {
			s.status(admin, r.request("unknown"), r.body)
		}
	}
	s.expect(404, admin, "GET /v1/agents?tenant=unknown", "")
	s.expect(404, admin, "PUT /v1/agents/a?tenant=unknown", "{}")
	s.expect(200, admin, "PUT /v1/config?tenant=dry&dry_run=true", queues)
	s.expect(422, admin, "PUT /v1/config?tenant=wrong", "queues: []")
	s.expect(422, admin, "PUT /v1/agents/a?tenant=wrong", `{"endpoint": "9"}`)
	s.expect(422, admin, "PUT /v1/config?tenant=Not%20Valid", queues)
	s.expect(422, admin, "PUT /v1/config?tenant=one", "tenant: other\n"+queues)
	s.expect(200, admin, "PUT /v1/config", "tenant: filed\n"+queues)
	s.expect(200, admin, "PUT /v1/agents/a?tenant=put", `{"endpoint": "user/9"}`)
	require.Equal(t, []api.Tenant{{"default"}, {"filed"}, {"put"}}, decode[api.List[api.Tenant]](t, s.expect(200, admin, "GET /v1/tenants", "")).Items)
}

func TestASecretIsShownOnceAndWorksUntilRevoked(t *testing.T) {
	s := newSite(t)
	token := decode[api.NewToken](t, s.expect(201, admin, "POST /v1/tokens", `{"name": "wall/1"}`))
	require.Equal(t, api.RoleReadOnly, token.Role)
	s.expect(409, admin, "POST /v1/tokens", `{"name": "wall/1", "role": "admin"}`)
	s.expect(200, token.Secret, "GET /v1/agents", "")
	s.expect(401, token.Secret+"A", "GET /v1/agents", "")
	listed := s.expect(200, admin, "GET /v1/tokens", "")
	require.Equal(t, []api.Token{token.Token}, decode[api.List[api.Token]](t, listed).Items)
	require.NotContains(t, listed.body, "hash")
	s.expect(404, s.tokenFor("acme"), "DELETE /v1/tokens/wall%2F1", "")
	s.expect(204, admin, "DELETE /v1/tokens/wall%2F1", "")
	s.expect(401, token.Secret, "GET /v1/agents", "")
	s.expect(404, admin, "DELETE /v1/tokens/wall%2F1", "")
}

func TestOnlyOneTokenReachesEveryTenant(t *testing.T) {
	s := newSite(t)
	s.expect(403, admin, "POST /v1/tokens", `{"name": "admin"}`)
	s.expect(403, s.tokenFor("acme"), "POST /v1/tokens", `{"name": "admin", "role": "admin"}`)
	s.expect(403, admin, "DELETE /v1/tokens/admin", "")
	s.expect(403, s.tokenFor("default"), "GET /v1/tenants", "")
}

func TestEveryRoleServesHealthAndMetricsWithoutAToken(t *testing.T) {
	s := newSite(t)
	s.Options.REST = false
	bare := httptest.NewServer(api.Handler(s.Options))
	defer bare.Close()
	s.URL = bare.URL
	s.expect(200, "", "GET /healthz", "")
	s.expect(200, "", "GET /readyz", "")
	require.Contains(t, s.expect(200, "", "GET /metrics", "").body, "holdfast_store_up")
	require.NotContains(t, s.expect(200, "", "GET /openapi.json", "").body, "/v1/")
	require.Contains(t, s.expect(404, admin, "GET /v1/agents", "").body, "api role")

	s.Options.Service.Drain()
	s.expect(503, "", "GET /readyz", "")
	s.expect(200, "", "GET /healthz", "")
}

func TestAProcessThatHasNotLoadedRejectsNoToken(t *testing.T) {
	s := site{apitest.New(t), t}
	s.expect(503, admin, "GET /v1/agents", "")
	s.expect(503, "", "GET /readyz", "")
}

func TestAnOutageIsUnavailableAndTellsNothing(t *testing.T) {
	s := newSite(t)
	s.Outage.Store(true)
	for _, r := range rules {
		if strings.Contains(r.route, "/v1/") {
			require.NotContains(t, s.expect(503, admin, r.request(""), r.body).body, "store-password")
		}
	}
	s.Outage.Store(false)
	s.expect(200, admin, "GET /v1/agents", "")
}

func TestAWrongRequestIsAProblem(t *testing.T) {
	s := newSite(t)
	s.expect(404, "", "GET /docs", "")
	s.expect(404, admin, "GET /v1/nothing", "")
	s.expect(404, admin, "GET /v1//nothing", "")
	require.Contains(t, s.expect(405, admin, "POST /v1/queues", "").header.Get("Allow"), "GET")
	s.expect(400, admin, "GET /v1/agents?tenant=a;b", "")
	s.expect(422, admin, "GET /v1/agents?limit=0", "")
	s.expect(422, admin, "GET /v1/agents?cursor=YQ", "")
	s.expect(400, admin, "PUT /v1/agents/a", "{")
	s.expect(422, admin, "PUT /v1/agents/a", `{"endpoint": "user/1", "skils": {}}`)
	s.expect(422, admin, "PUT /v1/agents/a", `{"endpoint": "user/1", "skills": {"x": 0}}`)
	s.expect(422, admin, "PUT /v1/agents/a", `{"id": "b", "endpoint": "user/1"}`)
	s.expect(422, admin, "PUT /v1/agents/a%0Ab", `{"endpoint": "user/1"}`)
	s.expect(422, admin, "PUT /v1/agents/a/state", `{"state": "talking"}`)
	s.expect(404, admin, "PUT /v1/agents/nobody/state", `{"state": "ready"}`)
	s.expect(413, admin, "PUT /v1/agents/a", strings.Repeat(" ", 1<<20+1))
	s.expect(413, admin, "PUT /v1/config", strings.Repeat(" ", config.MaxSize+1))
}
