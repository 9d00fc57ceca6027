package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

func TestApplyingMergesTheFileWithEditsMadeThroughTheAPI(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	endpoint := func(id string) string { return must(s.Admin.Agent(ctx, id)).Endpoint }
	must(s.Admin.PutAgent(ctx, routing.Profile{ID: "a", Endpoint: "user/api"}))
	must(s.Admin.PutAgent(ctx, routing.Profile{ID: "added", Endpoint: "user/3"}))
	must(s.Admin.SetState(ctx, "b", routing.Ready, ""))

	next := strings.Replace(twoDesk, "user/2", "user/22", 1)
	require.Equal(t, []routing.Difference{{Action: "change", Kind: "agent", Name: "b"}}, s.apply(next, client.ApplyOptions{}).Differences)
	require.Equal(t, "user/api", endpoint("a"))
	require.Equal(t, routing.Ready, must(s.Admin.Agent(ctx, "b")).State)

	next = strings.NewReplacer("user/1", "user/file", "user/22", "user/23").Replace(next)
	for _, route := range []string{"PUT /v1/config?dry_run=true", "PUT /v1/config"} {
		require.Equal(t, []routing.Difference{{Action: routing.Conflict, Kind: "agent", Name: "a"}, {Action: "change", Kind: "agent", Name: "b"}},
			decode[api.Problem](t, s.expect(409, admin, route, next)).Differences)
	}
	require.Equal(t, "user/22", endpoint("b"), "a conflict applies nothing")

	s.apply(next, client.ApplyOptions{Force: true})
	require.Equal(t, []string{"user/file", "user/23", "user/3"}, []string{endpoint("a"), endpoint("b"), endpoint("added")})
}

func TestADryRunChangesNothingHoweverItIsSpelt(t *testing.T) {
	s := newSite(t)
	before := must(s.Admin.Export(t.Context()))
	for _, query := range []string{"dry_run=true", "dry_run=1", "dry_run"} {
		result := decode[api.Applied](t, s.expect(200, admin, "PUT /v1/config?"+query, queues))
		require.False(t, result.Applied)
		require.Len(t, result.Differences, 2)
	}
	s.expect(422, admin, "PUT /v1/config?dry-run=true", queues)
	s.expect(422, admin, "PUT /v1/config?dry_run=yes", queues)
	require.Equal(t, before, must(s.Admin.Export(t.Context())))
}

func TestAWrongFileIsRefusedWithItsPositions(t *testing.T) {
	s := newSite(t)
	_, err := s.Admin.Apply(t.Context(), []byte("queues:\n  - {name: a, wrap_up: 5}\n  - {name: a}"), client.ApplyOptions{Name: "site.yaml"})
	require.Regexp(t, `HTTP 422\)\nsite.yaml:2:24: .* no unit.*\nsite.yaml:3:5: .*already defined`, err.Error())
	require.Len(t, must(s.Admin.Queues(t.Context())), 2)
}

func TestApplyingAnExportChangesNothing(t *testing.T) {
	s := newSite(t)
	s.Admin.Tenant = "acme"
	s.apply(twoDesk, client.ApplyOptions{})
	must(s.Admin.PutAgent(t.Context(), routing.Profile{ID: "007", Endpoint: "user/7"}))
	export := s.expect(200, admin, "GET /v1/config?tenant=acme", "")
	require.Equal(t, "application/yaml", export.header.Get("Content-Type"))
	require.Contains(t, export.body, `"007"`)
	require.JSONEq(t, `{"tenant": "acme", "applied": true, "differences": []}`, s.expect(200, admin, "PUT /v1/config", export.body).body)
}
