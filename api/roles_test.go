package api_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

// A callers is a set of those who try every route.
type callers int

const (
	byNobody callers = 1 << iota // with no credential, or a wrong one
	byAgent                      // agent a, who is talking to contact k of queue sales
	byReadOnly
	byScoped // a supervisor of queue sales
	bySupervisor
	byAdmin   // of the tenant
	byCluster // the admin token

	forAdmins      = byAdmin | byCluster
	forSupervisors = forAdmins | bySupervisor | byScoped
	forStaff       = forSupervisors | byAgent
	forWatchers    = forSupervisors | byReadOnly
	forEveryRole   = forWatchers | byAgent
	public         = forEveryRole | byNobody
)

// A rule says who gets past a route's guards. Everyone else must get 401 or 403.
type rule struct {
	route string
	who   callers
	// body is one that the route accepts.
	body string
	// path is the one to ask for, if it is not the route's with a for {id}, k for {key} and sales for {name}.
	path string
}

// rules has a row for every route. Each area adds its own with allow, in its own file.
var rules []rule

func allow(more ...rule) struct{} {
	rules = append(rules, more...)
	return struct{}{}
}

func (r rule) request(tenant string) string {
	method, path, _ := strings.Cut(r.route, " ")
	if path = strings.NewReplacer("{id}", "a", "{key}", "k", "{name}", "sales").Replace(path); r.path != "" {
		path = r.path
	}
	if tenant != "" {
		path += map[bool]string{false: "?", true: "&"}[strings.Contains(path, "?")] + "tenant=" + tenant
	}
	return method + " " + path
}

// What the tests look for in the answers to those who may not see it.
const (
	salesCaller  = "+5550100"
	dialPassword = "s3cret"
	guardedSite  = `
site:
  lookup: {url: "http://crm.example/?key=s3cret&n={number}"}
  callback: {allow: '\+?\d+', dial: "sofia/gateway/s3cret/{number}"}
queues:
  - {name: sales, skills: {sales: 1}, wrap_up: 5s, wrap_up_codes: [sale], music: "https://u:s3cret@media.example/a.wav", record: "/r/{uuid}.wav"}
  - {name: billing, skills: {billing: 1}}
numbers:
  - {number: "5000", queue: sales}
  - {number: "5009", transfer: 9000 XML default, sound: "http://media.example/b.wav?key=s3cret"}
hours: [{name: office, time_zone: UTC, open: []}]
classes: [{name: vip, numbers: ["+5550100"]}]
analytics: {rules: [{name: long, on: message, when: len(text) > 99}]}
agents:
  - {id: a, endpoint: "sofia/external/a:s3cret@sip.example", skills: {sales: 1}}
  - {id: b, endpoint: user/2, skills: {sales: 1}}
  - {id: c, endpoint: user/3, skills: {billing: 1}}
`
)

// guarded returns a site where agent a is talking to k and w is waiting, both in sales, and b is ready.
func guarded(t *testing.T) site {
	s := newSite(t)
	s.apply(guardedSite, client.ApplyOptions{})
	must(s.Admin.SetState(t.Context(), "b", routing.Ready, ""))
	report := answered(s.call("k", "sales", time.Minute), "a", 0)
	report.Legs[0].Offer.Record = "/r/k.wav"
	s.observe(report, s.call("w", "sales", time.Second))
	return s
}

// site returns a guarded site. For a route that reads history, that has caught up.
func (r rule) site(t *testing.T) site {
	s := guarded(t)
	if strings.Contains(r.route, "/chats") {
		s.chatting()
	}
	if strings.Contains(r.route, "/history/") || strings.Contains(r.route, "/reports/") || strings.Contains(r.route, "/audit") {
		require.Eventually(t, func() bool {
			found, _ := s.status(admin, "GET /v1/history/contacts/w", "")
			current, _ := s.status(admin, "GET /v1/reports/calls", "")
			return found == http.StatusOK && current == http.StatusOK
		}, time.Minute, 20*time.Millisecond)
	}
	return s
}

