package routing

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"
)

// ErrNoAgent means that the tenant has no agent with that id.
var ErrNoAgent = errors.New("no such agent")

// DefaultMaxMisses is how many failed rings in a row pause an agent.
const DefaultMaxMisses = 3

// Reasons that Holdfast itself gives for a state.
const (
	// AwaitingDemand pauses an on-demand agent after each conversation.
	AwaitingDemand = "on_demand"
	ShiftEnded     = "shift_ended"
	HungUp         = "hung_up"
)

// State is an agent's choice.
type State string

// The states of an agent.
const (
	Offline State = "offline"
	Ready   State = "ready"
	Paused  State = "paused"
)

// Activity follows from an agent's contacts.
type Activity string

// The activities of an agent.
const (
	Idle       Activity = "idle"
	BeingRung  Activity = "ringing"
	OnCall     Activity = "talking"
	WrappingUp Activity = "wrap_up"
)

// A Tier is an agent's place in one queue. Lower levels are offered contacts first.
type Tier struct {
	Level    int `json:"level"`
	Position int `json:"position"`
}

// A Profile is what a file or a supervisor says about an agent.
type Profile struct {
	ID string `json:"id"`
	// Endpoint may be empty if the agent takes no calls.
	Endpoint string   `json:"endpoint"`
	Capacity Capacity `json:"capacity,omitzero"`
	Skills   Skills   `json:"skills,omitempty"`
	// Tiers orders the agent within queues, by name. It is their skills that admit them.
	Tiers map[string]Tier `json:"tiers,omitempty"`
	// WrapUp, and RetryDelays by the result of a ring, replace the queue's.
	WrapUp      *time.Duration         `json:"wrap_up,omitempty"`
	RetryDelays map[Ring]time.Duration `json:"retry_delays,omitempty"`
	// MaxMisses replaces DefaultMaxMisses. Zero never pauses.
	MaxMisses *int `json:"max_misses,omitempty"`
	// OnDemand agents take one conversation each time that they become ready.
	OnDemand bool `json:"on_demand,omitempty"`
	// Shifts logs the agent out at the end of each.
	Shifts *Schedule `json:"shifts,omitempty"`
}

func (p Profile) equal(o Profile) bool { return bytes.Equal(canonical(p), canonical(o)) }

// TierIn returns the agent's place in a queue.
func (p *Profile) TierIn(queue string) Tier { return cmp.Or(p.Tiers[queue], Tier{1, 1}) }

// An Agent is a person who takes contacts.
type Agent struct {
	Profile
	State         State     `json:"state"`
	Reason        string    `json:"reason,omitempty"`
	StateSince    time.Time `json:"state_since"`
	Activity      Activity  `json:"activity"`
	ActivitySince time.Time `json:"activity_since"`
	// Contact and Offer name the agent's call while ringing or talking.
	Contact string `json:"contact,omitempty"`
	Offer   string `json:"offer,omitempty"`
	// Last is the contact that they answered last.
	Last *Served `json:"last,omitempty"`
	// Direct holds their calls that Holdfast did not route, and Standby their open line.
	Direct  []Line   `json:"direct,omitempty"`
	Standby *Line    `json:"standby,omitempty"`
	Chats   ChatLoad `json:"chats,omitzero"`

	// IdleSince ranks the agent. A ring that failed through no fault of theirs leaves it alone.
	IdleSince time.Time `json:"idle_since"`
	OfferedAt time.Time `json:"offered_at,omitzero"`
	// Calls and TalkTime count from when the agent logged in. HandleTime is a moving mean of talk and wrap-up.
	Calls      int           `json:"calls,omitempty"`
	TalkTime   time.Duration `json:"talk_time,omitempty"`
	HandleTime time.Duration `json:"handle_time,omitempty"`
	Misses     int           `json:"misses,omitempty"`

	// Until ends a wrap-up, or an idle agent's rest after a failed ring, or a removed agent's record.
	Until    time.Time `json:"until,omitzero"`
	ShiftEnd time.Time `json:"shift_end,omitzero"`
	// EditedAt is when the profile, the state, the desk or the open line last changed.
	EditedAt time.Time `json:"edited_at"`
	// RevisedAt is when the profile last changed. It only grows, so it tells one profile from the next.
	RevisedAt time.Time `json:"revised_at,omitzero"`
	// Sequence is that of their last event.
	Sequence int64 `json:"sequence,omitempty"`
	// Removed keeps a deleted agent's record until their call ends, so that
	// adding them again cannot book them twice, and then for a while as a
	// tombstone, so that Restore can tell a removal from an agent who was lost.
	Removed bool `json:"removed,omitempty"`
}

// onThePhone includes the wrap-up of a call.
func (a *Agent) onThePhone() bool { return a.Activity != Idle || len(a.Direct) > 0 }

// Doing is the activity of the agent's call, or without one that of their direct calls and chats.
func (a *Agent) Doing() Activity {
	switch {
	case a.Activity != Idle:
		return a.Activity
	case len(a.Direct) > 0 || slices.ContainsFunc(a.Chats.Held, func(h HeldChat) bool { return h.Accepted }):
		return OnCall
	case len(a.Chats.Held) > 0:
		return BeingRung
	}
	return Idle
}

