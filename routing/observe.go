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
	// tombstoneBatch has the tombstones of this long forgotten together, in one commit.
	tombstoneBatch = 5 * time.Second
	// triedLimit bounds a contact's record, and the agents that matching passes over for it.
	triedLimit = 32
)

// Observe brings the records up to a report, with an event for each step
// between. It is the one way in for a submission, an answer, a miss, an
// ending, a takeover, and the re-assertion of what a failover lost.
func (c *Change) Observe(r Report) {
	ct, known := c.contact(r.Key)
	// The worker reports on a record that it has read, so it can neither start a visit nor claim one.
	if known && (ct.Outdates(r) || ct.Chat != nil) || r.Owner.Grip == Conducted && (ct.Visit != r.Visit || ct.Owner != r.Owner) {
		return
	}
	if !known || r.Visit > ct.Visit {
		if known && ct.Phase != Ended {
			c.end(&ct, ct.endedBy(r.Call), r.ArrivedAt)
		}
		ct = Contact{Call: r.Call, Owner: r.Owner, Phase: InMenu, Earlier: ct.lastConducted()}
		ct.Queue, ct.JoinedAt = "", time.Time{}
		c.saveContact(&ct, ContactArrived, r.ArrivedAt, nil, "")
	}
	if r.Owner.Claim > ct.Owner.Claim {
		ct.Owner, ct.Owner.Grip, ct.UnheardFrom = r.Owner, "", 0
		c.saveContact(&ct, ContactResumed, c.now, nil, "")
	}
	if ct.Stranded && r.Owner.Grip == "" {
		ct.Stranded = false
		c.keep(&ct)
	}
	if ct.Phase == InMenu && r.Outcome != "" { // The choice may have led to no queue.
		ct.Menu = r.Menu
	}
	if ct.Phase == InMenu && r.Queue != "" {
		ct.Call = r.Call
		c.join(&ct)
	}
	if r.Class != ct.Class && ct.unanswered() && ct.Owner.Grip == "" && r.Owner.Grip == "" {
		c.reclassify(&ct, r.Class)
	}
	if ct.Owner.Grip == Conducted {
		c.observeConduct(&ct, r)
	}
	c.observeLegs(&ct, r)
	switch {
	case ct.Phase == Ended:
	case r.Outcome != "":
		c.end(&ct, ct.outcomeOr(r.Outcome), r.EndedAt)
	case ct.Owner.Grip == "" && r.Owner.Grip != "":
		ct.Owner.Grip = r.Owner.Grip
		if ct.UnheardFrom = max(ct.Round, r.Round) + 1; r.Owner.Grip == Broken { // The owner never rang the rest, and now cannot.
			ct.UnheardFrom = r.Round + 1
		}
		c.keep(&ct)
	}
}

func (c *Change) observeLegs(ct *Contact, r Report) {
	for _, leg := range r.Legs {
		i, answered := ct.find(leg.Offer.ID), leg.answered()
		if i < 0 {
			if ct.Phase == InMenu || ct.Owner.Grip == Conducted || leg.Offer.Round <= ct.Round && (!answered || ct.Phase == Talking) {
				continue
			}
			// The store lost this offer, yet a phone has rung for it.
			if r.Outcome == "" && (leg.Ring == "" || leg.Ring == Answered) {
				c.withdraw(ct, leg.Offer.Agent)
			}
			c.offer(ct, leg.Offer)
			i = len(ct.Offers) - 1
		}
		if answered && ct.Offers[i].AnsweredAt.IsZero() {
			c.answer(ct, i, leg)
		}
		switch {
		case leg.Ring == Left:
			c.leave(ct, i, leg.At)
		case leg.Ring != "" && ct.Offers[i].AnsweredAt.IsZero():
			c.miss(ct, i, leg.Ring, leg.At)
		}
	}
	c.missAll(ct, Fault, func(o Offer) bool { return o.Role == "" && o.Round <= r.Round && !r.mentions(o.ID) })
	if ct.unanswered() && r.Round > ct.Round { // The store lost rounds, and the owner would ignore them if they came again.
		ct.Round = r.Round
		c.keep(ct)
	}
	// The owner rings nobody once it has bridged.
	if ct.Phase == Talking && (ct.Owner.Grip == Conducted || slices.ContainsFunc(r.Legs, Leg.answered)) {
		c.missAll(ct, Cancelled, func(o Offer) bool { return o.Role == "" && !r.mentions(o.ID) })
	}
}

// outcomeOr keeps a conversation from counting as abandoned or taken away.
func (c *Contact) outcomeOr(outcome Outcome) Outcome {
	if c.Phase == Talking && outcome != Lost {
		return Completed
	}
	return outcome
}

func (c *Change) offer(ct *Contact, offer Offer) {
	offer.AnsweredAt, offer.Dismissed = time.Time{}, false
	ct.Offers, ct.Round = append(slices.Clip(ct.Offers), offer), max(ct.Round, offer.Round)
	if ct.Phase == Waiting {
		ct.Phase = Ringing
	}
	c.saveContact(ct, ContactOffered, offer.At, &offer, "")
	c.reserve(ct, &offer)
}

