package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
	"holdfast/ticket"
)

var _ = allow(
	rule{route: "GET /v1/departments", who: forStaff},
	rule{route: "GET /v1/tickets", who: forStaff},
	rule{route: "POST /v1/tickets", who: forStaff, body: `{"subject": "s", "department": "d", "contact": "none"}`},
	rule{route: "GET /v1/tickets/{id}", who: forStaff},
	rule{route: "PUT /v1/tickets/{id}", who: forStaff, body: `{"status": "closed"}`},
	rule{route: "DELETE /v1/tickets/{id}", who: forAdmins},
	rule{route: "GET /v1/tickets/{id}/comments", who: forStaff},
	rule{route: "POST /v1/tickets/{id}/comments", who: forStaff, body: `{"text": "t"}`},
)

// servedKey is that of the call that agent a has at a workbench.
const servedKey = salesCaller + ":k"

// workbench returns a site with departments and more, where agent a is talking to a caller of sales.
func workbench(t *testing.T, more string) site {
	t.Parallel()
	s := newSite(t)
	s.apply(twoDesk+"  - {id: c, endpoint: user/3, skills: {billing: 1}}\ndepartments: [{name: stores}, {name: accounts, queue: billing}]\n"+more, client.ApplyOptions{})
	s.observe(answered(s.call(servedKey, "sales", time.Minute), "a", 0))
	return s
}

func (s site) raise(token, subject, more string) ticket.Ticket {
	return decode[ticket.Ticket](s.t, s.expect(201, token, "POST /v1/tickets", fmt.Sprintf(`{"subject": %q, %s}`, subject, more)))
}

func (s site) subjects(token, query string) (all []string) {
	for _, t := range decode[api.List[ticket.Ticket]](s.t, s.expect(200, token, "GET /v1/tickets?"+query, "")).Items {
		all = append(all, t.Subject)
	}
	return all
}

func (s site) eventsOf(subject string) (types []string) {
	for _, entry := range must(s.Options.Service.Store.Read(s.t.Context(), acd.DefaultTenant, 0, 1000, 0)) {
		for _, e := range must(acd.DecodeEvents(entry.Events)) {
			if e.Subject == subject {
				types = append(types, strings.TrimPrefix(e.Type, acd.EventPrefix))
			}
		}
	}
	return types
}

func TestATicketsLifeYieldsAnEventForEachChange(t *testing.T) {
	s := workbench(t, "")
	agent := s.token(api.RoleAgent, "a")
	for _, wrong := range []string{
		`"subject": "s", "department": "none"`, `"subject": "s", "department": ""`, `"subject": " ", "department": "stores"`,
		`"subject": "s", "department": "stores", "assignee": "none"`, `"subject": "s", "department": "stores", "contact": "` + servedKey + `", "customer": "5550199"`,
	} {
		s.expect(422, agent, "POST /v1/tickets", "{"+wrong+"}")
	}
	made := s.raise(agent, "破损", `"department": "stores", "contact": "`+servedKey+`"`)
	require.Equal(t, []string{salesCaller, "sales", "open"}, []string{made.Customer, made.Queue, string(made.Status)})

	path := "/v1/tickets/" + made.ID
	for _, text := range []string{"one", "two", "three"} {
		s.expect(201, agent, "POST "+path+"/comments", `{"text": "`+text+`"}`)
	}
	require.Regexp(t, `"one".*"two".*"three"`, s.expect(200, agent, "GET "+path+"/comments", "").body)
	change := `{"status": "solved", "assignee": "b", "version": "` + made.Version + `"}`
	s.expect(200, agent, "PUT "+path, change)
	s.expect(412, admin, "PUT "+path, change)
	s.expect(200, admin, "PUT "+path, `{"status": "solved"}`)

	s.apply(twoDesk, client.ApplyOptions{}) // Its department goes.
	now := decode[ticket.Ticket](t, s.expect(200, admin, "PUT "+path, `{"assignee": ""}`))
	require.Equal(t, []string{"破损", "stores", "solved", ""}, []string{now.Subject, now.Department, string(now.Status), now.Assignee})
	s.expect(204, admin, "DELETE "+path, "")
	s.expect(404, admin, "POST "+path+"/comments", `{"text": "late"}`)
	require.Equal(t, []string{ticket.Raised, ticket.Commented, ticket.Commented, ticket.Commented, ticket.Changed, ticket.Changed, ticket.Deleted}, s.eventsOf(made.ID))
}

