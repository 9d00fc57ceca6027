package results

import (
	"context"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/routing"
)

// A locked is a transaction that holds a tenant's lock.
type locked struct {
	*database.Tx
	tenant  string
	horizon int64
}

func lock(t *database.Tx, tenant string) (*locked, error) {
	l := &locked{Tx: t, tenant: tenant}
	return l, t.Row("INSERT INTO analytics_tenants (tenant, horizon) VALUES (?, 0) ON CONFLICT "+database.Replacing("tenant", "tenant")+" RETURNING horizon", tenant).Scan(&l.horizon)
}

// A writer stores one tenant's findings.
type writer struct {
	*locked
	ctx      context.Context
	store    *Store
	settings routing.Analytics
	now      time.Time
}

func (s *Store) writer(ctx context.Context, t *database.Tx, tenant string, settings routing.Analytics) (*writer, error) {
	l, err := lock(t, tenant)
	return &writer{locked: l, ctx: ctx, store: s, settings: settings, now: s.now()}, err
}

func idOf(it *item) string { return it.ID }

// add stores the items that are new, and leaves each as the database has it.
func (w *writer) add(items []*item) error {
	first, err := w.byID(notAhead(items))
	if err != nil {
		return err
	}
	var fresh []*item
	for _, it := range items {
		switch {
		case it.ahead && database.Micro(it.At) < w.horizon:
			return errHorizonMoved
		case first[it.ID] != nil && !it.ahead:
			it.result = repeated
		case database.Micro(it.At) < w.horizon:
			it.result = expired
		default:
			it.result, first[it.ID], fresh = stored, it, append(fresh, it)
		}
	}
	if len(fresh) > 0 {
		if first, err = w.addFresh(fresh, first); err != nil {
			return err
		}
	}
	for _, it := range items {
		if it.result != expired {
			it.Finding = first[it.ID].Finding
		}
	}
	return nil
}

// addFresh returns all of the findings again, since an erasure may have applied to some.
func (w *writer) addFresh(fresh []*item, all map[string]*item) (map[string]*item, error) {
	if err := w.put(notAhead(fresh), func(*item) bool { return true }); err != nil {
		return nil, err
	}
	if err := w.noteAdded(plain(fresh)); err != nil {
		return nil, err
	}
	if err := w.raise(fresh); err != nil {
		return nil, err
	}
	erased, err := w.eraseAgain(fresh)
	if err != nil || !erased {
		return all, err
	}
	w.store.db.Erased()
	return w.byID(slices.Collect(maps.Values(all)))
}

func (w *writer) byID(items []*item) (map[string]*item, error) {
	found, err := loadIn(w.Tx, "WHERE tenant = ? AND id IN", distinct(items, idOf), w.tenant)
	known := make(map[string]*item, len(items))
	for _, it := range found {
		known[it.ID] = it
	}
	return known, err
}

// put finishes some items, and writes those that are then wanted. Orders go last and one at a time, since each depends on all before it.
func (w *writer) put(items []*item, wanted func(*item) bool) error {
	var orders, others []*item
	for _, it := range slices.SortedFunc(slices.Values(items), byTime) {
		if it.Kind == finding.Order {
			orders = append(orders, it)
		} else {
			others = append(others, it)
		}
	}
	labels := &labeller{writer: w, used: map[labelSet]int64{}, counts: map[bool]int{}}
	write := func(items ...*item) error {
		if err := labels.apply(items); err != nil {
			return err
		}
		var rows [][]any
		for _, it := range items {
			if wanted(it) {
				rows = append(rows, it.row())
			}
		}
		return w.Insert("findings ("+columns+")", rows, database.Replacing("tenant, id", "queue", "agent", "topic", "vals", "terms", "phrases", "rules", "alerts", "facts", "text"))
	}
	if err := write(others...); err != nil {
		return err
	}
	for _, order := range orders {
		if err := w.settle(order); err != nil {
			return err
		}
		if err := write(order); err != nil {
			return err
		}
	}
	return nil
}
