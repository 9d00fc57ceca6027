package api_test

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/api/client"
)

const (
	admin   = apitest.AdminSecret
	queues  = "queues: [{name: sales, skills: {sales: 1}, wrap_up: 5s}, {name: billing, skills: {billing: 1}}]\n"
	twoDesk = queues + `agents:
  - {id: a, endpoint: user/1, skills: {sales: 1}}
  - {id: b, endpoint: user/2, skills: {sales: 1}}
`
)

type site struct {
	*apitest.Server
	t *testing.T
}

// newSite returns a running server whose default tenant has two queues and two agents.
func newSite(t *testing.T) site {
	s := site{apitest.Start(t), t}
	s.apply(twoDesk, client.ApplyOptions{})
	return s
}

func (s site) apply(text string, o client.ApplyOptions) api.Applied {
	s.t.Helper()
	applied, err := s.Admin.Apply(s.t.Context(), []byte(text), o)
	require.NoError(s.t, err)
	return applied
}

type answer struct {
	header http.Header
	body   string
}

// expect sends "METHOD /path", and checks the status and that any refusal is a problem.
func (s site) expect(status int, token, route, body string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	require.NoError(s.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded") // As curl -d sends.
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(s.t, err)
	text, err := io.ReadAll(resp.Body)
	require.NoError(s.t, err)
	require.NoError(s.t, resp.Body.Close())
	require.Equal(s.t, status, resp.StatusCode, "%s: %.500s", route, text)
	a := answer{resp.Header, string(text)}
	if status >= http.StatusBadRequest {
		require.Equal(s.t, "application/problem+json", resp.Header.Get("Content-Type"), route)
		require.Equal(s.t, status, decode[api.Problem](s.t, a).Status, route)
	}
	return a
}

func decode[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(a.body), &value))
	return value
}

// tokenFor returns the secret of a new admin of a tenant, which it creates if need be.
func (s site) tokenFor(tenant string) string {
	must(s.Options.Service.Open(s.t.Context(), tenant))
	return decode[api.NewToken](s.t, s.expect(201, admin, "POST /v1/tokens?tenant="+tenant, `{"name": "`+rand.Text()+`", "role": "admin"}`)).Secret
}

// token returns the secret of a new token of the default tenant.
func (s site) token(role api.Role, agent string, queues ...string) string {
	body := must(json.Marshal(api.TokenRequest{Name: rand.Text(), Grant: api.Grant{Role: role, Agent: agent, Queues: queues}}))
	return decode[api.NewToken](s.t, s.expect(201, admin, "POST /v1/tokens", string(body))).Secret
}

// must unwraps a client call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
