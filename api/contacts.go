package api

import (
	"context"
	"slices"
	"time"

	"holdfast/routing"
)

// sortableTime has a fixed width, so that texts order as their times do.
const sortableTime = "20060102150405.000000000"

// A Contact is a live call.
type Contact struct {
	Key         string        `json:"key"`
	Caller      string        `json:"caller"`
	CallerName  string        `json:"caller_name"`
	Dialled     string        `json:"dialled"`
	Queue       string        `json:"queue" doc:"Empty in the menu."`
	State       routing.Phase `json:"state" enum:"menu,waiting,ringing,talking"`
	Agent       string        `json:"agent" doc:"Empty unless ringing or talking."`
	Round       int           `json:"round" doc:"How many offers there have been."`
	ArrivedAt   time.Time     `json:"arrived_at"`
	JoinedAt    time.Time     `json:"joined_at,omitzero" doc:"When the caller joined the queue, which is their rank."`
	WaitSeconds float64       `json:"wait_seconds" doc:"Time in the queue until the answer, or until now."`
	Node        string        `json:"node" doc:"The node that took the call last."`
	Switch      string        `json:"switch"`
}

type contactsRequest struct {
	Scope
	Paging
	Queue string `query:"queue" doc:"Only this queue's contacts, in the order in which they joined it."`
}

type contactRequest struct {
	Scope
	Key string `path:"key" doc:"The contact's key, percent-encoded."`
}

func presentContact(ct *routing.Contact, now time.Time) Contact {
	out := Contact{
		Key: ct.Key, Caller: ct.Caller, CallerName: ct.CallerName, Dialled: ct.Dialled, Queue: ct.Queue, State: ct.Phase,
		Round: ct.Round, ArrivedAt: ct.ArrivedAt, JoinedAt: ct.JoinedAt, Node: ct.Owner.Node, Switch: ct.Switch,
	}
	if ct.Offer != nil {
		out.Agent = ct.Offer.Agent
	}
	if ct.Phase == routing.Talking {
		now = ct.AnsweredAt
	}
	if ct.Phase != routing.InMenu {
		out.WaitSeconds = max(0, now.Sub(ct.JoinedAt)).Seconds()
	}
	return out
}

func (s *server) contactRoutes() {
	route(s, "GET /v1/contacts", "list-contacts", "List the live contacts, oldest first", s.listContacts)
	route(s, "GET /v1/contacts/{key}", "get-contact", "Get a live contact", s.getContact)
}

func (s *server) listContacts(ctx context.Context, in *contactsRequest) (*reply[List[Contact]], error) {
	var contacts []*routing.Contact
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { contacts = slices.Collect(f.Contacts()) })
	if err != nil {
		return nil, err
	}
	contacts = slices.DeleteFunc(contacts, func(ct *routing.Contact) bool { return in.Queue != "" && ct.Queue != in.Queue })
	// Neither time changes while a contact is in the list, so paging shows nobody twice.
	rank := func(ct *routing.Contact) string {
		since := ct.ArrivedAt
		if in.Queue != "" {
			since = ct.JoinedAt
		}
		return since.UTC().Format(sortableTime) + ct.Key
	}
	now := t.Now()
	return page(in.Paging, contacts, rank, func(ct *routing.Contact) Contact { return presentContact(ct, now) })
}

func (s *server) getContact(ctx context.Context, in *contactRequest) (*reply[Contact], error) {
	var ct *routing.Contact
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { ct = f.Contact(in.Key) })
	if err != nil {
		return nil, err
	}
	if ct == nil || ct.Phase == routing.Ended {
		return nil, routing.ErrNoContact
	}
	return &reply[Contact]{presentContact(ct, t.Now())}, nil
}
