package api_test

import (
	"maps"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/internal/config"
)

// Every route under /v1, with a body that it accepts.
var (
	tenantRoutes = map[string]string{
		"GET /v1/agents": "", "GET /v1/agents/{id}": "", "PUT /v1/agents/{id}": `{"endpoint": "user/9"}`, "DELETE /v1/agents/{id}": "",
		"PUT /v1/agents/{id}/state": `{"state": "ready"}`, "POST /v1/agents/{id}/release": "",
		"GET /v1/queues": "", "GET /v1/contacts": "", "GET /v1/contacts/{key}": "",
		"GET /v1/switches": "", "POST /v1/switches/{id}/lost": "", "GET /v1/config": "", "PUT /v1/config": queues,
		"PUT /v1/agents/{id}/wrap-up": `{"seconds": 0}`, "PUT /v1/agents/{id}/code": `{"code": "sale"}`,
		"GET /v1/contacts/{key}/explain": "", "PUT /v1/contacts/{key}/priority": `{"seconds": 1}`,
		"PUT /v1/contacts/{key}/hold": `{"held": true}`, "PUT /v1/contacts/{key}/recording": `{"paused": true}`,
		"POST /v1/contacts/{key}/transfer": `{"queue": "sales"}`, "POST /v1/contacts/{key}/monitor": `{"agent": "b", "mode": "listen"}`,
		"POST /v1/contacts/{key}/consult": `{"agent": "b"}`, "POST /v1/contacts/{key}/consult/complete": "", "POST /v1/contacts/{key}/consult/cancel": "",
		"GET /v1/config/queues/{name}": "", "PUT /v1/config/queues/{name}": "{}", "DELETE /v1/config/queues/{name}": "",
		"GET /v1/config/numbers/{name}": "", "PUT /v1/config/numbers/{name}": "queue: sales", "DELETE /v1/config/numbers/{name}": "",
		"GET /v1/config/hours/{name}": "", "PUT /v1/config/hours/{name}": "{time_zone: UTC, open: []}", "DELETE /v1/config/hours/{name}": "",
		"GET /v1/config/classes/{name}": "", "PUT /v1/config/classes/{name}": "numbers: []", "DELETE /v1/config/classes/{name}": "",
		"GET /v1/config/site": "", "PUT /v1/config/site": "{}",
	}
	adminRoutes = map[string]string{
		"GET /v1/tenants": "", "GET /v1/tokens": "", "POST /v1/tokens": `{"name": "a"}`, "DELETE /v1/tokens/{name}": "",
	}
)

func fill(route string) string { return regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "a") }

func TestTheRouteTablesAreComplete(t *testing.T) {
	s := newSite(t)
	spec := decode[struct {
		Paths map[string]map[string]any `json:"paths"`
	}](t, s.expect(200, "", "GET /openapi.json", ""))
	var routes []string
	for path, methods := range spec.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	want := slices.AppendSeq(slices.AppendSeq([]string{"GET /healthz", "GET /readyz"}, maps.Keys(tenantRoutes)), maps.Keys(adminRoutes))
	require.ElementsMatch(t, want, routes)
}

func TestEveryRouteNeedsAValidToken(t *testing.T) {
	s := newSite(t)
	for _, routes := range []map[string]string{tenantRoutes, adminRoutes} {
		for route, body := range routes {
			for _, token := range []string{"", "wrong"} {
				require.Contains(t, s.expect(401, token, fill(route), body).header.Get("WWW-Authenticate"), "Bearer")
			}
		}
	}
}

func TestATokenReachesOnlyItsTenant(t *testing.T) {
	s := newSite(t)
	before, token := must(s.Admin.Agents(t.Context())), s.tokenFor("acme")
	for route, body := range tenantRoutes {
		s.expect(403, token, fill(route)+"?tenant=default", body)
		s.expect(403, token, fill(route)+"?tenant=unknown", body)
	}
	for route, body := range adminRoutes {
		s.expect(403, token, fill(route), body)
	}
	s.expect(403, token, "PUT /v1/config", "tenant: default\n"+queues)

	s.expect(200, token, "PUT /v1/agents/own", `{"endpoint": "user/9"}`)
	s.expect(404, token, "GET /v1/agents/a", "")
	s.expect(200, admin, "GET /v1/agents/own?tenant=acme", "")
	require.Equal(t, before, must(s.Admin.Agents(t.Context())))
}

func TestOnlyAConfigurationOrAnAgentCreatesATenant(t *testing.T) {
	s := newSite(t)
	for route, body := range tenantRoutes {
		if route != "PUT /v1/config" && route != "PUT /v1/agents/{id}" {
			s.expect(404, admin, fill(route)+"?tenant=unknown", body)
		}
	}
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
	replaced, token := s.tokenFor("default"), s.tokenFor("default")
	s.expect(401, replaced, "GET /v1/agents", "")
	s.expect(200, token, "GET /v1/agents", "")
	require.JSONEq(t, `{"items": [{"name": "admin"}, {"name": "default", "tenant": "default"}], "next_cursor": ""}`, s.expect(200, admin, "GET /v1/tokens", "").body)
	s.expect(204, admin, "DELETE /v1/tokens/default", "")
	s.expect(401, token, "GET /v1/agents", "")
	s.expect(404, admin, "DELETE /v1/tokens/default", "")
}

func TestThereIsAlwaysExactlyOneAdmin(t *testing.T) {
	s := newSite(t)
	s.expect(403, admin, "POST /v1/tokens", `{"name": "admin"}`)
	s.expect(403, admin, "DELETE /v1/tokens/admin", "")
	token := decode[api.NewToken](t, s.expect(201, admin, "POST /v1/tokens", `{"name": "second", "tenant": ""}`))
	s.expect(403, token.Secret, "GET /v1/tokens", "")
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
	for route, body := range tenantRoutes {
		require.NotContains(t, s.expect(503, admin, fill(route), body).body, "store-password")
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
