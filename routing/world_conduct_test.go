package routing_test

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// What agents ask of conversations, and how the worker conducts those and callbacks.

func conducted(ct *routing.Contact) bool {
	return ct.Owner.Grip == routing.Conducted && (ct.Phase == routing.Ringing || ct.Phase == routing.Talking)
}

// wish asks something of a conversation. A refusal must change nothing.
func (w *world) wish() {
	key := w.someContact(func(ct *routing.Contact) bool { return ct.Phase == routing.Talking }).Key
	agent, yes := oneOf(w.t, "agent", agentIDs...), w.chance(50, "yes")
	c := w.floor.Begin(w.now)
	var err error
	switch oneOf(w.t, "wish", "consult a queue", "end consult", "monitor", "consult", "hold", "pause recording", "transfer") {
	case "consult a queue":
		err = c.Consult(key, "", oneOf(w.t, "queue", queueNames...), w.newID())
	case "consult":
		err = c.Consult(key, agent, "", w.newID())
	case "end consult":
		err = c.EndConsult(key, yes)
	case "monitor":
		err = c.Monitor(key, agent, oneOf(w.t, "role", routing.Listen, routing.Whisper, routing.Barge), w.newID())
	case "hold":
		err = c.Hold(key, yes)
	case "pause recording":
		err = c.PauseRecording(key, yes)
	default:
		err = c.Transfer(key, routing.Transfer{Agent: agent})
	}
	require.True(w.t, err == nil || c.Empty(), "refused with %v, yet changed", err)
	for id := range c.Agents {
		w.checkPhoneFree(id)
		require.Equal(w.t, routing.Idle, w.floor.Agent(id).Doing())
	}
	w.commit(c)
}

func needsWorker(ct *routing.Contact) bool { return ct != nil && (conducted(ct) || ct.Wished()) }

func (w *world) conduct() { w.conductStep(w.someContact(needsWorker)) }

// consultThrough takes a consultation several steps on, so that runs get as far as its end.
func (w *world) consultThrough() {
	key := w.someContact(func(ct *routing.Contact) bool { return ct.Phase == routing.Talking }).Key
	for _, id := range agentIDs { // All but one are refused.
		w.do(func(c *routing.Change) {
			if c.Consult(key, id, "", w.newID()) == nil {
				w.checkPhoneFree(id)
			}
		})
	}
	for range 6 {
		if w.chance(30, "decides") {
			w.do(func(c *routing.Change) { _ = c.EndConsult(key, w.chance(60, "hands over")) })
		}
		w.conductStep(w.floor.Contact(key))
	}
}

// callBackThrough does the same for the attempts of a callback.
func (w *world) callBackThrough() {
	key := w.someContact(func(ct *routing.Contact) bool { return ct.Callback != nil && unanswered(ct) }).Key
	for range 2 {
		w.now = w.now.Add(30 * time.Second)
		w.dispatch()
		w.conductStep(w.floor.Contact(key))
	}
}

// conductStep is one step of the worker's. What it has acted on is the only truth about those legs, so no failover here loses it.
func (w *world) conductStep(ct *routing.Contact) {
	switch {
	case !needsWorker(ct):
		return
	case !conducted(ct):
		w.takeFromNode(ct)
		return
	case ct.Wish.Transfer.Queue != "":
		call := ct.Call
		call.Queue, call.Agent, call.JoinedAt = ct.Wish.Transfer.Queue, ct.Wish.Transfer.Agent, w.now
		w.endConducted(ct)
		w.durable = len(w.log)
		w.revisit(call)
		return
	case len(ct.Offers) == 0 || !w.chance(85, "goes on"):
		w.endConducted(ct)
	default:
		w.conductLeg(ct, oneOf(w.t, "offer", ct.Offers...))
	}
	w.durable = len(w.log)
}

func (w *world) takeFromNode(ct *routing.Contact) {
	i := slices.IndexFunc(w.calls, func(r *routing.Report) bool { return r.Key == ct.Key })
	if i < 0 || w.calls[i].Owner.Token != ct.Owner.Token || !w.chance(90, "switch known") {
		w.do(func(c *routing.Change) { c.Refuse(ct.Key) })
		require.False(w.t, w.floor.Contact(ct.Key).Wished())
		return
	}
	w.calls = slices.Delete(w.calls, i, i+1)
	w.do(func(c *routing.Change) { c.Conduct(ct.Key, w.newID()) })
	w.durable = len(w.log)
}

func (w *world) conductLeg(ct *routing.Contact, offer routing.Offer) {
	result := routing.Left
	switch {
	case ct.Phase == routing.Ringing:
		w.do(func(c *routing.Change) { c.PlaceCallback(ct.Key, offer.ID, "s1", w.newID()) })
		result = oneOf(w.t, "result", routing.CustomerAway, routing.Answered, routing.NoAnswer, routing.Fault)
	case offer.AnsweredAt.IsZero() && (offer.Role == "" || offer.Dismissed):
		result = routing.Cancelled
	case offer.AnsweredAt.IsZero():
		result = oneOf(w.t, "result", routing.Answered, routing.Answered, routing.Left, routing.Busy)
	case !offer.Dismissed && w.chance(70, "stays"):
		result = routing.Answered
	}
	r := w.floor.Contact(ct.Key).Report()
	r.Legs, r.Done = []routing.Leg{{Offer: offer, Ring: result, At: w.now}}, ct.Wish.Handling
	w.observe(r)
	for _, left := range w.floor.Contact(ct.Key).Offers {
		require.True(w.t, left.Role != "" || !left.AnsweredAt.IsZero(), "the loser of a ring-all stays booked")
	}
}

func (w *world) endConducted(ct *routing.Contact) {
	r := ct.Report()
	r.Outcome, r.EndedAt = routing.Abandoned, w.now
	w.observe(r)
	require.Equal(w.t, routing.Ended, w.floor.Contact(ct.Key).Phase)
}
