package api_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

const (
	salesChat = "6f1c5d0e-0000-4000-8000-000000000001"
	chatPath  = "/v1/chats/" + salesChat
)

var _ = allow(
	rule{route: "POST /v1/chats", who: forSupervisors, body: `{"queue": "sales", "customer": "c-1"}`},
	rule{route: "GET /v1/chats/{id}", who: forEveryRole, path: chatPath},
	rule{route: "POST /v1/chats/{id}/messages", who: forStaff, path: chatPath + "/messages", body: `{"id": "1", "from": "agent", "text": "hello"}`},
	rule{route: "POST /v1/chats/{id}/messages", who: forSupervisors, path: chatPath + "/messages", body: `{"id": "1", "from": "customer", "text": "hello"}`},
	rule{route: "GET /v1/chats/{id}/messages", who: forStaff, path: chatPath + "/messages"},
	rule{route: "POST /v1/chats/{id}/accept", who: forStaff, path: chatPath + "/accept"},
	rule{route: "POST /v1/chats/{id}/decline", who: forStaff, path: chatPath + "/decline"},
	rule{route: "POST /v1/chats/{id}/close", who: forStaff, path: chatPath + "/close"},
	rule{route: "POST /v1/chats/{id}/rating", who: forSupervisors, path: chatPath + "/rating", body: `{"rating": 5}`},
	rule{route: "PUT /v1/chats/{id}/code", who: forStaff, path: chatPath + "/code", body: `{"code": "sale"}`},
	rule{route: "GET /v1/chats/{id}/stream", who: forSupervisors, path: chatPath + "/stream"},
	rule{route: "GET /v1/agents/{id}/chats/stream", who: forStaff},
	rule{route: "GET /v1/agents/{id}/chats/stream", who: forSupervisors, path: "/v1/agents/b/chats/stream"},
)

// offerChats does what a worker would with the chats that wait.
func (s site) offerChats() {
	t := s.Options.Service.Tenant(acd.DefaultTenant)
	require.NoError(s.t, t.Update(s.t.Context(), func(c *routing.Change) error {
		*c = *c.Floor().Dispatch(t.Now(), 10, uuid.NewString)
		return nil
	}))
}

// chatting gives agent a of a guarded site salesChat, beside their call.
func (s site) chatting() {
	ctx := s.t.Context()
	s.apply(strings.Replace(guardedSite, "site:\n", "site:\n  chat: {call_excludes_chats: false}\n", 1), client.ApplyOptions{})
	must(s.Admin.SetState(ctx, "a", routing.Ready, ""))
	must(s.Admin.SetState(ctx, "b", routing.Paused, ""))
	must(s.Options.Chats.Open(ctx, s.Options.Service.Tenant(acd.DefaultTenant), routing.Opening{ID: salesChat, Customer: salesCaller, To: routing.Destination{Queue: "sales"}}))
	s.offerChats()
	require.Equal(s.t, "a", must(s.Admin.AcceptChat(ctx, salesChat)).Agent)
}

func (s site) clientOf(role api.Role, agent string, queues ...string) *client.Client {
	return &client.Client{URL: s.URL, Token: s.token(role, agent, queues...)}
}

// offeredChat returns a new chat of sales that is offered to agent a.
func (s site) offeredChat() api.Chat {
	must(s.Admin.SetState(s.t.Context(), "a", routing.Ready, ""))
	opened := must(s.Admin.OpenChat(s.t.Context(), api.ChatRequest{Queue: "sales", Customer: "c-1"}))
	s.offerChats()
	return opened
}

func chatNews(stream *client.ChatStream) api.ChatStreamMessage {
	for {
		if m := must(stream.Next()); m.Snapshot || len(m.Chats)+len(m.Removed) > 0 {
			return m
		}
	}
}