// missedEnough reports whether that many misses in a row take the agent out of routing.
func (a *Agent) missedEnough(misses int) bool {
	limit := *cmp.Or(a.MaxMisses, new(DefaultMaxMisses))
	return limit > 0 && misses >= limit
}

// held returns the skills that count towards how scarce each is.
func (a *Agent) held() Skills {
	if a.Removed {
		return nil
	}
	return a.Skills
}

func (a *Agent) timer() time.Time { return sooner(sooner(a.Until, a.ShiftEnd), a.Chats.Until) }

// planShift sets when an agent who is logged in will be logged out.
func (a *Agent) planShift(now time.Time) {
	if a.ShiftEnd = (time.Time{}); a.Shifts != nil && a.State != Offline {
		a.ShiftEnd = a.Shifts.NextClose(now)
	}
}

// present returns an agent who has not been removed.
func (c *Change) present(id string) (Agent, error) {
	if a, known := c.agent(id); known && !a.Removed {
		return a, nil
	}
	return Agent{}, ErrNoAgent
}

// PutAgent adds an agent, who starts offline, or changes only their profile.
func (c *Change) PutAgent(p Profile) {
	a, known := c.agent(p.ID)
	if known && !a.Removed && a.equal(p) {
		return
	}
	if !known {
		a = Agent{State: Offline, StateSince: c.now, Activity: Idle, ActivitySince: c.now}
	}
	if a.Removed {
		a.Until = time.Time{}
	}
	a.Profile, a.Removed, a.EditedAt = p, false, c.now
	a.RevisedAt = c.now.Add(max(0, a.RevisedAt.Sub(c.now)+1))
	a.planShift(c.now)
	c.saveAgent(a, AgentUpdated, c.now)
	c.rebook(p.ID)
}

// RemoveAgent deletes an agent. A call that they are on goes on, and their chats go to others.
func (c *Change) RemoveAgent(id string) error {
	a, err := c.present(id)
	if err == nil {
		c.remove(a)
		c.giveAllBack(id)
	}
	return err
}

func (c *Change) remove(a Agent) {
	a.State, a.Reason, a.StateSince, a.ShiftEnd, a.Removed, a.EditedAt = Offline, "", c.now, time.Time{}, true, c.now
	c.saveAgent(a, AgentRemoved, c.now)
}

// SetState records an agent's choice. It never touches a call in progress. Logging out gives their chats to others.
func (c *Change) SetState(id string, state State, reason string) error {
	a, err := c.present(id)
	if err == nil {
		c.setState(a, state, reason)
	}
	if err == nil && state == Offline {
		c.giveAllBack(id)
	}
	return err
}

func (c *Change) setState(a Agent, state State, reason string) {
	if state == Ready {
		reason = ""
	}
	if a.State == state && a.Reason == reason && (state != Ready || !a.Chats.Off) {
		return
	}
	if state == Ready {
		a.Misses, a.Chats.Misses, a.Chats.Off = 0, 0, false
		if a.Activity != WrappingUp { // A wrap-up runs its course, and ranks the agent from its end.
			a.IdleSince, a.Until = c.now, time.Time{}
		}
	}
	loggingInOrOut := a.State == Offline || state == Offline
	a.State, a.Reason, a.StateSince, a.EditedAt = state, reason, c.now, c.now
	if loggingInOrOut {
		a.Calls, a.TalkTime = 0, 0
		a.planShift(c.now)
	}
	c.saveAgent(a, AgentStateChanged, c.now)
}

// pause takes a ready agent out of routing, and leaves any other choice of theirs alone.
func (c *Change) pause(id, reason string) {
	if a, known := c.agent(id); known && a.State == Ready {
		c.setState(a, Paused, reason)
	}
}

func (c *Change) setActivity(a Agent, activity Activity, at time.Time) {
	a.Activity, a.ActivitySince = activity, at
	if activity == Idle || activity == WrappingUp {
		a.Contact, a.Offer = "", ""
	}
	c.saveAgent(a, AgentActivityChanged, at)
}

// wake ends a shift, a wrap-up or a rest, or forgets a removed agent.
func (c *Change) wake(id string) {
	a, _ := c.agent(id)
	if !a.ShiftEnd.IsZero() && !a.ShiftEnd.After(c.now) {
		c.setState(a, Offline, ShiftEnded)
		a, _ = c.agent(id)
	}
	if !a.Chats.Until.IsZero() && !a.Chats.Until.After(c.now) {
		c.yield(&a)
		c.Agents[id] = new(a)
	}
	at := a.Until
	a.Until = time.Time{}
	switch {
	case at.IsZero() || at.After(c.now):
	case a.Removed:
		c.Agents[id] = nil
	case a.Activity == WrappingUp:
		c.setActivity(a, Idle, at)
	default:
		c.Agents[id] = &a
	}
}
