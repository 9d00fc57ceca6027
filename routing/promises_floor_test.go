package routing_test

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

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
	w.checkSummary()
	w.checkClosures()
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
		if !inLine(ct) {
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
