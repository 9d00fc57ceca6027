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
)

// onceMoving has a node report, as soon as a move of k is asked for.
func (s site) onceMoving(reports ...routing.Report) {
	tenant, done := s.Options.Service.Tenant(acd.DefaultTenant), make(chan struct{})
	s.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for asked := false; !asked && s.t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			tenant.Peek(func(f *routing.Floor) { asked = f.Contact("k").Move.Queue != "" })
		}
		for _, r := range reports {
			_ = tenant.Update(s.t.Context(), func(c *routing.Change) error { c.Observe(r); return nil }) // It fails only as the test ends.
		}
	}()
}

func TestAMoveAnswersWithWhatBecameOfTheCaller(t *testing.T) {
	ended := func(r routing.Report, outcome routing.Outcome) routing.Report {
		r.Outcome, r.EndedAt = outcome, r.JoinedAt
		return r
	}
	for want, then := range map[string]func(routing.Report) []routing.Report{
		`"queue":"billing"`: func(r routing.Report) []routing.Report {
			return []routing.Report{ended(r, routing.Moved), {Call: r.Joining("billing", r.JoinedAt), Owner: r.Owner}}
		},
		"an agent answered first":         func(r routing.Report) []routing.Report { return []routing.Report{answered(r, "a", 0)} },
		"the caller left the queue first": func(r routing.Report) []routing.Report { return []routing.Report{ended(r, routing.Abandoned)} },
	} {
		s := newSite(t)
		r := s.call("k", "sales", 0)
		s.observe(r)
		s.expect(404, admin, "POST /v1/contacts/k/move", `{"queue": "nowhere"}`)
		s.onceMoving(then(r)...)
		status := map[bool]int{true: 409, false: 200}[strings.HasSuffix(want, "first")]
		require.Contains(t, s.expect(status, admin, "POST /v1/contacts/k/move", `{"queue": "billing"}`).body, want)
	}
}

func TestAClosureShowsOnItsQueueAndOutlastsAFile(t *testing.T) {
	s := newSite(t)
	until := time.Now().Add(time.Hour).Truncate(time.Second).UTC()
	closure := must(s.Admin.Close(t.Context(), "sales", api.Closure{Note: "fire drill", Queue: "billing", Until: until}))
	require.Equal(t, api.Closure{Note: "fire drill", Queue: "billing", Until: until, By: "admin", Since: closure.Since}, closure)
	s.apply(strings.Replace(twoDesk, "5s", "6s", 1), client.ApplyOptions{Force: true})
	sales := must(s.Admin.Queues(t.Context()))[1]
	require.Equal(t, []any{false, &closure}, []any{sales.Open, sales.Closure})
	require.NotContains(t, s.expect(200, admin, "GET /v1/config", "").body, "drill")

	s.observe(s.call("k", "billing", 0))
	s.expect(409, admin, "POST /v1/contacts/k/move", `{"queue": "sales"}`)
	for body, why := range map[string]string{
		`{"queue": "sales"}`:                     "round for ever",
		`{"queue": "nowhere"}`:                   "there is no queue",
		`{"queue": "sales", "transfer": "9000"}`: "not both",
		`{"until": "2020-01-01T00:00:00Z"}`:      "has passed",
		`{"sound": "shell_stream://x"}`:          "must be a file",
		`{"transfer": "9000 inline"}`:            "write EXTENSION",
		`{"note": "\u0000"}`:                     "control character",
	} {
		require.Contains(t, s.expect(422, admin, "PUT /v1/queues/billing/closure", body).body, why)
	}
	s.expect(404, admin, "PUT /v1/queues/nowhere/closure", `{}`)

	require.NoError(t, s.Admin.Reopen(t.Context(), "sales"))
	sales = must(s.Admin.Queues(t.Context()))[1]
	require.True(t, sales.Open && sales.Closure == nil)
}

