package routing_test

import (
	"slices"
	"time"

	"holdfast/routing"
)

// What callers, phones and nodes do.

var missCauses = []routing.Ring{routing.NoAnswer, routing.Busy, routing.Rejected, routing.Unreachable, routing.Fault}

func ringing(r *routing.Report) bool { return r.Outcome == "" && r.Offer != nil && r.Ring == "" }
func talking(r *routing.Report) bool { return r.Outcome == "" && r.Ring == routing.Answered }
func live(r *routing.Report) bool    { return r.Outcome == "" }

func (w *world) someCall(fit func(*routing.Report) bool) *routing.Report {
	return oneOf(w.t, "call", slices.DeleteFunc(slices.Clone(w.calls), func(r *routing.Report) bool { return !fit(r) })...)
}

// say makes a report, which usually reaches the store at once.
func (w *world) say(r *routing.Report) {
	w.said = append(w.said, *r)
	if w.chance(75, "prompt") {
		w.observe(*r)
	}
}

// own gives a call its next owner.
func (w *world) own(r routing.Report, claim int) {
	r.Owner = routing.Owner{Node: oneOf(w.t, "node", "n1", "n2"), Token: w.newID(), Claim: claim}
	w.calls = append(slices.DeleteFunc(w.calls, func(old *routing.Report) bool { return old.Key == r.Key }), &r)
	w.owners = append(w.owners, &r)
	w.say(&r)
}

// join rounds the time, so that ranks tie.
func (w *world) join(call *routing.Call) {
	call.Queue, call.JoinedAt = oneOf(w.t, "queue", queueNames...), w.now.Truncate(time.Second)
}

func (w *world) arrive() {
	call := routing.Call{Key: w.newID(), Visit: 1, Caller: "+15550100", Dialled: "5000", ArrivedAt: w.now}
	if w.chance(85, "direct") {
		w.join(&call)
	}
	w.own(routing.Report{Call: call}, 1)
}

func (w *world) choose() {
	r := w.someCall(func(r *routing.Report) bool { return !r.Final() && r.Queue == "" })
	w.join(&r.Call)
	w.say(r)
}

// offered reports whether the store has an offer that the owner's ticket would pass on.
func (w *world) offered(r *routing.Report) bool {
	ct := w.floor.Contact(r.Key)
	return ct != nil && ct.Phase == routing.Ringing && ct.Owner.Token == r.Owner.Token &&
		!r.Final() && !ringing(r) && !talking(r) &&
		(r.Offer == nil || r.Offer.ID != ct.Offer.ID && r.Offer.Round <= ct.Offer.Round)
}

// bustle moves many calls on by a step, so that agents go from one caller to the next within a run.
func (w *world) bustle() {
	for _, r := range slices.Clone(w.calls) {
		switch {
		case r.Final() || !w.chance(70, "moves"):
		case talking(r):
			w.end(r)
		case ringing(r):
			w.finishRing(r, oneOf(w.t, "result", routing.Answered, routing.NoAnswer))
		case w.offered(r):
			w.startRing(r)
		}
	}
	w.arrive()
	w.now = w.now.Add(5 * time.Second)
	w.dispatch()
}

func (w *world) ring() { w.startRing(w.someCall(w.offered)) }

func (w *world) startRing(r *routing.Report) {
	offer := w.floor.Contact(r.Key).Offer
	w.checkPhoneFree(offer.Agent)
	r.Offer, r.Ring, r.RingAt = offer, "", time.Time{}
	w.say(r)
}

func (w *world) someRing() *routing.Report {
	return w.someCall(func(r *routing.Report) bool { return ringing(r) && !r.Final() })
}

func (w *world) finishRing(r *routing.Report, result routing.Ring) {
	r.Ring, r.RingAt = result, w.now
	w.say(r)
}

func (w *world) answer() { w.finishRing(w.someRing(), routing.Answered) }
func (w *world) miss()   { w.finishRing(w.someRing(), oneOf(w.t, "cause", missCauses...)) }

func (w *world) hangUp()     { w.end(w.someCall(live)) }
func (w *world) finishTalk() { w.end(w.someCall(talking)) }

func (w *world) end(r *routing.Report) {
	r.Outcome = oneOf(w.t, "outcome", routing.Abandoned, routing.TimedOut, routing.QueueClosed, routing.Transferred, routing.Lost)
	r.EndedAt = w.now
	w.say(r)
}

func (w *world) letGo() {
	r := w.someCall(func(r *routing.Report) bool { return !r.Final() })
	r.Owner.Grip = oneOf(w.t, "grip", routing.Broken, routing.Released)
	w.say(r)
}

// strand is repair finding that a call has neither a node nor a switch in reach.
func (w *world) strand() {
	r := w.someCall(func(r *routing.Report) bool { return live(r) && r.Final() })
	w.do(func(c *routing.Change) { c.Strand(r.Key, r.Owner) })
}

// takeOver passes on what the channel says of the last offer. Sometimes a rival
// has made the same claim, and the winner claims again.
func (w *world) takeOver() {
	r := w.someCall(live)
	if w.chance(20, "rival") {
		w.own(*r, r.Owner.Claim)
	}
	w.own(*r, r.Owner.Claim+1)
}

func (w *world) transfer() {
	r := w.someCall(live)
	call := r.Call
	if w.chance(50, "reported") {
		w.end(r)
	}
	w.join(&call)
	w.revisit(call)
}

func (w *world) revisit(call routing.Call) {
	call.Visit, call.ArrivedAt = call.Visit+1, w.now
	w.own(routing.Report{Call: call}, 1)
}

func (w *world) repeatOldReport() { w.observe(oneOf(w.t, "report", w.said...)) }
