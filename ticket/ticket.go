// Package ticket keeps the follow-up work that is raised for departments.
//
// Tickets and their comments are rows of the shared store, so each change commits
// with its event, and a process puts back what a failover loses. A comment is a row
// of its own, and ids are random, so that putting one back overwrites no other.
package ticket

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// The types of event.
const (
	Raised    = "ticket.raised"
	Changed   = "ticket.changed"
	Commented = "ticket.commented"
	Deleted   = "ticket.deleted"
)

// MaxComments bounds one ticket's.
const MaxComments = 500

// ErrNoTicket means that the tenant has no ticket with that id.
var ErrNoTicket = errors.New("no such ticket")

// The limits are on what every process holds in memory, and loads again after a failover.
var (
	tickets  = acd.Table[record]{Name: "ticket", Limit: 100_000, MiB: 64}
	comments = acd.Table[TicketComment]{Name: "ticket comment", Limit: 200_000, MiB: 64}
)

// A Status is how far a ticket has got.
type Status string

// The statuses.
const (
	Open    Status = "open"
	Pending Status = "pending"
	Solved  Status = "solved"
	Closed  Status = "closed"
)

// A Ticket is one piece of work for a department.
type Ticket struct {
	ID          string    `json:"id"`
	Subject     string    `json:"subject"`
	Description string    `json:"description"`
	Department  string    `json:"department"`
	Status      Status    `json:"status" enum:"open,pending,solved,closed"`
	Assignee    string    `json:"assignee" doc:"An agent's id, or empty."`
	Customer    string    `json:"customer" doc:"Their number or id, or empty."`
	Contact     string    `json:"contact" doc:"The key of the contact that it was raised from, or empty."`
	Queue       string    `json:"queue" doc:"That contact's queue."`
	RaisedBy    string    `json:"raised_by"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at" doc:"Of the last change or comment."`
	Version     string    `json:"version" doc:"For If-Match. A comment leaves it as it is."`
}

// A record is a ticket as it is stored.
type record struct {
	Ticket
	// Digest stands for the customer, however their number is written. It is empty for nobody.
	Digest string `json:"digest,omitempty"`
}

// A TicketComment is never edited.
type TicketComment struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
}

// EventData is the data of a ticket's event: the ticket as it now is, unless it has been deleted.
type EventData struct {
	ID      string         `json:"id"`
	Ticket  *Ticket        `json:"ticket,omitempty"`
	Comment *TicketComment `json:"comment,omitempty"`
}

func announce(tx *acd.Tx, kind string, data EventData) {
	tx.Events = append(tx.Events, routing.Event{Type: kind, Subject: data.ID, Time: tx.Rows.Now(), Data: data})
}

// NewID returns an id that is short enough to read out.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Raise stores a new ticket for the customer whom a digest stands for.
func Raise(tx *acd.Tx, t Ticket, digest string) (Ticket, error) {
	if _, taken := tickets.Get(tx.Rows, t.ID); taken {
		return t, fmt.Errorf("the id %s is taken", t.ID)
	}
	t.Status, t.CreatedAt, t.UpdatedAt, t.Version = Open, tx.Rows.Now(), tx.Rows.Now(), NewID()
	announce(tx, Raised, EventData{ID: t.ID, Ticket: &t})
	return t, tickets.Put(tx, t.ID, record{t, digest})
}

// A Filter says which tickets someone may reach. To them, the others do not exist.
type Filter func(Brief) bool

func find(rows acd.Rows, id string, reach Filter) (record, error) {
	if r, found := tickets.Get(rows, id); found && reach(r.brief()) {
		return r, nil
	}
	return record{}, ErrNoTicket
}

// Get returns a ticket.
func Get(rows acd.Rows, id string, reach Filter) (Ticket, error) {
	r, err := find(rows, id, reach)
	return r.Ticket, err
}

// Edit stores what edit makes of a ticket, if that differs.
func Edit(tx *acd.Tx, id string, reach Filter, edit func(*Ticket) error) (Ticket, error) {
	r, err := find(tx.Rows, id, reach)
	was := r.Ticket
	if err == nil {
		err = edit(&r.Ticket)
	}
	if err != nil || r.Ticket == was {
		return was, err
	}
	r.UpdatedAt, r.Version = tx.Rows.Now(), NewID()
	announce(tx, Changed, EventData{ID: id, Ticket: &r.Ticket})
	return r.Ticket, tickets.Put(tx, id, r)
}

// Comment adds to a ticket. It writes the ticket too, and so conflicts with its deletion.
func Comment(tx *acd.Tx, id string, reach Filter, author, text string) (TicketComment, error) {
	r, err := find(tx.Rows, id, reach)
	if err != nil {
		return TicketComment{}, err
	}
	if len(slices.Collect(comments.Keys(tx.Rows, id+"/"))) >= MaxComments {
		return TicketComment{}, fmt.Errorf("%w: a ticket has at most %d comments", acd.ErrTableFull, MaxComments)
	}
	// Processes' clocks differ a little, and an answer must not come before its question.
	r.UpdatedAt = slices.MaxFunc([]time.Time{tx.Rows.Now(), r.UpdatedAt.Add(time.Microsecond)}, time.Time.Compare)
	c := TicketComment{ID: NewID(), Author: author, Text: text, At: r.UpdatedAt}
	announce(tx, Commented, EventData{ID: id, Ticket: &r.Ticket, Comment: &c})
	return c, errors.Join(comments.Put(tx, id+"/"+c.ID, c), tickets.Put(tx, id, r))
}

// Comments returns a ticket's comments, in no order.
func Comments(rows acd.Rows, id string, reach Filter) (all []TicketComment, err error) {
	if _, err := find(rows, id, reach); err != nil {
		return nil, err
	}
	for _, c := range comments.All(rows, id+"/") {
		all = append(all, c)
	}
	return all, nil
}

// Delete removes a ticket with its comments, and returns how many rows that was.
func Delete(tx *acd.Tx, id string) (rows int) {
	if !tickets.Delete(tx, id) {
		return 0
	}
	for key := range comments.Keys(tx.Rows, id+"/") {
		comments.Delete(tx, key)
		rows++
	}
	announce(tx, Deleted, EventData{ID: id})
	return rows + 1
}
