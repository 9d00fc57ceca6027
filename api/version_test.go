package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/routing"
)

func TestOfThoseWhoEditAtOnceOneWins(t *testing.T) {
	t.Parallel()
	s := guarded(t)
	s.addUser("u", api.RoleAdmin)
	nodes, b := []http.Handler{s.node(), s.node()}, s.signedIn("u")
	for path, body := range map[string]string{
		"/v1/agents/b":              `{"skills": {"sales": 1%d}}`,
		"/v1/config/queues/billing": `{"wrap_up": "1%ds"}`,
		"/v1/config/site":           `{"remember": "1%dh"}`,
		"/v1/users/u":               `{"role": "admin"}`,
	} {
		tag := b.expect(200, "GET "+path, "").header.Get("ETag")
		var editors sync.WaitGroup
		var won, lost atomic.Int32
		for i := range 6 {
			editors.Go(func() {
				text := strings.Replace(body, "%d", fmt.Sprint(i), 1)
				switch b.at(nodes[i%2]).send("PUT "+path, text, "If-Match", tag).Code {
				case 200:
					won.Add(1)
				case 412:
					lost.Add(1)
				}
			})
		}
		editors.Wait()
		require.Equal(t, []int32{1, 5}, []int32{won.Load(), lost.Load()}, path)
		if path != "/v1/config/site" {
			b.expect(412, "DELETE "+path, "", "If-Match", tag)
		}
	}
}

func TestOnlyAnEditToTheSameItemConflicts(t *testing.T) {
	s := guarded(t)
	b := s.browser("192.0.2.1")
	b.expect(201, "POST /v1/session", `{"token": "`+admin+`"}`)
	agent, queue := b.expect(200, "GET /v1/agents/b", ""), b.expect(200, "GET /v1/config/queues/billing", "")
	require.Equal(t, agent.header.Get("ETag"), `"`+must(s.Admin.Agents(t.Context()))[1].Version+`"`)
	must(s.Admin.SetState(t.Context(), "b", routing.Paused, "lunch"))
	b.expect(200, "PUT /v1/config/queues/new", "{}", "If-None-Match", "*")
	b.expect(412, "PUT /v1/config/queues/new", "{}", "If-None-Match", "*")
	b.expect(412, "PUT /v1/agents/b", `{"endpoint": "user/7"}`, "If-None-Match", "*")

	put := b.expect(200, "PUT /v1/config/queues/billing", "{}", "If-Match", `"other", W/`+queue.header.Get("ETag"))
	b.expect(200, "PUT /v1/config/queues/billing", "wrap_up: 1s", "If-Match", put.header.Get("ETag"))
	// What GET returned carries its version.
	b.expect(200, "PUT /v1/agents/b", strings.Replace(agent.body, "user/2", "user/7", 1))
	b.expect(412, "PUT /v1/agents/b", agent.body)
	b.expect(204, "DELETE /v1/agents/b", "")
	b.expect(412, "PUT /v1/agents/b", agent.body)
}
