package routing_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

func TestPromisesHoldWhateverTheOrderOfReports(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { newWorld(t).run(0) })
}

func TestPromisesHoldThroughFailovers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { newWorld(t).run(3) })
}

func TestRecordsStaySoundWhenDispatchOutrunsReassertion(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		w.hasty = true
		w.run(3)
	})
}

// run takes random steps, weighted so that most calls get as far as a ring, and then drains the floor.
func (w *world) run(failovers int) {
	actions := map[string]func(*rapid.T){"": func(*rapid.T) { w.checkFloor() }}
	for name, a := range map[string]struct {
		weight int
		act    func()
	}{
		"bustle": {6, w.bustle}, "arrive": {1, w.arrive}, "choose": {1, w.choose}, "dispatch": {3, w.dispatch}, "ring": {10, w.ring},
		"answer": {5, w.answer}, "miss": {8, w.miss}, "finish talk": {3, w.finishTalk}, "hang up": {1, w.hangUp},
		"let go": {1, w.letGo}, "take over": {2, w.takeOver}, "transfer": {1, w.transfer},
		"repeat": {2, w.repeatOldReport}, "reassert": {1, w.reassert}, "time": {2, w.passTime},
		"draft": {1, w.draftInVain}, "edit": {2, w.editAgent}, "configure": {1, w.configure},
		"release": {1, w.releaseAgent}, "lose": {1, w.lose}, "fail over": {failovers, w.failOver},
		"look up": {1, w.lookUp}, "line": {2, w.useLine}, "wrap-up": {1, w.setWrapUp}, "prioritise": {1, w.prioritise},
		"strand": {1, w.strand}, "wish": {7, w.wish}, "conduct": {6, w.conduct},
		"consult": {6, w.consultThrough}, "call back": {3, w.callBackThrough},
		"move": {2, w.move}, "close": {2, w.closeQueue}, "place": {1, w.place}, "team": {1, w.editTeam},
	} {
		for i := range a.weight {
			// The number leads because rapid favours the names that sort first.
			actions[fmt.Sprint(9-i, " ", name)] = func(*rapid.T) { a.act() }
		}
	}
	w.t.Repeat(actions)
	w.checkCaughtUp()
	w.checkDrains()
}

// checkPhoneFree holds "no double booking" against the phones rather than the records.
func (w *world) checkPhoneFree(agent string) {
	for _, r := range w.calls {
		if !w.hasty && slices.ContainsFunc(legsUp(r), func(o routing.Offer) bool { return o.Agent == agent }) {
			w.t.Fatalf("%s is booked again while on %s", agent, r.Key)
		}
	}
}

// checkBookings holds that offers and agents agree: nobody with an offer is free, and nobody is busy without one.
func (w *world) checkBookings() {
	booked := map[string]bool{}
	for key, ct := range w.records.Contacts {
		w.checkOffers(ct)
		for _, offer := range ct.Offers {
			if a := w.records.Agents[offer.Agent]; a != nil && a.Offer == "" || booked[offer.Agent] && !w.forked {
				w.t.Fatalf("%+v has no booking, or another, while %s is %s with them", a, key, ct.Phase)
			}
			booked[offer.Agent] = true
		}
	}
	for id, a := range w.records.Agents {
		sound := a.Offer == "" && a.Contact == "" && (a.Activity == routing.Idle || a.Activity == routing.WrappingUp && !a.Until.IsZero())
		if ct := w.records.Contacts[a.Contact]; ct != nil {
			sound = a.Until.IsZero() && slices.ContainsFunc(ct.Offers, func(o routing.Offer) bool {
				return o.ID == a.Offer && o.Agent == id && a.Activity == map[bool]routing.Activity{true: routing.BeingRung, false: routing.OnCall}[o.AnsweredAt.IsZero()]
			})
		}
		limit := *cmp.Or(maxMisses[id], new(3))
		if !sound || a.State == routing.Ready && limit > 0 && a.Misses >= limit {
			w.t.Fatalf("agent %+v, with contact %+v", a, w.records.Contacts[a.Contact])
		}
	}
}

