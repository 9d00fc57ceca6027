package routing_test

import (
	"cmp"
	"fmt"
	"iter"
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
		"let go": {1, w.letGo}, "take over": {2, w.takeOver}, "transfer": {1, w.transfer},
		"repeat": {2, w.repeatOldReport}, "reassert": {1, w.reassert}, "time": {2, w.passTime},
		"draft": {1, w.draftInVain}, "edit": {2, w.editAgent}, "configure": {1, w.configure},
		"release": {1, w.releaseAgent}, "lose": {1, w.lose}, "fail over": {failovers, w.failOver},
		"look up": {1, w.lookUp}, "line": {2, w.useLine}, "wrap-up": {1, w.setWrapUp}, "prioritise": {1, w.prioritise},
		"strand": {1, w.strand}, "wish": {7, w.wish}, "conduct": {9, w.conduct},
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
	if !sound {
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

// checkFloor holds "no idle match" and "in order" after every step, and that the index tells what the records do.
func (w *world) checkFloor() {
	const all = 1000
	got := matchesIn(w.floor.Dispatch(w.now, all, w.newID))
	rebuilt := routing.NewFloor()
	rebuilt.Apply(w.records)
	require.Equal(w.t, referenceMatches(w.records, w.now, all, got), got)
	require.Equal(w.t, got, matchesIn(rebuilt.Dispatch(w.now, all, w.newID)), "on a rebuilt floor")
	w.checkListings()
	w.checkExplanations()
	w.checkNextWake()
}

func (w *world) checkListings() {
	var wished, onLine []string
	attended, listed := map[string]string{}, map[string]string{}
	for key, ct := range w.records.Contacts {
		require.Equal(w.t, ct, w.floor.Contact(key), "altered in place")
		require.Equal(w.t, ct.Phase, w.ledger[key].phase, "the events of %s", key)
		require.Len(w.t, w.ledger[key].legs, len(ct.Offers), "the events of %s", key)
		if ct.Wished() {
			wished = append(wished, key)
		}
		if ct.Phase != routing.Ended && (ct.Callback == nil || ct.Phase != routing.Waiting) {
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
	for id, a := range w.records.Agents {
		if a.Standby != nil || len(a.Direct) > 0 {
			onLine = append(onLine, id)
		}
	}
	require.ElementsMatch(w.t, wished, named(w.floor.Wished(), func(ct *routing.Contact) string { return ct.Key }))
	require.ElementsMatch(w.t, onLine, named(w.floor.OnLine(), func(a *routing.Agent) string { return a.ID }))
	require.NotContains(w.t, w.records.Customers, "anonymous")
}

func named[T any](items iter.Seq[T], name func(T) string) (names []string) {
	for item := range items {
		names = append(names, name(item))
	}
	return names
}

// checkExplanations holds that Explain calls free just those whom the matcher may choose.
func (w *world) checkExplanations() {
	ref, ahead := newReference(w.records), map[string]int{}
	for _, ct := range ref.contacts {
		e, err := w.floor.Explain(ct.Key)
		q, waits := ref.queueOf(ct)
		if require.Equal(w.t, waits, err == nil); !waits {
			continue
		}
		ahead[q.Name]++
		free := only(e.Agents, func(p routing.PassedOver) bool { return p.Why == "free" })
		require.Equal(w.t,
			named(slices.Values(ref.able(ct)), func(a *routing.Agent) string { return a.ID }),
			named(slices.Values(free), func(p routing.PassedOver) string { return p.Agent }))
		require.Equal(w.t, ahead[q.Name], e.Position)
		require.Equal(w.t, len(ref.staff(q)) > 0, e.Staffed)
	}
}

// checkNextWake holds that a worker which sleeps until NextWake misses nothing.
func (w *world) checkNextWake() {
	ref := newReference(w.records)
	wake, pending := w.floor.NextWake()
	var timers []time.Time
	for _, a := range ref.agents {
		timers = append(timers, a.Until, a.ShiftEnd)
	}
	for _, ct := range ref.contacts {
		timers = append(timers, ct.ForgetAt)
		q, waits := ref.queueOf(ct)
		if !unanswered(ct) {
			continue
		}
		if pending {
			timers = append(timers, wake) // The rest of the loop judges whether it is early enough.
		}
		demand := func() []any {
			return []any{needsOf(q, ct), kept(ct), ref.wantsOffer(q, ct), ref.tierOpen(q, ct, 2), ref.tierOpen(q, ct, 3)}
		}
		if last := cmp.Or(wake, w.now.Add(time.Hour)).Add(-1); waits && last.After(ct.AsOf) {
			before := demand()
			ct.AsOf = last
			require.Equal(w.t, before, demand(), "%s changes before %v", ct.Key, wake)
		}
	}
	var first time.Time
	if timers = slices.DeleteFunc(timers, time.Time.IsZero); len(timers) > 0 {
		first = slices.MinFunc(timers, time.Time.Compare)
	}
	require.Equal(w.t, first, wake)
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
