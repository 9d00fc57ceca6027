package routing

import (
	"strconv"
	"time"
)

// The types of event.
const (
	ContactArrived          = "contact.arrived"
	ContactQueued           = "contact.queued"
	ContactReranked         = "contact.reranked"
	ContactOffered          = "contact.offered"
	ContactMissed           = "contact.missed"
	ContactAnswered         = "contact.answered"
	ContactJoined           = "contact.joined"
	ContactLeft             = "contact.left"
	ContactHandedOver       = "contact.handed_over"
	ContactHeld             = "contact.held"
	ContactRetrieved        = "contact.retrieved"
	ContactRecordingPaused  = "contact.recording_paused"
	ContactRecordingResumed = "contact.recording_resumed"
	ContactResumed          = "contact.resumed"
	ContactEnded            = "contact.ended"
	ContactCoded            = "contact.coded"
	ChatMessage             = "chat.message"
	ChatRated               = "chat.rated"
	AgentUpdated            = "agent.updated"
	AgentRemoved            = "agent.removed"
	AgentStateChanged       = "agent.state_changed"
	AgentActivityChanged    = "agent.activity_changed"
	AgentWrapUpExtended     = "agent.wrap_up_extended"
	AgentLinesChanged       = "agent.lines_changed"
	AgentChatsChanged       = "agent.chats_changed"
	QueueShut               = "queue.closed"
	QueueReopened           = "queue.reopened"
	AlertRaised             = "alert.raised"
	AlertCleared            = "alert.cleared"
	ConfigApplied           = "config.applied"
)

// An Event tells of one transition.
type Event struct {
	Type string
	// Subject is the contact's key, the agent's id or the queue's name. Events keep their order within it.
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
	Class      string    `json:"class,omitempty"`
	Menu       string    `json:"menu,omitempty"`
	// PrioritySeconds is how much longer than their true wait the caller counts as having waited.
	PrioritySeconds float64   `json:"priority_seconds,omitempty"`
	Callback        bool      `json:"callback,omitempty"`
	Chat            bool      `json:"chat,omitempty"`
	Gateway         string    `json:"gateway,omitempty"`
	Visitor         string    `json:"visitor,omitempty"`
	Outbound        bool      `json:"outbound,omitempty"`
	Recording       string    `json:"recording,omitempty"`
	Role            Role      `json:"role,omitempty"`
	Agent           string    `json:"agent,omitempty"`
	Offer           string    `json:"offer,omitempty"`
	Round           int       `json:"round,omitempty"`
	Cause           Ring      `json:"cause,omitempty"`
	AnsweredAt      time.Time `json:"answered_at,omitzero"`
	Outcome         Outcome   `json:"outcome,omitempty"`
}

// AgentData is the data of an agent's event.
type AgentData struct {
	Agent       string   `json:"agent"`
	State       State    `json:"state"`
	Reason      string   `json:"reason,omitempty"`
	Activity    Activity `json:"activity"`
	Contact     string   `json:"contact,omitempty"`
	Skills      Skills   `json:"skills,omitempty"`
	DirectCalls int      `json:"direct_calls,omitempty"`
	Chats       int      `json:"chats,omitempty"`
	ChatsOff    bool     `json:"chats_off,omitempty"`
	OffHook     bool     `json:"off_hook,omitempty"`
	// Sequence rises with each of the agent's events, where their times may not: it is when the event
	// was made, in microseconds, or one more than the last.
	Sequence  int64      `json:"sequence,omitempty"`
	WrappedUp *WrappedUp `json:"wrapped_up,omitempty"`
}

// WrappedUp is in the event that ends a wrap-up, and says whose it was and how long it took.
type WrappedUp struct {
	Key     string  `json:"key"`
	Visit   int     `json:"visit"`
	Seconds float64 `json:"seconds"`
}

// CodeData is the data of a wrap-up code's event.
type CodeData struct {
	Served
	Agent string `json:"agent"`
	Chat  bool   `json:"chat,omitempty"`
}

// keep stores a copy of the contact.
func (c *Change) keep(ct *Contact) { c.Contacts[ct.Key] = new(*ct) }

// saveContact stores the contact, with the event that says why. The offer, if any, is the one that the event is about.
func (c *Change) saveContact(ct *Contact, kind string, at time.Time, offer *Offer, cause Ring) {
	c.keep(ct)
	data := ContactData{
		Key: ct.Key, Visit: ct.Visit, Channel: ct.Channel, Caller: ct.Caller, CallerName: ct.CallerName, Dialled: ct.Dialled,
		Class: ct.Class, Menu: ct.Menu, Queue: ct.Queue, JoinedAt: ct.JoinedAt, PrioritySeconds: ct.JoinedAt.Sub(ct.Rank).Seconds(), Callback: ct.Callback != nil,
		Chat: ct.Chat != nil, Outbound: ct.Outbound, Agent: ct.ServedBy, Recording: ct.Recording, Cause: cause, AnsweredAt: ct.AnsweredAt, Outcome: ct.Outcome,
	}
	if ct.Chat != nil {
		data.Gateway, data.Visitor = ct.Chat.Gateway, ct.Chat.Visitor
	}
	if offer != nil {
		data.Agent, data.Offer, data.Round, data.Role = offer.Agent, offer.ID, offer.Round, offer.Role
	}
	identity := ct.Key + "/" + strconv.Itoa(ct.Visit) + "/" + kind + "/"
	switch kind {
	case ContactArrived, ContactQueued, ContactAnswered, ContactEnded:
	case ContactOffered, ContactMissed, ContactJoined, ContactLeft, ContactHandedOver:
		identity += data.Offer
	case ContactResumed:
		identity += ct.Owner.Token
	default: // It may happen any number of times.
		identity = ""
	}
	c.Events = append(c.Events, Event{Type: kind, Subject: ct.Key, Time: at, Identity: identity, Data: data})
}

// saveAgent stores the agent, with the event that says why.
func (c *Change) saveAgent(a Agent, kind string, at time.Time) {
	if a.Removed && a.Offer == "" {
		a.Activity, a.Until = Idle, c.now.Add(tombstoneLife)
	}
	was, _ := c.agent(a.ID)
	a.Sequence = max(was.Sequence+1, c.now.UnixMicro())
	c.Agents[a.ID] = &a
	data := AgentData{Agent: a.ID, State: a.State, Reason: a.Reason, Activity: a.Doing(), Contact: a.Contact, DirectCalls: len(a.Direct), OffHook: a.Standby != nil}
	data.Chats, data.ChatsOff = len(a.Chats.Held), a.Chats.Off
	if data.Sequence = a.Sequence; was.Activity == WrappingUp && a.Activity != WrappingUp && was.Last != nil {
		data.WrappedUp = &WrappedUp{was.Last.Key, was.Last.Visit, max(0, at.Sub(was.ActivitySince)).Seconds()}
	}
	if kind == AgentUpdated {
		data.Skills = a.Skills
	}
	c.Events = append(c.Events, Event{Type: kind, Subject: a.ID, Time: at, Data: data})
}
