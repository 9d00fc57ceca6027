package api

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"holdfast/chat"
	"holdfast/routing"
)

// A Chat is a contact in which the customer writes.
type Chat struct {
	ID       string          `json:"id"`
	Key      string          `json:"key" doc:"The contact's, for a transfer, a move, a priority and history."`
	State    routing.Phase   `json:"state" enum:"menu,waiting,ringing,talking,ended" doc:"In the menu the bot has it. While ringing it is offered to the agent."`
	Outcome  routing.Outcome `json:"outcome,omitempty" doc:"How it ended."`
	Queue    string          `json:"queue"`
	Agent    string          `json:"agent" doc:"Whom it is offered to, who has it, or who had it when it ended."`
	Position int             `json:"position" doc:"Its place among the queue's chats, from 1. It is 0 unless the chat is waiting or ringing."`

	Customer string     `json:"customer" doc:"Whom the site has vouched for, or anonymous."`
	Name     string     `json:"name" doc:"What the customer calls themselves."`
	Class    string     `json:"class"`
	Gateway  string     `json:"gateway" doc:"Empty for a chat that was opened by REST."`
	Pages    []ChatPage `json:"pages" nullable:"false" doc:"Those that the customer came through, oldest first."`

	OpenedAt       time.Time `json:"opened_at" doc:"When it was opened, or last transferred."`
	JoinedAt       time.Time `json:"joined_at,omitzero"`
	AnsweredAt     time.Time `json:"answered_at,omitzero"`
	OfferExpiresAt time.Time `json:"offer_expires_at,omitzero" doc:"When the offer moves on."`

	Code        string   `json:"code,omitempty"`
	WrapUpCodes []string `json:"wrap_up_codes,omitempty" nullable:"false" doc:"What it may be filed under."`
	Rating      int      `json:"rating,omitempty"`
}

// A ChatPage is one that a customer has looked at.
type ChatPage struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// A ChatRequest asks for a chat.
type ChatRequest struct {
	Queue           string         `json:"queue"`
	Customer        string         `json:"customer,omitempty" doc:"The site's id for them, or their number. Chats with the same one share a history."`
	Name            string         `json:"name,omitempty"`
	Skills          routing.Skills `json:"skills,omitempty" maxProperties:"100" doc:"On top of the queue's."`
	PrioritySeconds float64        `json:"priority_seconds,omitempty" minimum:"-86400" maximum:"86400"`
	Pages           []ChatPage     `json:"pages,omitempty"`
}

// A ChatRating is the customer's satisfaction.
type ChatRating struct {
	Rating  int    `json:"rating" minimum:"1" maximum:"5"`
	Comment string `json:"comment,omitempty" maxLength:"2000"`
}

// ChatPath is the part of a request that names a chat.
type ChatPath struct {
	Scope
	ID string `path:"id" doc:"The chat's id."`
}

type chatRequest[T any] struct {
	ChatPath
	Body T
}

func presentChat(v chat.View) Chat {
	out := Chat{
		ID: v.Channel, Key: v.Key, State: v.Phase, Outcome: v.Outcome, Queue: queueOf(v.Contact), Agent: chat.AgentOf(v.Contact), Position: v.Position,
		Customer: v.Caller, Name: v.CallerName, Class: v.Class, Gateway: v.Chat.Gateway, Pages: []ChatPage{},
		OpenedAt: v.ArrivedAt, JoinedAt: v.JoinedAt, AnsweredAt: v.AnsweredAt, Code: v.Chat.Code, WrapUpCodes: v.Codes, Rating: v.Chat.Rating,
	}
	for _, page := range v.Chat.Pages {
		out.Pages = append(out.Pages, ChatPage(page))
	}
	if v.Phase == routing.Ringing {
		out.OfferExpiresAt = v.Offers[0].At.Add(v.Offers[0].RingTimeout)
	}
	return out
}

// queueOf counts a chat that the bot has as belonging to the queue behind it.
func queueOf(ct *routing.Contact) string { return cmp.Or(ct.Queue, ct.Chat.BotFor) }

func (s *server) chatRoutes() {
	route(s, supervisors, "POST /v1/chats", "open-chat", "Open a chat for a customer", s.openChat, created)
	route(s, everyRole, "GET /v1/chats/{id}", "get-chat", "Get a chat, live or past", s.getChat)
	route(s, staff, "POST /v1/chats/{id}/messages", "say", "Add a message to a chat; a repeat gets the first", s.say, created)
	route(s, staff, "GET /v1/chats/{id}/messages", "list-messages", "List what has been said in a chat, in order", s.listMessages)
	route(s, staff, "POST /v1/chats/{id}/accept", "accept-chat", "Take a chat, as the agent to whom it is offered", s.answerChat((*routing.Change).AcceptChat))
	route(s, staff, "POST /v1/chats/{id}/decline", "decline-chat", "Pass on an offer, or give a chat back to its queue", s.answerChat((*routing.Change).DeclineChat))
	route(s, staff, "POST /v1/chats/{id}/close", "close-chat", "End a chat", s.closeChat)
	route(s, supervisors, "POST /v1/chats/{id}/rating", "rate-chat", "Record the customer's rating; the first stands", s.rateChat)
	route(s, staff, "PUT /v1/chats/{id}/code", "code-chat", "File a chat under a wrap-up code", s.codeChat)
	route(s, supervisors, "GET /v1/chats/{id}/stream", "chat-stream", "Follow one chat", s.streamChat, describeStream[ChatStreamMessage](s))
	route(s, staff, "GET /v1/agents/{id}/chats/stream", "desk-stream", "Follow an agent's chats; their own stream is their presence", s.streamDesk, describeStream[ChatStreamMessage](s))
}

