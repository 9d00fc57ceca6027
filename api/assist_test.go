package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/assist"
	"holdfast/routing"
)

var _ = allow(
	rule{route: "GET /v1/assist", who: forEveryRole},
	rule{route: "POST /v1/assist/jobs", who: forStaff, body: `{"kind": "summary", "contact": "none"}`},
	rule{route: "GET /v1/assist/jobs", who: forStaff},
	rule{route: "GET /v1/assist/jobs/{id}", who: forStaff},
	rule{route: "GET /v1/assist/jobs/{id}/stream", who: forStaff},
	rule{route: "GET /v1/assist/usage", who: forWatchers &^ byScoped},
)

func (s site) awaitHistory() {
	require.Eventually(s.t, func() bool {
		status, _ := s.status(admin, "GET /v1/reports/calls", "")
		return status == http.StatusOK
	}, time.Minute, 20*time.Millisecond)
}

func TestAJobIsForThoseWhoMayReadItsContact(t *testing.T) {
	t.Parallel()
	s, ctx := guarded(t), t.Context()
	s.chatting()
	s.awaitHistory()
	must(s.Admin.Say(ctx, salesChat, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: "Where is my parcel?"}))
	key := must(s.Admin.Chat(ctx, salesChat)).Key
	agent, supervisor := s.clientOf(api.RoleAgent, "a"), s.clientOf(api.RoleSupervisor, "", "sales")
	ofChat := must(agent.SubmitJob(ctx, "1", api.JobRequest{Kind: assist.Reply, Contact: salesChat}))
	ofCall := must(agent.SubmitJob(ctx, "2", api.JobRequest{Kind: assist.Ticket, Contact: "k", Text: "Wants a refund."}))
	ofText := must(agent.SubmitJob(ctx, "3", api.JobRequest{Kind: assist.Summary, Text: "Hello."}))
	require.Equal(t, []string{key, "sales", "k", "sales"}, []string{ofChat.Contact, ofChat.Queue, ofCall.Contact, ofCall.Queue})

	listed := func(c *client.Client, query string) (ids []string) {
		for _, job := range decode[api.List[assist.Job]](t, s.expect(200, c.Token, "GET /v1/assist/jobs"+query, "")).Items {
			ids = append(ids, job.ID)
		}
		return ids
	}
	require.ElementsMatch(t, []string{ofText.ID, ofCall.ID, ofChat.ID}, listed(agent, ""))
	require.ElementsMatch(t, []string{ofCall.ID, ofChat.ID}, listed(supervisor, ""))
	require.Equal(t, []string{ofCall.ID}, listed(s.Admin, "?contact=k&kind=ticket&state=submitted"))
	s.expect(200, supervisor.Token, "GET /v1/assist/jobs/"+ofChat.ID, "")
	s.expect(404, supervisor.Token, "GET /v1/assist/jobs/"+ofText.ID, "")

	acme := &client.Client{URL: s.URL, Token: s.tokenFor("acme")}
	for i, outsider := range []*client.Client{s.clientOf(api.RoleAgent, "b"), s.clientOf(api.RoleSupervisor, "", "billing"), acme} {
		require.Empty(t, listed(outsider, ""), i)
		s.expect(404, outsider.Token, "GET /v1/assist/jobs/"+ofChat.ID, "")
		s.expect(404, outsider.Token, "GET /v1/assist/jobs/"+ofChat.ID+"/stream", "")
		for _, contact := range []string{key, salesChat, "k"} {
			_, err := outsider.SubmitJob(ctx, contact, api.JobRequest{Kind: assist.Summary, Contact: contact, Text: "Notes."})
			require.ErrorContains(t, err, "HTTP 404", i)
		}
	}
	require.Equal(t, []int{3, 0}, []int{must(s.Admin.Ledger(ctx)).Waiting, must(acme.Ledger(ctx)).Waiting})
}

