package routing_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

// A world is a tenant under random use: a store, and the calls as they truly
// are, which the store learns of late, twice or out of order.
type world struct {
	t   *rapid.T
	now time.Time
	ids int

	floor *routing.Floor
	// records mirrors the floor, for checks that must not trust the index.
	records routing.Records
	log     []*routing.Change
	// durable is how many commits no failover can lose.
	durable int
	ledger  ledger
	// endings holds each visit's ended identity, from lost commits too.
	endings map[visit]string

	// calls holds the latest report of each call's current owner.
	calls []*routing.Report
	// owners holds the latest report of every owner, and said every report ever made.
	owners []*routing.Report
	said   []routing.Report
	// hasty lets dispatch run ahead of re-assertion, as it does past a silent
	// node. Two phones may then ring for one agent, but the records must stay sound.
	hasty bool
	// forked is set once a failover has lost anything.
	forked bool
}

func newWorld(t *rapid.T) *world {
	w := &world{t: t, now: epoch, endings: map[visit]string{}}
	w.replay(nil)
	config := drawConfig(t)
	w.do(func(c *routing.Change) {
		c.Configure(config, false)
		for _, p := range config.Agents {
			require.NoError(t, c.SetState(p.ID, routing.Ready, ""))
		}
	})
	return w
}

func (w *world) newID() string {
	w.ids++
	return fmt.Sprint("id", w.ids)
}

func (w *world) chance(percent int, label string) bool {
	return rapid.IntRange(0, 99).Draw(w.t, label) < percent
}

func oneOf[T any](t *rapid.T, label string, items ...T) T {
	if len(items) == 0 {
		t.Skip("no " + label)
	}
	return items[rapid.IntRange(0, len(items)-1).Draw(t, label)]
}

func (w *world) do(fill func(*routing.Change)) *routing.Change {
	c := w.floor.Begin(w.now)
	fill(c)
	w.commit(c)
	return c
}

// commit applies a change by way of JSON, as a store does.
func (w *world) commit(c *routing.Change) {
	if c.Empty() {
		return
	}
	text, err := json.Marshal(c.Records)
	require.NoError(w.t, err)
	var stored routing.Records
	require.NoError(w.t, json.Unmarshal(text, &stored))
	require.Equal(w.t, c.Records, stored, "records survive JSON")
	w.checkRecorded(c)
	w.apply(&routing.Change{Records: stored, Events: c.Events})
	w.now = w.now.Add(time.Millisecond)

	w.checkBookings()
	for _, r := range w.calls {
		for i, leg := range r.Legs {
			alone := routing.Report{Call: r.Call, Legs: []routing.Leg{leg}}
			if ct := w.floor.Contact(r.Key); ct != nil && !r.Final() && ct.Revokes(alone) {
				settle(r, i, routing.Fault, w.now)
			}
		}
	}
}

func (w *world) apply(c *routing.Change) {
	w.log = append(w.log, c)
	w.floor.Apply(c.Records)
	for key, ct := range c.Contacts {
		if old := w.records.Contacts[key]; ct == nil && old.Visit >= int(epoch.Unix()) {
			delete(w.ledger, key) // A callback's key is used again, by requests that may come in any order.
		}
	}
	if c.Setup != nil {
		w.records.Setup = c.Setup
	}
	merge(w.records.Contacts, c.Contacts)
	merge(w.records.Agents, c.Agents)
	merge(w.records.Customers, c.Customers)
	for key := range c.Contacts {
		if mirror := w.records.Contacts[key]; mirror != nil {
			mirror.Offers, mirror.Tried = slices.Clone(mirror.Offers), slices.Clone(mirror.Tried)
		}
	}
	for _, e := range c.Events {
		if data, is := e.Data.(routing.ContactData); is {
			require.NoError(w.t, w.ledger.add(e, data))
		}
	}
}

// merge copies records, so that one altered in place no longer equals its mirror.
func merge[T any](into, changed map[string]*T) {
	for key, record := range changed {
		if delete(into, key); record != nil {
			into[key] = new(*record)
		}
	}
}

