package acd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func TestAMirrorWorksOutOnlyTheRowsThatChange(t *testing.T) {
	t.Parallel()
	one, derived := newCluster(t).start(false, false), ""
	mirror := acd.Mirror[string, string]{Table: notes, Derive: func(text string) string {
		derived += text
		return strings.ToUpper(text)
	}}
	one.note(t, "a", "x")
	one.note(t, "c", "z")
	one.transact(t, func(tx *acd.Tx) error { return acd.Table[string]{Name: "notes"}.Put(tx, "a", "other") })
	before := one.PeekRows()
	require.Equal(t, []string{"X", "Z"}, mirror.Of("t", before))
	require.Same(t, &mirror.Of("t", before)[0], &mirror.Of("t", one.PeekRows())[0])

	one.note(t, "b", "y")
	one.note(t, "a", "w")
	require.Equal(t, []string{"W", "Y", "Z"}, mirror.Of("t", one.PeekRows()))
	one.transact(t, func(tx *acd.Tx) error { notes.Delete(tx, "b"); return nil })
	require.Equal(t, []string{"W", "Z"}, mirror.Of("t", one.PeekRows()))
	require.Equal(t, "xzwy", derived)
	require.Equal(t, []string{"X", "Z"}, mirror.Of("t", before))
}

func TestATableThatIsFullOfBytesCanStillBeEdited(t *testing.T) {
	t.Parallel()
	one, table := newCluster(t).start(false, false), acd.Table[string]{Name: "text", MiB: 1}
	put := func(key string, kib int) error {
		return one.Transact(t.Context(), func(tx *acd.Tx) error { return table.Put(tx, key, strings.Repeat("x", kib<<10)) })
	}
	require.NoError(t, put("a", 1000))
	require.ErrorIs(t, put("b", 30), acd.ErrTableFull)
	require.NoError(t, put("a", 1100))
	require.ErrorIs(t, put("a", 1200), acd.ErrTableFull)
	one.transact(t, func(tx *acd.Tx) error { table.Delete(tx, "a"); return nil })
	require.NoError(t, put("b", 1000))
}
