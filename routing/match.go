package routing

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// Dispatch offers waiting contacts to free agents, up to limit offers. The
// best-ranked contact that any free agent may take goes first. newID names each offer.
//
// The change may never be applied, so it only reads the index. It merges the open
// lines with those that it has served, and passes over the agents whom it has filled.
func (f *Floor) Dispatch(now time.Time, limit int, newID func() string) *Change {
	c, x := f.Begin(now), f.index
	var served []turn // The best is last.
	offers := 0
	serve := func(t turn) {
		ct, _ := c.contact(t.contact.key)
		a, q := x.pick(t.line, &ct, c.Agents), t.line.pool.hall.queue
		if a == nil {
			return
		}
		// The offers of one instant are a microsecond apart, so that they have an order.
		c.offer(&ct, newOffer(newID(), q, &ct, a, now.Add(time.Duration(offers)*time.Microsecond)))
		offers++
		if x.demandOf(q, &ct).wants || t.advance() {
			served = slices.Insert(served, sort.Search(len(served), func(i int) bool { return served[i].before(t) }), t)
		}
	}
	// catchUp serves lines again while their contacts outrank another's. It reports whether there is room for more.
	catchUp := func(with *turn) bool {
		for n := len(served); n > 0 && offers < limit && (with == nil || served[n-1].before(*with)); n = len(served) {
			t := served[n-1]
			served = served[:n-1]
			serve(t)
		}
		return offers < limit
	}
	x.open.Ascend(func(t turn) bool {
		if catchUp(&t) {
			serve(t)
		}
		return offers < limit
	})
	catchUp(nil)
	return c
}

// advance moves to the line's next contact, if it has one.
func (t *turn) advance() (found bool) {
	t.line.waiting.AscendGreaterOrEqual(t.contact, func(next stamp) bool {
		found, t.contact = next.key != t.contact.key, next
		return !found
	})
	return found
}

func newOffer(id string, q *Queue, ct *Contact, a *Agent, at time.Time) Offer {
	offer := Offer{
		ID: id, Round: ct.Round + 1, Agent: a.ID, Endpoint: a.Endpoint, At: at,
		RingTimeout: q.RingTimeout, RetryDelay: q.RetryDelay, WrapUp: *cmp.Or(a.WrapUp, &q.WrapUp),
	}
	if ct.Chat != nil {
		offer.Chat, offer.Endpoint, offer.WrapUp = true, "", 0
		return offer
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
// wrap-ups, rests and shifts, widens what callers may be offered, gives up old callbacks, moves chats on, and forgets.
func (f *Floor) Expire(now time.Time, limit int) *Change {
	c := f.Begin(now)
	due := func(timers *stamps, do func(key string)) {
		left := limit
		timers.Ascend(func(t stamp) bool {
			if t.at.After(now) {
				return false
			}
			do(t.key)
			left--
			return left > 0 && len(c.Messages) < MaxMessages
		})
	}
	due(f.index.agentTimers, c.wake)
	due(f.customerTimers, func(number string) { c.Customers[number] = nil })
	due(f.index.contactTimers, func(key string) {
		switch ct, _ := c.contact(key); {
		case ct.Phase == Ended:
			c.forget(&ct)
		case ct.Chat != nil:
			c.wakeChat(&ct)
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
	for _, timers := range []*stamps{f.index.agentTimers, f.index.contactTimers} {
		if t, set := timers.Min(); set && (!found || t.at.Before(at)) {
			at, found = t.at, true
		}
	}
	return at, found
}
