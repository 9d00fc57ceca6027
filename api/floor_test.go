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

// call returns the report of a caller who arrived, and joined any queue, some time ago.
func (s site) call(key, queue string, ago time.Duration) routing.Report {
	at := s.Options.Service.Tenant(acd.DefaultTenant).Now().Add(-ago)
	return routing.Report{
		Call:  routing.Call{Key: key, Visit: 1, Caller: "+5550100", Dialled: "5000", Switch: "fs/1", ArrivedAt: at, Queue: queue, JoinedAt: at},
		Owner: routing.Owner{Node: "node-1", Token: "owner-token", Claim: 1},
	}
}

func answered(r routing.Report, agent string, after time.Duration) routing.Report {
	offer := routing.Offer{ID: "offer-" + r.Key, Round: 1, Agent: agent, At: r.JoinedAt}
	r.Round, r.Legs = 1, []routing.Leg{{Offer: offer, Ring: routing.Answered, At: r.JoinedAt.Add(after)}}
	return r
}

func (s site) change(do func(*routing.Change)) {
	require.NoError(s.t, s.Options.Service.Tenant(acd.DefaultTenant).Update(s.t.Context(), func(c *routing.Change) error {
		do(c)
		return nil
	}))
}

func (s site) observe(reports ...routing.Report) {
	s.change(func(c *routing.Change) {
		for _, r := range reports {
			c.Observe(r)
		}
	})
}

func keysOf(contacts []api.Contact) (keys []string) {
	for _, ct := range contacts {
		keys = append(keys, ct.Key)
	}
	return keys
}

func TestPuttingAnAgentNeverChangesTheirLiveState(t *testing.T) {
	s := newSite(t)
	got := s.expect(200, admin, "GET /v1/agents/a", "").body
	paused := must(s.Admin.SetState(t.Context(), "a", routing.Paused, "lunch"))
	require.Equal(t, routing.Paused, paused.State)
	require.Equal(t, "lunch", paused.Reason)

	put := decode[api.Agent](t, s.expect(200, admin, "PUT /v1/agents/a", strings.Replace(got, "user/1", "user/7", 1)))
	paused.Endpoint, paused.Version = "user/7", put.Version
	require.Equal(t, paused, put)

	added := s.expect(200, admin, "PUT /v1/agents/c", `{"endpoint": "user/3", "state": "ready"}`)
	require.Contains(t, added.body, `"skills":{}`)
	require.Equal(t, routing.Offline, decode[api.Agent](t, added).State)
}

func TestIdsAndKeysMayHoldAnyCharacter(t *testing.T) {
	s := newSite(t)
	for _, id := range []string{"a/state", "+44 20", "50%", "%2F", "a?b#c", ".", "..", "../x", "a//b/", "/a", "座席"} {
		require.Equal(t, id, must(s.Admin.PutAgent(t.Context(), routing.Profile{ID: id, Endpoint: "user/1"})).ID)
		require.Equal(t, id, must(s.Admin.SetState(t.Context(), id, routing.Ready, "")).ID)
		require.NoError(t, s.Admin.DeleteAgent(t.Context(), id))
		_, err := s.Admin.Agent(t.Context(), id)
		require.ErrorContains(t, err, "no such agent (HTTP 404)")

		s.observe(s.call(id+":uuid", "sales", 0))
		require.Equal(t, id+":uuid", must(s.Admin.Contact(t.Context(), id+":uuid")).Key)
	}
}

func TestAnEmptyListIsNotNull(t *testing.T) {
	s := newSite(t)
	require.JSONEq(t, `{"items": [], "next_cursor": ""}`, s.expect(200, admin, "GET /v1/contacts", "").body)
}

func TestPagingSkipsNobodyWhenRecordsGo(t *testing.T) {
	s := newSite(t)
	first := decode[api.List[api.Agent]](t, s.expect(200, admin, "GET /v1/agents?limit=1", ""))
	require.Equal(t, "a", first.Items[0].ID)
	require.NoError(t, s.Admin.DeleteAgent(t.Context(), "a"))
	second := decode[api.List[api.Agent]](t, s.expect(200, admin, "GET /v1/agents?limit=1&cursor="+first.NextCursor, ""))
	require.Equal(t, "b", second.Items[0].ID)
	require.Empty(t, second.NextCursor)
}

