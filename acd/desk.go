package acd

import (
	"context"
	"slices"
	"time"

	"holdfast/routing"
)

// reportBatch is how many contacts share one commit.
const reportBatch = 128

// A desk keeps the store in step with this node's calls. It compares each
// ticket's report with the replica whenever either changes, so a failed commit,
// an outage and a failover are all mended the same way.
//
// A finished ticket stays until its contact's tombstone goes, so that an ending
// which a failover lost is made again. The tenant's lock guards the fields.
type desk struct {
	tenant  *Tenant
	wake    chan struct{}
	tickets map[string][]*Ticket
	// due lists, in order, the keys whose reports the store may lack.
	due     []string
	isDue   map[string]bool
	working bool
	// asserted is the latest term whose roll call this desk has answered.
	asserted time.Time
}

func newDesk(t *Tenant) *desk {
	return &desk{tenant: t, wake: make(chan struct{}, 1), tickets: map[string][]*Ticket{}, isDue: map[string]bool{}}
}

// review tells a contact's tickets how they stand, and has their reports checked.
func (d *desk) review(key string) {
	ct := d.tenant.state.floor.Contact(key)
	if len(d.tickets[key]) == 0 && !d.named(ct) {
		return
	}
	if ct != nil {
		for _, ticket := range d.tickets[key] {
			ticket.compare(ct)
		}
	}
	if !d.isDue[key] {
		d.due, d.isDue[key] = append(d.due, key), true
	}
	nudge(d.wake)
}

func (d *desk) named(ct *routing.Contact) bool {
	return ct != nil && ct.Phase != routing.Ended && ct.Owner.Grip == "" && ct.Owner.Node == d.tenant.service.ID
}

func (d *desk) reviewAll() {
	for key := range d.tickets {
		d.review(key)
	}
	for ct := range d.tenant.state.floor.ContactsOf(d.tenant.service.ID) {
		d.review(ct.Key)
	}
	nudge(d.wake)
}

func (d *desk) noteChanges(changes []records) {
	for _, changed := range changes {
		for key, ct := range changed.Contacts {
			if ct == nil {
				d.forget(key, func(k *Ticket) bool { return k.report.Final() })
			}
			d.review(key)
		}
		if changed.term != nil {
			d.reviewAll()
		}
		if changed.Setup != nil { // A queue may have closed.
			for _, tickets := range d.tickets {
				nudge(tickets[len(tickets)-1].news)
			}
		}
	}
}

// noteReload reviews everything. Unless the log forked, a recorded contact that is gone has ended and been forgotten.
func (d *desk) noteReload(forked bool) {
	for key := range d.tickets {
		if !forked && d.tenant.state.floor.Contact(key) == nil {
			d.forget(key, func(k *Ticket) bool { return k.report.Final() && k.standing.Recorded })
		}
	}
	d.reviewAll()
}

func (d *desk) forget(key string, done func(*Ticket) bool) {
	if d.tickets[key] = slices.DeleteFunc(d.tickets[key], done); len(d.tickets[key]) == 0 {
		delete(d.tickets, key)
	}
}

// run commits the reports that are due, and answers roll calls.
func (d *desk) run(ctx context.Context) error {
	t := d.tenant
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-d.wake:
		}
		var keys []string
		var began time.Time
		t.locked(func() {
			keys, began, d.due, d.isDue, d.working = d.due, t.state.term.Began, nil, map[string]bool{}, true
		})
		for batch := range slices.Chunk(keys, reportBatch) {
			for d.assert(ctx, batch) != nil {
				if !pause(ctx, retryPause) {
					return nil
				}
			}
		}
		t.locked(func() {
			if d.working = false; !d.asserted.Equal(began) {
				d.asserted = began
				nudge(t.beatNow)
			}
			if t.service.draining.Load() {
				t.announce()
			}
		})
	}
}

func (d *desk) assert(ctx context.Context, keys []string) error {
	_, err := d.tenant.write(ctx, func(change *draft) error {
		for _, key := range keys {
			ct := change.Floor().Contact(key)
			orphan := d.named(ct)
			for _, ticket := range d.tickets[key] {
				change.Observe(ticket.report)
				orphan = orphan && ticket.report.Owner.Token != ct.Owner.Token
			}
			if orphan { // A store restored from the past names a call that this node has forgotten.
				r := ct.Report()
				r.Owner.Grip = routing.Released
				change.Observe(r)
			}
		}
		return nil
	})
	return err
}

// settled reports whether the store has every report.
func (d *desk) settled() bool { return !d.working && len(d.due) == 0 }