func (w *world) replay(log []*routing.Change) {
	w.floor, w.records, w.ledger, w.log = routing.NewFloor(), routing.NewRecords(), ledger{}, nil
	for _, c := range log {
		w.apply(c)
	}
}

// observe commits reports in one batch, then checks that repeating them does nothing.
func (w *world) observe(reports ...routing.Report) {
	all := func(c *routing.Change) {
		for _, r := range reports {
			c.Observe(r)
		}
	}
	ct, r := w.floor.Contact(reports[0].Key), reports[0]
	outclaimed := len(reports) == 1 && ct != nil && ct.Visit == r.Visit && ct.Owner.Token != r.Owner.Token && ct.Owner.Claim >= r.Owner.Claim
	if first := w.do(all); outclaimed {
		require.True(w.t, first.Empty(), "%+v spoke for %+v", r.Owner, ct.Owner)
	}
	slices.Reverse(reports)
	again := w.do(all)
	require.True(w.t, again.Empty(), "observing twice made %+v", again.Events)
}

// reassert has every owner report again, in any order.
func (w *world) reassert() {
	var reports []routing.Report
	for _, r := range w.owners {
		reports = append(reports, *r)
	}
	order := rapid.Permutation(indexes(len(reports))).Draw(w.t, "order")
	for batch := range slices.Chunk(order, oneOf(w.t, "batch", 128, 1, 3)) {
		var some []routing.Report
		for _, i := range batch {
			some = append(some, reports[i])
		}
		w.observe(some...)
	}
	w.do(func(c *routing.Change) {
		for _, r := range reports {
			c.Observe(r)
		}
		require.True(w.t, c.Empty(), "owners contradict each other for ever: %+v", c.Events)
	})
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// expire runs the timers. Owners stop repeating a visit when its tombstone goes.
func (w *world) expire(limit int) bool {
	wake, pending := w.floor.NextWake()
	c := w.floor.Expire(w.now, limit)
	require.Equal(w.t, pending && !wake.After(w.now), len(c.Contacts)+len(c.Agents) > 0, "Expire acts just when NextWake has come")
	for key, ct := range c.Contacts {
		old := w.records.Contacts[key]
		if ct != nil {
			w.checkAged(*old, ct)
			continue
		}
		require.True(w.t, old.Phase == routing.Ended && !old.ForgetAt.After(w.now), "the clock forgot %+v", old)
		gone := func(r *routing.Report) bool { return r.Key == key && r.Visit <= old.Visit }
		w.calls, w.owners = slices.DeleteFunc(w.calls, gone), slices.DeleteFunc(w.owners, gone)
		w.said = slices.DeleteFunc(w.said, func(r routing.Report) bool { return gone(&r) })
		w.durable = len(w.log) + 1
	}
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(w.now) }
	for id, a := range c.Agents {
		old := w.records.Agents[id]
		require.True(w.t, old.Offer == "" && due(old.Until) || due(old.ShiftEnd) && a.Offer == old.Offer, "the clock changed %+v", old)
		require.True(w.t, a == nil || !due(a.Until) && !due(a.ShiftEnd), "Expire would spin on %+v", a)
		require.True(w.t, !due(old.ShiftEnd) || a.State == routing.Offline, "%+v outstays their shift", a)
	}
	w.commit(c)
	return !c.Empty()
}

// checkAged holds that the clock only brings a live contact up to date, or gives up a callback that has no offer.
func (w *world) checkAged(old routing.Contact, ct *routing.Contact) {
	before := old.AsOf
	old.AsOf = w.now
	if old.Callback != nil && old.Phase == routing.Waiting && newReference(w.records).lapsed(&old) {
		require.Equal(w.t, routing.TimedOut, ct.Outcome)
		return
	}
	require.Equal(w.t, &old, ct)
	require.True(w.t, before.Before(w.now), "Expire would spin on %+v", ct)
}

// expireAll holds that the timers run dry.
func (w *world) expireAll() {
	for passes := 0; w.expire(64); passes++ {
		require.Less(w.t, passes, 10, "Expire spins")
	}
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
