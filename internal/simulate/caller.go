package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"holdfast/routing"
)

var owner = routing.Owner{Node: "simulator", Token: "simulator", Claim: 1}

// A caller is a call that has arrived.
type caller struct {
	index int
	call  routing.Call
	// queue is nil unless the caller is waiting.
	queue *queue
	stay  routing.Stay
	rung  bool
}

// expect puts one call on the agenda, which then puts on the next.
func (r *run) expect(i int) {
	if i < len(r.result.Calls) {
		r.agenda.add(r.result.Calls[i].Arrival, arriving, func() {
			r.arrive(i)
			r.expect(i + 1)
		})
	}
}

func (r *run) arrive(i int) {
	call := &r.result.Calls[i]
	if call.Caller != "" { // No timer wakes a worker to forget a customer.
		r.commit(r.floor.Expire(r.now, math.MaxInt))
	}
	// Keys settle ties of rank, so theirs is the order of arrival.
	key := cmp.Or(call.Key, fmt.Sprintf("%09d", i))
	_, channel, _ := strings.Cut(key, ":")
	c := &caller{index: i, call: routing.Call{
		Key: key, Channel: channel, Visit: 1, Caller: call.Caller, Dialled: call.Dialled, ArrivedAt: r.now,
		Class: cmp.Or(call.Class, r.floor.ClassOf(call.Caller)), Priority: call.Priority,
	}}
	r.callers[key] = c
	if r.follow(c, routing.Destination{Queue: call.Queue}, ""); c.queue != nil && call.Patience != Endless {
		r.agenda.add(r.now.Add(call.Patience), givingUp, func() {
			if c.queue != nil {
				r.leave(c, routing.Abandoned)
				r.finish(c, routing.Abandoned, r.now)
			}
		})
	}
}

// follow takes a caller from destination to destination, until they join a queue or leave.
func (r *run) follow(c *caller, to routing.Destination, why routing.Outcome) {
	refusedBy := ""
	// A number may hand its callers to the site's own extension of the same name, which is no loop.
	for transfers := 0; transfers <= len(r.config.Numbers); {
		if c.call.Heed(to); to.Menu != nil {
			to = to.Menu.Default
			continue
		}
		if name := to.Queue; name != "" {
			if to, why = r.floor.Admit(name, c.call.Class, r.now, true); why == "" {
				r.join(c, r.queues[name])
				return
			}
			refusedBy = name
			continue
		}
		if c.call.Queue == "" && refusedBy != "" { // The visit counts as that queue's.
			c.call, c.queue = c.call.Joining(refusedBy, r.now), r.queues[refusedBy]
			r.leave(c, why)
		}
		extension, _, _ := strings.Cut(to.Transfer, " ")
		number, ours := r.config.Number(extension)
		if !ours {
			break
		}
		// The caller comes in anew, through the switch's dialplan.
		c.call.Visit, c.call.ArrivedAt, c.call.Queue, c.call.Skills, c.call.Priority = c.call.Visit+1, r.now, "", nil, 0
		to, refusedBy, transfers = number.Destination, "", transfers+1
	}
	r.finish(c, why, r.now)
}

func (r *run) join(c *caller, q *queue) {
	c.call, c.queue, c.stay, q.waiting[c.index] = c.call.Joining(q.Name, r.now), q, routing.Stay{}, c
	r.observe(routing.Report{Call: c.call})
	r.judge(c)
}

func (r *run) observe(report routing.Report) {
	report.Owner = owner
	r.change(func(c *routing.Change) { c.Observe(report) })
}

// judge applies the queue's rules to a waiting caller, now and when they next may be due. A ring that has begun finishes.
func (r *run) judge(c *caller) {
	if c.queue == nil || c.rung {
		return
	}
	to, why, left := c.stay.Due(c.queue.Queue, &c.call, c.queue.staffed, r.now)
	if why == "" {
		r.agenda.add(r.now.Add(left), judging, func() { r.judge(c) })
		return
	}
	r.leave(c, why)
	r.follow(c, to, why)
}

func (r *run) judgeAll(q *queue) {
	for _, i := range slices.Sorted(maps.Keys(q.waiting)) {
		r.judge(q.waiting[i])
	}
}

func (r *run) answer(c *caller) {
	if c.queue == nil { // They gave up during the ring.
		return
	}
	offer, answeredAt := r.floor.Contact(c.call.Key).Offers[0], r.now
	r.stopWaiting(c, routing.Completed)
	r.observe(routing.Report{Call: c.call, Round: offer.Round, Legs: []routing.Leg{{Offer: offer, Ring: routing.Answered, At: r.now}}})
	r.agenda.add(r.now.Add(r.result.Calls[c.index].Talk), hangingUp, func() {
		r.observe(routing.Report{Call: c.call, Outcome: routing.Completed, EndedAt: r.now})
		r.finish(c, routing.Completed, answeredAt)
	})
}

// leave ends an unanswered visit.
func (r *run) leave(c *caller, why routing.Outcome) {
	r.stopWaiting(c, why)
	r.observe(routing.Report{Call: c.call, Outcome: why, EndedAt: r.now})
}

func (r *run) stopWaiting(c *caller, outcome routing.Outcome) {
	c.queue.visits.add(r.result.levels[c.queue.Name], Fate{outcome, r.now.Sub(c.call.JoinedAt)})
	delete(c.queue.waiting, c.index)
	c.queue = nil
}

func (r *run) finish(c *caller, outcome routing.Outcome, waitedUntil time.Time) {
	r.result.Fates[c.index] = Fate{outcome, waitedUntil.Sub(r.result.Calls[c.index].Arrival)}
	delete(r.callers, c.call.Key)
	r.left--
}
