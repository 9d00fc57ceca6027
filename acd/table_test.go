package acd_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

var notes = acd.Table[string]{Name: "note", Limit: 3}

func (m *member) transact(t *testing.T, change func(*acd.Tx) error) {
	t.Helper()
	require.NoError(t, m.Transact(t.Context(), change))
}

func (m *member) note(t *testing.T, key, value string) {
	t.Helper()
	m.transact(t, func(tx *acd.Tx) error { return notes.Put(tx, key, value) })
}

func (m *member) notes(t *testing.T) map[string]string {
	rows, err := m.Rows(t.Context())
	require.NoError(t, err)
	return maps.Collect(notes.All(rows, ""))
}

func TestEveryProcessSeesATableUpToItsLimit(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	one, other := c.start(false, false), c.start(false, false)
	one.note(t, "a/1", "x")
	one.note(t, "a/2", "y")
	one.note(t, "b", "z")
	one.transact(t, func(tx *acd.Tx) error { return acd.Table[int]{Name: "notes"}.Put(tx, "a/3", 1) })
	require.Equal(t, map[string]string{"a/1": "x", "a/2": "y", "b": "z"}, other.notes(t))
	require.ErrorIs(t, other.Transact(t.Context(), func(tx *acd.Tx) error { return notes.Put(tx, "c", "") }), acd.ErrTableFull)

	before := other.PeekRows()
	other.note(t, "a/1", "changed")
	other.transact(t, func(tx *acd.Tx) error { notes.Delete(tx, "a/2"); return nil })
	other.note(t, "c", "room")
	require.Equal(t, map[string]string{"a/1": "x", "a/2": "y"}, maps.Collect(notes.All(before, "a/")))
	require.Equal(t, map[string]string{"a/1": "changed", "b": "z", "c": "room"}, one.notes(t))
}

func TestAnExpiredRowIsAbsentAndThenSwept(t *testing.T) {
	t.Parallel()
	worker := newCluster(t).worker()
	worker.transact(t, func(tx *acd.Tx) error {
		require.NoError(t, notes.PutUntil(tx, "past", "x", tx.Rows.Now()))
		return notes.PutUntil(tx, "future", "y", tx.Rows.Now().Add(time.Hour))
	})
	require.Equal(t, map[string]string{"future": "y"}, worker.notes(t))
	eventually(t, "the sweep", func() bool {
		stored, _, err := worker.service.Store.Snapshot(t.Context(), acd.DefaultTenant)
		require.NoError(t, err)
		keys := map[string]bool{}
		for _, r := range stored {
			keys[r.Key] = true
		}
		return keys["row/note/future"] && !keys["row/note/past"]
	})
}

func TestAFailoverUndoesNoChangeToATable(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker := c.worker()
	worker.staff(t, "a")
	worker.note(t, "revoked", "x")
	worker.note(t, "demoted", "admin")
	mark := c.mark()
	worker.transact(t, func(tx *acd.Tx) error { notes.Delete(tx, "revoked"); return nil })
	worker.note(t, "demoted", "agent")
	worker.note(t, "added", "y")

	c.failOver(mark)
	late, want := c.start(false, false), map[string]string{"demoted": "agent", "added": "y"}
	eventually(t, "the mending", func() bool {
		_, back := notes.Get(worker.PeekRows(), "revoked")
		require.False(t, back)
		return maps.Equal(want, late.notes(t))
	})
}
