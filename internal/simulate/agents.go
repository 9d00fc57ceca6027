package simulate

import (
	"time"

	"holdfast/routing"
)

// shiftSearch is how far on to look again, when no shift begins as far as a schedule looks.
const shiftSearch = 28 * 24 * time.Hour

// staff logs in those who have no shifts or are within one, and awaits the others' shifts. Routing itself logs them out.
func (r *run) staff() {
	r.change(func(c *routing.Change) {
		for _, p := range r.config.Agents {
			if p.Shifts == nil || p.Shifts.Open(r.now) {
				_ = c.SetState(p.ID, routing.Ready, "") // They have just been added.
			}
			if p.Shifts != nil {
				r.awaitShift(p)
			}
		}
	})
}

func (r *run) awaitShift(p routing.Profile) {
	begins := p.Shifts.NextOpen(r.now)
	if begins.IsZero() {
		r.agenda.add(r.now.Add(shiftSearch), staffing, func() { r.awaitShift(p) })
		return
	}
	r.agenda.add(begins, staffing, func() {
		r.ready(p.ID)
		r.awaitShift(p)
	})
}

func (r *run) ready(id string) {
	r.change(func(c *routing.Change) { _ = c.SetState(id, routing.Ready, "") }) // An act may have removed them.
}

// react does what an agent would on seeing an event: answer the phone, or ask for the next call.
func (r *run) react(e routing.Event) {
	switch e.Type {
	case routing.ContactOffered:
		if c := r.callers[e.Subject]; !c.rung { // Of several phones, the first to ring is the first answered.
			c.rung = true
			r.agenda.add(r.now.Add(r.AnswerAfter), answering, func() { r.answer(c) })
		}
	case routing.AgentStateChanged:
		if e.Data.(routing.AgentData).Reason == routing.AwaitingDemand {
			r.agenda.add(r.now, staffing, func() { r.ready(e.Subject) })
		}
		r.noteStaff()
	}
}

// noteStaff has a queue's callers judged again when it gains or loses all its staff.
func (r *run) noteStaff() {
	for _, q := range r.guarded {
		if staffed := r.floor.Outlook(q.Name, "").Staffed; staffed != q.staffed {
			q.staffed = staffed
			r.agenda.add(r.now, judging, func() { r.judgeAll(q) })
		}
	}
}

// effort sums agents' time.
type effort struct {
	busy, idle, mostBusy     int
	busySeconds, idleSeconds float64
}

func (e *effort) replace(old, next *routing.Agent) {
	e.count(old, -1)
	e.count(next, 1)
}

func (e *effort) count(a *routing.Agent, sign int) {
	switch {
	case a == nil:
	case a.Activity != routing.Idle:
		e.busy += sign
		e.mostBusy = max(e.mostBusy, e.busy)
	case a.State == routing.Ready:
		e.idle += sign
	}
}

func (e *effort) pass(d time.Duration) {
	e.busySeconds += float64(e.busy) * d.Seconds()
	e.idleSeconds += float64(e.idle) * d.Seconds()
}
