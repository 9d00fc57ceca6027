package routing

import (
	"maps"
	"math"
	"time"
)

// A Queue holds contacts for the agents who have its skills.
type Queue struct {
	Name     string   `json:"name"`
	Skills   Skills   `json:"skills,omitempty"`
	Strategy Strategy `json:"strategy"`
	// RingStep is how often RingProgressively adds a phone.
	RingStep    time.Duration `json:"ring_step"`
	RingTimeout time.Duration `json:"ring_timeout"`
	// RetryDelay is how long an agent rests after a ring that failed.
	RetryDelay time.Duration `json:"retry_delay"`
	WrapUp     time.Duration `json:"wrap_up"`
	// WrapUpCodes are what an agent may file a contact under.
	WrapUpCodes []string      `json:"wrap_up_codes,omitempty"`
	MaxWait     time.Duration `json:"max_wait"`
	// Music and MaxWaitSound are built-in tones when empty.
	Music        string `json:"music,omitempty"`
	MaxWaitSound string `json:"max_wait_sound,omitempty"`
	// MaxWaitTransfer is "EXTENSION [DIALPLAN [CONTEXT]]", or empty to hang up.
	MaxWaitTransfer string `json:"max_wait_transfer,omitempty"`

	// Priority is added to the counted wait of every caller.
	Priority time.Duration `json:"priority,omitempty"`
	// CountMenuTime ranks callers from when the call began, rather than from when they joined.
	CountMenuTime bool       `json:"count_menu_time,omitempty"`
	Tiers         TierRules  `json:"tiers,omitzero"`
	Widen         []Widening `json:"widen,omitempty"`
	// LastAgent is how long a caller is kept for the agent whom they talked to last.
	LastAgent time.Duration `json:"last_agent,omitempty"`
	// Resume is how long after hanging up a caller can have their place back.
	Resume time.Duration `json:"resume,omitempty"`
	// Classes adds skills or priority for a class of customer, or sends it elsewhere. It never ends the call.
	Classes map[string]Destination `json:"classes,omitempty"`

	// Hours names when the queue is open. Outside them new callers go to Closed.
	Hours    string      `json:"hours,omitempty"`
	Closed   Destination `json:"closed,omitzero"`
	Overflow []Overflow  `json:"overflow,omitempty"`
	// Keys are a holding caller's ways out.
	Keys     map[string]Destination `json:"keys,omitempty"`
	Announce Announcement           `json:"announce,omitzero"`
	// Record is a path on the switch, in which {queue}, {agent}, {caller}, {dialled},
	// {uuid}, {leg}, {date} and {time} are filled in. It is empty for no recording.
	Record string `json:"record,omitempty"`

	// Bot, if set, answers chats before they join.
	Bot *Bot `json:"bot,omitempty"`

	// ServiceTarget and Alerts replace the site's.
	ServiceTarget time.Duration `json:"service_target,omitempty"`
	Alerts        Thresholds    `json:"alerts,omitzero"`
}

// NewQueue returns a queue with the default settings.
func NewQueue(name string) Queue {
	return Queue{
		Name: name, Strategy: LongestIdle, RingStep: 10 * time.Second,
		RingTimeout: 20 * time.Second, RetryDelay: 2 * time.Second, MaxWait: 10 * time.Minute,
	}
}

// TierRules keep agents of higher tiers for callers who have waited.
type TierRules struct {
	// Wait is when every tier opens, or with Multiply, tier N opens at N times it. Zero opens them all at once.
	Wait     time.Duration `json:"wait,omitempty"`
	Multiply bool          `json:"multiply,omitempty"`
	// WaitWhenEmpty makes a caller wait for a tier even if nobody staffs those before it.
	WaitWhenEmpty bool `json:"wait_when_empty,omitempty"`
}

// MaxTier is the highest tier.
const MaxTier = 100

// open returns the highest tier that a wait has opened, and the wait at which that next changes.
func (r TierRules) open(waited time.Duration) (tier int, next time.Duration) {
	switch {
	case r.Wait == 0, !r.Multiply && waited >= r.Wait, waited >= MaxTier*r.Wait:
		return MaxTier, never
	case !r.Multiply:
		return 1, r.Wait
	}
	tier = max(1, int(waited/r.Wait))
	return tier, time.Duration(tier+1) * r.Wait
}

const never = time.Duration(math.MaxInt64)

// A Widening lowers what a caller needs once they have waited. A level of 0 drops the skill.
type Widening struct {
	After  time.Duration `json:"after"`
	Skills Skills        `json:"skills"`
}

// needs returns the skills that a call needs after a wait, and the wait at which that next changes.
func (q *Queue) needs(call *Call, waited time.Duration) (needs Skills, next time.Duration) {
	needs, next = q.Skills.And(q.Classes[call.Class].Skills).And(call.Skills), never
	for _, w := range q.Widen {
		if w.After > waited {
			next = min(next, w.After)
			continue
		}
		needs = maps.Clone(needs)
		for skill, level := range w.Skills {
			if level == 0 {
				delete(needs, skill)
			} else if needs[skill] > level {
				needs[skill] = level
			}
		}
	}
	return needs, next
}

// A Trigger is what makes a caller overflow.
type Trigger string

// The triggers. Length and estimated wait are judged as a caller arrives, and the others all along.
const (
	OnWait          Trigger = "wait"
	OnNoAgents      Trigger = "no_agents"
	OnLength        Trigger = "length"
	OnEstimatedWait Trigger = "estimated_wait"
)

// An Overflow sends callers elsewhere once Length callers are waiting, or once a time reaches After.
type Overflow struct {
	On     Trigger       `json:"on"`
	After  time.Duration `json:"after,omitempty"`
	Length int           `json:"length,omitempty"`
	To     Destination   `json:"to"`
}

// An Announcement interrupts the music. In its sounds, {position} and {minutes} are filled in.
type Announcement struct {
	Every  time.Duration `json:"every"`
	Sounds []string      `json:"sounds"`
}
