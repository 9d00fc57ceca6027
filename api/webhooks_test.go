package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/webhook"
)

// No test here sends to this: they start no sender, and the rules' test event names no webhook.
const someWebhook = `{"url": "https://crm.example/hook/s3cret"}`

var _ = allow(
	rule{route: "GET /v1/webhooks", who: forAdmins},
	rule{route: "POST /v1/webhooks", who: forAdmins, body: someWebhook},
	rule{route: "GET /v1/webhooks/{id}", who: forAdmins},
	rule{route: "PUT /v1/webhooks/{id}", who: forAdmins, body: someWebhook},
	rule{route: "DELETE /v1/webhooks/{id}", who: forAdmins},
	rule{route: "POST /v1/webhooks/{id}/test", who: forAdmins},
	rule{route: "GET /v1/webhook-types", who: forAdmins},
)

func TestAWebhooksSecretIsShownOnceAndItStaysInItsTenant(t *testing.T) {
	s := newSite(t)
	stranger, before := s.tokenFor("acme"), s.head()
	made := decode[api.NewWebhook](t, s.expect(201, admin, "POST /v1/webhooks", someWebhook))
	require.Regexp(t, `^whsec_[A-Za-z0-9+/]{43}=$`, made.Secret)
	path := "/v1/webhooks/" + made.ID
	for _, route := range []string{"GET " + path, "PUT " + path, "DELETE " + path, "POST " + path + "/test"} {
		s.expect(404, stranger, route, someWebhook)
	}
	require.Empty(t, decode[api.List[api.Webhook]](t, s.expect(200, stranger, "GET /v1/webhooks", "")).Items)

	edited := s.expect(200, admin, "PUT "+path, `{"url": " https://crm.example/s3cret ", "types": ["contact.ended"], "disabled": true, "skip_refused": true}`)
	now := decode[api.Webhook](t, edited)
	require.True(t, now.SkipRefused)
	require.Equal(t, []any{"https://crm.example/s3cret", []string{"holdfast.contact.ended"}, "disabled"}, []any{now.URL, now.Types, now.State})
	require.NotContains(t, edited.body+s.expect(200, admin, "GET /v1/webhooks", "").body, "whsec_")

	stale := must(http.NewRequestWithContext(t.Context(), http.MethodPut, s.URL+path, strings.NewReader(someWebhook)))
	stale.Header = http.Header{"Authorization": {"Bearer " + admin}, "If-Match": {made.Version}}
	refusal, err := http.DefaultClient.Do(stale)
	require.NoError(t, err)
	require.NoError(t, refusal.Body.Close())
	require.Equal(t, http.StatusPreconditionFailed, refusal.StatusCode)
	require.Equal(t, now, decode[api.Webhook](t, s.expect(200, admin, "GET "+path, "")))

	s.expect(204, admin, "DELETE "+path, "")
	s.expect(404, admin, "GET "+path, "")
	var audited string
	for _, entry := range must(s.Options.Service.Store.Read(t.Context(), acd.DefaultTenant, before.Seq, 100, 0)) {
		audited += string(entry.Events)
	}
	require.Equal(t, 3, strings.Count(audited, `"target":"`+made.ID+`"`))
	require.Contains(t, audited, `"host":"crm.example"`)
	require.NotRegexp(t, "s3cret|whsec_", audited)
}

func TestAWrongWebhookIsRefusedWithTheReason(t *testing.T) {
	s := newSite(t)
	for body, reason := range map[string]string{
		`{"url": "` + s.URL + `/v1/tokens"}`:                          "--webhook-allow",
		`{"url": "crm.example"}`:                                      "https://HOST/PATH",
		`{"url": "https://crm.example", "types": ["contact.hangup"]}`: "/v1/webhook-types",
	} {
		require.Contains(t, s.expect(422, admin, "POST /v1/webhooks", body).body, reason)
	}
	for range webhook.MaxHooks {
		s.expect(201, admin, "POST /v1/webhooks", someWebhook)
	}
	require.Contains(t, s.expect(409, admin, "POST /v1/webhooks", someWebhook).body, "at most 10 webhooks")
}
