//go:build real

package scenario

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/routing"
	"holdfast/webhook"
)

func TestRepliesToAPlatformOutliveTheProcessThatSendsThem(t *testing.T) {
	t.Parallel()
	const secret = "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"
	var mu sync.Mutex
	var taken []string
	caught, killed := make(chan struct{}), make(chan struct{})
	catch, release := sync.OnceFunc(func() { close(caught) }), sync.OnceFunc(func() { close(killed) })
	platform := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e struct{ Data struct{ Text string } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&e))
		mu.Lock()
		taken = slices.Compact(append(taken, e.Data.Text)) // Only the one in flight may come twice.
		mu.Unlock()
		if e.Data.Text == "3" {
			catch()
			<-killed
		}
	}))
	t.Cleanup(platform.Close)
	t.Cleanup(release)

	redis := testserver.StartRedis(t)
	start := func(name, roles string) *testcluster.Holdfast {
		h := testcluster.New(t, name, "--redis", redis.URL, "--roles", roles, "--webhook-allow", "127.0.0.1")
		h.WithConfig(fmt.Sprintf("queues: [{name: q}]\ngateways: [{name: app, kind: webhook, queue: q, url: %q, secret: %s}]", platform.URL, secret))
		h.Start()
		return h
	}
	front, first := start("front", "api"), start("first", "worker")

	request, err := webhook.NewRequest(t.Context(), front.API.URL+"/chat/default/app/messages", secret, "1", []byte(`{"visitor": "v", "id": "1", "text": "hello"}`))
	require.NoError(t, err)
	response, err := front.API.HTTP.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	var opened struct{ Chat string }
	require.NoError(t, json.Unmarshal(body, &opened))
	require.NotEmpty(t, opened.Chat, "%s", body)

	var want []string
	for i := 1; i <= 8; i++ {
		if i == 6 {
			first.Await("it is sending the third", func() error {
				select {
				case <-caught:
					return nil
				default:
					return io.ErrNoProgress
				}
			})
			first.Kill()
			release()
		}
		want = append(want, strconv.Itoa(i))
		_, err := front.API.Say(t.Context(), opened.Chat, api.MessageRequest{ID: strconv.Itoa(i), From: routing.FromAgent, Text: strconv.Itoa(i)})
		require.NoError(t, err)
	}
	start("second", "worker").Await("the platform has every reply, in order", func() error {
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(taken, want) {
			return fmt.Errorf("it has %q", taken)
		}
		return nil
	})
}
