package routing_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

func TestPromisesHoldWhateverTheOrderOfReports(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { newWorld(t).run(0) })
}

func TestPromisesHoldThroughFailovers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { newWorld(t).run(3) })
}

func TestRecordsStaySoundWhenDispatchOutrunsReassertion(t *testing.T) {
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
		"let go": {1, w.letGo}, "strand": {1, w.strand}, "take over": {2, w.takeOver}, "transfer": {1, w.transfer},
		"repeat": {2, w.repeatOldReport}, "reassert": {1, w.reassert}, "time": {2, w.passTime},
		"draft": {1, w.draftInVain}, "edit": {2, w.editAgent}, "configure": {1, w.configure},
		"release": {1, w.releaseAgent}, "lose": {1, w.lose}, "fail over": {failovers, w.failOver},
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
		if !w.hasty && (ringing(r) || talking(r)) && r.Offer.Agent == agent {
			w.t.Fatalf("%s is booked again while on %s", agent, r.Key)
		}
	}
}

// checkBookings holds that offers and agents agree: nobody with an offer is free, and nobody is busy without one.
func (w *world) checkBookings() {
	for key, ct := range w.records.Contacts {
		if (ct.Offer != nil) != (ct.Phase == routing.Ringing || ct.Phase == routing.Talking) {
			w.t.Fatalf("%s is %s with offer %+v", key, ct.Phase, ct.Offer)
		}
		if ct.Offer != nil {
			if a := w.records.Agents[ct.Offer.Agent]; a != nil && a.Offer == "" {
				w.t.Fatalf("%s is %s while %s is %s with them", a.ID, a.Activity, key, ct.Phase)
			}
		}
	}
	for id, a := range w.records.Agents {
		sound := a.Offer == "" && a.Contact == "" && (a.Activity == routing.Idle || a.Activity == routing.WrappingUp && !a.Until.IsZero())
		if ct := w.records.Contacts[a.Contact]; ct != nil && ct.Offer != nil {
			sound = ct.Offer.ID == a.Offer && ct.Offer.Agent == id && string(ct.Phase) == string(a.Activity) && a.Until.IsZero()
		}
		if !sound || a.State == routing.Ready && a.Misses >= 3 {
			w.t.Fatalf("agent %+v, with contact %+v", a, w.records.Contacts[a.Contact])
		}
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
			data = routing.AgentData{State: old.State, Reason: old.Reason, Activity: old.Activity, Contact: old.Contact}
		}
		if a != nil && !a.Removed {
			require.Equal(w.t, []any{a.State, a.Reason, a.Activity, a.Contact}, []any{data.State, data.Reason, data.Activity, data.Contact})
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

// checkFloor holds "no idle match" and "in order" after every step, and that the index tells what the records do.
func (w *world) checkFloor() {
	const all = 1000
	want := referenceMatches(w.records, all)
	rebuilt := routing.NewFloor()
	rebuilt.Apply(w.records)
	require.Equal(w.t, want, matchesIn(w.floor.Dispatch(w.now, all, w.newID)))
	require.Equal(w.t, want, matchesIn(rebuilt.Dispatch(w.now, all, w.newID)), "on a rebuilt floor")

	attended, listed := map[string]string{}, map[string]string{}
	for key, ct := range w.records.Contacts {
		require.Equal(w.t, ct, w.floor.Contact(key), "altered in place")
		require.Equal(w.t, ct.Phase, w.ledger[key].phase, "the events of %s", key)
		if ct.Phase != routing.Ended {
			if attended[key] = ""; ct.Owner.Grip == "" {
				attended[key] = ct.Owner.Node
			}
		}
	}
	for node := range w.floor.Nodes() {
		for ct := range w.floor.ContactsOf(node) {
			listed[ct.Key] = node
		}
	}
	require.Equal(w.t, attended, listed)

	var first time.Time
	for _, a := range w.records.Agents {
		if !a.Until.IsZero() && (first.IsZero() || a.Until.Before(first)) {
			first = a.Until
		}
	}
	wake, _ := w.floor.NextWake()
	require.Equal(w.t, first, wake)
}

// checkCaughtUp holds "no crossed lines": once every owner is heard, the records say what the calls do.
func (w *world) checkCaughtUp() {
	w.reassert()
	for _, r := range w.calls {
		ct := w.floor.Contact(r.Key)
		require.Equal(w.t, r.Visit, ct.Visit)
		require.Equal(w.t, !live(r), ct.Phase == routing.Ended)
		if !live(r) {
			continue
		}
		require.Equal(w.t, r.Owner, ct.Owner)
		require.Equal(w.t, r.JoinedAt, ct.JoinedAt)
		require.Equal(w.t, talking(r), ct.Phase == routing.Talking)
		if ringing(r) && !ct.Revokes(*r) || talking(r) {
			require.Equal(w.t, r.Offer, ct.Offer)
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
	w.now = w.now.Add(time.Hour)
	for more := true; more; {
		more = w.expire(64)
	}
	require.Empty(w.t, w.records.Contacts)
	require.Empty(w.t, slices.Collect(w.floor.Nodes()))
	for key, last := range w.ledger {
		require.Equal(w.t, routing.Ended, last.phase, key)
	}
	for _, a := range w.records.Agents {
		require.True(w.t, a.Activity == routing.Idle && a.Until.IsZero() && !a.Removed, "%+v", a)
	}
}
