package scenario

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

func TestAWebhookGetsWhatItMissedThoughItsSenderWasKilled(t *testing.T) {
	each(t, func(c *centre) {
		var mu sync.Mutex
		var verifier *standardwebhooks.Webhook
		var steps []string
		down := true
		crm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			mu.Lock()
			defer mu.Unlock()
			var e struct{ Type string }
			if err != nil || down {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else if assert.NoError(c, verifier.Verify(body, r.Header)) && assert.NoError(c, json.Unmarshal(body, &e)) {
				steps = append(steps, e.Type[strings.LastIndex(e.Type, ".")+1:])
			}
		}))
		defer crm.Close()
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.With("--webhook-allow", "127.0.0.1").Start()
		hook, err := c.hub.API.CreateWebhook(c.Context(), api.WebhookSettings{URL: crm.URL, Types: []string{"holdfast.contact.*"}})
		require.NoError(c, err)

		a := c.staff("a")
		c.takes(a, c.dial("5000")).Hangup()
		c.settles(a)
		c.hub.AwaitMetric(`holdfast_webhooks{state="failing",tenant="default"}`, 1)
		c.hub.Kill()
		mu.Lock()
		verifier, err = standardwebhooks.NewWebhook(hook.Secret)
		down = false
		mu.Unlock()
		require.NoError(c, err)
		c.hub.Start()
		c.hub.AwaitMetric(`holdfast_webhook_attempts_total{result="delivered",tenant="default"}`, 5)

		test, err := c.hub.API.TestWebhook(c.Context(), hook.ID)
		require.NoError(c, err)
		require.True(c, test.Delivered, test.Error)
		testserver.Until(c, "the webhook is working again", func() error {
			now, err := c.hub.API.Webhook(c.Context(), hook.ID)
			if err == nil && (now.State != "working" || now.Backlog > 0 || now.LastDeliveredAt.IsZero()) {
				err = fmt.Errorf("it is %+v", now)
			}
			return err
		})
		mu.Lock()
		defer mu.Unlock()
		require.Equal(c, []string{"arrived", "queued", "offered", "answered", "ended", "test"}, steps)
		require.NotContains(c, c.hub.Log(), hook.Secret)
	})
}
