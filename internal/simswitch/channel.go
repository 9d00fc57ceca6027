package simswitch

import (
	"cmp"
	"strconv"
	"time"

	"github.com/google/uuid"

	"holdfast/internal/telephony"
)

type state int

const (
	idle      state = iota // ringing, or stranded: only a command moves it
	routing                // about to look up its destination
	executing              // running its plan
	bridging               // told to bridge, and not yet talking
	bridged
	hungUp
)

const (
	// routingTime lets other work in between two passes of a dialplan that loops.
	routingTime = time.Millisecond
	// defaultTransfers is how often a call may be transferred, unless it sets max_session_transfers.
	defaultTransfers = 70
	// disposition is the variable that says which side ended a leg, and how.
	disposition = "sip_hangup_disposition"
)

// A channel is the switch's end of a leg.
type channel struct {
	core      *core
	leg       *leg
	uuid      string
	outbound  bool
	caller    telephony.Party
	callee    telephony.Party // of an outbound leg, until it acts as a caller
	variables map[string]string

	destination, dialplan, context string
	redirectedFrom                 string // the destination before the last transfer
	rangAt, earlyMediaAt           int64  // in microseconds; zero until the phone has said so

	state   state
	media   bool // answered, or in early media
	cause   string
	plan    []execution    // what is left of the dialplan's actions
	queued  []execution    // sent by sendmsg
	running []*application // outermost first
	sockets []*socket      // superseded ones too
	ring    *ring          // while it is being originated
	peer    *channel       // while bridged
	leads   bool           // it was named first in uuid_bridge

	hum        int             // the pitch that its phone sends in place of a voice
	spies      []*channel      // those that have begun to eavesdrop on it
	recordings map[string]bool // the paths being recorded to
}

func (c *core) newChannel(id string, shown telephony.Party) *channel {
	ch := &channel{core: c, uuid: cmp.Or(id, uuid.NewString()), variables: map[string]string{}, dialplan: "XML", context: "public"}
	ch.recordings = map[string]bool{}
	ch.leg = &leg{Progress: telephony.NewProgress(), channel: ch, caller: shown}
	c.channels[ch.uuid] = ch
	ch.set("uuid", ch.uuid)
	return ch
}

// admit takes a call from a caller.
func (c *core) admit(from telephony.Party, number string, authenticated bool) *leg {
	ch := c.newChannel("", from)
	if authenticated {
		ch.set("user_name", from.Number)
		ch.set("domain_name", domain)
		ch.set("presence_id", from.Number+"@"+domain)
	}
	ch.caller, ch.destination = receivedAs(from), defuse(betweenQuotes(number))
	ch.set("max_forwards", strconv.Itoa(defaultTransfers))
	ch.emit("CHANNEL_CREATE")
	ch.route()
	return ch.leg
}

func (ch *channel) route() {
	ch.state = executing
	ch.takeCalleesIdentity()
	plan, found := ch.core.dialplan.hunt(ch)
	if !found {
		ch.hangup(noRoute)
		return
	}
	ch.plan = plan
	ch.wake()
}

func (ch *channel) answer() {
	if !ch.leg.Ringing() {
		return
	}
	ch.media = true
	ch.leg.MarkAnswered()
	ch.emit("CHANNEL_ANSWER")
	if ch.ring != nil {
		ch.ring.win(ch)
	}
}

// transfer takes an extension, and optionally a dialplan and a context.
func (ch *channel) transfer(to ...string) bool {
	counter := "max_session_transfers"
	if ch.variables[counter] == "" {
		counter = "max_forwards"
	}
	left := defaultTransfers
	if value := ch.variables[counter]; value != "" {
		left = leadingInt(value) - 1
	}
	if left <= 0 {
		ch.hangup("EXCHANGE_ROUTING_ERROR")
		return false
	}
	ch.set(counter, strconv.Itoa(left))
	if ch.set("signal_bond", ""); ch.peer != nil {
		ch.peer.set("signal_bond", "")
	}
	ch.redirectedFrom = ch.destination
	ch.destination, ch.dialplan, ch.context = at(to, 0), cmp.Or(at(to, 1), "XML"), cmp.Or(at(to, 2), ch.context)
	ch.interrupt(routing)
	ch.core.after(routingTime, func() {
		if ch.state == routing {
			ch.route()
		}
	})
	return true
}

// interrupt abandons whatever the channel is doing, a conversation included.
func (ch *channel) interrupt(next state) {
	ch.state = next
	ch.leaveBridge()
	ch.core.later(ch.unwind)
}

// reset is what any of the channel's sockets does to it by closing while
// socket_resume is true. Only the socket application and a bridge recover from it.
func (ch *channel) reset() {
	if ch.state != executing && ch.state != bridged {
		return
	}
	if ch.state == executing && (len(ch.running) == 0 || ch.running[0].name != "socket") {
		ch.interrupt(idle)
		return
	}
	ch.interrupt(executing)
	ch.wake()
}

func (ch *channel) hangup(cause string) {
	if ch.state == hungUp {
		return
	}
	ch.cause = cause
	ending := telephony.Ending{By: telephony.BySwitch}
	if !ch.outbound && ch.leg.Ringing() {
		ending.Status = statusOf(cause)
	}
	ch.leg.MarkEnded(ending)
	ch.core.forget(ch)
	ch.emit("CHANNEL_HANGUP")
	ch.interrupt(hungUp)
	for _, spy := range ch.eavesdroppers() {
		spy.end(spy.current())
	}
	ch.core.later(func() {
		// Only now has the phone been told.
		if ch.variables[disposition] == "" {
			ch.set(disposition, ch.farewell())
		}
		ch.emit("CHANNEL_HANGUP_COMPLETE")
		for _, s := range ch.sockets {
			s.channelEnded()
		}
	})
	if ch.ring != nil {
		ch.ring.lose(ch, cause)
	}
}

// farewell names the SIP message with which the switch ends the leg.
func (ch *channel) farewell() string {
	switch {
	case telephony.Done(ch.leg.Answered()):
		return "send_bye"
	case ch.outbound:
		return "send_cancel"
	}
	return "send_refuse"
}

// refuse ends a ring with a SIP status. It has no sender if the switch made it up.
func (ch *channel) refuse(status int, sender string) {
	if sender != "" {
		ch.set("sip_reply_host", sender)
	}
	ch.set("sip_term_status", strconv.Itoa(status))
	ch.set(disposition, "recv_refuse")
	ch.hangup(causeOf(status))
}
