package esl

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"holdfast/routing"
)

// The channel variables that a node shares with the dialplan and with repair.
const (
	varOwner    = "holdfast_owner"
	varState    = "holdfast_state"
	varTenant   = "holdfast_tenant"
	varNumber   = "holdfast_number"
	varQueue    = "holdfast_queue"
	varAgent    = "holdfast_agent"
	varSkills   = "holdfast_skills"
	varPriority = "holdfast_priority"
	varClass    = "holdfast_class"
	varMusic    = "holdfast_music"
	varReturn   = "holdfast_return"
	varOutcome  = "holdfast_outcome"
	varRetry    = "holdfast_retry"
	varTries    = "holdfast_tries"
	varNodes    = "holdfast_nodes"
	// varShed holds a mark of each overloaded node that has passed the call on.
	varShed = "holdfast_shed"
	// varAdmit spares a caller the queue's rules of arrival: they had been let in, or were sent to one of its agents.
	varAdmit = "holdfast_admit"
	// varTrack names the agent whose call this is.
	varTrack = "holdfast_track"
	// varOffer is on an agent's leg for as long as it serves that offer.
	varOffer = "holdfast_offer"
	// varBridge is the switch's own. uuid_bridge sets it, and a claim clears it.
	varBridge      = "bridge_uuid"
	varDestination = "destination_number"
)

const (
	// unset is what the switch says of a variable that has no value.
	unset       = "_undef_"
	stateFormat = 1
	// stateAlphabet is all that a state is written in, so one is safe in a command.
	stateAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
)

// plainID matches the ids that are safe to write into a command.
var plainID = regexp.MustCompile(`^\w[\w.@+-]{0,254}$`)

// A channel builds expressions, for the switch's eval, about one call leg.
type channel string

func (ch channel) get(variable string) string { return api("uuid_getvar", string(ch), variable) }
func (ch channel) exists() string             { return api("uuid_exists", string(ch)) }

// when is this channel while an expression has the given value, and no channel otherwise.
func (ch channel) when(expression, value string) channel {
	return channel(choose(expression, value, string(ch), "none"))
}

func (ch channel) ownedBy(token string) channel { return ch.when(ch.get(varOwner), token) }

// set takes NAME=VALUE to set a variable, and NAME to unset one.
func (ch channel) set(assignments ...string) string {
	return api("uuid_setvar_multi", string(ch), strings.Join(assignments, ";"))
}

func (ch channel) transfer(destination string) string {
	return api("uuid_transfer", string(ch), api("url_decode", escape(destination)))
}

// cancel stops one of the dialplan's timers.
func (ch channel) cancel(timer string) string {
	return api("sched_del", "holdfast-"+timer+"-"+string(ch))
}

func (ch channel) hangUp(cause string) string { return api("uuid_kill", string(ch), cause) }

// cancelRing ends an offer's leg.
func cancelRing(offer *routing.Offer) string {
	return channel(escape(offer.ID)).hangUp("ORIGINATOR_CANCEL")
}

func api(name string, arguments ...string) string {
	parts := append(make([]string, 0, 20), "${", name, "(") // One join, since an argument may be the whole state.
	for i, argument := range arguments {
		if i > 0 {
			parts = append(parts, " ")
		}
		parts = append(parts, argument)
	}
	return strings.Join(append(parts, ")}"), "")
}

func choose(expression, value, then, otherwise string) string {
	return api("cond", expression, "==", value, "?", then, ":", otherwise)
}

// gone reports whether a result of get says that the channel has hung up.
func gone(result string) bool { return strings.HasPrefix(result, "-ERR") }

// escape percent-encodes text, so that no part of the switch reads syntax into it.
func escape(text string) string { return dialSigns.Replace(url.QueryEscape(text)) }

// dialSigns stay as they are, because the switch copies a number into some SIP headers without decoding it.
var dialSigns = strings.NewReplacer("+", "%20", "%2B", "+", "%2A", "*")

// A channelState is what a channel carries for its next owner, and for repair.
type channelState struct {
	Format int `json:"v"`
	// Entry is the extension by which this visit came in.
	Entry string `json:"entry"`
	// Sent is the queue that the dialplan asked for, if it did.
	Sent     string `json:"sent,omitempty"`
	Admitted bool   `json:"admitted,omitempty"`
	// Hops counts the times running that the caller has come back in without having been answered.
	Hops int `json:"hops,omitempty"`
	routing.Report
}

// successor returns the start of a later visit, with the same owner and place.
func (s channelState) successor(visit int, now time.Time) channelState {
	s.Report = routing.Report{Call: s.Call, Owner: s.Owner}
	s.Visit, s.ArrivedAt = visit, now
	return s
}

// inside reports whether a caller at this extension is still in the visit.
func (s channelState) inside(destination string) bool {
	return destination == s.Entry || isRetry(destination)
}

func isRetry(destination string) bool {
	return strings.HasPrefix(destination, "holdfast") && strings.HasSuffix(destination, retrySuffix)
}

// assignment returns the NAME=VALUE that stores the state. Every event repeats it, so it leaves out the rings that have failed.
func (s channelState) assignment() string {
	s.Format = stateFormat
	s.Legs = slices.DeleteFunc(slices.Clone(s.Legs), func(l routing.Leg) bool { return l.Ring != "" && l.Ring != routing.Answered })
	text, _ := json.Marshal(s) // It holds only strings, numbers and times.
	return varState + "=" + base64.RawURLEncoding.EncodeToString(text)
}

func parseState(value string) (s channelState, err error) {
	text, err := base64.RawURLEncoding.DecodeString(value)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err == nil && s.Format != stateFormat {
		err = fmt.Errorf("format %d", s.Format)
	}
	if err != nil {
		return channelState{}, fmt.Errorf("the channel's %s is unreadable: %w", varState, err)
	}
	return s, nil
}
