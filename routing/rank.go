package routing

import (
	"errors"
	"time"
)

// ErrNotWaiting means that a contact is not in a queue just now.
var ErrNotWaiting = errors.New("the contact is not waiting in a queue")

const (
	// MaxPriority bounds the time that is added to a wait, or taken from it.
	MaxPriority = 24 * time.Hour
	// transferWait is how long a caller who was sent to a busy agent waits for them.
	transferWait = time.Minute
)

func bounded(priority time.Duration) time.Duration {
	return min(max(priority, -MaxPriority), MaxPriority)
}

// rank returns when a call counts as having joined. Priority only shifts that by a
// bounded time, so whoever waits long enough outranks every later arrival.
func (q *Queue) rank(call *Call) time.Time {
	from := call.JoinedAt
	if q.CountMenuTime {
		from = call.ArrivedAt
	}
	return from.Add(-bounded(q.Priority + q.Classes[call.Class].Priority + bounded(call.Priority)))
}

// ownPriority is all of a contact's head start that its queue did not give.
func (c *Contact) ownPriority(q *Queue) time.Duration {
	return bounded(c.JoinedAt.Sub(c.Rank) - q.Priority - q.Classes[c.Class].Priority)
}

// join puts a contact into its queue.
func (c *Change) join(ct *Contact) {
	q := c.queue(ct.Queue)
	ct.Phase, ct.AsOf, ct.Rank = Waiting, c.now, q.rank(&ct.Call)
	c.resume(ct, q)

	customer, _ := c.customer(ct.Caller)
	needs, _ := q.needs(&ct.Call, 0)
	if a, err := c.present(ct.Agent); err == nil && c.floor.index.atWork(&a, ct.Chat != nil) {
		ct.KeptFor, ct.KeptUntil = a.ID, ct.JoinedAt.Add(transferWait)
	} else if a, err := c.present(customer.Agent); err == nil && q.LastAgent > 0 && ct.Visit == 1 && c.floor.index.atWork(&a, ct.Chat != nil) && a.Skills.Meet(needs) {
		ct.KeptFor, ct.KeptUntil = a.ID, ct.JoinedAt.Add(q.LastAgent)
	}
	c.saveContact(ct, ContactQueued, ct.JoinedAt, nil, "")
}

// reclassify takes a class that the site's lookup gave after the caller had joined. A place that
// was resumed, or given by a supervisor, gains nothing on top: redialling must not pile up priority.
func (c *Change) reclassify(ct *Contact, class string) {
	q := c.queue(ct.Queue)
	plain := ct.Rank.Equal(q.rank(&ct.Call))
	ct.Class = class
	if rank := q.rank(&ct.Call); plain || rank.Before(ct.Rank) {
		ct.Rank = rank
	}
	c.saveContact(ct, ContactReranked, c.now, nil, "")
}

// Prioritise has a waiting contact count as if it had joined this much earlier than it did.
func (c *Change) Prioritise(key string, priority time.Duration) error {
	ct, known := c.contact(key)
	switch {
	case !known || ct.Phase == Ended:
		return ErrNoContact
	case !ct.inLine():
		return ErrNotWaiting
	}
	if rank := ct.JoinedAt.Add(-bounded(priority)); !rank.Equal(ct.Rank) {
		ct.Rank = rank
		c.saveContact(&ct, ContactReranked, c.now, nil, "")
	}
	return nil
}
