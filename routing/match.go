package routing

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/btree"
)

// Dispatch offers waiting contacts to free agents, up to limit offers. The
// best-ranked contact that any free agent may take goes first. newID names each offer.
func (f *Floor) Dispatch(now time.Time, limit int, newID func() string) *Change {
	c, x := f.Begin(now), f.index
	for i := range limit {
		l, found := x.open.Min()
		if !found {
			break
		}
		ct := l.head
		a, offered := x.pick(l, ct), *ct
		// The offers of one instant are a microsecond apart, so that they have an order.
		c.offer(&offered, newOffer(newID(), l.pool.hall.queue, ct, a, now.Add(time.Duration(i)*time.Microsecond)))
		x.removeContact(ct)
		x.removeAgent(a)
		x.addContact(c.Contacts[ct.Key])
		x.addAgent(c.Agents[a.ID])
	}
	// The change may never be applied, so the index goes back to what the records say.
	for key, ct := range c.Contacts {
		x.removeContact(ct)
		x.addContact(f.records.Contacts[key])
	}
	for id, a := range c.Agents {
		x.removeAgent(a)
		x.addAgent(f.records.Agents[id])
	}
	return c
}

func newOffer(id string, q *Queue, ct *Contact, a *Agent, at time.Time) Offer {
	offer := Offer{
		ID: id, Round: ct.Round + 1, Agent: a.ID, Endpoint: a.Endpoint, At: at,
		RingTimeout: q.RingTimeout, RetryDelay: q.RetryDelay, WrapUp: *cmp.Or(a.WrapUp, &q.WrapUp),
	}
	if a.Standby != nil {
		offer.Standby = a.Standby.Channel
	}
	if q.Record != "" {
		call := cmp.Or(ct.Channel, id)
		if ct.Visit > 1 && ct.Callback == nil { // Or it would replace the first visit's recording.
			call += "-" + strconv.Itoa(ct.Visit)
		}
		offer.Record = strings.NewReplacer(
			"{queue}", pathSafe(q.Name), "{agent}", pathSafe(a.ID), "{caller}", pathSafe(ct.Caller), "{dialled}", pathSafe(ct.Dialled),
			"{uuid}", pathSafe(call), "{leg}", id, "{date}", at.UTC().Format(time.DateOnly), "{time}", at.UTC().Format("15-04-05"),
		).Replace(q.Record)
	}
	return offer
}

var notPathSafe = regexp.MustCompile(`[^\pL\pN+@_-]`)

func pathSafe(text string) string { return notPathSafe.ReplaceAllString(text, "_") }

// Expire does what the clock has made due, for up to limit records of each kind: it ends
// wrap-ups, rests and shifts, widens what callers may be offered, gives up old callbacks, and forgets.
func (f *Floor) Expire(now time.Time, limit int) *Change {
	c := f.Begin(now)
	due := func(timers *btree.BTreeG[timer], do func(key string)) {
		left := limit
		timers.Ascend(func(t timer) bool {
			if t.at.After(now) {
				return false
			}
			do(t.key)
			left--
			return left > 0
		})
	}
	due(f.index.agentTimers, c.wake)
	due(f.customerTimers, func(number string) { c.Customers[number] = nil })
	due(f.index.contactTimers, func(key string) {
		switch ct, _ := c.contact(key); {
		case ct.Phase == Ended:
			c.Contacts[key] = nil
		case f.index.lapsed(&ct, now):
			c.end(&ct, TimedOut, now)
		default:
			ct.AsOf = now
			c.Contacts[key] = &ct
		}
	})
	return c
}

// NextWake returns when Expire next has an agent or a contact to attend to.
func (f *Floor) NextWake() (at time.Time, found bool) {
	for _, timers := range []*btree.BTreeG[timer]{f.index.agentTimers, f.index.contactTimers} {
		if t, set := timers.Min(); set && (!found || t.at.Before(at)) {
			at, found = t.at, true
		}
	}
	return at, found
}
