// Package acd is the service around the routing rules.
//
// Every process keeps a [Tenant]: a replica of the tenant's records that
// follows the store's log. Every write is a transition computed on that
// replica and committed only if the records it replaces are unchanged.
//
//   - A node's desk holds a [Ticket] for each call, and keeps the store in
//     step with the call's latest report (desk.go).
//   - The worker that holds the lease dispatches (worker.go), repairs
//     (repair.go) and relays events (relay.go).
//   - Durable readers follow the log's events (reader.go), and a [Consumer]
//     is fed from there or from the [Bus] (feed.go).
//   - An offer reaches its ticket through the log or through the [Bus],
//     whichever is first (ticket.go, assignment.go).
//
// Safety rests on the conditional commit and on the switch's fence. The lease,
// the heartbeats and the clock decide only who works, and when.
package acd
