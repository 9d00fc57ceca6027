package redis

import (
	"strconv"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

// fill commits entries whose events are of one size, and returns the last.
func fill(t *testing.T, s *Store, count, size int) (at acd.Position) {
	t.Helper()
	for i := range count {
		var err error
		at, err = s.Commit(t.Context(), "a", acd.Commit{ID: strconv.Itoa(i), After: at, Events: make([]byte, size)})
		require.NoError(t, err)
	}
	return at
}

func TestTheLogIsBoundedInBytesWhateverItsReadersLack(t *testing.T) {
	server := miniredis.RunT(t)
	s, k := open(t, Options{URL: "redis://" + server.Addr(), BacklogMB: 1}), keysOf("a")
	// The first release counted no bytes, and made no marks.
	server.HSet(k.head, "seq", "1", "id", "old")
	server.HSet(k.records, "kept", "old value")
	_, err := server.XAdd(k.log, "1-0", []string{"id", "old", "prev", "", "writes", "", "events", "told"})
	require.NoError(t, err)
	logged := func() (entries []acd.Entry, bytes int) {
		entries, err := s.Read(t.Context(), "a", 0, 1000, 0)
		require.NoError(t, err)
		for _, e := range entries {
			bytes += len(e.Events)
		}
		return entries, bytes
	}

	require.NoError(t, s.Advance(t.Context(), "a", "stuck", fill(t, s, 20, 1000)))
	fill(t, s, 40, 20_000)
	entries, _ := logged()
	require.Len(t, entries, 61)
	require.Equal(t, "told", string(entries[0].Events))
	cursors, err := s.Cursors(t.Context(), "a")
	require.NoError(t, err)
	require.EqualValues(t, 1<<20/20_000, cursors[0].Room, "the small entries before the cursor do not count")

	for _, size := range []int{20_000, 100_000, 3000} {
		head := fill(t, s, 60, size)
		entries, bytes := logged()
		require.LessOrEqual(t, bytes, 1<<20)
		require.Greater(t, bytes, 1<<20-110_000)
		require.Equal(t, head, entries[len(entries)-1].Position)
	}
	head := fill(t, s, 1, 2<<20)
	entries, _ = logged()
	require.Len(t, entries, 1, "the newest stays, however large")
	require.Equal(t, head, entries[0].Position)
	require.Equal(t, "old value", server.HGet(k.records, "kept"))
}

func TestMarksKeepTheirFormat(t *testing.T) {
	s, server := openMiniredis(t)
	s.backlogBytes.Store(256 * 100)
	fill(t, s, 4, 59)
	marks, err := server.List(keysOf("a").marks)
	require.NoError(t, err)
	require.Equal(t, []string{"1 0", "2 60", "4 182"}, marks)
	require.Equal(t, "243", server.HGet(keysOf("a").head, "bytes"))
}
