package webhook

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/acd"
	"holdfast/routing"
	"holdfast/ticket"
)

// The types of this package's own events.
const (
	testType    = "webhook.test"
	givenUpType = "webhook.given_up"
	skippedType = "webhook.skipped"
)

type eventData struct {
	Webhook string `json:"webhook"`
	Error   string `json:"error,omitempty"`
}

// Types lists the types of event that a hook may ask for.
func Types() []string {
	types := []string{
		routing.ContactArrived, routing.ContactQueued, routing.ContactReranked, routing.ContactOffered, routing.ContactMissed,
		routing.ContactAnswered, routing.ContactJoined, routing.ContactLeft, routing.ContactHandedOver, routing.ContactHeld,
		routing.ContactRetrieved, routing.ContactRecordingPaused, routing.ContactRecordingResumed, routing.ContactResumed,
		routing.ContactEnded, routing.ContactCoded, routing.ChatMessage, routing.ChatRated, routing.ChatUndelivered,
		routing.AgentUpdated, routing.AgentRemoved, routing.AgentStateChanged, routing.AgentActivityChanged,
		routing.AgentWrapUpExtended, routing.AgentLinesChanged, routing.AgentChatsChanged,
		ticket.Raised, ticket.Changed, ticket.Commented, ticket.Deleted,
		routing.QueueShut, routing.QueueReopened, routing.AlertRaised, routing.AlertCleared,
		routing.ConfigApplied, routing.CustomerErased, acd.AuditType, "gap", givenUpType, skippedType,
	}
	for i, name := range types {
		types[i] = acd.EventPrefix + name
	}
	return types
}

func matches(pattern, eventType string) bool {
	prefix, wild := strings.CutSuffix(pattern, "*")
	return pattern == eventType || wild && strings.HasPrefix(eventType, prefix)
}

// wants lets every gap through, since any type of event may have fallen into it,
// and every erasure, since an endpoint may have kept the number.
func (s Settings) wants(eventType string) bool {
	return len(s.Types) == 0 || eventType == acd.GapType || eventType == acd.EventPrefix+routing.CustomerErased ||
		slices.ContainsFunc(s.Types, func(p string) bool { return matches(p, eventType) })
}

// tidyTypes refuses a pattern that matches nothing, since its hook would only be silent.
func tidyTypes(patterns []string) (tidy []string, err error) {
	for _, written := range patterns {
		pattern := acd.EventPrefix + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(written)), acd.EventPrefix)
		if !slices.ContainsFunc(Types(), func(known string) bool { return matches(pattern, known) }) {
			return nil, fmt.Errorf("types: %q matches no type of event; GET /v1/webhook-types lists them", written)
		}
		if !slices.Contains(tidy, pattern) {
			tidy = append(tidy, pattern)
		}
	}
	return tidy, nil
}