// checkOffers holds "one agent at a time", and that a consultation never dismisses a caller's only agent.
func (w *world) checkOffers(ct *routing.Contact) {
	count := func(test func(routing.Offer) bool) int { return len(only(ct.Offers, test)) }
	answered := count(func(o routing.Offer) bool { return !o.AnsweredAt.IsZero() })
	serving := count(func(o routing.Offer) bool { return !o.AnsweredAt.IsZero() && o.Role == "" })
	consulted := count(func(o routing.Offer) bool { return o.Role == routing.Consult })
	dismissed := count(func(o routing.Offer) bool { return o.Dismissed })
	sound := answered == 0 && (len(ct.Offers) > 0) == (ct.Phase == routing.Ringing)
	if ct.Phase == routing.Talking {
		sound = consulted <= 1 && dismissed <= consulted && (serving == 1 || serving == 0 && ct.Owner.Grip == routing.Conducted)
	}
	// Whoever has the caller serves them, and a consulted agent who has answered is never left without that part.
	misplaced := count(func(o routing.Offer) bool {
		return !o.AnsweredAt.IsZero() && (o.Role == "" && o.Agent != ct.ServedBy || o.Role == routing.Consult && serving == 0)
	})
	if !sound || misplaced > 0 {
		w.t.Fatalf("%s is %s with offers %+v", ct.Key, ct.Phase, ct.Offers)
	}
}

// checkRecorded holds "nothing unrecorded" for agents, and "one outcome" across
// failovers. The ledger does the rest for contacts.
func (w *world) checkRecorded(c *routing.Change) {
	told := map[string]routing.AgentData{}
	for _, e := range c.Events {
		switch data := e.Data.(type) {
		case routing.AgentData:
			told[e.Subject] = data
		case routing.ContactData:
			if e.Type == routing.ContactEnded {
				w.checkEnding(visit{data.Key, data.Visit}, e.Identity)
			}
		}
	}
	for id, a := range c.Agents {
		data, found := told[id]
		if old := w.records.Agents[id]; !found && old != nil {
			data = routing.AgentData{State: old.State, Reason: old.Reason, Activity: old.Doing(), Contact: old.Contact, DirectCalls: len(old.Direct), OffHook: old.Standby != nil}
		}
		if a != nil && !a.Removed {
			require.Equal(w.t,
				[]any{a.State, a.Reason, a.Doing(), a.Contact, len(a.Direct), a.Standby != nil},
				[]any{data.State, data.Reason, data.Activity, data.Contact, data.DirectCalls, data.OffHook})
		}
	}
}

func (w *world) checkEnding(v visit, identity string) {
	for other, seen := range w.endings {
		if (other == v) != (seen == identity) {
			w.t.Fatalf("%v ended as %q, and %v as %q", v, identity, other, seen)
		}
	}
	w.endings[v] = identity
}

// checkCaughtUp holds "no crossed lines": once every owner is heard, the records say what the calls do.
func (w *world) checkCaughtUp() {
	w.reassert()
	for _, r := range w.calls {
		ct := w.floor.Contact(r.Key)
		if ct.Callback != nil && !live(r) { // A callback's own call has asked for the next.
			continue
		}
		require.Equal(w.t, r.Visit, ct.Visit)
		require.Equal(w.t, !live(r), ct.Phase == routing.Ended)
		if !live(r) {
			continue
		}
		require.Equal(w.t, r.Owner, ct.Owner)
		require.Equal(w.t, r.JoinedAt, ct.JoinedAt)
		require.Equal(w.t, talking(r), ct.Phase == routing.Talking)
		for _, offer := range legsUp(r) {
			alone := routing.Report{Call: r.Call, Legs: []routing.Leg{{Offer: offer}}}
			if serving, _ := ct.Serving(); talking(r) && offer == r.Legs[legsWith(r, routing.Answered)[0]].Offer {
				serving.AnsweredAt = time.Time{}
				require.Equal(w.t, offer, serving)
			} else if !ct.Revokes(alone) {
				require.Contains(w.t, ct.Offers, offer)
			}
		}
		for _, offer := range ct.Offers {
			if offer.Role == "" && offer.AnsweredAt.IsZero() && (talking(r) || offer.Round <= r.Round) {
				require.Contains(w.t, legsUp(r), offer, "an agent stays booked for a ring that is over")
			}
		}
	}
}

// checkDrains holds "nothing stuck": when every caller has gone, time leaves only idle agents.
func (w *world) checkDrains() {
	for _, r := range w.calls {
		if live(r) {
			r.Outcome, r.EndedAt = routing.Abandoned, w.now
		}
	}
	w.reassert()
	for _, key := range sortedKeys(w.records.Contacts) {
		if ct := w.floor.Contact(key); conducted(ct) {
			w.endConducted(ct)
		}
	}
	for range 2 { // A callback that lapses leaves a tombstone.
		w.now = w.now.Add(routing.DefaultRemember)
		w.expireAll()
	}
	require.Empty(w.t, w.records.Contacts)
	require.Empty(w.t, w.records.Customers)
	require.Empty(w.t, slices.Collect(w.floor.Nodes()))
	for key, last := range w.ledger {
		require.Equal(w.t, routing.Ended, last.phase, key)
	}
	for _, a := range w.records.Agents {
		require.True(w.t, a.Activity == routing.Idle && a.Until.IsZero() && !a.Removed, "%+v", a)
	}
}
