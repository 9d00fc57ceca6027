package routing

import (
	"errors"
	"slices"
	"time"
)

// ErrNoContact means that the tenant has no live contact with that key.
var ErrNoContact = errors.New("no such contact")

const (
	// tombstoneLife outlasts the repeats of a node that is slow, rather than gone.
	tombstoneLife = 2 * time.Minute
	// triedLimit bounds a contact's record, and the agents that matching passes over for it.
	triedLimit = 32
)

// Observe brings the records up to a report, with an event for each step
// between. It is the one way in for a submission, an answer, a miss, an
// ending, a takeover, and the re-assertion of what a failover lost.
func (c *Change) Observe(r Report) {
	ct, known := c.contact(r.Key)
	if known && ct.Outdates(r) {
		return
	}
	if !known || r.Visit > ct.Visit {
		if known && ct.Phase != Ended {
			c.end(&ct, ct.outcomeOr(Transferred), r.ArrivedAt)
		}
		ct = Contact{Call: r.Call, Owner: r.Owner, Phase: InMenu}
		ct.Queue, ct.JoinedAt = "", time.Time{}
		c.saveContact(&ct, ContactArrived, r.ArrivedAt, "")
	}
	if r.Owner.Claim > ct.Owner.Claim {
		ct.Owner, ct.Owner.Grip, ct.Unheard = r.Owner, "", false
		c.saveContact(&ct, ContactResumed, c.now, "")
	}
	if ct.Stranded && r.Owner.Grip == "" {
		ct.Stranded = false
		c.Contacts[ct.Key] = &ct
	}
	if ct.Phase == InMenu && r.Queue != "" {
		ct.Phase, ct.Queue, ct.JoinedAt = Waiting, r.Queue, r.JoinedAt
		c.saveContact(&ct, ContactQueued, r.JoinedAt, "")
	}
	if r.Offer != nil {
		c.observeRing(&ct, r)
	}
	switch {
	case r.Outcome != "":
		c.end(&ct, ct.outcomeOr(r.Outcome), r.EndedAt)
	case ct.Owner.Grip == "" && r.Owner.Grip != "":
		ct.Owner.Grip = r.Owner.Grip
		ct.Unheard = r.Owner.Grip == Broken && ct.Phase == Ringing && !ct.holds(r.Offer)
		c.Contacts[ct.Key] = &ct
	}
}

func (c *Change) observeRing(ct *Contact, r Report) {
	if ct.Phase == Talking {
		return
	}
	if !ct.holds(r.Offer) {
		if r.Offer.Round <= ct.Round && r.Ring != Answered {
			return
		}
		// The store lost this offer, yet a phone has rung for it.
		if ct.Offer != nil {
			c.miss(ct, Fault, c.now)
		}
		if r.Outcome == "" && (r.Ring == "" || r.Ring == Answered) {
			c.withdraw(r.Offer.Agent)
		}
		ct.Unheard = false
		c.offer(ct, r.Offer)
	}
	switch r.Ring {
	case "":
	case Answered:
		c.answer(ct, r.RingAt)
	default:
		c.miss(ct, r.Ring, r.RingAt)
	}
}

// outcomeOr keeps a conversation from counting as abandoned or taken away.
func (c *Contact) outcomeOr(outcome Outcome) Outcome {
	if c.Phase == Talking && outcome != Lost {
		return Completed
	}
	return outcome
}

func (c *Change) offer(ct *Contact, offer *Offer) {
	ct.Phase, ct.Offer, ct.Round = Ringing, offer, max(ct.Round, offer.Round)
	c.saveContact(ct, ContactOffered, offer.At, "")
	c.reserve(ct.Key, offer)
}

func (c *Change) answer(ct *Contact, at time.Time) {
	ct.Phase, ct.AnsweredAt, ct.Tried = Talking, at, nil
	c.saveContact(ct, ContactAnswered, at, "")
	c.connect(ct.Offer, at)
}

func (c *Change) miss(ct *Contact, ring Ring, at time.Time) {
	offer := ct.Offer
	tried := slices.DeleteFunc(slices.Clone(ct.Tried), func(id string) bool { return id == offer.Agent })
	ct.Phase, ct.Tried = Waiting, append(tried[max(0, len(tried)+1-triedLimit):], offer.Agent)
	c.saveContact(ct, ContactMissed, at, ring)
	ct.Offer, c.Contacts[ct.Key].Offer = nil, nil
	c.rest(offer, ring, at)
}

func (c *Change) end(ct *Contact, outcome Outcome, at time.Time) {
	offer := ct.Offer
	ct.Phase, ct.Outcome, ct.Tried, ct.ForgetAt = Ended, outcome, nil, c.now.Add(tombstoneLife)
	c.saveContact(ct, ContactEnded, at, "")
	ct.Offer, c.Contacts[ct.Key].Offer = nil, nil
	if offer != nil {
		c.release(offer, at)
	}
}

// Strand keeps a waiting contact from booking agents until its owner or its switch is heard
// from. It takes back an offer that no owner has had.
func (c *Change) Strand(key string, owner Owner) {
	ct, known := c.contact(key)
	if !known || ct.Owner != owner {
		return
	}
	if ct.Phase == Ringing && ct.Unheard {
		ct.Unheard = false
		c.miss(&ct, Fault, c.now)
	}
	if ct.Phase == Waiting && !ct.Stranded {
		ct.Stranded = true
		c.Contacts[key] = &ct
	}
}

// Unconfirmed is the reason for pausing an agent whose call nobody can vouch for.
const Unconfirmed = "call_unconfirmed"

// Lose ends a contact as lost and frees its agent. If the call may in truth go
// on, the agent is paused too, so that they are not booked twice.
func (c *Change) Lose(key string, mayGoOn bool) error {
	ct, known := c.contact(key)
	if !known || ct.Phase == Ended {
		return ErrNoContact
	}
	if mayGoOn && ct.Offer != nil {
		c.pause(ct.Offer.Agent, Unconfirmed)
	}
	c.end(&ct, Lost, c.now)
	return nil
}

// ReleaseAgent frees an agent on a supervisor's word. Their contact ends as
// lost; a caller who is in fact still holding rejoins at the same rank.
func (c *Change) ReleaseAgent(id string) error {
	a, known := c.agent(id)
	if !known || a.Removed {
		return ErrNoAgent
	}
	for _, key := range c.offersTo(id) {
		ct, _ := c.contact(key)
		c.end(&ct, Lost, c.now)
	}
	if a, _ = c.agent(id); a.Activity != Idle {
		a.Until, a.IdleSince = time.Time{}, c.now
		c.setActivity(a, Idle, c.now)
	}
	return nil
}
