package acd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	// eventSchema is the version of the events' data.
	eventSchema = 1
	// EventPrefix turns one of routing's types of event into an Event's.
	EventPrefix = "holdfast."
	// GapType is the type of an event that says that others may be missing.
	GapType = EventPrefix + "gap"
)

// An Event is a CloudEvent 1.0, in its JSON format.
type Event struct {
	SpecVersion string    `json:"specversion"`
	ID          string    `json:"id"`
	Source      string    `json:"source"`
	Type        string    `json:"type"`
	Subject     string    `json:"subject"`
	Time        time.Time `json:"time"`
	// RecordedTime is that of the commit that first stored the event, where that is known.
	RecordedTime  time.Time       `json:"recordedtime,omitzero"`
	Tenant        string          `json:"tenant"`
	SchemaVersion int             `json:"schemaversion"`
	Data          json.RawMessage `json:"data"`
}

// NewEvents returns the events of one commit. An id follows from the event's
// identity, or else from its place in the commit.
func NewEvents(tenant, commitID string, events []routing.Event) []Event {
	made := make([]Event, len(events))
	for i, e := range events {
		name := tenant + "/" + cmp.Or(e.Identity, commitID+"/"+strconv.Itoa(i))
		made[i] = Event{
			SpecVersion: "1.0", ID: uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String(),
			Source: "/holdfast/" + tenant, Type: EventPrefix + e.Type, Subject: e.Subject, Time: e.Time,
			Tenant: tenant, SchemaVersion: eventSchema, Data: mustJSON(e.Data),
		}
	}
	return made
}

func encodeEvents(tenant, commitID string, recorded time.Time, events []routing.Event) []byte {
	if len(events) == 0 {
		return nil
	}
	made := NewEvents(tenant, commitID, events)
	for i := range made {
		made[i].RecordedTime = recorded
	}
	return mustJSON(made)
}

// DecodeEvents reads the events of one entry of the log.
func DecodeEvents(encoded []byte) (events []Event, err error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(encoded, &events); err != nil {
		return nil, fmt.Errorf("%w: events: %w", ErrFormat, err)
	}
	return events, nil
}

// GapData says which events may be missing.
type GapData struct {
	// Cause is "failover", "backlog_full", "trimmed", "unreadable" or "unwitnessed".
	Cause string `json:"cause"`
	// Commits is how many were dropped, where that is known.
	Commits uint64 `json:"commits,omitempty"`
	// Keys names the contacts whose last steps nobody witnessed.
	Keys []string `json:"keys,omitempty"`
}

func gapEvent(at time.Time, after Position, data GapData) routing.Event {
	identity := fmt.Sprintf("gap/%s/%s/%d", data.Cause, after.ID, data.Commits)
	return routing.Event{Type: "gap", Subject: "gap", Time: at, Identity: identity, Data: data}
}

// gap returns an event for one reader alone, which has missed what followed a position.
func (t *Tenant) gap(after Position, data GapData) []Event {
	return NewEvents(t.name, "", []routing.Event{gapEvent(t.Now(), after, data)})
}

// markUnwitnessed adds a gap for the contacts that repair ends in the menu or while
// a phone rings. A node can take a caller on from there without the store, and
// the switch forgets a call that has ended, so a whole conversation may be missing.
func markUnwitnessed(c *routing.Change, at time.Time) {
	var keys []string
	for key, ct := range c.Contacts {
		was := c.Floor().Contact(key)
		unreported := was != nil && (was.Phase == routing.InMenu || was.Phase == routing.Ringing && was.MayHaveRung())
		if unreported && (ct.Outcome == routing.Abandoned || ct.Outcome == routing.Lost) {
			keys = append(keys, key)
		}
	}
	if slices.Sort(keys); len(keys) > 0 {
		c.Events = append(c.Events, routing.Event{Type: "gap", Subject: "gap", Time: at, Data: GapData{Cause: "unwitnessed", Keys: keys}})
	}
}