func TestTicketsAreFoundByWhoMayReachThem(t *testing.T) {
	s := workbench(t, "")
	a, b := s.token(api.RoleAgent, "a"), s.token(api.RoleAgent, "b")
	s.raise(admin, "call", `"department": "stores", "contact": "`+servedKey+`"`)
	s.raise(admin, "earlier", `"department": "accounts", "customer": "00 555 0100"`)
	s.raise(admin, "assigned", `"department": "stores", "assignee": "b", "customer": "Web-1"`)
	hidden := s.raise(admin, "nobody's", `"department": "stores"`)
	s.raise(b, "own", `"department": "stores"`)
	s.expect(404, b, "POST /v1/tickets", `{"subject": "s", "department": "stores", "contact": "`+servedKey+`"}`)

	for token, want := range map[string][]string{
		a: {"earlier", "call"}, b: {"own", "assigned"}, s.token(api.RoleAgent, "c"): {"earlier"}, s.tokenFor("acme"): nil,
		s.token(api.RoleSupervisor, "", "sales"): {"call"}, s.token(api.RoleSupervisor, "", "billing"): {"earlier"},
	} {
		require.Equal(t, want, s.subjects(token, ""))
		for route, body := range map[string]string{"GET %s": "", "PUT %s": `{"status": "closed"}`, "GET %s/comments": "", "POST %s/comments": `{"text": "t"}`} {
			s.expect(404, token, fmt.Sprintf(route, "/v1/tickets/"+hidden.ID), body)
		}
	}
	s.expect(200, admin, "PUT /v1/tickets/"+hidden.ID, `{"status": "pending"}`)
	for query, want := range map[string][]string{
		"customer=555-0100": {"earlier", "call"}, "contact=%2B5550100:k": {"earlier", "call"}, "customer=Web-1": {"assigned"}, "customer=web-1": nil,
		"customer=anonymous": nil, "department=accounts": {"earlier"}, "status=pending": {"nobody's"}, "assignee=b": {"assigned"}, "limit=1": {"own"},
	} {
		require.Equal(t, want, s.subjects(admin, query), query)
	}
}

func TestAnAgentRaisesATicketInAWrapUpThatOutlastsTheCallsRecord(t *testing.T) {
	s := workbench(t, "")
	ended := answered(s.call(servedKey, "sales", time.Minute), "a", 0)
	ended.Legs[0].Offer.WrapUp, ended.Outcome, ended.EndedAt = time.Hour, routing.Completed, ended.JoinedAt.Add(time.Minute)
	ended.Key, ended.Legs[0].Offer.Agent, ended.Legs[0].Offer.ID = "5550199:e", "b", "offer-e"
	s.observe(ended)
	s.change(func(c *routing.Change) { c.Contacts[ended.Key] = nil })
	require.Equal(t, "5550199", s.raise(s.token(api.RoleAgent, "b"), "s", `"department": "stores", "contact": "5550199:e"`).Customer)
}

func TestErasureAndRetentionDeleteTicketsWithTheirComments(t *testing.T) {
	s := workbench(t, "")
	erased := s.raise(admin, "erase-me", `"department": "stores", "customer": "+5550199"`)
	s.expect(201, admin, "POST /v1/tickets/"+erased.ID+"/comments", `{"text": "erase-me"}`)
	s.raise(admin, "live", `"department": "stores", "customer": "`+salesCaller+`"`)
	s.expect(409, admin, "POST /v1/history/erasures", `{"number": "`+salesCaller+`"}`)
	require.Equal(t, 1, decode[api.Erasure](t, s.expect(200, admin, "POST /v1/history/erasures", `{"number": "555 0199"}`)).Tickets)
	records, _, err := s.Options.Service.Store.Snapshot(t.Context(), acd.DefaultTenant)
	require.NoError(t, err)
	for _, r := range records {
		require.NotContains(t, string(r.Value), "erase-me")
	}

	var last ticket.Ticket
	for _, subject := range []string{"old", "recent"} {
		last = decode[ticket.Ticket](t, s.expect(200, admin, "PUT /v1/tickets/"+s.raise(admin, subject, `"department": "stores"`).ID, `{"status": "closed"}`))
	}
	require.NoError(t, ticket.Expire(t.Context(), s.Options.Service.Tenant(acd.DefaultTenant), last.UpdatedAt))
	require.Equal(t, []string{"recent", "live"}, s.subjects(admin, ""))
}