func TestAnIntegrationGetsBackExactlyWhatItSent(t *testing.T) {
	s := newSite(t)
	opened := decode[api.Chat](t, s.expect(201, admin, "POST /v1/chats", `{"queue": "sales", "customer": "c-1"}`))
	require.Equal(t, []any{"c-1:" + opened.ID, routing.Waiting, 1}, []any{opened.Key, opened.State, opened.Position})
	var sent []api.ChatMessage
	for i, text := range []string{" <b>你好</b> \r\n", "=1+1\x00\u2028", strings.Repeat("😀", routing.MaxMessageLength)} {
		m := api.MessageRequest{ID: string(rune('1' + i)), From: []routing.Speaker{routing.FromCustomer, routing.FromAgent}[i%2], Text: text}
		sent = append(sent, must(s.Admin.Say(t.Context(), opened.ID, m)))
		require.Equal(t, text, sent[i].Text)
		require.Equal(t, sent[i], must(s.Admin.Say(t.Context(), opened.ID, m)))
	}
	path := "/v1/chats/" + opened.ID
	s.expect(409, admin, "POST "+path+"/messages", `{"id": "1", "from": "customer", "text": "other"}`)
	s.expect(422, admin, "POST "+path+"/messages", `{"id": "9", "text": "whose?"}`)
	s.expect(422, admin, "POST "+path+"/messages", `{"id": "9", "from": "bot", "text": "beep"}`)
	s.expect(422, admin, "POST "+path+"/messages", `{"id": "9", "from": "agent", "text": ""}`)
	s.expect(409, admin, "POST "+path+"/accept", "")
	require.Equal(t, routing.Abandoned, must(s.Admin.CloseChat(t.Context(), opened.ID)).Outcome)
	s.expect(409, admin, "POST "+path+"/messages", `{"id": "9", "from": "agent", "text": "late"}`)
	require.Equal(t, sent, must(s.Admin.Messages(t.Context(), opened.ID)))
	require.Equal(t, 4, must(s.Admin.RateChat(t.Context(), opened.ID, 4, "")).Rating)

	s.expect(404, admin, "POST /v1/chats", `{"queue": "nowhere"}`)
	s.expect(422, admin, "POST /v1/chats", `{"queue": "sales", "pages": [{"url": "javascript:1"}]}`)
	s.expect(404, admin, "GET /v1/chats/nothing", "")
	s.expect(404, admin, "GET /v1/chats/nothing/stream", "")
}

func TestAnAgentReachesAChatOnlyWhileItIsTheirs(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	a, b := s.clientOf(api.RoleAgent, "a"), s.clientOf(api.RoleAgent, "b")
	desk := must(a.DeskStream(ctx, "a"))
	require.True(t, chatNews(desk).Snapshot)
	id := s.offeredChat().ID
	offer := chatNews(desk).Chats[0]
	require.Equal(t, []any{id, routing.Ringing, false}, []any{offer.ID, offer.State, offer.OfferExpiresAt.IsZero()})
	s.expect(403, a.Token, "POST /v1/chats/"+id+"/close", "")
	s.expect(404, b.Token, "POST /v1/chats/"+id+"/accept", "")

	hello := api.MessageRequest{ID: "1", Text: "hello"}
	said := must(a.Say(ctx, id, hello))
	talking := chatNews(desk).Chats[0]
	require.Equal(t, []any{"a", routing.Talking, []api.ChatMessage{said}}, []any{said.Agent, talking.State, talking.Messages})

	must(s.Admin.SetState(ctx, "b", routing.Ready, ""))
	s.expect(409, a.Token, "PUT /v1/contacts/"+offer.Key+"/hold", `{"held": true}`)
	s.expect(200, a.Token, "POST /v1/contacts/"+offer.Key+"/transfer", `{"agent": "b"}`)
	require.Equal(t, []string{id}, chatNews(desk).Removed)
	s.offerChats()
	require.Equal(t, said, must(a.Say(ctx, id, hello)), "a repeat is still safe")
	s.expect(404, a.Token, "POST /v1/chats/"+id+"/messages", `{"id": "2", "text": "more"}`)
	s.expect(404, a.Token, "GET /v1/chats/"+id+"/messages", "")
	require.Equal(t, []api.ChatMessage{said}, must(b.Messages(ctx, id)))
}

func TestAStreamStopsShowingAChatThatLeavesItsQueues(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	must(s.Admin.PutAgent(ctx, routing.Profile{ID: "a", Endpoint: "user/1", Skills: routing.Skills{"sales": 1, "billing": 1}}))
	opened, supervisor := s.offeredChat(), s.clientOf(api.RoleSupervisor, "", "sales")
	must(s.Admin.AcceptChat(ctx, opened.ID))
	one, desk := must(supervisor.ChatStream(ctx, opened.ID)), must(supervisor.DeskStream(ctx, "a"))
	require.Len(t, chatNews(one).Chats, 1)
	require.Len(t, chatNews(desk).Chats, 1)
	must(s.Admin.Transfer(ctx, opened.Key, routing.Transfer{Queue: "billing"}))
	s.offerChats()
	require.Equal(t, []string{opened.ID}, chatNews(desk).Removed)
	for m, err := one.Next(); err == nil; m, err = one.Next() {
		require.Empty(t, m.Chats)
	}
	require.Empty(t, chatNews(must(supervisor.DeskStream(ctx, "a"))).Chats)
	require.Equal(t, []api.HeldChat{{}}, must(supervisor.Agent(ctx, "a")).Chats)
}

