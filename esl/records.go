package esl

import (
	"strconv"
	"strings"
	"time"

	"holdfast/routing"
)

// This file sets the cc_* variables that call records made for mod_callcenter read.
// A node cannot write to a channel that has hung up, so a visit starts out marked
// as abandoned, and the dialplan adds the time of the hang-up.

var cancelReasons = map[routing.Outcome]string{
	routing.TimedOut: "TIMEOUT", routing.Overflowed: "TIMEOUT", routing.Exited: "EXIT_WITH_KEY", routing.WillCallBack: "EXIT_WITH_KEY",
}

func epoch(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }

// setText sets a variable to any text, and makes other assignments as set does.
func (ch channel) setText(variable, text string, assignments ...string) string {
	if plainID.MatchString(text) {
		return ch.set(append(assignments, variable+"="+text)...)
	}
	commands := api("uuid_setvar", string(ch), variable, api("url_decode", escape(unquoted.Replace(text))))
	if len(assignments) > 0 {
		commands += ch.set(assignments...)
	}
	return commands
}

// unquoted undoes in advance what the switch does to a command's quotes and backslashes.
var unquoted = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// markJoined also names the music for when an agent holds the caller.
func (ch channel) markJoined(call routing.Call, music string) string {
	marks := ch.setText("cc_queue", call.Queue, varMusic,
		"cc_side=member", "cc_member_uuid="+call.Channel, "cc_queue_joined_epoch="+epoch(call.JoinedAt), "cc_cause=cancel", "cc_cancel_reason=BREAK_OUT",
		"cc_agent", "cc_record_filename", "cc_queue_answered_epoch", "cc_queue_terminated_epoch", "cc_queue_canceled_epoch")
	if music != "" {
		marks += ch.setText(varMusic, music)
	}
	return marks
}

func (ch channel) markAnswered(offer routing.Offer, at time.Time, alsoSet string) string {
	marks := ch.setText("cc_agent", offer.Agent, alsoSet,
		"cc_cause=answered", "cc_cancel_reason", "cc_queue_canceled_epoch", "cc_queue_answered_epoch="+epoch(at))
	if offer.Record != "" {
		marks += ch.setText("cc_record_filename", offer.Record)
	}
	return marks
}

func (ch channel) markCancelled(outcome routing.Outcome, at time.Time) string {
	reason, special := cancelReasons[outcome]
	if !special {
		reason = "BREAK_OUT"
	}
	return ch.set("cc_cause=cancel", "cc_cancel_reason="+reason, "cc_queue_canceled_epoch="+epoch(at))
}

// agentMarks returns the variables of an agent's leg. A dial string cannot carry
// every name, so one that is not plain is percent-encoded.
func agentMarks(call routing.Call, offer routing.Offer) []string {
	text := func(name string) string {
		if plainID.MatchString(name) {
			return name
		}
		return escape(name)
	}
	return []string{"cc_side=agent", "cc_queue=" + text(call.Queue), "cc_agent=" + text(offer.Agent), "cc_member_session_uuid=" + call.Channel}
}