// hasChat reports whether a chat is that of the principal's own agent.
func (p Principal) hasChat(ct *routing.Contact) bool {
	return p.Agent != "" && chat.AgentOf(ct) == p.Agent
}

// needChat refuses a chat that is out of the principal's sight, as if there were none.
func (p Principal) needChat(ct *routing.Contact) error {
	if p.hasChat(ct) || p.Role != RoleAgent && p.seesQueue(queueOf(ct)) {
		return nil
	}
	return routing.ErrNoChat
}

func (s *server) openChat(ctx context.Context, in *floorRequest[ChatRequest]) (*reply[Chat], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err = cmp.Or(err, principalOf(ctx).needQueue(in.Body.Queue)); err != nil {
		return nil, err
	}
	o := routing.Opening{
		ID: uuid.NewString(), Customer: strings.TrimSpace(in.Body.Customer), Name: strings.TrimSpace(in.Body.Name),
		To: routing.Destination{Queue: in.Body.Queue, Skills: in.Body.Skills, Priority: seconds(in.Body.PrioritySeconds)},
	}
	for _, page := range in.Body.Pages {
		o.Chat.Pages = append(o.Chat.Pages, routing.Page(page))
	}
	aim(ctx, o.ID)
	note(ctx, "queue", in.Body.Queue)
	return chatReply(s.Chats.Open(ctx, t, o))
}

func chatReply(v chat.View, err error) (*reply[Chat], error) {
	if err != nil {
		return nil, err
	}
	return &reply[Chat]{presentChat(v)}, nil
}

func (s *server) getChat(ctx context.Context, in *ChatPath) (*reply[Chat], error) {
	return chatReply(s.readChat(ctx, *in))
}

// readChat returns a chat, live or past, that the principal may see.
func (s *server) readChat(ctx context.Context, in ChatPath) (chat.View, error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return chat.View{}, err
	}
	v, err := s.Chats.Read(ctx, t, in.ID)
	if errors.Is(err, routing.ErrNoChat) {
		v, err = s.pastChat(ctx, in)
	}
	if err != nil {
		return v, err
	}
	return v, principalOf(ctx).needChat(v.Contact)
}

func (s *server) updateChat(ctx context.Context, in ChatPath, change func(*routing.Change, *routing.Contact) error) (*reply[Chat], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return chatReply(s.Chats.Update(ctx, t, in.ID, func(c *routing.Change, ct *routing.Contact) error {
		if err := principalOf(ctx).needChat(ct); err != nil {
			return err
		}
		return change(c, ct)
	}))
}

// answerChat acts for the agent who has the chat, whether they ask or a supervisor does.
func (s *server) answerChat(answer func(c *routing.Change, key, agent string) error) func(context.Context, *ChatPath) (*reply[Chat], error) {
	return func(ctx context.Context, in *ChatPath) (*reply[Chat], error) {
		return s.updateChat(ctx, *in, func(c *routing.Change, ct *routing.Contact) error {
			note(ctx, "agent", chat.AgentOf(ct))
			return answer(c, ct.Key, chat.AgentOf(ct))
		})
	}
}

func (s *server) closeChat(ctx context.Context, in *ChatPath) (*reply[Chat], error) {
	return s.updateChat(ctx, *in, func(c *routing.Change, ct *routing.Contact) error {
		if principalOf(ctx).Role == RoleAgent && ct.Phase == routing.Ringing { // It would count as the customer's abandoning.
			return forbidden("an agent closes only a chat that they have accepted")
		}
		return c.CloseChat(ct.Key)
	})
}

func (s *server) rateChat(ctx context.Context, in *chatRequest[ChatRating]) (*reply[Chat], error) {
	note(ctx, "rating", in.Body.Rating)
	return s.updateChat(ctx, in.ChatPath, func(c *routing.Change, ct *routing.Contact) error {
		return c.RateChat(ct.Key, in.Body.Rating, in.Body.Comment)
	})
}

func (s *server) codeChat(ctx context.Context, in *chatRequest[CodeChange]) (*reply[Chat], error) {
	note(ctx, "code", in.Body.Code)
	return s.updateChat(ctx, in.ChatPath, func(c *routing.Change, ct *routing.Contact) error { return c.CodeChat(ct.Key, in.Body.Code) })
}
