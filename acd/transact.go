package acd

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"holdfast/routing"
)

// AuditType is the type of the event that tells who did what.
const AuditType = "audit"

// An Audit is the data of that event.
type Audit struct {
	Actor  string         `json:"actor"`
	Role   string         `json:"role"`
	Action string         `json:"action"`
	Target string         `json:"target,omitempty"`
	Detail map[string]any `json:"detail,omitempty"`
}

// A Tx is a change to a tenant's floor and tables. Only the records that it
// writes are sure to be unchanged when it commits.
type Tx struct {
	*routing.Change
	// Rows is the tables as they stood before the change. It is valid until the change returns.
	Rows Rows
	// Tenant is the name of the tenant that it changes.
	Tenant string
	// After is the position in the log that it builds on.
	After Position

	counts map[string]tally
	writes map[string]*row
}

func (tx *Tx) put(key string, value json.RawMessage, until time.Time) {
	at := tx.Rows.now
	if old := find(tx.Rows.byKey, key); old != nil && !at.After(old.At) {
		at = old.At.Add(time.Nanosecond)
	}
	tx.writes[key] = &row{At: at, Until: until, Value: value}
}

// Empty reports whether nothing has changed.
func (tx *Tx) Empty() bool { return tx.Change.Empty() && len(tx.writes) == 0 }

// Audit adds an entry to the audit log.
func (tx *Tx) Audit(entry Audit) {
	tx.Events = append(tx.Events, routing.Event{Type: AuditType, Subject: entry.Actor, Time: tx.Rows.now, Data: entry})
}

// A Rider adds to a change, or refuses it. It runs after the change's own function, each time that does.
type Rider func(*Tx) error

type ridersKey struct{}

// WithRider returns a context whose every Transact and Update carries the rider.
func WithRider(ctx context.Context, rider Rider) context.Context {
	riders, _ := ctx.Value(ridersKey{}).([]Rider)
	return context.WithValue(ctx, ridersKey{}, append(slices.Clip(riders), rider))
}

// WithoutRiders returns a context for changes that are no part of what the riders follow.
func WithoutRiders(ctx context.Context) context.Context {
	return context.WithValue(ctx, ridersKey{}, nil)
}

// Update is Transact for a change to the floor alone.
func (t *Tenant) Update(ctx context.Context, change func(*routing.Change) error) error {
	return t.Transact(ctx, func(tx *Tx) error { return change(tx.Change) })
}

// Transact commits what change does, calling it again whenever another write came first. It holds the tenant's lock.
func (t *Tenant) Transact(ctx context.Context, change func(*Tx) error) error {
	if err := t.catchUp(ctx); err != nil {
		return err
	}
	riders, _ := ctx.Value(ridersKey{}).([]Rider)
	_, err := t.write(ctx, func(d *draft) error {
		d.rows = map[string]*row{}
		tx := &Tx{Change: d.Change, Rows: Rows{t.state.tables.byKey, t.Now()}, Tenant: t.name, After: t.state.at, counts: t.state.tables.counts, writes: d.rows}
		err := change(tx)
		for i := len(riders) - 1; i >= 0 && err == nil; i-- {
			err = riders[i](tx)
		}
		return err
	})
	return err
}