func (c *Change) answer(ct *Contact, i int, leg Leg) {
	offer, at := ct.Offers[i], leg.At
	offer.AnsweredAt, offer.Record = at, leg.Offer.Record // The owner clears a recording that did not start.
	ct.amend(i, offer)
	kind := ContactJoined
	if ct.Phase != Talking {
		kind, ct.Phase, ct.AnsweredAt, ct.Tried, ct.ServedBy, ct.Recording = ContactAnswered, Talking, at, nil, offer.Agent, offer.Record
		ct.Move = Move{}
	}
	c.saveContact(ct, kind, at, &offer, "")
	c.connect(ct, &offer)
	c.cancelCallback(ct, at)
	c.succeed(ct)
}

// drop takes an offer off the contact.
func (c *Contact) drop(i int) *Offer {
	offer := c.Offers[i]
	if c.Offers = slices.Concat(c.Offers[:i], c.Offers[i+1:]); len(c.Offers) == 0 && c.Phase == Ringing {
		c.Phase = Waiting
	}
	if offer.Role == Consult { // There is nobody left to hand the caller to.
		c.dismiss("")
	}
	return &offer
}

func (c *Change) miss(ct *Contact, i int, ring Ring, at time.Time) {
	offer := ct.drop(i)
	if ct.unanswered() && ring != CustomerAway && ring != Cancelled {
		tried := without(ct.Tried, offer.Agent)
		ct.Tried, ct.KeptFor, ct.KeptUntil = append(tried[max(0, len(tried)+1-triedLimit):], offer.Agent), "", time.Time{}
	}
	c.saveContact(ct, ContactMissed, at, offer, ring)
	c.rest(offer, ring, at)
	if ct.dormant() {
		c.postpone(ct, ring, at)
	}
}

// missAll ends the rings that a test picks, and leaves answered legs alone.
func (c *Change) missAll(ct *Contact, ring Ring, picked func(Offer) bool) {
	for _, offer := range ct.Offers {
		if offer.AnsweredAt.IsZero() && picked(offer) {
			c.miss(ct, ct.find(offer.ID), ring, c.now)
		}
	}
}

func (c *Change) leave(ct *Contact, i int, at time.Time) {
	offer := ct.drop(i)
	c.saveContact(ct, ContactLeft, at, offer, "")
	c.release(offer, at)
	c.succeed(ct)
}

func (c *Change) end(ct *Contact, outcome Outcome, at time.Time) {
	offers, was := ct.Offers, *ct
	var named *Offer
	if serving, found := ct.Serving(); found {
		named = &serving
	} else if len(offers) == 1 {
		named = &offers[0]
	}
	ct.Phase, ct.Outcome, ct.Offers, ct.Tried, ct.Wish, ct.ForgetAt = Ended, outcome, nil, nil, Wish{}, c.now.Add(tombstoneLife).Truncate(tombstoneBatch)
	if ct.Chat != nil {
		ct.ForgetAt = c.now.Add(chatAfterlife).Truncate(tombstoneBatch)
		c.say(ct, Message{At: at})
	}
	c.saveContact(ct, ContactEnded, at, named, "")
	for i := range offers {
		c.release(&offers[i], at)
	}
	c.remember(&was, outcome, at)
	if was.Phase == Talking {
		c.cancelCallback(&was, at)
	}
	if outcome == WillCallBack {
		c.bookCallback(&was, at)
	}
}

// Strand keeps a waiting contact from booking agents until its owner or its switch is heard
// from. It takes back an offer that no owner has had.
func (c *Change) Strand(key string, owner Owner) {
	if ct, known := c.contact(key); known && ct.Owner == owner && ct.unanswered() && ct.Callback == nil && !ct.Stranded {
		c.missAll(&ct, Fault, ct.unheard)
		ct.Stranded = true
		c.keep(&ct)
	}
}

// Unconfirmed is the reason for pausing an agent whose call nobody can vouch for.
const Unconfirmed = "call_unconfirmed"

// Lose ends a contact as lost and frees its agents. If the call may in truth go
// on, they are paused too, so that they are not booked twice. A callback that
// has not reached its customer is only put back in its queue.
func (c *Change) Lose(key string, mayGoOn bool) error {
	ct, known := c.contact(key)
	if !known || ct.Phase == Ended {
		return ErrNoContact
	}
	for _, offer := range ct.Offers {
		if mayGoOn {
			c.pause(offer.Agent, Unconfirmed)
		}
	}
	if ct.Callback != nil && ct.unanswered() {
		c.missAll(&ct, Fault, func(Offer) bool { return true })
	} else {
		c.end(&ct, Lost, c.now)
	}
	return nil
}

// ReleaseAgent frees an agent on a supervisor's word. Their contact ends as lost, unless another
// agent has it or is rung for it; a caller who is in fact still holding rejoins at the same rank. Their chats go to others.
func (c *Change) ReleaseAgent(id string) error {
	if _, err := c.present(id); err != nil {
		return err
	}
	c.giveAllBack(id)
	for _, key := range c.offersTo(id) {
		ct, _ := c.contact(key)
		i := slices.IndexFunc(ct.Offers, func(o Offer) bool { return o.Agent == id })
		switch serving, _ := ct.Serving(); {
		case len(ct.Offers) == 1 || serving.Agent == id:
			_ = c.Lose(key, false) // offersTo lists only live contacts.
		case ct.Offers[i].AnsweredAt.IsZero():
			c.miss(&ct, i, Cancelled, c.now)
		default:
			c.leave(&ct, i, c.now)
		}
	}
	if a, _ := c.agent(id); a.Activity != Idle || len(a.Direct) > 0 {
		a.Until, a.IdleSince, a.Direct = time.Time{}, c.now, nil
		c.setActivity(a, Idle, c.now)
	}
	return nil
}
