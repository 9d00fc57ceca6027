package routing

import (
	"maps"
	"slices"
)

// Reinstate puts back what a failover has lost of chats, and of the calls that the
// worker conducts. No node speaks for those, and the switch cannot be asked about a leg whose offer is forgotten.
func (c *Change) Reinstate(before *Floor) {
	for _, key := range slices.Sorted(maps.Keys(before.records.Contacts)) {
		latest := before.records.Contacts[key]
		for _, seen := range []*Contact{latest.Earlier, latest} {
			if ct, known := c.contact(key); seen != nil && seen.Owner.Grip == Conducted && (!known || seen.aheadOf(&ct)) {
				c.reinstate(*seen)
			}
		}
	}
	c.ReinstateChats(before)
}

// lastConducted returns what the next visit keeps as Earlier.
func (c *Contact) lastConducted() *Contact {
	if c.Owner.Grip != Conducted {
		return c.Earlier
	}
	ended := *c
	ended.Earlier = nil
	return &ended
}

// aheadOf looks only at what never goes back, since a replica that lagged may be the last to reinstate. The switch shows the rest.
func (c *Contact) aheadOf(other *Contact) bool {
	if c.Visit != other.Visit {
		return c.Visit > other.Visit
	}
	return other.Phase != Ended && (c.Phase == Ended || c.Round > other.Round || c.Owner.Claim > other.Owner.Claim)
}

func (c *Change) reinstate(seen Contact) {
	stale, known := c.contact(seen.Key)
	if known && stale.Visit < seen.Visit && stale.Phase != Ended {
		c.end(&stale, stale.outcomeOr(Transferred), c.now)
	}
	if seen.Phase == Ended {
		seen.Offers = stale.Offers
		c.end(&seen, seen.Outcome, c.now)
		return
	}
	c.keep(&seen)
	for _, offer := range stale.Offers {
		if seen.find(offer.ID) < 0 {
			c.release(&offer, c.now)
		}
	}
	for _, offer := range seen.Offers {
		c.reserve(&seen, &offer)
		if a, held := c.holder(&offer); held && a.Activity != OnCall && !offer.AnsweredAt.IsZero() {
			c.connect(&seen, &offer)
		}
	}
}
