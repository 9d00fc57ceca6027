package acd

import (
	"slices"
	"sync"
)

// A Mirror keeps something worked out from each row of a table, so that a reader of
// the whole table pays only for the rows that have changed. It takes no tenant's lock.
type Mirror[T, V any] struct {
	Table  Table[T]
	Derive func(T) V

	tenants sync.Map
}

type reflection[V any] struct {
	mu     sync.Mutex
	rows   []*row
	values []V
}

// Of returns what is derived from a tenant's rows, in the order of their keys.
// Nobody may alter the slice, which is the same one for as long as the rows are.
func (m *Mirror[T, V]) Of(tenant string, rows Rows) []V {
	stored, _ := m.tenants.LoadOrStore(tenant, &reflection[V]{})
	last := stored.(*reflection[V])
	last.mu.Lock()
	defer last.mu.Unlock()

	prefix, live := m.Table.prefix(), make([]*row, 0, len(last.rows)+1)
	rows.byKey.AscendRange(&row{key: prefix}, &row{key: m.Table.Name + "0"}, func(r *row) bool { // A zero follows a slash.
		if r.liveAt(rows.now) {
			live = append(live, r)
		}
		return true
	})
	if slices.Equal(live, last.rows) {
		return last.values
	}
	values, at := make([]V, len(live)), 0
	for i, r := range live {
		for at < len(last.rows) && last.rows[at] != r && last.rows[at].key <= r.key {
			at++
		}
		if at < len(last.rows) && last.rows[at] == r {
			values[i] = last.values[at]
		} else {
			value, _ := m.Table.decode(rows, r)
			values[i] = m.Derive(value)
		}
	}
	last.rows, last.values = live, values
	return values
}
