package esl

import "strings"

// heldSuffix ends the name of the extension in which a leg waits without a node.
const heldSuffix = "-held"

// The channel variables by which the worker and the held extension tell where a leg is.
const (
	// varWaiting is set once a leg has settled in the held extension.
	varWaiting = "holdfast_waiting"
	// varKeep names the offer that an agent's leg goes on serving when it reaches the held extension.
	varKeep = "holdfast_keep"
	// varBond is the switch's own. It names a leg's partner from uuid_bridge until a transfer.
	varBond = "signal_bond"
	// varJoined is the switch's own too. It names the partner only while audio flows.
	varJoined      = "bridge_to"
	varAfterBridge = "transfer_after_bridge"
)

// heldIn returns the held extension that goes with a call's Dialplan, as "EXTENSION XML CONTEXT".
func heldIn(dialplan string) string {
	name, place, _ := strings.Cut(dialplan, " ")
	return name + heldSuffix + " " + place
}

func isHeld(destination string) bool {
	return strings.HasPrefix(destination, "holdfast") && strings.HasSuffix(destination, heldSuffix)
}
