package acd

import (
	"cmp"
	"context"

	"holdfast/routing"
)

// entries remembers where Holdfast is in the switches' dialplan. Only a caller brings that news, and an outbound call has none.
var entries = Table[string]{Name: "entry", Limit: 1}

// Entry returns the Dialplan for an outbound call: that of recent callers, or before any the usual one.
func (t *Tenant) Entry(rows Rows) string {
	entry, _ := entries.Get(rows, "last")
	if entry == "" && t.service.UsualEntry != nil {
		return t.service.UsualEntry(t.name)
	}
	return entry
}

// recordEntry stores a caller's Dialplan, unless some caller still has the stored one.
func (t *Tenant) recordEntry(ctx context.Context) error {
	stored, seen := t.Entry(t.PeekRows()), ""
	t.Peek(func(f *routing.Floor) {
		for ct := range f.Contacts() {
			if ct.Callback == nil {
				if seen = cmp.Or(ct.Dialplan, seen); seen == stored {
					return
				}
			}
		}
	})
	if seen == "" || seen == stored {
		return nil
	}
	return t.Transact(ctx, func(tx *Tx) error { return entries.Put(tx, "last", seen) })
}
