package routing

import (
	"fmt"
	"time"
)

// The types of event.
const (
	ContactArrived       = "contact.arrived"
	ContactQueued        = "contact.queued"
	ContactOffered       = "contact.offered"
	ContactMissed        = "contact.missed"
	ContactAnswered      = "contact.answered"
	ContactResumed       = "contact.resumed"
	ContactEnded         = "contact.ended"
	AgentUpdated         = "agent.updated"
	AgentRemoved         = "agent.removed"
	AgentStateChanged    = "agent.state_changed"
	AgentActivityChanged = "agent.activity_changed"
	ConfigApplied        = "config.applied"
)

// An Event tells of one transition.
type Event struct {
	Type string
	// Subject is the contact's key or the agent's id. Events keep their order within it.
	Subject string
	Time    time.Time
	// Identity is equal for two events that tell of the same step of a contact,
	// as when a step is made again after a failover. Other events have none.
	Identity string
	Data     any
}

// ContactData is the data of a contact's event.
type ContactData struct {
	Key        string    `json:"key"`
	Visit      int       `json:"visit"`
	Channel    string    `json:"channel"`
	Caller     string    `json:"caller"`
	CallerName string    `json:"caller_name,omitempty"`
	Dialled    string    `json:"dialled"`
	Queue      string    `json:"queue,omitempty"`
	JoinedAt   time.Time `json:"joined_at,omitzero"`
	Agent      string    `json:"agent,omitempty"`
	Offer      string    `json:"offer,omitempty"`
	Round      int       `json:"round,omitempty"`
	Cause      Ring      `json:"cause,omitempty"`
	AnsweredAt time.Time `json:"answered_at,omitzero"`
	Outcome    Outcome   `json:"outcome,omitempty"`
}

// AgentData is the data of an agent's event.
type AgentData struct {
	Agent    string   `json:"agent"`
	State    State    `json:"state"`
	Reason   string   `json:"reason,omitempty"`
	Activity Activity `json:"activity"`
	Contact  string   `json:"contact,omitempty"`
	Skills   Skills   `json:"skills,omitempty"`
}

// saveContact stores a copy of the contact, with the event that says why.
func (c *Change) saveContact(ct *Contact, kind string, at time.Time, cause Ring) {
	saved := *ct
	c.Contacts[ct.Key] = &saved
	data := ContactData{
		Key: ct.Key, Visit: ct.Visit, Channel: ct.Channel, Caller: ct.Caller, CallerName: ct.CallerName,
		Dialled: ct.Dialled, Queue: ct.Queue, JoinedAt: ct.JoinedAt, Cause: cause, AnsweredAt: ct.AnsweredAt, Outcome: ct.Outcome,
	}
	if ct.Offer != nil {
		data.Agent, data.Offer, data.Round = ct.Offer.Agent, ct.Offer.ID, ct.Offer.Round
	}
	var step string
	switch kind {
	case ContactOffered, ContactMissed:
		step = data.Offer
	case ContactResumed:
		step = ct.Owner.Token
	}
	identity := fmt.Sprintf("%s/%d/%s/%s", ct.Key, ct.Visit, kind, step)
	c.Events = append(c.Events, Event{Type: kind, Subject: ct.Key, Time: at, Identity: identity, Data: data})
}

// saveAgent stores the agent, with the event that says why.
func (c *Change) saveAgent(a Agent, kind string, at time.Time) {
	if a.Removed && a.Offer == "" {
		a.Activity, a.Until = Idle, c.now.Add(tombstoneLife)
	}
	c.Agents[a.ID] = &a
	data := AgentData{Agent: a.ID, State: a.State, Reason: a.Reason, Activity: a.Activity, Contact: a.Contact}
	if kind == AgentUpdated {
		data.Skills = a.Skills
	}
	c.Events = append(c.Events, Event{Type: kind, Subject: a.ID, Time: at, Data: data})
}
