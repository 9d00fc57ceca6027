package history

import (
	"context"
	"errors"
	"time"

	"holdfast/analytics/database"
)

// ErrNoContact means that history has no such contact, or none that is in scope.
var ErrNoContact = errors.New("history has no such contact")

// A Search finds the contacts that meet all that it names.
type Search struct {
	Scope
	Page
	// Number is as a person typed it, and also finds longer numbers that end in it. Customer finds only the one.
	Number, Customer string
	// Agent talked to the caller. Outcome is that of any visit.
	Agent, Outcome string
	// Medium is empty for both.
	Medium Medium
}

// Contacts lists contacts by when they arrived, and returns the next page's cursor.
func (db *DB) Contacts(ctx context.Context, s Search) (contacts []PastContact, next string, err error) {
	var tags [][]string // A contact has one of each list. The rarest comes first.
	if s.Agent != "" {
		tags = append(tags, []string{agentTag(s.Agent)})
	}
	if s.Outcome != "" {
		tags = append(tags, []string{outcomeTag(s.Outcome)})
	}
	if len(s.Queues) > 0 {
		tags = append(tags, nil)
		for _, queue := range s.Queues {
			tags[len(tags)-1] = append(tags[len(tags)-1], queueTag(queue))
		}
	}
	if s.Medium == OfChats {
		tags = append(tags, []string{everyChatTag})
	}
	var w database.Where
	from, at, id := "contacts c", "c.arrived", "c.id"
	w.Add("c.tenant = ?", s.Tenant)
	if s.Number != "" || s.Customer != "" {
		at = "c.arrived + 0" // Or the planner would walk every contact, for the sake of their order.
	} else if len(tags) > 0 && len(tags[0]) == 1 {
		from, at, id = "tags t CROSS JOIN contacts c", "t.at", "t.id"
		w.Add("t.tenant = c.tenant AND t.id = c.id AND t.tenant = ? AND t.tag = ?", s.Tenant, tags[0][0])
		tags = tags[1:]
	}
	if s.Number != "" {
		condition, args := endingIn(s.Number)
		w.Add(condition, args...)
	}
	if s.Customer != "" {
		w.Add("c.customer = ?", s.Customer)
	}
	tagged := "EXISTS (SELECT 1 FROM tags o WHERE o.tenant = c.tenant AND o.at = " + at + " AND o.id = " + id + " AND o.tag IN "
	for _, list := range tags {
		w.Add(tagged+database.Placeholders(len(list))+")", database.Values(list)...)
	}
	if s.Medium == OfCalls {
		w.Add("NOT "+tagged+"(?))", everyChatTag)
	}
	rest, err := w.Page(s.Page, at, id)
	if err != nil {
		return nil, "", err
	}
	contacts = []PastContact{}
	var p database.Pager
	var text []byte
	err = db.view(ctx, func(t *tx) error {
		return t.Each([]any{&p.At, &p.ID, &text}, func() {
			if j := db.decodeJournal(text); p.Fits(s.Limit) && j != nil {
				if c := j.present(s.Scope, false); c != nil {
					contacts = append(contacts, *c)
				}
			}
		}, "SELECT c.arrived, c.id, c.journal FROM "+from+rest, w.Args...)
	})
	return contacts, p.Next, err
}

func (db *DB) journal(ctx context.Context, tenant, key string) (j *journal, err error) {
	var text []byte
	err = db.view(ctx, func(t *tx) error {
		return t.Each([]any{&text}, func() { j = db.decodeJournal(text) }, "SELECT journal FROM contacts WHERE tenant = ? AND id = ?", tenant, idOf(key))
	})
	// An erased contact's old key finds its row, and must not tie the number to it.
	if err == nil && (j == nil || j.Key != key) {
		err = ErrNoContact
	}
	return j, err
}

// Contact returns one contact, with its timeline and any transcript.
func (db *DB) Contact(ctx context.Context, s Scope, key string) (*PastContact, error) {
	j, err := db.journal(ctx, s.Tenant, key)
	if err != nil {
		return nil, err
	}
	return db.show(ctx, s, j)
}

func (db *DB) show(ctx context.Context, s Scope, j *journal) (c *PastContact, err error) {
	if c = j.present(s, true); c == nil {
		return nil, ErrNoContact
	}
	if j.Chat && !s.Wordless {
		c.Comment = j.Comment
		err = db.view(ctx, func(t *tx) (err error) {
			c.Messages, err = t.transcript(s, j)
			return err
		})
	}
	return c, err
}

// An UnreturnedCall is the last time that a customer hung up in a queue, if they have talked to nobody since.
type UnreturnedCall struct {
	Key         string    `json:"key"`
	Caller      string    `json:"caller"`
	CallerName  string    `json:"caller_name"`
	Queue       string    `json:"queue"`
	AbandonedAt time.Time `json:"abandoned_at"`
	WaitSeconds float64   `json:"wait_seconds"`
	Abandons    int       `json:"abandons" doc:"How often they have hung up in the period, since they last talked to anyone."`
}

// Unreturned lists the customers who gave up in a period, once each, and returns the next page's cursor.
func (db *DB) Unreturned(ctx context.Context, s Scope, page Page) (calls []UnreturnedCall, next string, err error) {
	const theirs = "FROM contacts o WHERE o.tenant = c.tenant AND o.customer = c.customer AND "
	inScope, queues := func(string) string { return "" }, database.Values(s.Queues)
	if len(queues) > 0 {
		inScope = func(table string) string { return " AND " + table + ".queue IN " + database.Placeholders(len(queues)) }
	}
	var w database.Where
	w.Args = append([]any{micro(page.From)}, queues...)
	count := "(SELECT count(*) " + theirs + "o.gave_up >= ? AND o.gave_up <= c.gave_up" + inScope("o") +
		" AND o.gave_up > (SELECT max(o.talked) " + theirs + "TRUE))"
	w.Add("c.tenant = ? AND c.gave_up > 0"+inScope("c"), append([]any{s.Tenant}, queues...)...)
	w.Add("NOT EXISTS (SELECT 1 " + theirs + "o.talked >= c.gave_up)")
	w.Add("NOT EXISTS (SELECT 1 "+theirs+"(o.gave_up, o.id) > (c.gave_up, c.id) AND o.gave_up < ?"+inScope("o")+")", append([]any{micro(page.To)}, queues...)...)
	rest, err := w.Page(page, "c.gave_up", "c.id")
	if err != nil {
		return nil, "", err
	}
	calls = []UnreturnedCall{}
	var p database.Pager
	var text []byte
	var abandons int
	err = db.view(ctx, func(t *tx) error {
		return t.Each([]any{&p.At, &p.ID, &text, &abandons}, func() {
			if j := db.decodeJournal(text); p.Fits(page.Limit) && j != nil {
				last := &j.Visits[len(j.Visits)-1]
				calls = append(calls, UnreturnedCall{j.Key, j.Caller, j.CallerName, last.Queue, moment(p.At), seconds(last.wait()), abandons})
			}
		}, "SELECT c.gave_up, c.id, c.journal, "+count+" FROM contacts c"+rest, w.Args...)
	})
	return calls, p.Next, err
}
