package results

import (
	"errors"
	"slices"
	"strings"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// rowsAhead is how many findings one statement inserts.
const rowsAhead = 100

var errHorizonMoved = errors.New("retention has passed a finding while it was being stored")

// insertAhead inserts, before their tenant's lock is taken, the items that need nothing from it: those that are no order,
// and whose labels have their place. Inserting is most of a writer's work, so a cluster's nodes can then share a huge tenant.
// No other transaction sees the rows until this one has held the lock, and done the rest for them.
func (s *Store) insertAhead(t *database.Tx, tenant string, items []*item) error {
	var set labelSet
	var horizon int64
	placed := map[labelSet]bool{}
	err := t.EachIn([]any{&set.imported, &set.digest, &horizon}, func() { placed[set] = true },
		"SELECT imported, labels, horizon FROM label_sets JOIN analytics_tenants USING (tenant) WHERE tenant = ? AND used >= ? AND imported IN (0, 1) AND labels IN",
		distinct(items, func(it *item) string { return setOf(it).digest }), tenant, database.Micro(s.now().Add(-labelTouch)))
	if err != nil {
		return err
	}
	first := map[string]*item{}
	var ready []*item
	for _, it := range items {
		if first[it.ID] != nil {
			continue
		}
		if first[it.ID] = it; it.Kind != finding.Order && placed[setOf(it)] && database.Micro(it.At) >= horizon {
			ready = append(ready, it)
		}
	}
	slices.SortFunc(ready, func(a, b *item) int { return strings.Compare(a.ID, b.ID) }) // Rivals wait for each other's rows in one order.
	for part := range slices.Chunk(ready, rowsAhead) {
		var values []any
		for _, it := range part {
			values = append(values, it.row()...)
		}
		var id string
		one := database.Placeholders(len(values) / len(part))
		err := t.Each([]any{&id}, func() { first[id].ahead = true },
			"INSERT INTO findings ("+columns+") VALUES "+strings.Repeat(one+",", len(part)-1)+one+" ON CONFLICT DO NOTHING RETURNING id", values...)
		if err != nil {
			return err
		}
	}
	return nil
}

// notAhead returns the items that insertAhead has left.
func notAhead(items []*item) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.ahead })
}
