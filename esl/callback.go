package esl

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"holdfast/routing"
)

// customerTimeout is how long a callback rings its customer.
const customerTimeout = 30 * time.Second

// Choose implements acd.Conversations.
func (s *Switches) Choose(offerID string) (core string) {
	var cores []string
	for _, l := range s.links {
		l.mu.Lock()
		if l.conn != nil {
			cores = append(cores, l.core)
		}
		l.mu.Unlock()
	}
	if len(cores) == 0 {
		return ""
	}
	return cores[crc32.ChecksumIEEE([]byte(offerID))%uint32(len(cores))]
}

// callBack is converse for a callback that has yet to reach its customer. The
// agent is rung first, and both wait in the held extension until the record says that they talk.
func (sc *scene) callBack(report *routing.Report) (commands string) {
	agent, customer := sc.agent(""), sc.caller
	if agent == nil {
		return ""
	}
	// settle reports the offer's end once the agent's leg has ended too.
	settle := func(ring routing.Ring, outcome routing.Outcome) string {
		if agent.present() {
			return sc.dismiss(agent)
		}
		report.Legs, report.Outcome, report.EndedAt = []routing.Leg{{Offer: agent.offer, Ring: ring, At: sc.now}}, outcome, sc.now
		return ""
	}
	dialString, allowed := sc.customer(agent.offer)
	switch ring := sc.news(agent); {
	case customer.dial.answered:
		report.Legs = []routing.Leg{{Offer: agent.offer, Ring: routing.Answered, At: sc.now}}
	case customer.place == ended:
		return settle(routing.CustomerAway, "")
	case customer.place == ringing:
		if !agent.present() {
			return customer.id.hangUp("ORIGINATOR_CANCEL")
		}
	case sc.now.Sub(agent.offer.At) > dialMemory: // The switch may have forgotten that it was made.
		return settle(routing.Fault, routing.Lost)
	case !allowed:
		return settle(routing.Cancelled, routing.Unreached)
	case ring == routing.Left:
		return settle(routing.Rejected, "")
	case ring != "":
		return settle(ring, "")
	case agent.place == undialled:
		return sc.summon(agent)
	case agent.place == waiting:
		return customer.ring().start(dialString, heldIn(sc.Dialplan), sc.now)
	}
	return ""
}

// customer returns the dial string that rings a callback's customer, if the site's rules still allow that.
func (sc *scene) customer(offer routing.Offer) (dialString string, allowed bool) {
	if sc.config == nil || !sc.config.Site.Callback.Allows(sc.Caller) || !destination.MatchString(sc.Dialplan) {
		return "", false
	}
	rules := sc.config.Site.Callback
	endpoint, shown := strings.ReplaceAll(rules.Dial, "{number}", sc.Caller), escape(cmp.Or(rules.CallerID, sc.Dialled))
	// With this state, a transfer to a queue starts the contact's next visit.
	state := channelState{Report: routing.Report{Call: sc.Call, Owner: sc.Owner, Legs: []routing.Leg{{Offer: offer, Ring: routing.Answered}}}}
	return "{" + strings.Join([]string{
		"origination_uuid=" + sc.Channel, fmt.Sprint("originate_timeout=", customerTimeout.Seconds()), "ignore_early_media=true",
		"origination_caller_id_name=" + shown, "origination_caller_id_number=" + shown,
		"origination_callee_id_name=" + sc.Caller, "origination_callee_id_number=" + sc.Caller, state.assignment(),
	}, ",") + "}" + endpoint, routing.CheckEndpoint(endpoint) == nil
}
