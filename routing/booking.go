package routing

import (
	"cmp"
	"slices"
	"time"
)

// reserve books the offer's agent, unless another contact has them.
func (c *Change) reserve(ct *Contact, offer *Offer) {
	if offer.Chat {
		c.holdChat(ct, offer)
	} else if a, known := c.agent(offer.Agent); known && a.Offer == "" {
		a.Contact, a.Offer, a.Until, a.OfferedAt = ct.Key, offer.ID, time.Time{}, offer.At
		c.setActivity(a, BeingRung, offer.At)
	} else if known {
		c.Agents[a.ID] = &a // So that a commit which frees them, unaware of this offer, conflicts.
	}
}

// holder returns the agent whom the offer has booked.
func (c *Change) holder(offer *Offer) (Agent, bool) {
	a, known := c.agent(offer.Agent)
	return a, known && a.Offer == offer.ID
}

// connect puts the agent whom the offer has booked on the call.
func (c *Change) connect(ct *Contact, offer *Offer) {
	if offer.Chat {
		c.holdChat(ct, offer)
	} else if a, held := c.holder(offer); held {
		if a.Misses = 0; offer.serves() {
			a.Last = &Served{Key: ct.Key, Visit: ct.Visit, Queue: ct.Queue}
		}
		c.setActivity(a, OnCall, offer.AnsweredAt)
	}
}

// serves tells an agent's own work from a supervisor's monitoring.
func (o *Offer) serves() bool { return o.Role == "" || o.Role == Consult }

// release frees the agent whom the offer has booked, into wrap-up if they talked.
func (c *Change) release(offer *Offer, at time.Time) {
	if offer.Chat {
		c.dropChat(offer, "")
		return
	}
	a, held := c.holder(offer)
	if !held {
		return
	}
	next, talked := Idle, a.Activity == OnCall && offer.serves()
	if talked {
		talk := max(0, at.Sub(a.ActivitySince))
		a.Calls, a.TalkTime, a.IdleSince = a.Calls+1, a.TalkTime+talk, at.Add(offer.WrapUp)
		a.handled(talk + offer.WrapUp)
		if offer.WrapUp > 0 {
			next, a.Until = WrappingUp, a.IdleSince
		}
	}
	c.setActivity(a, next, at)
	if talked && a.OnDemand {
		c.pause(a.ID, AwaitingDemand)
	}
	c.rebook(a.ID)
}

// rest frees the agent after a ring that failed. If the failure was their phone's
// or the switch's, it holds them back for a while.
func (c *Change) rest(offer *Offer, ring Ring, at time.Time) {
	if offer.Chat {
		c.dropChat(offer, ring)
		return
	}
	a, held := c.holder(offer)
	if !held {
		return
	}
	if ring != Cancelled && ring != CustomerAway {
		a.Until = at.Add(cmp.Or(a.RetryDelays[ring], offer.RetryDelay))
		if ring.Blames() && offer.serves() {
			a.IdleSince = at
			a.Misses++
		}
	}
	c.setActivity(a, Idle, at)
	if a.missedEnough(a.Misses) && ring.Blames() {
		c.pause(a.ID, string(ring))
	}
	c.rebook(a.ID)
}

// Blames reports whether a result counts against the agent.
func (r Ring) Blames() bool { return r == NoAnswer || r == Busy || r == Rejected || r == Unreachable }

// offersTo returns the keys of the calls that ring or talk to an agent, in
// order. There are several only when a failover has lost the end of one.
func (c *Change) offersTo(id string) []string {
	keys := slices.DeleteFunc(slices.Clone(c.floor.index.byAgent[id]), func(key string) bool {
		_, changed := c.Contacts[key]
		return changed
	})
	for key, ct := range c.Contacts {
		if ct != nil && ct.Chat == nil && slices.ContainsFunc(ct.Offers, func(o Offer) bool { return o.Agent == id }) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// rebook gives an agent the contact that was re-asserted while they were taken or unknown.
func (c *Change) rebook(id string) {
	for _, key := range c.offersTo(id) {
		if a, known := c.agent(id); known && a.Offer == "" {
			ct, _ := c.contact(key)
			c.keep(&ct) // So that a commit which ends the offer, unaware of this booking, conflicts.
			offer, _ := find(ct.Offers, func(o Offer) bool { return o.Agent == id })
			if c.reserve(&ct, &offer); !offer.AnsweredAt.IsZero() {
				c.connect(&ct, &offer)
			}
		}
	}
}

// withdraw takes back whatever rings for an agent, before an owner can act on it. The contact in hand may be among those.
func (c *Change) withdraw(inHand *Contact, id string) {
	for _, key := range c.offersTo(id) {
		ct := inHand
		if key != inHand.Key {
			other, _ := c.contact(key)
			ct = &other
		}
		c.missAll(ct, Fault, func(o Offer) bool { return o.Agent == id })
	}
}
