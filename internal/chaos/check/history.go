// Package check judges a run under faults by what its phones saw, the events,
// and what REST shows at the end. It imports nothing of Holdfast's, so
// it cannot share a mistake with it.
//
// Times count from the start of the run, and zero means never.
package check

import (
	"slices"
	"time"
)

// A History is all that is known of a run.
type History struct {
	Agents map[string]Agent
	Calls  []*Call
	Chats  []*Chat
	// Rings are in the order in which they began.
	Rings []*Ring
	// Events are in the order of Kafka or a webhook, repeats included. They are judged only WithEvents.
	Events     []Event
	WithEvents bool
	// Reports are judged unless they are nil.
	Reports *Reports
	// Faults are in the order in which they began.
	Faults []*Fault
	// Leftovers describes each contact that outlived the traffic, and each agent who was not free after it.
	Leftovers []string
}

// An Agent may take the callers of some of one tenant's queues.
type Agent struct {
	Tenant string
	Queues []string
	// Chats is how many they may hold.
	Chats int
}

func (a Agent) mayTake(c *Call) bool {
	return a.Tenant == c.Tenant && slices.Contains(a.Queues, c.Queue)
}

// A Sound is what a phone hears.
type Sound int

// The sounds. Only a node plays Prompt and Music; the dialplan plays Tone.
const (
	Silence Sound = iota
	Prompt
	Music
	Tone
	Voice
	// Confirmation is a node's promise to call back.
	Confirmation
)

// Heard is a change in what a phone hears.
type Heard struct {
	At    time.Duration
	Sound Sound
	// Far is the ID of the leg whose Voice it is.
	Far any
}

// A Side is who ended a leg.
type Side string

// The sides. A leg that the run had to give up on was ended by Nobody.
const (
	ByPhone  Side = "phone"
	BySwitch Side = "switch"
	ByCrash  Side = "lost"
	Nobody   Side = ""
)

// A Leg is one phone's end of one call.
type Leg struct {
	// ID is comparable, and unique.
	ID    any
	Began time.Duration
	// The leg ended between Up and Ended, which a busy machine may set far apart.
	Up, Ended time.Duration
	EndedBy   Side
	Heard     []Heard
}

// first returns when the leg first heard one of the sounds.
func (l *Leg) first(sounds ...Sound) time.Duration {
	for _, h := range l.Heard {
		if slices.Contains(sounds, h.Sound) {
			return h.At
		}
	}
	return 0
}

// A Call is a caller's leg.
type Call struct {
	Leg
	// Number is unique.
	Number, Tenant, Queue string
	Switch                int
	// Chose is when the caller dialled the queue's number, or first pressed its key.
	Chose time.Duration
	Features
}

// A Ring is an agent's leg.
type Ring struct {
	Leg
	// Shown is the caller's number on the agent's display.
	Agent, Shown string
	Answered     time.Duration
}

// An Event is one of a contact's, or a gap.
type Event struct {
	// Step is the last word of its type.
	ID, Step, Tenant string
	// At is the event's own time. Seen is when a consumer got it, if one was listening.
	At, Seen                             time.Duration
	Caller, Queue, Agent, Offer, Outcome string
	// Visit and Callback tell apart the visits of one caller.
	Visit    int
	Callback bool
	// Chat marks a chat's, whose Caller is its customer. Line is that of a message.
	Chat bool
	Line Line
	// Unwitnessed holds the numbers of the callers whom a gap names. A gap that names none marks lost commits.
	Unwitnessed []string
}

// A Fault is one thing that was done to the site.
type Fault struct {
	Kind *Kind
	// Start and End bound the fault. From End to Settled no other began.
	Start, End, Settled time.Duration
	// Victims holds the numbers of the callers on the faulty node or switch. Nil means everybody.
	Victims map[string]bool
	// Switch is the one that crashed.
	Switch int
}

func (f *Fault) hits(c *Call) bool { return f.Victims == nil || f.Victims[c.Number] }

// A Kind is a row of the tables.
type Kind struct {
	Name string
	// Harmless faults must not delay routing, so nothing is forgiven on their account.
	Harmless bool
	// Outage means that routing cannot go on meanwhile, so recovery counts from the fault's end.
	Outage bool
	// NoNodes means that nobody could bridge an agent who answered.
	NoNodes bool
	Crash   bool
	// MayFork lets a gap event excuse lost steps. With Forks, there must be such an event.
	MayFork, Forks bool
	// Goals are zero where nothing is promised.
	Goals Recovery
}