func TestASupervisorCanAmendAnAdminsClosureWithoutSeeingItsURL(t *testing.T) {
	s := guarded(t)
	token := s.token(api.RoleSupervisor, "")
	must(s.Admin.Close(t.Context(), "sales", api.Closure{Sound: "https://media.example/c.wav?key=" + dialPassword, Transfer: "9001"}))
	for _, route := range []string{"GET /v1/queues", "GET /v1/stream", "GET /v1/queues/sales/closure"} {
		_, body := s.status(token, route, "")
		require.NotContains(t, body, dialPassword, route)
	}
	options := decode[api.ClosureOptions](t, s.expect(200, token, "GET /v1/queues/sales/closure", ""))
	require.Equal(t, []string{"5000", "5009", "9000 XML default"}, options.Transfers)
	options.Closure.Note = "until noon"
	must(s.as(token).Close(t.Context(), "sales", *options.Closure))
	require.Contains(t, must(s.Admin.Queues(t.Context()))[1].Closure.Sound, dialPassword)
}

func TestManyAgentsChangeTogetherOrNotAtAll(t *testing.T) {
	s := newSite(t)
	before := s.head()
	require.Contains(t, s.expect(404, admin, "PATCH /v1/agents", `{"ids": ["a", "zz"], "state": "ready"}`).body, "zz")
	for _, body := range []string{
		`{"ids": ["a"]}`, `{"ids": [], "state": "ready"}`, `{"ids": ["a"], "set_skills": {"x": 0}}`,
		`{"ids": ["a"], "set_skills": {"x": 1}, "remove_skills": ["x"]}`, `{"ids": ["a"], "reason": "lunch", "remove_skills": ["x"]}`,
		`{"ids": [` + strings.Repeat(`"a",`, 1000) + `"a"], "state": "ready"}`,
	} {
		s.expect(422, admin, "PATCH /v1/agents", body)
	}
	require.Equal(t, before, s.head())

	agents := must(s.Admin.EditTeam(t.Context(), api.TeamEdit{IDs: []string{"b", "a", "b"}, State: routing.Paused, Reason: "meeting", SetSkills: routing.Skills{"billing": 2}}))
	require.Equal(t, before.Seq+1, s.head().Seq)
	require.Equal(t, must(s.Admin.Agents(t.Context())), agents)
	for _, a := range agents {
		require.Equal(t, "paused meeting map[billing:2 sales:1]", fmt.Sprint(a.State, " ", a.Reason, " ", a.Skills))
	}
}

func TestClickToCallSaysWhyItCannotBePlaced(t *testing.T) {
	s := newSite(t)
	require.Contains(t, s.expect(409, admin, "POST /v1/calls", `{"agent": "a", "number": "+5550199"}`).body, "no callback settings")
	s = guarded(t)
	require.Contains(t, s.expect(422, admin, "POST /v1/calls", `{"agent": "b", "number": "555,0199"}`).body, "do not allow")
	require.Contains(t, s.expect(409, admin, "POST /v1/calls", `{"agent": "a", "number": "+5550199"}`).body, "on the phone")
	require.Contains(t, s.expect(409, admin, "POST /v1/calls", `{"agent": "b", "number": "+1 (555) 01.9-9"}`).body, "no --switch")
	require.Equal(t, routing.Idle, must(s.Admin.Agent(t.Context(), "b")).Activity)
}

func TestAnAgentCallsOnlyFromTheirOwnQueues(t *testing.T) {
	s := guarded(t)
	agent := s.token(api.RoleAgent, "b")
	s.expect(403, agent, "POST /v1/calls", `{"agent": "b", "number": "+5550199", "queue": "billing"}`)
	require.Contains(t, s.expect(409, agent, "POST /v1/calls", `{"agent": "b", "number": "+5550199", "queue": "sales"}`).body, "no --switch")
	require.Contains(t, s.expect(409, admin, "POST /v1/calls", `{"agent": "b", "number": "+5550199", "queue": "billing"}`).body, "no --switch")
}

func TestAQueuesSupervisorCannotCloseItOntoAnotherQueuesNumber(t *testing.T) {
	s := guarded(t)
	s.expect(200, admin, "PUT /v1/config/queues/sales", `{skills: {sales: 1}, closed: {sound: sales.wav, transfer: "9001"}}`)
	lead := s.token(api.RoleSupervisor, "", "billing")
	options := decode[api.ClosureOptions](t, s.expect(200, lead, "GET /v1/queues/billing/closure", ""))
	require.Equal(t, api.ClosureOptions{Sounds: []string{}, Transfers: []string{"5009", "9000 XML default"}}, options)
	s.expect(403, lead, "PUT /v1/queues/billing/closure", `{"transfer": "5000"}`)
	s.expect(200, lead, "PUT /v1/queues/billing/closure", `{"transfer": "5009"}`)
}
