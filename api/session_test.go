package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
)

func TestASessionHoldsOnEveryNodeUntilItsSignOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("Lead-1", api.RoleSupervisor)
	s.expect(409, admin, "POST /v1/users", `{"name": "LEAD-1", "password": "another password"}`)
	b, other := s.signedIn(" ｌead-1"), s.node()
	cookie := *b.cookies["holdfast_session"]
	require.True(t, cookie.HttpOnly)
	require.Equal(t, http.SameSiteStrictMode, cookie.SameSite)
	require.False(t, cookie.Secure)
	require.Equal(t, api.Principal{Name: "lead-1", Kind: "user", Grant: api.Grant{Role: api.RoleSupervisor, Agent: "a"}, Tenant: "default"},
		decode[api.Session](t, b.at(other).expect(200, "GET /v1/session", "")).Principal)
	s.expect(401, cookie.Value, "GET /v1/session", "")

	b.expect(204, "DELETE /v1/session", "")
	require.NotContains(t, b.cookies, cookie.Name)
	b.cookies[cookie.Name] = &cookie
	b.at(other).expect(401, "GET /v1/session", "")
	s.requireNotStored(password, cookie.Value[strings.LastIndex(cookie.Value, "."):])
}

func TestAChangeToAUserCountsAtOnceOnEveryNode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("u", api.RoleAdmin)
	other := s.node()
	b := s.signedIn("u").at(other)
	b.expect(200, "GET /v1/users", "")
	s.expect(200, admin, "PUT /v1/users/u", `{"role": "supervisor"}`)
	b.expect(403, "GET /v1/users", "")

	s.expect(200, admin, "PUT /v1/users/u", `{"role": "supervisor", "password": "another password"}`)
	b.expect(401, "GET /v1/session", "")
	b.signIn(401, "u", password)
	b.signIn(201, "u", "another password")

	s.expect(204, admin, "DELETE /v1/users/u", "")
	b.expect(401, "GET /v1/session", "")
	s.expect(201, admin, "POST /v1/users", `{"name": "u", "password": "another password"}`)
	b.expect(401, "GET /v1/session", "")
}

func TestAUserChangesTheirPasswordAndEndsTheirOtherSessions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("u", api.RoleAgent)
	here, elsewhere := s.signedIn("u"), s.signedIn("u")
	here.expect(422, "PUT /v1/session/password", `{"current": "not the one", "new": "another password"}`)
	require.NotContains(t, here.expect(422, "PUT /v1/session/password", `{"current": "`+password+`", "new": "tiny"}`).body, password)
	here.expect(200, "PUT /v1/session/password", `{"current": "`+password+`", "new": "caf\u00e9 au lait"}`)
	here.expect(200, "GET /v1/session", "")
	elsewhere.expect(401, "GET /v1/session", "")
	elsewhere.signIn(401, "u", password)
	elsewhere.signIn(201, "u", "cafe\u0301 au lait")
}

func TestADisplayOutlastsASessionAndOnlyReads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("lead", api.RoleSupervisor)
	s.addUser("agent", api.RoleAgent)
	desk, wall, first := s.signedIn("lead"), s.browser("192.0.2.2"), s.browser("192.0.2.3")
	wall.expect(403, "POST /v1/session", `{"name": "agent", "password": "`+password+`", "display": true}`)
	wall.expect(201, "POST /v1/session", `{"name": "lead", "password": "`+password+`", "display": true}`)
	first.expect(201, "POST /v1/session", `{"token": "`+admin+`", "display": true}`)
	first.expect(403, "GET /v1/agents?tenant=other", "")

	s.pass(19 * time.Hour)
	desk.expect(401, "GET /v1/queues", "")
	wall.expect(200, "GET /v1/queues", "")
	wall.expect(403, "PUT /v1/agents/a/state", `{"state": "ready"}`)
	wall.expect(409, "PUT /v1/session/password", `{"current": "`+password+`", "new": "another password"}`)
	s.expect(200, admin, "PUT /v1/users/lead", `{"role": "agent", "agent": "a"}`)
	wall.expect(401, "GET /v1/queues", "")
	s.pass(365 * 24 * time.Hour)
	first.expect(401, "GET /v1/queues", "")
}

func TestATokenSignsInUntilItIsRevokedOrReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, wall := s.browser("192.0.2.1"), s.browser("192.0.2.2")
	first.expect(401, "POST /v1/session", `{"token": "wrong"}`)
	first.expect(422, "POST /v1/session", `{}`)
	require.True(t, decode[api.Session](t, first.expect(201, "POST /v1/session", `{"token": " `+admin+`\n"}`)).EveryTenant)
	token := decode[api.NewToken](t, first.expect(201, "POST /v1/tokens", `{"name": "wall"}`))
	wall.expect(201, "POST /v1/session", `{"token": "`+token.Secret+`"}`)
	wall.expect(200, "GET /v1/queues", "")
	first.expect(204, "DELETE /v1/tokens/wall", "")
	wall.expect(401, "GET /v1/queues", "")

	require.True(t, must(api.StoreAdminToken(t.Context(), s.Options.Service, "default.with.dots", true)))
	first.expect(401, "GET /v1/queues", "")
	s.expect(200, "default.with.dots", "GET /v1/tenants", "")
}

func TestAnAccountKeepsItsHundredNewestSessions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.browser("192.0.2.1")
	var cookies []map[string]*http.Cookie
	for range 101 {
		b.expect(201, "POST /v1/session", `{"token": "`+admin+`"}`)
		cookies = append(cookies, maps.Clone(b.cookies))
	}
	for i, status := range []int{401, 200} {
		b.cookies = cookies[i]
		b.expect(status, "GET /v1/session", "")
	}
}

