package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/assist"
	"holdfast/routing"
)

// Span is the part of a request that names a stretch of time.
type Span struct {
	From string `query:"from" doc:"A date, or a time such as 2026-03-29T09:00. Without an offset it is in the site's time zone."`
	To   string `query:"to" doc:"The last date, or the time before which to stop."`
}

// PastPaging picks a page of a list that runs from the newest to the oldest.
type PastPaging struct {
	Span
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type searchRequest struct {
	Scope
	PastPaging
	Number   string         `query:"number" maxLength:"200" doc:"As it is written anywhere. Four digits or more also find the numbers that end in them."`
	Customer string         `query:"customer" maxLength:"300" doc:"One customer's calls and chats: their whole number, or exactly the id that their chats have."`
	Medium   history.Medium `query:"medium" enum:"call,chat"`
	Agent    string         `query:"agent" doc:"Who talked to the caller."`
	Queue    string         `query:"queue"`
	Outcome  string         `query:"outcome" enum:"completed,abandoned,timed_out,queue_closed,overflowed,moved,exited,callback,unreached,transferred,self_served,lost" doc:"Of any visit."`
}

// An ErasureRequest names a customer, in one of two ways.
type ErasureRequest struct {
	Number   string `json:"number,omitempty" maxLength:"200" doc:"The whole number. Spaces, dashes, a plus and leading zeros make no difference."`
	Customer string `json:"customer,omitempty" maxLength:"300" doc:"The id that their chats have, or the key of an anonymous chat."`
}

// An Erasure says what was removed.
type Erasure struct {
	history.Erasure
	Tickets int `json:"tickets" doc:"How many were deleted, with their comments."`
	Jobs    int `json:"jobs" doc:"How many of the model's were deleted."`
}

type erasureRequest struct {
	Scope
	Body ErasureRequest
}

type auditRequest struct {
	Scope
	PastPaging
	Actor  string `query:"actor"`
	Action string `query:"action"`
	Target string `query:"target"`
}

func (s *server) historyRoutes() {
	route(s, everyRole, "GET /v1/history/contacts", "search-history", "Find past contacts, newest first. An agent gets those of a customer whom they are serving", s.searchHistory)
	route(s, everyRole, "GET /v1/history/contacts/{key}", "get-past-contact", "Get a past contact, with its timeline and any transcript", s.getPastContact)
	route(s, supervisors, "GET /v1/history/contacts/{key}/recording", "play-recording", "Play a recording", (&player{server: s, audited: map[listen]time.Time{}}).play, answers("audio/*"))
	route(s, admins, "POST /v1/history/erasures", "erase-customer", "Erase one customer's number or id, name, recordings and messages", s.eraseCustomer)
	route(s, admins, "GET /v1/audit", "list-audit", "List who changed or listened to what, newest first", s.listAudit)
}

// answers describes a route whose body is not JSON.
func answers(mediaType string) func(*huma.Operation) {
	return func(op *huma.Operation) {
		op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: "string"}}}}}
	}
}

// historyProblem returns nil for an error that is not history's.
func (s *server) historyProblem(err error) error {
	switch {
	case errors.Is(err, history.ErrUnavailable):
		if !errors.Is(err, context.Canceled) {
			s.Log.Warn("history could not answer", zap.Error(err))
		}
		return huma.Error503ServiceUnavailable(history.ErrUnavailable.Error() + "; calls are routed as usual")
	case isAny(err, history.ErrNewerFormat, history.ErrUnwritten):
		return huma.Error503ServiceUnavailable(err.Error())
	case errors.Is(err, history.ErrNoFile): // The rest names this machine's folders.
		return huma.Error404NotFound(history.ErrNoFile.Error())
	case isAny(err, history.ErrNoContact, history.ErrNotRecorded, history.ErrNoFolder):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, routing.ErrCustomerLive):
		return huma.Error409Conflict(err.Error())
	case isAny(err, history.ErrPeriod, history.ErrCursor):
		return invalid(err)
	}
	return nil
}

// A past is the part of history that a request may read.
type past struct {
	history.Scope
	tenant *acd.Tenant
	config *routing.Config
}

// past narrows the principal's queues to one, if that is named. It needs no store, so history can be read during an outage.
func (s *server) past(ctx context.Context, in Scope, queue string) (past, error) {
	t, err := s.findTenant(ctx, in)
	if err != nil {
		return past{}, err
	}
	p := principalOf(ctx)
	scope := history.Scope{Tenant: t.Name(), Queues: p.Queues, Unmonitored: p.Role == RoleAgent, Wordless: p.Role == RoleReadOnly}
	if queue != "" {
		if err := p.needQueue(queue); err != nil {
			return past{}, err
		}
		scope.Queues = []string{queue}
	}
	if s.History == nil {
		return past{}, huma.Error503ServiceUnavailable("history is off: processes that share a Redis must share a history database too, so give the api and analytics roles the same --database")
	}
	return past{scope, t, cmp.Or(t.Config(), &routing.Config{})}, nil
}

func (in PastPaging) page(p past) (page history.Page, err error) {
	page.Cursor, page.Limit = in.Cursor, in.Limit
	if page.From, err = history.ParseTime(in.From, p.config.Site.Location(), false); err == nil {
		page.To, err = history.ParseTime(in.To, p.config.Site.Location(), true)
	}
	if err == nil && !page.To.IsZero() && !page.From.Before(page.To) {
		err = huma.Error422UnprocessableEntity("the period must end after it starts")
	}
	return page, err
}

