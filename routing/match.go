package routing

import (
	"slices"
	"time"
)

// Dispatch offers waiting contacts to free agents, up to limit of them. The
// best-ranked contact that any free agent may take goes first. newID names each offer.
func (f *Floor) Dispatch(now time.Time, limit int, newID func() string) *Change {
	c := f.Begin(now)
	for range limit {
		l, found := f.index.open.Min()
		if !found {
			break
		}
		ct, q := l.head, l.queue
		a := l.pick(ct)
		offered := *ct
		offered.Unheard = ct.Owner.Grip != ""
		c.offer(&offered, &Offer{
			ID: newID(), Round: ct.Round + 1, Agent: a.ID, Endpoint: a.Endpoint, At: now,
			RingTimeout: q.RingTimeout, RetryDelay: q.RetryDelay, WrapUp: q.WrapUp,
		})
		f.index.removeContact(ct)
		f.index.removeAgent(a)
	}
	// The change may never be applied, so the index goes back to what the records say.
	for key := range c.Contacts {
		f.index.addContact(f.records.Contacts[key])
	}
	for id := range c.Agents {
		f.index.addAgent(f.records.Agents[id])
	}
	return c
}

// pick returns the longest-idle agent who has not missed the contact, or
// failing that the one who missed it longest ago.
func (l *line) pick(ct *Contact) *Agent {
	var best *Agent
	bestTry := len(ct.Tried)
	l.free.Ascend(func(a *Agent) bool {
		if try := slices.Index(ct.Tried, a.ID); try < bestTry {
			best, bestTry = a, try
		}
		return bestTry >= 0
	})
	return best
}

// Expire ends the wrap-ups and rests that are due, and forgets old tombstones, up to limit of each.
func (f *Floor) Expire(now time.Time, limit int) *Change {
	c := f.Begin(now)
	f.index.resting.Ascend(func(a *Agent) bool {
		if a.Until.After(now) {
			return false
		}
		c.wake(*a)
		return len(c.Agents) < limit
	})
	f.index.tombstones.Ascend(func(ct *Contact) bool {
		if ct.ForgetAt.After(now) {
			return false
		}
		c.Contacts[ct.Key] = nil
		return len(c.Contacts) < limit
	})
	return c
}

// NextWake returns when Expire next has an agent to attend to.
func (f *Floor) NextWake() (time.Time, bool) {
	if a, found := f.index.resting.Min(); found {
		return a.Until, true
	}
	return time.Time{}, false
}
