package routing

import "time"

// Phase is where a contact stands.
type Phase string

// The phases of a contact.
const (
	InMenu  Phase = "menu"
	Waiting Phase = "waiting"
	Ringing Phase = "ringing"
	Talking Phase = "talking"
	Ended   Phase = "ended"
)

// Outcome is how a visit ended.
type Outcome string

// The outcomes of a visit.
const (
	Completed   Outcome = "completed"    // an agent talked to the caller
	Abandoned   Outcome = "abandoned"    // the caller hung up first
	TimedOut    Outcome = "timed_out"    // max_wait passed
	QueueClosed Outcome = "queue_closed" // the queue was removed
	Transferred Outcome = "transferred"  // something else took the caller away
	Lost        Outcome = "lost"         // the switch crashed, or the call could not be confirmed
)

// Ring is what became of an offer. It is empty while the phone rings.
type Ring string

// The results of a ring.
const (
	Answered    Ring = "answered"
	NoAnswer    Ring = "no_answer"
	Busy        Ring = "busy"
	Rejected    Ring = "rejected"
	Unreachable Ring = "unreachable"
	// Fault is the switch's, a trunk's or a node's, and never counts against the agent.
	Fault Ring = "fault"
)

// Grip is an owner's hold on a call. It is empty while the owner attends to the call.
type Grip string

// The ways in which an owner loses a call.
const (
	// Released calls are on their way to another node, and keep their turn meanwhile.
	Released Grip = "released"
	// Broken calls lost their socket, and their switch may be gone. They keep
	// their turn too, until they are found to be stranded.
	Broken Grip = "broken"
)

// A Call is what a node knows of one visit before any agent is involved.
type Call struct {
	Key string `json:"key"`
	// Visit counts from 1. A transfer into a queue starts the next; a reconnect does not.
	Visit      int       `json:"visit"`
	Caller     string    `json:"caller"`
	CallerName string    `json:"caller_name,omitempty"`
	Dialled    string    `json:"dialled"`
	Switch     string    `json:"switch"`
	Channel    string    `json:"channel"`
	ArrivedAt  time.Time `json:"arrived_at"`
	// Queue and JoinedAt are empty in the menu.
	Queue    string    `json:"queue,omitempty"`
	JoinedAt time.Time `json:"joined_at,omitzero"`
}

// An Owner is the node that drives a call.
type Owner struct {
	Node string `json:"node"`
	// Token is on the channel for as long as this owner may act.
	Token string `json:"token"`
	// Claim counts the call's owners, so that a late report cannot undo a takeover.
	Claim int  `json:"claim"`
	Grip  Grip `json:"grip,omitempty"`
}

// An Offer books one agent for one contact. It carries the queue's terms, which
// hold even if the queue changes or goes.
type Offer struct {
	// ID is also the channel UUID of the agent's leg.
	ID          string        `json:"id"`
	Round       int           `json:"round"`
	Agent       string        `json:"agent"`
	Endpoint    string        `json:"endpoint"`
	At          time.Time     `json:"at"`
	RingTimeout time.Duration `json:"ring_timeout"`
	RetryDelay  time.Duration `json:"retry_delay"`
	WrapUp      time.Duration `json:"wrap_up,omitempty"`
}

// A Contact is the record of a call's latest visit. An ended one stays for a
// while as a tombstone, so that a late repeat does not start it again.
type Contact struct {
	Call
	Owner Owner `json:"owner"`
	Phase Phase `json:"phase"`
	// Round counts the offers so far.
	Round int    `json:"round,omitempty"`
	Offer *Offer `json:"offer,omitempty"`
	// Unheard says that no owner has had the offer, so no phone rings for it.
	Unheard bool `json:"unheard,omitempty"`
	// Stranded contacts have neither a node nor a switch in reach. They are offered to nobody, since nobody could ring.
	Stranded bool `json:"stranded,omitempty"`
	// Tried lists the agents whose rings failed, the most recent last.
	Tried      []string  `json:"tried,omitempty"`
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	Outcome    Outcome   `json:"outcome,omitempty"`
	ForgetAt   time.Time `json:"forget_at,omitzero"`
}

// A Report is the whole truth about a visit, as its owner or the switch knows it.
// It is a state rather than a step, so the latest one replaces all before it.
type Report struct {
	Call
	Owner Owner `json:"owner"`
	// Offer is the latest that was acted on, and Ring what became of it at RingAt.
	Offer   *Offer    `json:"offer,omitempty"`
	Ring    Ring      `json:"ring,omitempty"`
	RingAt  time.Time `json:"ring_at,omitzero"`
	Outcome Outcome   `json:"outcome,omitempty"`
	EndedAt time.Time `json:"ended_at,omitzero"`
}

// Final reports whether the owner has no more to say.
func (r Report) Final() bool { return r.Outcome != "" || r.Owner.Grip != "" }

// Report returns a report that says nothing new about the contact.
func (c *Contact) Report() Report {
	return Report{Call: c.Call, Owner: c.Owner}
}

// Outdates reports whether the record has moved past the report's visit or owner.
func (c *Contact) Outdates(r Report) bool {
	if c.Visit != r.Visit {
		return c.Visit > r.Visit
	}
	return c.Phase == Ended || c.Owner.Claim >= r.Owner.Claim && c.Owner.Token != r.Owner.Token
}

// Revokes reports whether the report rings an offer that the record has withdrawn.
func (c *Contact) Revokes(r Report) bool {
	return c.Visit == r.Visit && r.Offer != nil && r.Ring == "" && c.Round >= r.Offer.Round && !c.holds(r.Offer)
}

func (c *Contact) holds(offer *Offer) bool {
	return offer != nil && c.Offer != nil && c.Offer.ID == offer.ID
}

func (c *Contact) offerable() bool {
	return c.Phase == Waiting && !c.Stranded
}
