package routing

import (
	"slices"
	"time"
)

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
	Completed    Outcome = "completed"    // an agent talked to the caller
	Abandoned    Outcome = "abandoned"    // the caller hung up first
	TimedOut     Outcome = "timed_out"    // max_wait passed, or a callback expired
	QueueClosed  Outcome = "queue_closed" // the queue was outside its hours, or removed
	Overflowed   Outcome = "overflowed"   // a rule sent the caller elsewhere
	Moved        Outcome = "moved"        // a supervisor put the caller in another queue
	Exited       Outcome = "exited"       // the caller left by a key
	WillCallBack Outcome = "callback"     // the caller asked to be called back
	Unreached    Outcome = "unreached"    // a callback's customer never answered
	Transferred  Outcome = "transferred"  // something else took the caller away
	SelfServed   Outcome = "self_served"  // a chat ended while the bot had it
	Lost         Outcome = "lost"         // the switch crashed, or the call could not be confirmed
)

// Ring is what became of an offer. It is empty while the phone rings.
type Ring string

// The results of a ring.
const (
	Answered Ring = "answered"
	// Left is an answered leg that has ended, while the contact goes on.
	Left        Ring = "left"
	NoAnswer    Ring = "no_answer"
	Busy        Ring = "busy"
	Rejected    Ring = "rejected"
	Unreachable Ring = "unreachable"
	// Fault is the switch's, a trunk's or a node's, and never counts against the agent.
	Fault Ring = "fault"
	// Cancelled is a ring that was stopped, as when another agent answered.
	Cancelled Ring = "cancelled"
	// CustomerAway is a callback that the agent took and the customer did not.
	CustomerAway Ring = "customer_away"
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
	// Conducted calls are the worker's, over the inbound socket: callbacks, and conversations with a Wish.
	Conducted Grip = "conducted"
)

