package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// sortableTime has a fixed width, so that texts order as their times do.
const sortableTime = "20060102150405.000000000"

// A Contact is a live call or chat.
type Contact struct {
	Key         string        `json:"key"`
	Medium      string        `json:"medium" enum:"call,chat"`
	ChatID      string        `json:"chat_id,omitempty" doc:"A chat's id, for /v1/chats."`
	Caller      string        `json:"caller" doc:"The number, or a chat's customer."`
	CallerName  string        `json:"caller_name"`
	Dialled     string        `json:"dialled"`
	Queue       string        `json:"queue" doc:"Empty in the menu."`
	State       routing.Phase `json:"state" enum:"menu,waiting,ringing,talking,ended" doc:"Only the answer to a transfer can be ended."`
	Agent       string        `json:"agent" doc:"The serving agent, or the only one being rung."`
	Round       int           `json:"round" doc:"How many offers there have been."`
	ArrivedAt   time.Time     `json:"arrived_at"`
	JoinedAt    time.Time     `json:"joined_at,omitzero" doc:"When the caller joined the queue."`
	AnsweredAt  time.Time     `json:"answered_at,omitzero"`
	WaitSeconds float64       `json:"wait_seconds" doc:"Time in the queue until the answer, or until now."`
	Node        string        `json:"node" doc:"The node that took the call last."`
	Switch      string        `json:"switch"`

	Class           string  `json:"class"`
	PrioritySeconds float64 `json:"priority_seconds" doc:"How much earlier than joined_at the caller counts as having joined."`
	Callback        bool    `json:"callback" doc:"The contact holds the place of a caller who is to be called back."`
	Outbound        bool    `json:"outbound" doc:"An agent asked for this call to the customer."`
	MovingTo        string  `json:"moving_to,omitempty" doc:"The queue that a supervisor has asked for the caller to be put in."`
	Offers          []Offer `json:"offers" nullable:"false" doc:"Everyone who is being rung for the contact, or is on its call."`
	Held            bool    `json:"held"`
	Recording       string  `json:"recording" doc:"The path on the switch, or empty."`
	RecordingPaused bool    `json:"recording_paused"`
	Pending         bool    `json:"pending" doc:"The switch has yet to carry out a hold, a change to the recording or a transfer."`
}

// An Offer is one agent's part in a contact.
type Offer struct {
	Agent    string       `json:"agent"`
	Role     routing.Role `json:"role" doc:"consult, listen, whisper or barge; empty for an agent who serves the caller."`
	Answered bool         `json:"answered"`
}

// A PriorityChange replaces all the priority that a contact has.
type PriorityChange struct {
	Seconds float64 `json:"seconds" minimum:"-86400" maximum:"86400"`
}

type contactsRequest struct {
	Scope
	Paging
	Queue string `query:"queue" doc:"Only this queue's contacts, by rank."`
}

// ContactPath is the part of a request that names a contact.
type ContactPath struct {
	Scope
	Key string `path:"key" doc:"The contact's key, percent-encoded."`
}

type contactRequest[T any] struct {
	ContactPath
	Body T
}

func presentContact(ct *routing.Contact, now time.Time) Contact {
	out := Contact{
		Key: ct.Key, Medium: "call", Caller: ct.Caller, CallerName: ct.CallerName, Dialled: ct.Dialled, Queue: ct.Queue, State: ct.Phase,
		Round: ct.Round, ArrivedAt: ct.ArrivedAt, JoinedAt: ct.JoinedAt, Node: ct.Owner.Node, Switch: ct.Switch,
		Class: ct.Class, Callback: ct.Callback != nil && !ct.Outbound, Outbound: ct.Outbound, MovingTo: ct.Move.Queue, AnsweredAt: ct.AnsweredAt,
		Offers: []Offer{}, Held: ct.Done.Held, Recording: ct.Recording, RecordingPaused: ct.Done.RecordingPaused,
		Pending: ct.Phase == routing.Talking && ct.Wish != routing.Wish{Handling: ct.Done},
	}
	if ct.Chat != nil {
		out.Medium, out.ChatID = "chat", ct.Channel
	}
	for _, o := range ct.Offers {
		out.Offers = append(out.Offers, Offer{Agent: o.Agent, Role: o.Role, Answered: !o.AnsweredAt.IsZero()})
	}
	if serving, served := ct.Serving(); served {
		out.Agent = serving.Agent
	} else if len(ct.Offers) == 1 {
		out.Agent = ct.Offers[0].Agent
	}
	if !ct.AnsweredAt.IsZero() {
		now = ct.AnsweredAt
	}
	if ct.Queue != "" {
		out.WaitSeconds = max(0, now.Sub(ct.JoinedAt)).Seconds()
	}
	if !ct.Rank.IsZero() {
		out.PrioritySeconds = ct.JoinedAt.Sub(ct.Rank).Seconds()
	}
	return out
}

