// Package routing holds the rules of Holdfast: contacts, agents, queues, their
// transitions, and matching. It does no I/O, and time is an argument.
//
// A [Floor] is one tenant's records, indexed. A transition reads the floor and
// collects new records and events in a [Change]; nothing happens until someone
// applies that change. Records are never altered in place.
//
//	contact:  menu → waiting ⇄ ringing → talking → ended   (any state may end)
//	agent:    idle ⇄ ringing → talking → wrap_up → idle
//
// Invariants:
//   - A contact has at most one offer, and an agent at most one contact.
//     After a failover two contacts may name one agent, who is free only once neither does.
//   - The clock ends wrap-ups and rests, and forgets ended contacts and removed agents.
//     It never releases an offer: only a [Report] does, or a decision that the contact is lost.
//   - A contact's rank is its JoinedAt, which a miss or a new owner leaves alone.
//   - Observing a report twice, or after a newer one, changes nothing.
//
// The JSON names in this package are stored, so they are part of the record format.
package routing
