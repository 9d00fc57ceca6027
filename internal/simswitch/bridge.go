package simswitch

import (
	"cmp"
	"time"
)

// bridgingTime is how long after "+OK" the legs are joined. The real switch
// takes some 40 ms. What matters is that a hang-up can fall in between.
const bridgingTime = 2 * time.Millisecond

// bridge takes both channels from whatever they are doing, even another conversation.
func (c *core) bridge(a, b *channel) bool {
	if a == nil || b == nil || a == b || !a.media && !b.media {
		return false
	}
	if a.outbound {
		a.takeCalleesIdentity()
	}
	a.interrupt(bridging)
	b.interrupt(bridging)
	for _, pair := range [][2]*channel{{a, b}, {b, a}} {
		pair[0].set("bridge_uuid", pair[1].uuid)
		pair[0].set("signal_bond", pair[1].uuid)
	}
	c.after(bridgingTime, func() { join(a, b) })
	return true
}

func join(a, b *channel) {
	switch {
	case a.state != bridging || a.variables["bridge_uuid"] != b.uuid:
		// Nothing ends b: it is left up, in silence.
	case b.state != bridging:
		a.hangup(outOfOrder)
	case b.ring != nil:
		b.hangup(outOfOrder)
		a.hangup(originatorCancel)
	default:
		a.answer()
		a.state, a.peer, a.leads = bridged, b, true
		b.state, b.peer, b.leads = bridged, a, false
		a.set("bridge_to", b.uuid)
		b.set("bridge_to", a.uuid)
		a.emitForBridge("CHANNEL_BRIDGE", b)
	}
}

// leaveBridge sends the other party on through its own plan, unless its variables
// say otherwise. An agent's has nothing left in it, so they are hung up.
func (ch *channel) leaveBridge() {
	peer := ch.peer
	if peer == nil {
		return
	}
	ch.peer, peer.peer = nil, nil
	if ch.leads {
		ch.emitForBridge("CHANNEL_UNBRIDGE", peer)
	} else {
		peer.emitForBridge("CHANNEL_UNBRIDGE", ch)
	}
	ch.set("bridge_to", "")
	peer.set("bridge_to", "")
	if next := peer.variables["transfer_after_bridge"]; next != "" {
		peer.set("transfer_after_bridge", "")
		peer.transfer(split(next, ':', 4)...)
		return
	}
	if isTrue(peer.variables["hangup_after_bridge"]) {
		peer.hangup(cmp.Or(ch.cause, normalClearing))
		return
	}
	peer.state = executing
	peer.wake()
}

func (ch *channel) emitForBridge(name string, other *channel) {
	ch.emit(name, "Bridge-A-Unique-ID", ch.uuid, "Bridge-B-Unique-ID", other.uuid, "Other-Leg-Unique-ID", other.uuid)
}