// status sends a request, and returns its status and as much of its body as a stream sends first.
func (s site) status(token, route, body string) (int, string) {
	method, path, _ := strings.Cut(route, " ")
	req := must(http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	require.NoError(s.t, err)
	defer func() { require.NoError(s.t, resp.Body.Close()) }()
	if resp.Header.Get("Content-Type") != "text/event-stream" {
		return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
	}
	var text []byte
	for next := make([]byte, 1); !strings.Contains(string(text), "}\n\n"); text = append(text, next...) {
		must(io.ReadFull(resp.Body, next))
	}
	return resp.StatusCode, string(text)
}

func (s site) head() acd.Position {
	return must(s.Options.Service.Store.Head(s.t.Context(), acd.DefaultTenant))
}

// grantWishes does what a worker would with each wish on k, so that no request waits for one.
func (s site) grantWishes() {
	tenant, done := s.Options.Service.Tenant(acd.DefaultTenant), make(chan struct{})
	s.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ; s.t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			_ = tenant.Update(s.t.Context(), func(c *routing.Change) error { // It fails only as the test ends.
				if ct := c.Floor().Contact("k"); ct.Phase == routing.Talking && ct.Wish != (routing.Wish{Handling: ct.Done}) {
					carryOut(c, *ct)
				}
				return nil
			})
		}
	}()
}

func TestEveryRouteHasARule(t *testing.T) {
	spec := decode[struct {
		Paths map[string]map[string]any `json:"paths"`
	}](t, newSite(t).expect(200, "", "GET /openapi.json", ""))
	var served, ruled []string
	for path, methods := range spec.Paths {
		for method := range methods {
			served = append(served, strings.ToUpper(method)+" "+path)
		}
	}
	for _, r := range rules {
		ruled = append(ruled, r.route)
	}
	slices.Sort(ruled)
	require.ElementsMatch(t, served, slices.Compact(ruled), "each route needs a row in a call of allow")
}

func TestEveryRouteAgainstEveryRoleAndASecondTenant(t *testing.T) {
	for _, r := range rules {
		t.Run(r.request(""), func(t *testing.T) {
			t.Parallel()
			s := r.site(t)
			tokens := map[callers]string{
				byNobody: "wrong", byAgent: s.token(api.RoleAgent, "a"), byReadOnly: s.token(api.RoleReadOnly, ""),
				byScoped: s.token(api.RoleSupervisor, "", "sales"), bySupervisor: s.token(api.RoleSupervisor, ""),
				byAdmin: s.token(api.RoleAdmin, ""), byCluster: admin,
			}
			if r.who != public {
				s.keepsOut(r)
			}
			// Those who are refused go first, while the request would still change something.
			before := s.head()
			for who, token := range tokens {
				if r.who&who == 0 {
					s.expect(map[bool]int{true: 401, false: 403}[who == byNobody], token, r.request(""), r.body)
				}
			}
			require.Equal(t, before, s.head(), "a refused request changed something")

			control := r.site(t)
			control.grantWishes()
			usual, _ := control.status(admin, r.request(""), r.body)
			require.NotContains(t, []int{400, 422, 500}, usual, "the row's body or path is wrong")
			s.grantWishes()
			for who := byNobody; who <= byCluster; who <<= 1 {
				if r.who&who == 0 {
					continue
				}
				status, body := s.status(tokens[who], r.request(""), r.body)
				// After a change, the next caller may find its object gone.
				if first := r.who&(who-1) == 0; first || strings.HasPrefix(r.route, "GET") {
					assert.Equal(t, usual, status, "caller %b: %s", who, body)
				}
				assert.NotContains(t, []int{401, 403, 500}, status, "caller %b: %s", who, body)
				if who&forAdmins == 0 {
					assert.NotContains(t, body, dialPassword, "caller %b", who)
				}
			}
		})
	}
}

// keepsOut checks that nobody of another tenant, another queue or another desk sees or changes what is sales's.
func (s site) keepsOut(r rule) {
	t, acme := s.t, s.tokenFor("acme")
	outsiders := map[string]string{
		"another tenant's admin": acme, "another queue's supervisor": s.token(api.RoleSupervisor, "", "billing"),
		"another queue's watcher": s.token(api.RoleReadOnly, "", "billing"), "another agent": s.token(api.RoleAgent, "c", "billing"),
	}
	require.Contains(t, s.expect(401, "", r.request(""), r.body).header.Get("WWW-Authenticate"), "Bearer")
	before := s.head()
	s.expect(403, acme, r.request("default"), r.body)
	s.expect(403, acme, r.request("unknown"), r.body)
	for who, token := range outsiders {
		status, body := s.status(token, r.request(""), r.body)
		for _, secret := range []string{salesCaller, dialPassword, `"sales"`, `"a"`, `"k"`} {
			// A refusal, or the other tenant's own new item, may repeat what the request said.
			if echo := strings.Contains(r.request("")+r.body, strings.Trim(secret, `"`)); !echo || status < 300 && token != acme || strings.HasPrefix(r.route, "GET") {
				assert.NotContains(t, body, secret, who)
			}
		}
		require.Equal(t, before, s.head(), "%s changed something", who)
	}
}
