package acd

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/btree"
)

const (
	// rowTombstoneLife is how long a deletion is remembered, so that a failover cannot undo it.
	rowTombstoneLife = time.Hour
	// rowSweepBatch is how many expired rows share one commit.
	rowSweepBatch = 256
	rowTreeDegree = 32
)

// A row is a record of some [Table]. It is immutable.
type row struct {
	key string
	// At orders the writes to one key. It is how mendFork tells which a failover lost.
	At    time.Time `json:"at"`
	Until time.Time `json:"until,omitzero"`
	// Value is absent from a tombstone.
	Value json.RawMessage `json:"value,omitempty"`
}

func (r *row) held() bool { return r != nil && r.Value != nil }

func (r *row) liveAt(now time.Time) bool { return r.held() && (r.Until.IsZero() || r.Until.After(now)) }

func find(byKey *btree.BTreeG[*row], key string) *row {
	r, _ := byKey.Get(&row{key: key})
	return r
}

// Rows is a tenant's tables at one instant. It never changes, and needs no lock.
type Rows struct {
	byKey *btree.BTreeG[*row]
	now   time.Time
}

// Now returns that instant, by the cluster's clock.
func (r Rows) Now() time.Time { return r.now }

// tables indexes a state's rows.
type tables struct {
	byKey, byExpiry *btree.BTreeG[*row]
	counts          map[string]tally
}

// A tally is a table's size, without its tombstones.
type tally struct{ rows, bytes int }

func newTables() tables {
	return tables{
		byKey:    btree.NewG(rowTreeDegree, func(a, b *row) bool { return a.key < b.key }),
		byExpiry: btree.NewG(rowTreeDegree, func(a, b *row) bool { return cmp.Or(a.Until.Compare(b.Until), strings.Compare(a.key, b.key)) < 0 }),
		counts:   map[string]tally{},
	}
}

func (t tables) apply(key string, next *row) {
	table, _, _ := strings.Cut(key, "/")
	if old, found := t.byKey.Delete(&row{key: key}); found {
		if t.byExpiry.Delete(old); old.held() {
			t.counts[table] = tally{t.counts[table].rows - 1, t.counts[table].bytes - len(old.Value)}
		}
	}
	if next == nil {
		return
	}
	next.key = key
	if t.byKey.ReplaceOrInsert(next); !next.Until.IsZero() {
		t.byExpiry.ReplaceOrInsert(next)
	}
	if next.held() {
		t.counts[table] = tally{t.counts[table].rows + 1, t.counts[table].bytes + len(next.Value)}
	}
}

// lostFrom returns the rows, tombstones among them, that a failover took from the survivor. One
// that it lacks and that is older than any tombstone may have been deleted since, unless it lacks everything.
func (t tables) lostFrom(survivor tables, now time.Time, empty bool) map[string]*row {
	lost := map[string]*row{}
	t.byKey.Ascend(func(ours *row) bool {
		theirs := find(survivor.byKey, ours.key)
		if theirs != nil && ours.At.After(theirs.At) || theirs == nil && (empty || now.Sub(ours.At) < rowTombstoneLife) {
			lost[ours.key] = ours
		}
		return true
	})
	return lost
}

// PeekRows returns the tables as last seen. It works without the store.
func (t *Tenant) PeekRows() (rows Rows) {
	t.locked(func() { rows = Rows{t.state.tables.byKey.Clone(), t.Now()} })
	return rows
}

// Rows returns tables that hold every write made so far, by any process. Strangers'
// requests come here to be authenticated, so callers who wait together share one question to the store.
func (t *Tenant) Rows(ctx context.Context) (Rows, error) {
	asked := time.Now()
	select {
	case t.refreshing <- struct{}{}:
		defer func() { <-t.refreshing }()
	case <-ctx.Done():
		return Rows{}, t.check(ctx, ctx.Err())
	}
	if !t.refreshedAt.After(asked) {
		// The answer is for others too, so it outlasts this caller.
		t.refreshedAt = time.Now()
		t.refreshErr = t.catchUp(context.WithoutCancel(ctx))
	}
	return t.PeekRows(), t.refreshErr
}

// sweepRows deletes the rows that have expired.
func (t *Tenant) sweepRows(ctx context.Context) error {
	for full := false; full || pause(ctx, sweepInterval); {
		if _, err := t.write(ctx, func(d *draft) error {
			d.rows = map[string]*row{}
			t.state.tables.byExpiry.AscendLessThan(&row{Until: t.Now()}, func(r *row) bool {
				d.rows[r.key] = nil
				return len(d.rows) < rowSweepBatch
			})
			full = len(d.rows) == rowSweepBatch
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