func TestReadingAnothersTranscriptIsAuditedOnceAndMessagesNever(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	id, agent, supervisor := s.offeredChat().ID, s.clientOf(api.RoleAgent, "a"), s.clientOf(api.RoleSupervisor, "")
	must(agent.Say(ctx, id, api.MessageRequest{ID: "1", Text: "hello"}))
	must(agent.Messages(ctx, id))
	chatNews(must(agent.DeskStream(ctx, "a")))
	must(supervisor.Messages(ctx, id))
	require.Equal(t, 200, s.browser("192.0.2.1").at(s.node()).send("GET /v1/chats/"+id+"/messages", "", "Authorization", "Bearer "+supervisor.Token).Code)
	chatNews(must(supervisor.ChatStream(ctx, id)))
	chatNews(must(s.Admin.DeskStream(ctx, "a")))
	must(agent.CloseChat(ctx, id))
	var actions []string
	require.Eventually(t, func() bool {
		var list api.List[acd.Audit]
		_, body := s.status(admin, "GET /v1/audit?target="+id, "")
		_, actions = json.Unmarshal([]byte(body), &list), nil
		for _, entry := range list.Items {
			actions = append(actions, entry.Action+" "+entry.Role)
		}
		return strings.Contains(body, "close-chat")
	}, time.Minute, 20*time.Millisecond)
	require.ElementsMatch(t, []string{"open-chat admin", "read-transcript supervisor", "read-transcript admin", "close-chat agent"}, actions)
}

func TestChatsShowOnTheFloor(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	offered := s.offeredChat()
	own := must(must(s.clientOf(api.RoleAgent, "a").Stream(ctx, "")).Next())
	require.Equal(t, []string{"chat", offered.ID, "a"}, []string{own.Contacts[0].Medium, own.Contacts[0].ChatID, own.Contacts[0].Agent})
	require.Equal(t, []any{[]api.HeldChat{{Key: offered.Key, ID: offered.ID}}, 3}, []any{own.Agents[0].Chats, own.Agents[0].ChatCapacity})

	must(s.Admin.AcceptChat(ctx, offered.ID))
	must(s.Admin.OpenChat(ctx, api.ChatRequest{Queue: "sales"}))
	s.observe(s.call("w", "sales", time.Second))
	sales := must(s.Admin.Queues(ctx))[1]
	require.Equal(t, []int{2, 1, 1, 1}, []int{sales.Waiting, sales.ChatsWaiting, sales.Talking, sales.ChatsOpen})
	require.Equal(t, "call", must(s.Admin.Contact(ctx, "w")).Medium)
	s.expect(200, admin, "PUT /v1/agents/a", s.expect(200, admin, "GET /v1/agents/a", "").body)
}

func TestAnAgentNeedsAnEndpointOnlyToTakeCalls(t *testing.T) {
	s := newSite(t)
	s.expect(422, admin, "PUT /v1/agents/writer", `{}`)
	s.expect(200, admin, "PUT /v1/agents/writer", `{"capacity": {"call": 0}}`)
	s.expect(422, admin, "PUT /v1/agents/writer", `{"capacity": {"call": 1}}`)
}

func TestAChatIsReadFromHistoryOnceItsLiveRecordHasGone(t *testing.T) {
	s, ctx := guarded(t), t.Context()
	s.chatting()
	agent := s.clientOf(api.RoleAgent, "a")
	must(s.Admin.Say(ctx, salesChat, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: " <b>你好</b>\x00\n"}))
	must(agent.Say(ctx, salesChat, api.MessageRequest{ID: "1", Text: "hello"}))
	must(agent.CloseChat(ctx, salesChat))
	must(agent.CodeChat(ctx, salesChat, "sale"))
	live, said := must(s.Admin.RateChat(ctx, salesChat, 5, "")), must(s.Admin.Messages(ctx, salesChat))
	tenant := s.Options.Service.Tenant(acd.DefaultTenant)
	require.NoError(t, tenant.Update(ctx, func(c *routing.Change) error {
		*c = *c.Floor().Expire(tenant.Now().Add(time.Hour), 100)
		return nil
	}))
	s.expect(404, admin, "POST "+chatPath+"/close", "")
	var past api.Chat
	require.Eventually(t, func() bool {
		past, _ = s.Admin.Chat(ctx, salesChat)
		return past.Rating != 0
	}, time.Minute, 20*time.Millisecond)
	facts := func(c api.Chat) []any {
		return []any{c.ID, c.Key, c.State, c.Outcome, c.Queue, c.Agent, c.Customer, c.Code, c.Rating}
	}
	require.Equal(t, facts(live), facts(past))
	kept := must(s.Admin.Messages(ctx, salesChat))
	require.Len(t, kept, len(said))
	for i := range said {
		require.WithinDuration(t, said[i].At, kept[i].At, time.Millisecond)
		kept[i].At = said[i].At
	}
	require.Equal(t, said, kept)
	s.expect(404, agent.Token, "GET "+chatPath+"/messages", "")
	s.expect(404, s.token(api.RoleSupervisor, "", "billing"), "GET "+chatPath, "")
	s.expect(404, s.tokenFor("acme"), "GET "+chatPath, "")
}