// A served is a live contact whose customer's history an agent may read. Withheld numbers are no customer.
type served struct{ key, customer string }

// current returns the call that an agent is rung for, talks to or is wrapping up, and then the chats that they hold.
func (p past) current(ctx context.Context) (all []served, err error) {
	add := func(key string, chat bool) {
		all = append(all, served{key, history.CustomerBehind(p.Tenant, key, chat)})
	}
	err = p.tenant.View(ctx, func(f *routing.Floor) {
		a := f.Agent(principalOf(ctx).Agent)
		switch {
		case a == nil:
			return
		case a.Contact != "":
			// An agent can ask to call any number, and need not let it ring.
			if ct := f.Contact(a.Contact); ct != nil && (!ct.Outbound || !ct.AnsweredAt.IsZero()) {
				add(a.Contact, false)
			}
		case a.Activity == routing.WrappingUp && a.Last != nil:
			add(a.Last.Key, false)
		}
		for _, held := range a.Chats.Held {
			add(held.Key, true)
		}
	})
	if err == nil && all == nil {
		err = errNotTheirCaller
	}
	return all, err
}

var errNotTheirCaller = forbidden("an agent may see only the history of the customers whom they are serving")

func (s *server) searchHistory(ctx context.Context, in *searchRequest) (*reply[List[history.PastContact]], error) {
	p, err := s.past(ctx, in.Scope, in.Queue)
	if err != nil {
		return nil, err
	}
	search := history.Search{Scope: p.Scope, Number: in.Number, Customer: history.CustomerOf(p.Tenant, in.Customer), Agent: in.Agent, Outcome: in.Outcome, Medium: in.Medium}
	if search.Page, err = in.page(p); err != nil {
		return nil, err
	}
	one := in.Customer != ""
	if principalOf(ctx).Role == RoleAgent {
		theirs, err := p.current(ctx)
		named := cmp.Or(in.Customer, in.Number)
		i := slices.IndexFunc(theirs, func(s served) bool {
			return named == "" || named == history.CallerOf(s.key) || s.customer != "" && s.customer == history.CustomerOf(p.Tenant, named)
		})
		if i < 0 {
			return nil, cmp.Or(err, errNotTheirCaller)
		}
		search.Number, search.Customer, one = "", theirs[i].customer, true
	}
	if one && search.Customer == "" {
		return list([]history.PastContact{}, "", nil)
	}
	return list(s.History.Contacts(ctx, search))
}

func list[T any](items []T, next string, err error) (*reply[List[T]], error) {
	return &reply[List[T]]{List[T]{items, next}}, err
}

func (s *server) getPastContact(ctx context.Context, in *ContactPath) (*reply[*history.PastContact], error) {
	p, err := s.past(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	// A key does not tell a chat from a call, whose caller may have any name but is a customer only by number.
	mayBeCall := true
	if principalOf(ctx).Role == RoleAgent {
		theirs, err := p.current(ctx)
		allowed := func(chat bool) bool {
			customer := history.CustomerBehind(p.Tenant, in.Key, chat)
			return slices.ContainsFunc(theirs, func(s served) bool { return s.key == in.Key || customer != "" && s.customer == customer })
		}
		if mayBeCall = allowed(false); !mayBeCall && !allowed(true) {
			return nil, cmp.Or(err, errNotTheirCaller)
		}
	}
	contact, err := s.History.Contact(ctx, p.Scope, in.Key)
	switch {
	case err != nil:
		return nil, err
	case contact.Medium == history.OfCalls && !mayBeCall:
		return nil, errNotTheirCaller
	case len(contact.Messages) > 0 && principalOf(ctx).Role != RoleAgent:
		err = s.auditReading(ctx, contact.ChatID)
	}
	return &reply[*history.PastContact]{contact}, err
}

func (s *server) eraseCustomer(ctx context.Context, in *erasureRequest) (*reply[Erasure], error) {
	p, err := s.past(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	id := cmp.Or(in.Body.Customer, in.Body.Number)
	customer := history.CustomerOf(p.Tenant, id)
	if customer == "" || in.Body.Number != "" && (in.Body.Customer != "" || history.Customer(p.Tenant, id) == "") {
		return nil, huma.Error422UnprocessableEntity("give either one customer's number, of 3 to 20 digits, or a chat's customer")
	}
	aim(ctx, customer)
	done, err := s.History.Erase(ctx, p.Tenant, id, func() (time.Time, error) { return history.Publish(ctx, p.tenant, id) })
	if err != nil {
		return nil, err
	}
	if s.EraseReplies != nil {
		if err := s.EraseReplies(ctx, p.tenant, func(id string) bool { return history.CustomerOf(p.Tenant, id) == customer }); err != nil {
			return nil, err
		}
	}
	jobs, err := assist.Erase(ctx, p.tenant, customer)
	if err != nil {
		return nil, err
	}
	tickets, err := s.tickets.Erase(ctx, p.tenant, customer)
	return &reply[Erasure]{Erasure{done, tickets, jobs}}, err
}

func (s *server) listAudit(ctx context.Context, in *auditRequest) (*reply[List[history.AuditEntry]], error) {
	p, err := s.past(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	page, err := in.page(p)
	if err != nil {
		return nil, err
	}
	return list(s.History.Audit(ctx, history.AuditSearch{Tenant: p.Tenant, Page: page, Actor: in.Actor, Action: in.Action, Target: in.Target}))
}
