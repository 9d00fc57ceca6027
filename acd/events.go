package acd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

// eventSchema is the version of the events' data.
const eventSchema = 1

// A cloudEvent is an event in the JSON format of CloudEvents 1.0.
type cloudEvent struct {
	SpecVersion   string    `json:"specversion"`
	ID            string    `json:"id"`
	Source        string    `json:"source"`
	Type          string    `json:"type"`
	Subject       string    `json:"subject"`
	Time          time.Time `json:"time"`
	Tenant        string    `json:"tenant"`
	SchemaVersion int       `json:"schemaversion"`
	Data          any       `json:"data"`
}

// encodeEvents returns a JSON array of CloudEvents. An id follows from the
// event's identity, or else from its place in the commit.
func encodeEvents(tenant, commitID string, events []routing.Event) []byte {
	if len(events) == 0 {
		return nil
	}
	encoded := make([]cloudEvent, len(events))
	for i, e := range events {
		name := tenant + "/" + cmp.Or(e.Identity, commitID+"/"+strconv.Itoa(i))
		encoded[i] = cloudEvent{
			SpecVersion: "1.0", ID: uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String(),
			Source: "/holdfast/" + tenant, Type: "holdfast." + e.Type, Subject: e.Subject, Time: e.Time,
			Tenant: tenant, SchemaVersion: eventSchema, Data: e.Data,
		}
	}
	return mustJSON(encoded)
}

// eventMessages splits an entry's events into messages keyed by their subjects.
func eventMessages(events []byte) ([]Message, error) {
	if len(events) == 0 {
		return nil, nil
	}
	var encoded []json.RawMessage
	if err := json.Unmarshal(events, &encoded); err != nil {
		return nil, fmt.Errorf("%w: events: %w", ErrFormat, err)
	}
	messages := make([]Message, len(encoded))
	for i, value := range encoded {
		var e struct{ Subject string }
		if err := json.Unmarshal(value, &e); err != nil {
			return nil, fmt.Errorf("%w: event: %w", ErrFormat, err)
		}
		messages[i] = Message{Key: e.Subject, Value: value}
	}
	return messages, nil
}

// gapData says which events may be missing.
type gapData struct {
	// Cause is "failover", "backlog_full" or "unwitnessed".
	Cause string `json:"cause"`
	// Commits is how many were dropped, where that is known.
	Commits uint64 `json:"commits,omitempty"`
	// Keys names the contacts whose last steps nobody witnessed.
	Keys []string `json:"keys,omitempty"`
}

func gapEvent(at time.Time, after Position, data gapData) routing.Event {
	identity := fmt.Sprintf("gap/%s/%s/%d", data.Cause, after.ID, data.Commits)
	return routing.Event{Type: "gap", Subject: "gap", Time: at, Identity: identity, Data: data}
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
		c.Events = append(c.Events, routing.Event{Type: "gap", Subject: "gap", Time: at, Data: gapData{Cause: "unwitnessed", Keys: keys}})
	}
}