// A Call is what a node knows of one visit before any agent is involved.
type Call struct {
	Key string `json:"key"`
	// Visit counts from 1. A move to another queue starts the next; a reconnect does not.
	Visit      int    `json:"visit"`
	Caller     string `json:"caller"`
	CallerName string `json:"caller_name,omitempty"`
	Dialled    string `json:"dialled"`
	Switch     string `json:"switch"`
	Channel    string `json:"channel"`
	// Dialplan is "NAME XML CONTEXT" of the extension by which a caller enters a queue.
	Dialplan  string    `json:"dialplan,omitempty"`
	ArrivedAt time.Time `json:"arrived_at"`
	Class     string    `json:"class,omitempty"`
	// Menu is the number whose menu the caller chose from, and then each key that counted, as in 5001/2/1.
	Menu string `json:"menu,omitempty"`

	// The rest is empty in the menu.
	Queue    string    `json:"queue,omitempty"`
	JoinedAt time.Time `json:"joined_at,omitzero"`
	// Skills and Priority are this call's own, on top of its queue's and its class's.
	Skills   Skills        `json:"skills,omitempty"`
	Priority time.Duration `json:"priority,omitempty"`
	// Agent, if set, is whom the caller was sent to. The queue takes over if they do not answer.
	Agent string `json:"agent,omitempty"`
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

// A Role is why an agent joins a conversation that is under way. It is empty for the agent who serves the caller.
type Role string

// The roles.
const (
	// Consult talks to the serving agent while the caller holds, and takes their place if they leave.
	Consult Role = "consult"
	Listen  Role = "listen"
	Whisper Role = "whisper"
	Barge   Role = "barge"
)

// An Offer books one agent for one contact. It carries the queue's terms, which
// hold even if the queue changes or goes.
type Offer struct {
	// ID is also the channel UUID of the agent's leg, unless Standby is.
	ID       string `json:"id"`
	Round    int    `json:"round"`
	Agent    string `json:"agent"`
	Endpoint string `json:"endpoint"`
	// Standby is the open line of an agent who is off-hook.
	Standby     string        `json:"standby,omitempty"`
	Chat        bool          `json:"chat,omitempty"`
	Role        Role          `json:"role,omitempty"`
	At          time.Time     `json:"at"`
	RingTimeout time.Duration `json:"ring_timeout"`
	RetryDelay  time.Duration `json:"retry_delay"`
	WrapUp      time.Duration `json:"wrap_up,omitempty"`
	// Record is where to record the conversation, if anywhere.
	Record string `json:"record,omitempty"`

	// AnsweredAt and Dismissed are set only in a contact's record. Dismissed asks for the leg to be ended.
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	Dismissed  bool      `json:"dismissed,omitempty"`
}

// A Contact is the record of a call's or a chat's latest visit. An ended one stays for a
// while as a tombstone, so that a late repeat does not start it again.
type Contact struct {
	Call
	Owner Owner `json:"owner"`
	Phase Phase `json:"phase"`
	// Rank is when the caller counts as having joined.
	Rank time.Time `json:"rank,omitzero"`
	// AsOf is when the clock last widened what the contact may be offered.
	AsOf time.Time `json:"as_of,omitzero"`
	// KeptFor is the one agent whom the contact waits for, until KeptUntil.
	KeptFor   string    `json:"kept_for,omitempty"`
	KeptUntil time.Time `json:"kept_until,omitzero"`
	// Round counts the offers so far, and Offers holds those whose legs may still be up, oldest first.
	Round  int     `json:"round,omitempty"`
	Offers []Offer `json:"offers,omitempty"`
	// UnheardFrom, unless 0, is the first round that no owner has had, so that no phone rings for it.
	UnheardFrom int `json:"unheard_from,omitempty"`
	// Stranded contacts have neither a node nor a switch in reach. They are offered to nobody, since nobody could ring.
	Stranded bool `json:"stranded,omitempty"`
	// Tried lists the agents whose rings failed, the most recent last.
	Tried    []string  `json:"tried,omitempty"`
	Callback *Callback `json:"callback,omitempty"`
	Chat     *Chat     `json:"chat,omitempty"`
	// Outbound marks a callback that an agent asked for.
	Outbound   bool      `json:"outbound,omitempty"`
	Move       Move      `json:"move,omitzero"`
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	// ServedBy is the agent who has the caller, or had them last.
	ServedBy  string `json:"served_by,omitempty"`
	Recording string `json:"recording,omitempty"`
	// Wish is what has been asked of the conversation, and Done what the switch has confirmed.
	Wish     Wish      `json:"wish,omitzero"`
	Done     Handling  `json:"done,omitzero"`
	Outcome  Outcome   `json:"outcome,omitempty"`
	ForgetAt time.Time `json:"forget_at,omitzero"`
	// Earlier is the last visit before this that the worker conducted, whose ending no node could make again.
	Earlier *Contact `json:"earlier,omitempty"`
}

// A Leg is an offer that has been acted on, and what had become of it At a time.
type Leg struct {
	Offer Offer     `json:"offer"`
	Ring  Ring      `json:"ring,omitempty"`
	At    time.Time `json:"at,omitzero"`
}

func (l Leg) answered() bool { return l.Ring == Answered || l.Ring == Left }

// A Report is the whole truth about a visit, as its owner or the switch knows it.
// It is a state rather than a step, so the latest one replaces all before it.
type Report struct {
	Call
	Owner Owner `json:"owner"`
	// Round is the latest that has been acted on. An earlier offer that Legs lacks has ended unseen.
	Round int `json:"round,omitempty"`
	// Legs are in the order of their rounds.
	Legs []Leg `json:"legs,omitempty"`
	// Done is read only from the worker that conducts the call.
	Done    Handling  `json:"done,omitzero"`
	Outcome Outcome   `json:"outcome,omitempty"`
	EndedAt time.Time `json:"ended_at,omitzero"`
}

// Final reports whether the owner has no more to say.
func (r Report) Final() bool { return r.Outcome != "" || r.Owner.Grip != "" }

func (r Report) mentions(id string) bool {
	return slices.ContainsFunc(r.Legs, func(l Leg) bool { return l.Offer.ID == id })
}

// Report returns a report that says nothing new about the contact.
func (c *Contact) Report() Report {
	return Report{Call: c.Call, Owner: c.Owner, Done: c.Done}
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
	return c.Visit == r.Visit && slices.ContainsFunc(r.Legs, func(l Leg) bool {
		return l.Ring == "" && c.Round >= l.Offer.Round && c.find(l.Offer.ID) < 0
	})
}

// Serving returns the offer of the agent who has the caller.
func (c *Contact) Serving() (Offer, bool) {
	return find(c.Offers, func(o Offer) bool { return o.Role == "" && !o.AnsweredAt.IsZero() })
}

// MayHaveRung reports whether an owner has had any of the open offers.
func (c *Contact) MayHaveRung() bool { return len(c.Offers) > 0 && !c.unheard(c.Offers[0]) }

func (c *Contact) unheard(o Offer) bool {
	return c.UnheardFrom > 0 && o.Round >= c.UnheardFrom && o.Role == ""
}

func (c *Contact) find(offerID string) int {
	return slices.IndexFunc(c.Offers, func(o Offer) bool { return o.ID == offerID })
}

// amend replaces an offer, and leaves the earlier record's slice alone.
func (c *Contact) amend(i int, offer Offer) {
	c.Offers = slices.Clone(c.Offers)
	c.Offers[i] = offer
}

func (c *Contact) unanswered() bool { return c.Phase == Waiting || c.Phase == Ringing }

// inLine reports whether the contact waits for its turn.
func (c *Contact) inLine() bool { return c.unanswered() && !c.Outbound }

// dormant reports whether the contact is a callback with no leg on any switch.
func (c *Contact) dormant() bool { return c.Callback != nil && c.Phase == Waiting }

func (c *Contact) attendant() string {
	if c.Owner.Grip != "" {
		return ""
	}
	return c.Owner.Node
}