func TestTheClientFollowsEveryPageOldestFirst(t *testing.T) {
	s := newSite(t)
	var reports []routing.Report
	var keys []string
	for age := 1200; age > 0; age-- {
		keys = append(keys, fmt.Sprint("key-", age))
		reports = append(reports, s.call(keys[len(keys)-1], "sales", time.Duration(age)*time.Second))
	}
	s.observe(reports...)
	require.Len(t, decode[api.List[api.Contact]](t, s.expect(200, admin, "GET /v1/contacts", "")).Items, 1000)
	require.Equal(t, keys, keysOf(must(s.Admin.Contacts(t.Context(), "sales"))))
}

func TestContactsAndQueuesShowTheFloor(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	must(s.Admin.SetState(ctx, "a", routing.Ready, ""))
	ended := s.call("ended", "sales", time.Hour)
	ended.Outcome = routing.Abandoned
	s.observe(ended, s.call("menu", "", 0), s.call("waiting", "sales", time.Minute), answered(s.call("talking", "sales", time.Hour), "a", 3*time.Second))

	require.Equal(t, []string{"talking", "waiting", "menu"}, keysOf(must(s.Admin.Contacts(ctx, ""))))
	require.Equal(t, []string{"talking", "waiting"}, keysOf(must(s.Admin.Contacts(ctx, "sales"))))
	require.NotContains(t, s.expect(200, admin, "GET /v1/contacts", "").body, "owner-token")
	s.expect(404, admin, "GET /v1/contacts/ended", "")
	talking := must(s.Admin.Contact(ctx, "talking"))
	require.Equal(t, api.Contact{
		Key: "talking", Medium: "call", Caller: "+5550100", Dialled: "5000", Queue: "sales", State: routing.Talking, Agent: "a", Round: 1,
		ArrivedAt: talking.ArrivedAt, JoinedAt: talking.ArrivedAt, AnsweredAt: talking.ArrivedAt.Add(3 * time.Second), WaitSeconds: 3, Node: "node-1", Switch: "fs/1",
		Offers: []api.Offer{{Agent: "a", Answered: true}},
	}, talking)

	sales := must(s.Admin.Queues(ctx))[1]
	require.InDelta(t, 75, sales.LongestWaitSeconds, 16)
	require.Equal(t, api.Queue{
		Name: "sales", Waiting: 1, Talking: 1, LongestWaitSeconds: sales.LongestWaitSeconds,
		EstimatedWaitSeconds: new(300.0), Open: true, Strategy: routing.LongestIdle, OldestJoinedAt: must(s.Admin.Contact(ctx, "waiting")).JoinedAt, ServiceTargetSeconds: 20,
		Agents: api.AgentStates{Ready: 1, Offline: 1}, Activities: api.AgentActivities{Talking: 1},
		Skills: routing.Skills{"sales": 1}, RingTimeoutSeconds: 20, RetryDelaySeconds: 2, WrapUpSeconds: 5, MaxWaitSeconds: 600,
	}, sales)
}

func TestReleasingAnAgentEndsTheirContact(t *testing.T) {
	s := newSite(t)
	s.observe(answered(s.call("stuck", "sales", time.Hour), "a", 0))
	require.Equal(t, "stuck", must(s.Admin.Agent(t.Context(), "a")).Contact)
	require.Equal(t, routing.Idle, must(s.Admin.Release(t.Context(), "a")).Activity)
	require.Empty(t, must(s.Admin.Contacts(t.Context(), "")))
}

func TestLosingASwitchFreesOnlyItsAgents(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	elsewhere := answered(s.call("elsewhere", "sales", time.Hour), "b", 0)
	elsewhere.Switch = "fs/2"
	s.observe(elsewhere, answered(s.call("talking", "sales", time.Hour), "a", 0), s.call("waiting", "sales", 0))
	require.Equal(t, []api.Switch{{ID: "fs/1", Contacts: 2}, {ID: "fs/2", Contacts: 1}}, must(s.Admin.Switches(ctx)))

	require.Equal(t, 2, must(s.Admin.LoseSwitch(ctx, "fs/1")))
	require.Equal(t, routing.Idle, must(s.Admin.Agent(ctx, "a")).Activity)
	require.Equal(t, routing.OnCall, must(s.Admin.Agent(ctx, "b")).Activity)
	_, err := s.Admin.LoseSwitch(ctx, "fs/1")
	var refusal *client.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, 404, refusal.Status)
}