func TestAUserBelongsToOneTenant(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.expect(201, s.tokenFor("acme"), "POST /v1/users", `{"name": "u", "password": "`+password+`", "role": "admin"}`)
	s.expect(404, admin, "GET /v1/users/u", "")
	b := s.browser("192.0.2.1")
	b.signIn(401, "u", password)
	b.expect(201, "POST /v1/session", `{"tenant": "Acme", "name": "u", "password": "`+password+`"}`)
	b.expect(200, "GET /v1/users/u", "")
	b.expect(403, "GET /v1/users?tenant=default", "")
	b.cookies["holdfast_session"].Value = "default" + strings.TrimPrefix(b.cookies["holdfast_session"].Value, "acme")
	b.expect(401, "GET /v1/users", "")
}

func TestAWrongUserIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for body, cause := range map[string]string{
		`"name": "u", "role": "agent"`: "needs an agent", `"name": "u", "agent": "nobody"`: "no agent", `"name": "u", "queues": ["sale"]`: "no queue",
		`"name": "u", "role": "admin", "queues": ["sales"]`: "cannot be limited", `"name": "token:admin"`: "colon", `"name": " "`: "empty", `"name": "u", "role": "root"`: "one of",
		`"name": "u", "rol": "admin"`: "unexpected",
	} {
		refusal := s.expect(422, admin, "POST /v1/users", `{"password": "`+password+`", `+body+`}`).body
		require.Contains(t, refusal, cause)
		require.NotContains(t, refusal, password)
	}
	s.expect(422, admin, "POST /v1/users", `{"name": "u"}`)
	require.Empty(t, decode[api.List[api.User]](t, s.expect(200, admin, "GET /v1/users", "")).Items)
}

func TestAnotherSitesPageCanChangeNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("u", api.RoleAdmin)
	b := s.signedIn("u")
	for _, r := range rules {
		if !strings.HasPrefix(r.route, "GET") {
			b.expect(403, r.request(""), r.body, "Sec-Fetch-Site", "cross-site")
			b.expect(403, r.request(""), r.body, "Sec-Fetch-Site", "same-site")
			b.expect(403, r.request(""), r.body, "Origin", "http://elsewhere.example")
		}
	}
	b.expect(200, "POST /v1/agents/a/release", "", "Sec-Fetch-Site", "same-origin")
	b.expect(201, "POST /v1/session", `{"token": "`+admin+`"}`, "Origin", "https://example.com")
	require.True(t, b.cookies["holdfast_session"].Secure, "behind a proxy that ends TLS")
}

func TestGuessesAreCountedAcrossNodesAndTellNoNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("u", api.RoleAdmin)
	nodes := []http.Handler{s.node(), s.node(), s.node()}
	var refusals []string
	for _, who := range []string{`"name": "u"`, `"name": "nobody"`, `"name": "u", "tenant": "none"`} {
		var guesses sync.WaitGroup
		statuses := make(chan int, 12)
		for i := range cap(statuses) {
			guesses.Go(func() {
				statuses <- s.browser("192.0.2.1").at(nodes[i%3]).send("POST /v1/session", `{`+who+`, "password": "guess"}`).Code
			})
		}
		guesses.Wait()
		close(statuses)
		counts := map[int]int{}
		for status := range statuses {
			counts[status]++
		}
		require.Equal(t, map[int]int{401: 5, 429: 7}, counts, who)
		refusals = append(refusals, s.browser("192.0.2.2").expect(401, "POST /v1/session", `{`+who+`, "password": "guess"}`).body)
	}
	require.Equal(t, []string{refusals[0], refusals[0], refusals[0]}, refusals)
	require.NotEmpty(t, s.browser("192.0.2.1").signIn(429, "u", password).header.Get("Retry-After"))
	s.pass(5 * time.Minute)
	s.browser("192.0.2.1").signIn(201, "u", password)
}

func TestStrangersCannotLockAUserOutOfTheirOwnBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addUser("u", api.RoleAdmin)
	s.addUser("other", api.RoleAdmin)
	own := s.signedIn("u")
	for i := range 20 {
		s.browser(fmt.Sprintf("[2001:db8:%d::%d]", i/5, i)).signIn(401, "u", "guess")
	}
	s.browser("192.0.2.9").signIn(429, "u", password)
	s.signedIn("other").signIn(429, "u", password)
	for range 11 { // A right password costs nothing.
		own.signIn(201, "u", password)
	}
	s.expect(200, admin, "PUT /v1/users/u", `{"password": "another password"}`)
	s.browser("[2001:db8::1]").signIn(201, "u", "another password")
}

func TestResettingAPasswordLeavesTheGrantAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.expect(201, admin, "POST /v1/users", `{"name": "u", "password": "first password", "role": "agent", "agent": "a", "queues": ["sales"]}`)
	reset := decode[api.User](t, s.expect(200, admin, "PUT /v1/users/u", `{"password": "`+password+`"}`))
	require.Equal(t, api.Grant{Role: api.RoleAgent, Agent: "a", Queues: []string{"sales"}}, reset.Grant)
	for _, body := range []string{`{}`, `{"queues": []}`, `{"agent": "b", "password": "another password"}`} {
		s.expect(422, admin, "PUT /v1/users/u", body)
	}
	s.signedIn("u").expect(403, "GET /v1/queues", "")
	require.Equal(t, api.RoleReadOnly, decode[api.User](t, s.expect(201, admin, "POST /v1/users", `{"name": "v", "password": "first password"}`)).Role)
}
