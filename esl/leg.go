package esl

import (
	"strings"
	"time"

	"holdfast/routing"
)

// A leg is what the switch's events have said about the agent's side of an offer.
type leg struct {
	offer                   *routing.Offer
	id                      channel
	answered, bridged, over bool
	began, giveUpAt         time.Time
	// pickedUpAt is when the node heard that the phone had answered. The leg can be bridged only once it is parked.
	pickedUpAt, nudgeAt time.Time
	// cause is why the ring failed.
	cause string
	// hangUp is the event of the leg's ending, if it got as far as a channel.
	hangUp *message
}

func (l *leg) note(event *message) {
	switch name := event.name(); {
	case name == "BACKGROUND_JOB" && event.header("Job-UUID") == l.offer.ID:
		// Any other body is the echo that a fenced owner runs in place of its originate, under the same job id.
		if status, detail, _ := strings.Cut(strings.TrimSpace(event.body), " "); status == "+OK" {
			l.answered = true
		} else if strings.HasPrefix(status, "-") {
			l.cause, l.over = detail, true
		}
	case name == "CHANNEL_BRIDGE":
		l.bridged = l.answered
	case name == "CHANNEL_UNBRIDGE": // An off-hook agent's line outlives the conversation.
		l.over = l.over || l.bridged && l.offer.Standby != ""
	case event.header("Unique-ID") != string(l.id):
	case name == "CHANNEL_ANSWER":
		l.pickedUpAt, l.nudgeAt = time.Now(), time.Now().Add(nudgeInterval)
	case name == "CHANNEL_PARK" && l.offer.Standby == "": // An off-hook line parks while its own node still greets it.
		l.answered = true
	case name == "CHANNEL_HANGUP":
		// A phone that hung up is free now. One that the switch hangs up is free once it has been told.
		l.hangUp = event
		l.over = l.over || l.answered && event.header("variable_sip_term_status") == "200"
	case name == "CHANNEL_HANGUP_COMPLETE":
		l.over = l.over || l.answered
	}
}

// miss says whose doing a failed ring was. Whatever is not clearly the agent's or their phone's is a fault.
func (l *leg) miss() routing.Ring {
	if l.answered {
		return routing.Rejected
	}
	// Behind a gateway, silence and refusals of service are the trunk's rather than the phone's.
	trunk := strings.Contains(l.offer.Endpoint, "sofia/gateway/")
	switch l.cause {
	case "NO_ANSWER", "ALLOTTED_TIMEOUT", "PROGRESS_TIMEOUT":
		if !trunk || l.detail("Caller-Channel-Progress-Time") != "0" || l.detail("Caller-Channel-Progress-Media-Time") != "0" {
			return routing.NoAnswer
		}
	case "USER_BUSY":
		return routing.Busy
	case "CALL_REJECTED", "UNWANTED":
		if status := l.detail("variable_sip_term_status"); !trunk || !strings.HasPrefix(status, "40") {
			return routing.Rejected
		}
	case "USER_NOT_REGISTERED", "SUBSCRIBER_ABSENT", "NO_USER_RESPONSE", "UNALLOCATED_NUMBER", "NUMBER_CHANGED", "INVALID_NUMBER_FORMAT":
		return routing.Unreachable
	case "RECOVERY_ON_TIMER_EXPIRE":
		if !trunk {
			return routing.Unreachable
		}
	case "NORMAL_TEMPORARY_FAILURE":
		// The switch makes up a 503 when nothing listens at the phone's address. A real one names its sender.
		if !trunk && l.detail("variable_sip_term_status") == "503" && l.detail("variable_sip_reply_host") == "" {
			return routing.Unreachable
		}
	}
	return routing.Fault
}

// detail returns a header of the leg's hang-up, or "".
func (l *leg) detail(header string) string {
	if l.hangUp == nil {
		return ""
	}
	return l.hangUp.header(header)
}
