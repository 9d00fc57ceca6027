package api_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"holdfast/api"
	"holdfast/api/client"
)

const callbackSite = `{"callback": {"allow": "\\d+", "dial": "user/{number}"}}`

func TestASettingIsPutAndGotInTheFilesSyntax(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.expect(200, admin, "PUT /v1/config/hours/never", `{"time_zone": "UTC", "open": []}`)
	put := must(s.Admin.PutSetting(ctx, "queues", "sales", []byte("hours: never\nkeys: {1: billing}\nmax_wait: 90s")))
	require.JSONEq(t, `{"name": "sales", "strategy": "longest-idle", "ring_step": "10s", "ring_timeout": "20s", "retry_delay": "2s",
		"wrap_up": "0s", "max_wait": "1m30s", "hours": "never", "keys": {"1": "billing"}}`, string(put))
	require.Equal(t, put, must(s.Admin.Setting(ctx, "queues", "sales")))
	require.False(t, must(s.Admin.Queues(ctx))[1].Open)

	must(s.Admin.PutSetting(ctx, "numbers", "*45#", []byte(`{"action": "login"}`)))
	require.Empty(t, s.apply(twoDesk, client.ApplyOptions{}).Differences, "a file that has not changed keeps the edits")
	require.Contains(t, string(must(s.Admin.Export(ctx))), `"*45#"`)
	require.NoError(t, s.Admin.DeleteSetting(ctx, "numbers", "*45#"))
	s.expect(404, admin, "GET /v1/config/numbers/*45%23", "")
	s.expect(404, admin, "DELETE /v1/config/numbers/*45%23", "")
}

func TestASettingCannotLeaveTheConfigurationWrong(t *testing.T) {
	s := newSite(t)
	s.expect(200, admin, "PUT /v1/config/site", callbackSite)
	s.expect(200, admin, "PUT /v1/config/queues/sales", "{closed: billing, keys: {1: {callback: true}}}")
	before := must(s.Admin.Export(t.Context()))

	require.Contains(t, s.expect(422, admin, "PUT /v1/config/queues/billing", `{"wrap_up": 5}`).body, "body:1:13")
	s.expect(422, admin, "PUT /v1/config/queues/billing", "name: other")
	s.expect(422, admin, "PUT /v1/config/queues/billing", "[]")
	s.expect(422, admin, "PUT /v1/config/queues/billing", "closed: sales")
	s.expect(422, admin, "PUT /v1/config/numbers/1", "queue: nowhere")
	s.expect(422, admin, "PUT /v1/config/classes/new", "numbers: []")
	s.expect(409, admin, "DELETE /v1/config/queues/billing", "")
	s.expect(409, admin, "PUT /v1/config/site", "{}")
	require.Equal(t, before, must(s.Admin.Export(t.Context())))

	s.expect(204, admin, "DELETE /v1/config/queues/sales", "")
	s.expect(409, admin, "DELETE /v1/config/queues/billing", "")
}

func TestALookupsQueryIsNotLogged(t *testing.T) {
	s := newSite(t)
	core, logs := observer.New(zap.DebugLevel)
	s.Options.Log = zap.New(core)
	logged := httptest.NewServer(api.Handler(s.Options))
	defer logged.Close()
	s.URL = logged.URL
	s.expect(200, admin, "PUT /v1/config/site", `lookup: {url: "http://127.0.0.1/?n={number}&key=hidden"}`)
	require.Contains(t, s.expect(200, admin, "GET /v1/config/site", "").body, "hidden")
	require.Equal(t, 1, logs.Len())
	require.Equal(t, map[string]any{"tenant": "default", "action": "put-config-site", "target": "", "by": "token:admin"}, logs.All()[0].ContextMap())
}

func TestAProfileMeansTheSameInAFileAndInAPut(t *testing.T) {
	s := newSite(t)
	const profile = `{"id": "c", "endpoint": "user/3", "tiers": {"sales": {"level": 2}}, "wrap_up": "0s", "retry_delays": {"busy": "10s"},
 "max_misses": 0, "on_demand": true, "shifts": ["Daily 9am-5pm"], "time_zone": "UTC", "holidays": ["12-25"]}`
	put := s.expect(200, admin, "PUT /v1/agents/c", profile).body
	require.Contains(t, put, "daily 09:00-17:00")
	require.Equal(t, put, s.expect(200, admin, "PUT /v1/agents/c", put).body)
	require.Empty(t, s.apply(twoDesk+"  - "+strings.ReplaceAll(profile, "\n", ""), client.ApplyOptions{}).Differences)
	require.NotZero(t, must(s.Admin.SetState(t.Context(), "c", "ready", "")).ShiftEnd)

	for from, to := range map[string]string{`"0s"`: `"5"`, "busy": "fault", "9am-5pm": "9-5", "UTC": "", `"level": 2`: `"level": 0`} {
		s.expect(422, admin, "PUT /v1/agents/c", strings.Replace(profile, from, to, 1))
	}
}
