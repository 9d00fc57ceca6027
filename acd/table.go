package acd

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"
)

// ErrTableFull means that a new row would pass its table's limit.
var ErrTableFull = errors.New("the limit has been reached")

// A Table keeps values of one type in a tenant's records, as JSON. Every process
// holds them in memory. A change to T that an earlier release could not read
// needs a new recordFormat.
type Table[T any] struct {
	// Name has no slash, and is the singular of what the table holds.
	Name string
	// Limit bounds the rows of one tenant, unless it is zero.
	Limit int
	// MiB likewise bounds their JSON. Rows that exist may grow by an eighth more, so that a full table can still be edited.
	MiB int
}

func (tb Table[T]) prefix() string { return tb.Name + "/" }

func (tb Table[T]) decode(rows Rows, r *row) (value T, found bool) {
	return value, r.liveAt(rows.now) && json.Unmarshal(r.Value, &value) == nil
}

// Get returns a value, unless it is absent or has expired.
func (tb Table[T]) Get(rows Rows, key string) (T, bool) {
	return tb.decode(rows, find(rows.byKey, tb.prefix()+key))
}

// All yields the values whose keys begin with prefix, in the order of their keys.
func (tb Table[T]) All(rows Rows, prefix string) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for key := range tb.Keys(rows, prefix) {
			if value, found := tb.Get(rows, key); found && !yield(key, value) {
				return
			}
		}
	}
}

// Keys is All without the cost of the values.
func (tb Table[T]) Keys(rows Rows, prefix string) iter.Seq[string] {
	first := tb.prefix() + prefix
	return func(yield func(string) bool) {
		rows.byKey.AscendGreaterOrEqual(&row{key: first}, func(r *row) bool {
			return strings.HasPrefix(r.key, first) && (!r.liveAt(rows.now) || yield(r.key[len(tb.Name)+1:]))
		})
	}
}

// Put adds or replaces a value.
func (tb Table[T]) Put(tx *Tx, key string, value T) error {
	return tb.PutUntil(tx, key, value, time.Time{})
}

// PutUntil is Put for a value that expires.
func (tb Table[T]) PutUntil(tx *Tx, key string, value T, until time.Time) error {
	key = tb.prefix() + key
	old, text, size, room := find(tx.Rows.byKey, key), mustJSON(value), tx.counts[tb.Name], tb.MiB<<20
	if old.held() {
		room += room/8 + len(old.Value)
	} else if tb.Limit > 0 && size.rows >= tb.Limit {
		return fmt.Errorf("%w: a tenant has at most %d %ss", ErrTableFull, tb.Limit, tb.Name)
	}
	if tb.MiB > 0 && size.bytes+len(text) > room {
		return fmt.Errorf("%w: a tenant has at most %d MiB of %ss", ErrTableFull, tb.MiB, tb.Name)
	}
	tx.put(key, text, until)
	return nil
}

// Delete removes a value, and reports whether there was one.
func (tb Table[T]) Delete(tx *Tx, key string) bool {
	key = tb.prefix() + key
	found := find(tx.Rows.byKey, key).liveAt(tx.Rows.now)
	if found {
		tx.put(key, nil, tx.Rows.now.Add(rowTombstoneLife))
	}
	return found
}
