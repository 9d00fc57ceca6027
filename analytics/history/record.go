package history

import (
	"context"
	"maps"
	"math"
	"slices"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
)

var _ acd.Consumer = (*DB)(nil)

// Marks returns how far each stream of events has been recorded.
func (db *DB) Marks(ctx context.Context) (map[string]string, error) {
	marks := map[string]string{}
	var stream, mark string
	return marks, db.read(ctx, func(t *tx) error {
		return t.Each([]any{&stream, &mark}, func() { marks[stream] = mark }, "SELECT stream, mark FROM marks")
	})
}

// Record stores events that come from no feed. They may be of any tenants, in any order, and repeated.
func (db *DB) Record(ctx context.Context, events []acd.Event) error {
	return db.Take(ctx, acd.Batch{Events: events})
}

// Take stores a batch and its marks, or neither. An event that cannot be read leaves a gap.
func (db *DB) Take(ctx context.Context, b acd.Batch) error {
	now, byTenant := db.Now(), map[string]*news{}
	for _, e := range b.Events {
		tenant := name(e.Tenant)
		if byTenant[tenant] == nil {
			byTenant[tenant] = newNews()
		}
		if err := byTenant[tenant].sort(e); err != nil {
			db.Log.Warn("history passes over an event", zap.String("id", e.ID), zap.String("type", e.Type), zap.Error(err))
			if !sensible(micro(e.Time)) {
				e.Time = now
			}
			byTenant[tenant].gaps = append(byTenant[tenant].gaps, Gap{To: e.Time, Cause: "unreadable"})
		}
	}
	return db.write(ctx, func(t *tx) error {
		for _, tenant := range slices.Sorted(maps.Keys(byTenant)) { // One order, so that writers cannot deadlock.
			if _, err := db.apply(t, tenant, byTenant[tenant]); err != nil {
				return err
			}
		}
		var marks [][]any
		for _, stream := range slices.Sorted(maps.Keys(b.Marks)) {
			marks = append(marks, []any{stream, b.Marks[stream]})
		}
		return t.Insert("marks (stream, mark)", marks, database.Replacing("stream", "mark"))
	})
}

// A writer is a transaction that holds a tenant's lock.
type writer struct {
	*tx
	db               *DB
	tenant           string
	earliest, latest int64
	ledger           ledger
	// discarded lists the recordings that nothing refers to any more.
	discarded []string
	erased    int
}

func (db *DB) lock(t *tx, tenant string) (*writer, error) {
	w := &writer{tx: t, db: db, tenant: tenant, ledger: ledger{changes: map[shelf]map[string]counts{}, long: map[stretch]int64{}}}
	return w, t.Row("INSERT INTO tenants (tenant, earliest, latest, horizon) VALUES (?, ?, 0, 0) ON CONFLICT "+database.Replacing("tenant", "tenant")+
		" RETURNING earliest, latest, horizon", tenant, int64(math.MaxInt64)).Scan(&w.earliest, &w.latest, &w.ledger.horizon)
}

func (db *DB) apply(t *tx, tenant string, n *news) (*writer, error) {
	w, err := db.lock(t, tenant)
	if err != nil {
		return nil, err
	}
	w.dropExpired(n)
	for _, part := range []func() error{
		func() error { return w.recordErasures(n) },
		func() error { return w.recordContacts(n.contacts) },
		func() error { return w.recordAgents(n.agents) },
		func() error { return w.recordAudit(n.audit) },
		func() error { return w.recordGaps(n.gaps) },
		func() error { return w.ledger.post(t, tenant) },
		w.discard,
	} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	return w, t.Exec("UPDATE tenants SET earliest = ?, latest = ? WHERE tenant = ?", min(w.earliest, n.earliest), max(w.latest, n.latest), tenant)
}
