package routing

import (
	"errors"
	"maps"
	"time"
)

// ErrNoAgent means that the tenant has no agent with that id.
var ErrNoAgent = errors.New("no such agent")

// missesBeforePause is how many failed rings in a row pause an agent.
const missesBeforePause = 3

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

// A Profile is what a file or a supervisor says about an agent.
type Profile struct {
	ID       string `json:"id"`
	Endpoint string `json:"endpoint"`
	Skills   Skills `json:"skills,omitempty"`
}

func (p Profile) equal(o Profile) bool {
	return p.ID == o.ID && p.Endpoint == o.Endpoint && maps.Equal(p.Skills, o.Skills)
}

// An Agent is a person who takes contacts.
type Agent struct {
	Profile
	State         State     `json:"state"`
	Reason        string    `json:"reason,omitempty"`
	StateSince    time.Time `json:"state_since"`
	Activity      Activity  `json:"activity"`
	ActivitySince time.Time `json:"activity_since"`
	// Contact and Offer name the agent's work while ringing or talking.
	Contact string `json:"contact,omitempty"`
	Offer   string `json:"offer,omitempty"`
	// IdleSince ranks the agent. A ring that failed through no fault of theirs leaves it alone.
	IdleSince time.Time `json:"idle_since"`
	// Until ends a wrap-up, or an idle agent's rest after a failed ring, or a removed agent's record.
	Until  time.Time `json:"until,omitzero"`
	Misses int       `json:"misses,omitempty"`
	// EditedAt is when the profile or the state last changed.
	EditedAt time.Time `json:"edited_at"`
	// Removed keeps a deleted agent's record until their call ends, so that
	// adding them again cannot book them twice, and then for a while as a
	// tombstone, so that Restore can tell a removal from an agent who was lost.
	Removed bool `json:"removed,omitempty"`
}

func (a *Agent) free() bool {
	return a.State == Ready && a.Activity == Idle && a.Until.IsZero()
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
	c.saveAgent(a, AgentUpdated, c.now)
	c.rebook(p.ID)
}

// RemoveAgent deletes an agent. A call that they are on goes on.
func (c *Change) RemoveAgent(id string) error {
	a, known := c.agent(id)
	if !known || a.Removed {
		return ErrNoAgent
	}
	a.State, a.Reason, a.StateSince, a.Removed, a.EditedAt = Offline, "", c.now, true, c.now
	c.saveAgent(a, AgentRemoved, c.now)
	return nil
}

// SetState records an agent's choice. It never touches a call in progress.
func (c *Change) SetState(id string, state State, reason string) error {
	a, known := c.agent(id)
	if !known || a.Removed {
		return ErrNoAgent
	}
	c.setState(a, state, reason)
	return nil
}

func (c *Change) setState(a Agent, state State, reason string) {
	if state == Ready {
		reason = ""
	}
	if a.State == state && a.Reason == reason {
		return
	}
	if state == Ready {
		a.Misses = 0
		if a.Activity != WrappingUp { // A wrap-up runs its course, and ranks the agent from its end.
			a.IdleSince, a.Until = c.now, time.Time{}
		}
	}
	a.State, a.Reason, a.StateSince, a.EditedAt = state, reason, c.now, c.now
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

// wake ends a wrap-up or a rest, or forgets a removed agent.
func (c *Change) wake(a Agent) {
	if a.Removed {
		c.Agents[a.ID] = nil
		return
	}
	at := a.Until
	a.Until = time.Time{}
	if a.Activity == WrappingUp {
		c.setActivity(a, Idle, at)
		return
	}
	c.Agents[a.ID] = &a
}
