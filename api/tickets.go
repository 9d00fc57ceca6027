package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/routing"
	"holdfast/ticket"
)

// A TicketRequest raises a ticket.
type TicketRequest struct {
	Subject     string `json:"subject" maxLength:"200"`
	Description string `json:"description,omitempty" maxLength:"10000"`
	Department  string `json:"department"`
	Contact     string `json:"contact,omitempty" doc:"The key of a contact that is live or has just ended. It gives the customer and the queue."`
	Customer    string `json:"customer,omitempty" maxLength:"128" doc:"Their number or id, where no contact gives one."`
	Assignee    string `json:"assignee,omitempty" doc:"An agent's id."`
}

// A TicketChange leaves alone what it leaves out.
type TicketChange struct {
	Subject    string        `json:"subject,omitempty" maxLength:"200"`
	Department string        `json:"department,omitempty"`
	Status     ticket.Status `json:"status,omitempty" enum:"open,pending,solved,closed"`
	Assignee   *string       `json:"assignee,omitempty" doc:"An agent's id, or empty for nobody."`
	Version    string        `json:"version,omitempty" doc:"Stands in for If-Match."`
}

// A CommentRequest adds to a ticket.
type CommentRequest struct {
	Text string `json:"text" maxLength:"10000"`
}

type ticketSearch struct {
	Scope
	Paging
	Customer   string        `query:"customer" doc:"Their whole number, however it is written, or exactly the id that their chats have."`
	Contact    string        `query:"contact" doc:"The key of a live contact, whose customer is meant."`
	Department string        `query:"department"`
	Status     ticket.Status `query:"status" enum:"open,pending,solved,closed"`
	Assignee   string        `query:"assignee"`
}

type commentRequest struct {
	IDPath
	Body CommentRequest
}

type commentsRequest struct {
	IDPath
	Paging
}

func (s *server) ticketRoutes() {
	s.tickets = ticket.NewRegister()
	route(s, staff, "GET /v1/departments", "list-departments", "List the departments that a ticket may be for", s.listDepartments)
	route(s, staff, "GET /v1/tickets", "list-tickets", "List tickets, newest first", s.listTickets)
	route(s, staff, "POST /v1/tickets", "raise-ticket", "Raise a ticket", s.raiseTicket, created)
	route(s, staff, "GET /v1/tickets/{id}", "get-ticket", "Get a ticket", s.getTicket)
	route(s, staff, "PUT /v1/tickets/{id}", "change-ticket", "Change a ticket's subject, department, status or assignee", s.changeTicket)
	route(s, admins, "DELETE /v1/tickets/{id}", "delete-ticket", "Delete a ticket, with its comments", s.deleteTicket)
	route(s, staff, "GET /v1/tickets/{id}/comments", "list-comments", "List a ticket's comments, oldest first", s.listComments)
	route(s, staff, "POST /v1/tickets/{id}/comments", "comment", "Comment on a ticket", s.comment, created)
}

func (s *server) listDepartments(ctx context.Context, in *listRequest) (*reply[List[routing.Department]], error) {
	var c routing.Config
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) { c = inForce(f) }); err != nil {
		return nil, err
	}
	return page(in.Paging, c.Departments, func(d routing.Department) string { return d.Name }, func(d routing.Department) routing.Department {
		if !principalOf(ctx).seesQueue(d.Queue) {
			d.Queue = ""
		}
		return d
	})
}

