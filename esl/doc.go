// Package esl is Holdfast's side of FreeSWITCH.
//
// A [Node] takes outbound sockets, and runs one goroutine for each call:
//
//	claim.go → route.go ⇄ menu.go, hold.go ⇄ ring.go → talk.go
//
// Each phase waits in call.next, which also watches for what can end any of
// them. [Switches] reaches calls that have no node, over inbound sockets, and
// [Dialplan] brings such callers back.
//
// Invariants:
//   - The switch judges who owns a call. Whatever a caller or an agent could
//     notice is fenced: the switch itself checks the owner's token in the same
//     command (channel.go), so a node that wakes late does nothing.
//   - Everything that the next owner needs is on the channel before it is acted on.
//   - A socket stays open while its caller lives, unless the aim is to send the
//     caller to another node, which is what closing it does.
package esl
