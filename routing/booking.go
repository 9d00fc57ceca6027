package routing

import (
	"maps"
	"slices"
	"time"
)

// reserve books the offer's agent, unless another contact has them.
func (c *Change) reserve(key string, offer *Offer) {
	if a, known := c.agent(offer.Agent); known && a.Offer == "" {
		a.Contact, a.Offer, a.Until = key, offer.ID, time.Time{}
		c.setActivity(a, BeingRung, offer.At)
	}
}

// holder returns the agent whom the offer has booked.
func (c *Change) holder(offer *Offer) (Agent, bool) {
	a, known := c.agent(offer.Agent)
	return a, known && a.Offer == offer.ID
}

// connect puts the agent whom the offer has booked on the call.
func (c *Change) connect(offer *Offer, at time.Time) {
	if a, held := c.holder(offer); held {
		a.Misses = 0
		c.setActivity(a, OnCall, at)
	}
}

// release frees the agent whom the offer has booked, into wrap-up if they talked.
func (c *Change) release(offer *Offer, at time.Time) {
	a, held := c.holder(offer)
	if !held {
		return
	}
	next := Idle
	if a.Activity == OnCall {
		a.IdleSince = at.Add(offer.WrapUp)
		if offer.WrapUp > 0 {
			next, a.Until = WrappingUp, a.IdleSince
		}
	}
	c.setActivity(a, next, at)
	c.rebook(a.ID)
}

// rest frees the agent after a ring that failed, and holds them back for the retry delay.
func (c *Change) rest(offer *Offer, ring Ring, at time.Time) {
	a, held := c.holder(offer)
	if !held {
		return
	}
	a.Until = at.Add(offer.RetryDelay)
	if ring != Fault {
		a.IdleSince = at
		a.Misses++
	}
	c.setActivity(a, Idle, at)
	if a.Misses >= missesBeforePause {
		c.pause(a.ID, string(ring))
	}
	c.rebook(a.ID)
}

// offersTo returns the keys of the contacts that ring or talk to an agent, in
// order. There are several only when a failover has lost the end of one.
func (c *Change) offersTo(id string) []string {
	contacts := map[string]*Contact{}
	maps.Copy(contacts, c.floor.index.byAgent[id])
	for key, ct := range c.Contacts {
		if delete(contacts, key); ct != nil && ct.Offer != nil && ct.Offer.Agent == id {
			contacts[key] = ct
		}
	}
	return slices.Sorted(maps.Keys(contacts))
}

// rebook gives an agent the contact that was re-asserted while they were taken or unknown.
func (c *Change) rebook(id string) {
	for _, key := range c.offersTo(id) {
		if a, known := c.agent(id); known && a.Offer == "" {
			ct, _ := c.contact(key)
			c.reserve(key, ct.Offer)
			if ct.Phase == Talking {
				c.connect(ct.Offer, ct.AnsweredAt)
			}
		}
	}
}

// withdraw takes back whatever rings for an agent, before an owner can act on it.
func (c *Change) withdraw(id string) {
	for _, key := range c.offersTo(id) {
		if ct, _ := c.contact(key); ct.Phase == Ringing {
			c.miss(&ct, Fault, c.now)
		}
	}
}