func (s *server) contactRoutes() {
	route(s, everyRole, "GET /v1/contacts", "list-contacts", "List the live contacts, oldest first", s.listContacts)
	route(s, everyRole, "GET /v1/contacts/{key}", "get-contact", "Get a live contact", s.getContact)
	route(s, watchers, "GET /v1/contacts/{key}/explain", "explain", "Say why a contact is still waiting", s.explain)
	route(s, supervisors, "PUT /v1/contacts/{key}/priority", "prioritise", "Move a waiting contact up or down its queue", s.prioritise)
}

func (s *server) listContacts(ctx context.Context, in *contactsRequest) (*reply[List[Contact]], error) {
	var contacts []*routing.Contact
	var v sight
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { contacts, v = slices.Collect(f.Contacts()), principalOf(ctx).sight(f) })
	if err != nil {
		return nil, err
	}
	contacts = slices.DeleteFunc(contacts, func(ct *routing.Contact) bool { return in.Queue != "" && ct.Queue != in.Queue || !v.seesContact(ct) })
	// Only a change of priority moves a contact, so paging shows nobody else twice.
	rank := func(ct *routing.Contact) string {
		since := ct.ArrivedAt
		if in.Queue != "" {
			since = ct.Rank
		}
		return since.UTC().Format(sortableTime) + ct.Key
	}
	now := t.Now()
	return page(in.Paging, contacts, rank, func(ct *routing.Contact) Contact { return presentContact(v.unwatched(ct), now) })
}

func (s *server) getContact(ctx context.Context, in *ContactPath) (*reply[Contact], error) {
	var ct *routing.Contact
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { ct = principalOf(ctx).sight(f).contact(f.Contact(in.Key)) })
	if err != nil {
		return nil, err
	}
	if ct == nil || ct.Phase == routing.Ended {
		return nil, routing.ErrNoContact
	}
	return &reply[Contact]{presentContact(ct, t.Now())}, nil
}

func (s *server) prioritise(ctx context.Context, in *contactRequest[PriorityChange]) (*reply[Contact], error) {
	note(ctx, "seconds", in.Body.Seconds)
	return s.updateContact(ctx, in.ContactPath, func(c *routing.Change) error { return c.Prioritise(in.Key, seconds(in.Body.Seconds)) })
}

func (s *server) updateContact(ctx context.Context, in ContactPath, change func(*routing.Change) error) (*reply[Contact], error) {
	t, ct, err := s.changeContact(ctx, in, change)
	if err != nil {
		return nil, err
	}
	return &reply[Contact]{presentContact(principalOf(ctx).unwatched(ct), t.Now())}, nil
}

// changeContact returns the contact as this change left it, whatever the worker has done since.
func (s *server) changeContact(ctx context.Context, in ContactPath, change func(*routing.Change) error) (t *acd.Tenant, ct *routing.Contact, err error) {
	t, err = s.update(ctx, in.Scope, func(c *routing.Change) error {
		if err := principalOf(ctx).needContact(c.Floor(), in.Key); err != nil {
			return err
		}
		err := change(c)
		ct = cmp.Or(c.Contacts[in.Key], c.Floor().Contact(in.Key))
		return err
	})
	return t, ct, err
}
