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
// # Matching
//
// [Floor.Dispatch] takes the best-ranked contact that any free agent may take. A
// rank is the time of joining less a bounded priority, so nobody starves; a
// resumed place or a callback carries an earlier one over. An agent may take a contact if they:
//   - have the skills of its queue, its class and the call itself, less what its wait has widened;
//   - are in a tier that its wait has opened, or the first that has staff;
//   - are the one whom it is kept for, while it is kept, whatever their tier;
//   - are not off-hook, or are so on its switch. A callback is placed on the agent's switch.
//
// Among those, agents who have not missed the contact go first, by tier and
// then by the queue's [Strategy]. [Floor.Explain] gives each agent's reason.
//
// # Chats
//
// A chat is a contact with a [Chat]. It stands in its queue's lines for chats, in one order of rank with the
// callers, and goes to the least loaded agent with room. No node owns it, so its steps are plain transitions,
// and [Floor.Expire] applies its queue's rules. Its messages are records too, numbered so that two writers conflict.
//
//	chat:     bot (menu) → waiting ⇄ ringing → talking → ended   (giving it back starts a visit)
//
// # Reports and wishes
//
// A call's owner says what is true in a [Report], and [Change.Observe] makes the
// records agree. Hold, transfer, consultation and monitoring are only recorded
// as asked. The worker then takes the call over with [Change.Conduct], acts on
// the switch, and reports as a node would. It conducts callbacks from the start.
//
// # Invariants
//
//   - A contact may have several offers, but one serving agent. An agent has at most one offer of a call.
//     After a failover two contacts may name one agent, who is free only once neither does.
//   - An agent's held chats are just the chats' offers to them. Dispatch never takes those past their capacity.
//   - Matching reads no clock. [Floor.Expire] moves a contact's AsOf on when that changes what it may be
//     offered. It also ends wrap-ups, rests and shifts, gives up old callbacks, moves chats on, and forgets.
//     It has work for an agent or a contact exactly when [Floor.NextWake] has come.
//   - The clock never releases a call's offer: only a report does, or a decision that the call is lost.
//   - A miss or a new owner leaves a contact's rank alone.
//   - Observing a report twice changes nothing, and an older one undoes no step. Only the
//     class, the handling and whether a contact is stranded follow whichever came last.
//   - The same records dispatch the same way, whatever order they were applied in.
//
// The JSON names in this package are stored, so they are part of the record format.
package routing