func (s *server) listTickets(ctx context.Context, in *ticketSearch) (*reply[List[ticket.Ticket]], error) {
	t, reach, err := s.ticketsOf(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	customer := history.CustomerOf(t.Name(), strings.TrimSpace(in.Customer))
	if in.Contact != "" {
		ct, _, err := s.workedOn(ctx, in.Scope, in.Contact)
		if err != nil {
			return nil, err
		}
		customer = history.CustomerBehind(t.Name(), ct.Key, ct.Chat != nil)
	}
	rows, anybody := t.PeekRows(), in.Customer == "" && in.Contact == ""
	found := s.tickets.Find(t.Name(), rows, func(b ticket.Brief) bool {
		return (anybody || customer != "" && b.Digest == customer) && cmp.Or(in.Department, b.Department) == b.Department &&
			cmp.Or(in.Status, b.Status) == b.Status && cmp.Or(in.Assignee, b.Assignee) == b.Assignee && reach(b)
	})
	return page(in.Paging, found, func(b *ticket.Brief) string { return b.Rank }, func(b *ticket.Brief) ticket.Ticket {
		whole, _ := ticket.Get(rows, b.ID, reach) // It was found in these very rows.
		return whole
	})
}

// checkRouting refuses a department or an assignee that is new to the ticket, and does not exist.
func checkRouting(f *routing.Floor, was, next ticket.Ticket) error {
	c := inForce(f)
	if _, exists := c.Department(next.Department); !exists && (next.Department != was.Department || was.ID == "") {
		return invalid(fmt.Errorf("the configuration has no department %.128q; GET /v1/departments lists them", next.Department))
	}
	if next.Assignee != was.Assignee && next.Assignee != "" && f.Agent(next.Assignee) == nil {
		return invalid(fmt.Errorf("there is no agent %.128q", next.Assignee))
	}
	return nil
}

func (s *server) raiseTicket(ctx context.Context, in *addition[TicketRequest]) (*versioned[ticket.Ticket], error) {
	p, r := principalOf(ctx), in.Body
	t := ticket.Ticket{
		ID: ticket.NewID(), Subject: strings.TrimSpace(r.Subject), Description: r.Description, Department: r.Department,
		Assignee: r.Assignee, Customer: strings.TrimSpace(r.Customer), Contact: r.Contact, RaisedBy: p.actor(),
	}
	if err := filled("subject", t.Subject); err != nil {
		return nil, err
	}
	digest := history.CustomerOf(in.meant(ctx), t.Customer)
	if r.Contact != "" {
		ct, _, err := s.workedOn(ctx, in.Scope, r.Contact)
		if err != nil {
			return nil, err
		}
		// The ticket holds the contact's key, so it must go when that customer is erased.
		if theirs := history.CustomerBehind(in.meant(ctx), ct.Key, ct.Chat != nil); digest == "" {
			digest = theirs
		} else if customerOf(ct) != "" && digest != theirs {
			return nil, invalid(errors.New("the contact is another customer's; give only one of the two"))
		}
		t.Customer, t.Queue = cmp.Or(customerOf(ct), t.Customer), homeQueue(ct)
	}
	aim(ctx, t.ID)
	err := s.transact(ctx, in.Scope, func(tx *acd.Tx) (err error) {
		if err = checkRouting(tx.Floor(), ticket.Ticket{}, t); err == nil {
			t, err = ticket.Raise(tx, t, digest)
		}
		return err
	})
	return &versioned[ticket.Ticket]{etag(t.Version), t}, err
}

func (s *server) getTicket(ctx context.Context, in *IDPath) (*versioned[ticket.Ticket], error) {
	t, reach, err := s.ticketsOf(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	found, err := ticket.Get(t.PeekRows(), in.ID, reach)
	return &versioned[ticket.Ticket]{etag(found.Version), found}, err
}

func (s *server) changeTicket(ctx context.Context, in *revision[TicketChange]) (*versioned[ticket.Ticket], error) {
	t, reach, err := s.ticketsOf(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	var changed ticket.Ticket
	err = t.Transact(ctx, func(tx *acd.Tx) (err error) {
		changed, err = ticket.Edit(tx, in.ID, reach, func(next *ticket.Ticket) error {
			was, c := *next, in.Body
			next.Subject, next.Department = cmp.Or(strings.TrimSpace(c.Subject), was.Subject), cmp.Or(c.Department, was.Department)
			next.Status, next.Assignee = cmp.Or(c.Status, was.Status), *cmp.Or(c.Assignee, &was.Assignee)
			note(ctx, "changed", changedKeys(was, next))
			return cmp.Or(Condition{IfMatch: in.IfMatch}.or(c.Version).check(was.Version), checkRouting(tx.Floor(), was, *next))
		})
		return err
	})
	return &versioned[ticket.Ticket]{etag(changed.Version), changed}, err
}

func (s *server) deleteTicket(ctx context.Context, in *IDPath) (*struct{}, error) {
	return nil, s.transact(ctx, in.Scope, func(tx *acd.Tx) error {
		if ticket.Delete(tx, in.ID) == 0 {
			return ticket.ErrNoTicket
		}
		return nil
	})
}

func (s *server) listComments(ctx context.Context, in *commentsRequest) (*reply[List[ticket.TicketComment]], error) {
	t, reach, err := s.ticketsOf(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	all, err := ticket.Comments(t.PeekRows(), in.ID, reach)
	if err != nil {
		return nil, err
	}
	return page(in.Paging, all, func(c ticket.TicketComment) string { return c.At.UTC().Format(sortableTime) + c.ID }, asItIs)
}

func (s *server) comment(ctx context.Context, in *commentRequest) (*reply[ticket.TicketComment], error) {
	t, reach, err := s.ticketsOf(ctx, in.Scope)
	if err = cmp.Or(err, filled("text", in.Body.Text)); err != nil {
		return nil, err
	}
	var added ticket.TicketComment
	err = t.Transact(ctx, func(tx *acd.Tx) (err error) {
		added, err = ticket.Comment(tx, in.ID, reach, principalOf(ctx).actor(), in.Body.Text)
		return err
	})
	return &reply[ticket.TicketComment]{added}, err
}
