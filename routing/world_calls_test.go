package routing_test

import (
	"slices"
	"time"

	"holdfast/routing"
)

// What callers, phones and nodes do.

var missCauses = []routing.Ring{routing.NoAnswer, routing.Busy, routing.Rejected, routing.Unreachable, routing.Fault}

func live(r *routing.Report) bool    { return r.Outcome == "" }
func ringing(r *routing.Report) bool { return len(legsWith(r, "")) > 0 }
func talking(r *routing.Report) bool { return len(legsWith(r, routing.Answered)) > 0 }

// legsWith returns the indexes of a live call's legs that have a result.
func legsWith(r *routing.Report, result routing.Ring) []int {
	return only(indexes(len(r.Legs)), func(i int) bool { return live(r) && r.Legs[i].Ring == result })
}

// legsUp returns the offers for which a phone is ringing or talking.
func legsUp(r *routing.Report) (offers []routing.Offer) {
	for _, i := range append(legsWith(r, ""), legsWith(r, routing.Answered)...) {
		offers = append(offers, r.Legs[i].Offer)
	}
	return offers
}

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
	call.Skills = oneOf(w.t, "own skills", nil, nil, nil, routing.Skills{"x": 2}, routing.Skills{"y": 1}, routing.Skills{"z": 0})
	call.Priority = oneOf(w.t, "own priority", 0, 0, 0, 10*time.Second, -10*time.Second)
	call.Agent = oneOf(w.t, "named agent", "", "", "", "", "", "a1", "a2")
}

func (w *world) arrive() {
	call := routing.Call{
		Key: w.newID(), Visit: 1, Caller: oneOf(w.t, "caller", "+15550100", "+15550101", "+15550102", "anonymous"),
		Dialled: "5000", Switch: oneOf(w.t, "switch", switchNames...), ArrivedAt: w.now,
	}
	call.Class = w.floor.ClassOf(call.Caller)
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

// lookUp is the site's lookup answering late.
func (w *world) lookUp() {
	r := w.someCall(func(r *routing.Report) bool { return !r.Final() })
	r.Class = "vip"
	w.say(r)
}

// news returns the offers that the owner's ticket would pass on.
func (w *world) news(r *routing.Report) []routing.Offer {
	ct := w.floor.Contact(r.Key)
	if ct == nil || ct.Phase != routing.Ringing || ct.Owner.Token != r.Owner.Token || r.Final() || talking(r) {
		return nil
	}
	return only(ct.Offers, func(o routing.Offer) bool { return o.Round > r.Round })
}

func (w *world) offered(r *routing.Report) bool { return len(w.news(r)) > 0 }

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

// startRing acts on the first of the offers or on all, and may drop old results from the report.
func (w *world) startRing(r *routing.Report) {
	offers := w.news(r)
	if w.chance(30, "forgets") {
		r.Legs = only(r.Legs, func(l routing.Leg) bool { return l.Ring == "" })
	}
	for _, offer := range offers[:oneOf(w.t, "offers", len(offers), 1)] {
		w.checkPhoneFree(offer.Agent)
		r.Round, r.Legs = offer.Round, append(slices.Clip(r.Legs), routing.Leg{Offer: offer})
	}
	w.say(r)
}

func (w *world) someRing() *routing.Report {
	return w.someCall(func(r *routing.Report) bool { return ringing(r) && !r.Final() })
}

// finishRing ends one ring. After an answer the others are cancelled, at once or one by one.
func (w *world) finishRing(r *routing.Report, result routing.Ring) {
	if talking(r) {
		result = routing.Cancelled
	}
	settle(r, oneOf(w.t, "leg", legsWith(r, "")...), result, w.now)
	if talking(r) && w.chance(70, "cancels at once") {
		settleAll(r, routing.Cancelled, w.now)
	}
	w.say(r)
}

func (w *world) answer() { w.finishRing(w.someRing(), routing.Answered) }
func (w *world) miss()   { w.finishRing(w.someRing(), oneOf(w.t, "cause", missCauses...)) }

func (w *world) hangUp()     { w.end(w.someCall(live)) }
func (w *world) finishTalk() { w.end(w.someCall(talking)) }

func (w *world) end(r *routing.Report) {
	r.Outcome = oneOf(w.t, "outcome", routing.Abandoned, routing.WillCallBack, routing.WillCallBack, routing.TimedOut, routing.QueueClosed, routing.Transferred, routing.Lost)
	r.EndedAt = w.now
	w.say(r)
}

func (w *world) letGo() {
	r := w.someCall(func(r *routing.Report) bool { return !r.Final() })
	r.Owner.Grip = oneOf(w.t, "grip", routing.Broken, routing.Released)
	w.say(r)
}

// takeOver passes on what the channel says of the offers. Sometimes a rival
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