func TestAChatThatOnlyHistoryHasIsMaskedAndKeptFromOutsiders(t *testing.T) {
	t.Parallel()
	s, ctx := guarded(t), t.Context()
	chat := must(s.Admin.OpenChat(ctx, api.ChatRequest{Queue: "sales", Customer: "member-Q7", Name: "Givenname"}))
	must(s.Admin.Say(ctx, chat.ID, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: "I am Givenname, member-Q7."}))
	must(s.Admin.CloseChat(ctx, chat.ID))
	tenant := s.Options.Service.Tenant(acd.DefaultTenant)
	require.NoError(t, tenant.Update(ctx, func(c *routing.Change) error {
		*c = *c.Floor().Expire(tenant.Now().Add(time.Hour), 100)
		return nil
	}))
	s.expect(404, admin, "POST /v1/chats/"+chat.ID+"/close", "")
	require.Eventually(t, func() bool {
		past, _ := s.Admin.Chat(ctx, chat.ID)
		return past.Outcome != ""
	}, time.Minute, 20*time.Millisecond)

	request := api.JobRequest{Kind: assist.Summary, Contact: chat.Key}
	for _, outsider := range []*client.Client{s.clientOf(api.RoleAgent, "a"), s.clientOf(api.RoleSupervisor, "", "billing")} {
		_, err := outsider.SubmitJob(ctx, "1", request)
		require.ErrorContains(t, err, "HTTP 404")
	}
	require.Equal(t, "sales", must(s.clientOf(api.RoleSupervisor, "", "sales").SubmitJob(ctx, "1", request)).Queue)
	records, _, err := s.Options.Service.Store.Snapshot(ctx, "default")
	require.NoError(t, err)
	require.Contains(t, fmt.Sprintf("%s", records), `"customer: I am [name], [id]."`)
	require.Equal(t, 1, decode[api.Erasure](t, s.expect(200, admin, "POST /v1/history/erasures", `{"customer": "member-Q7"}`)).Jobs)
}

func TestABadJobIsRefusedAndLeavesItsKeyFree(t *testing.T) {
	t.Parallel()
	s, ctx := guarded(t), t.Context()
	require.Contains(t, s.expect(422, admin, "POST /v1/assist/jobs", `{"kind": "summary", "text": "Hello."}`).body, "Idempotency-Key")
	for says, job := range map[string]api.JobRequest{
		"body.kind": {Kind: "poem", Text: "Hello."}, "give a text": {Kind: assist.Summary, Text: " \n"}, "give a text, or": {Kind: assist.Summary, Contact: "k"},
	} {
		_, err := s.Admin.SubmitJob(ctx, "key", job)
		require.ErrorContains(t, err, says)
	}
	first := must(s.Admin.SubmitJob(ctx, "key", api.JobRequest{Kind: assist.Summary, Text: "Hello."}))
	_, err := s.Admin.SubmitJob(ctx, "key", api.JobRequest{Kind: assist.Summary, Text: "Goodbye."})
	require.ErrorContains(t, err, "was used for another request")
	require.Equal(t, first.ID, must(s.Admin.SubmitJob(ctx, "key", api.JobRequest{Kind: assist.Summary, Text: "Hello."})).ID)
	require.Equal(t, 1, must(s.Admin.Ledger(ctx)).Waiting)
}

func TestErasingACustomerDeletesTheirJobs(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.awaitHistory()
	chat := must(s.Admin.OpenChat(ctx, api.ChatRequest{Queue: "sales", Customer: "+15550123"}))
	must(s.Admin.Say(ctx, chat.ID, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: "My parrot is ill."}))
	must(s.Admin.CloseChat(ctx, chat.ID))
	var ids []string
	for i, job := range []api.JobRequest{{Contact: chat.Key}, {Text: "The parrot again.", Customer: "1 555 0123"}, {Text: "Another's.", Customer: "c-2"}} {
		job.Kind = assist.Summary
		ids = append(ids, must(s.Admin.SubmitJob(ctx, fmt.Sprint(i), job)).ID)
	}
	require.Equal(t, 2, decode[api.Erasure](t, s.expect(200, admin, "POST /v1/history/erasures", `{"number": "+15550123"}`)).Jobs)
	for i, status := range []int{404, 404, 200} {
		s.expect(status, admin, "GET /v1/assist/jobs/"+ids[i], "")
	}
	records, _, err := s.Options.Service.Store.Snapshot(ctx, "default")
	require.NoError(t, err)
	all := fmt.Sprintf("%s", records)
	require.Contains(t, all, "Another's.")
	require.NotContains(t, all, "parrot")
}
