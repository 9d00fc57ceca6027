package storetest

import (
	"context"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
)

// blocked is how long a read gets to start waiting, which no interface shows.
const blocked = 50 * time.Millisecond

func log() []behaviour {
	return []behaviour{
		{name: "entries are numbered and chained, and carry new versions and deletions", check: func(f *fixture) {
			first := f.commit(record("a", "", "1"))
			second := f.commit(record("b", "", "2"), record("a", first.ID, ""))
			third, err := f.try(acd.Commit{Events: []byte("rang")})
			require.NoError(f, err)
			require.Equal(f, []uint64{1, 2, 3}, []uint64{first.Seq, second.Seq, third.Seq})
			require.Equal(f, []acd.Entry{
				{Position: first, Writes: []acd.Record{record("a", first.ID, "1")}},
				{Position: second, Prev: first.ID, Writes: []acd.Record{record("b", second.ID, "2"), record("a", second.ID, "")}},
				{Position: third, Prev: second.ID, Events: []byte("rang")},
			}, f.read(0, 10))
		}},
		{name: "a read starts above after and stops at the limit", check: func(f *fixture) {
			at := f.fill(12)
			require.Equal(f, []acd.Entry{{Position: at[9], Prev: at[8].ID}, {Position: at[10], Prev: at[9].ID}}, f.read(8, 2))
			require.Empty(f, f.read(12, 2))
			require.Empty(f, f.read(99, 2))
		}},
		{name: "an idle read waits as asked, and a second at most", check: func(f *fixture) {
			for _, wait := range []time.Duration{0, time.Microsecond, 100 * time.Millisecond, time.Hour} {
				start := time.Now()
				entries, err := f.Read(f.Context(), f.tenant, 0, 10, wait)
				require.NoError(f, err)
				require.Empty(f, entries)
				require.GreaterOrEqual(f, time.Since(start), min(wait, time.Second)*9/10)
				require.Less(f, time.Since(start), min(wait, time.Second)+900*time.Millisecond)
			}
		}},
		{name: "a commit wakes every waiting read", check: func(f *fixture) {
			var readers errgroup.Group
			got := make([][]acd.Entry, 3)
			start := time.Now()
			for i := range got {
				readers.Go(func() (err error) {
					got[i], err = f.Read(f.Context(), f.tenant, 0, 10, time.Second)
					return err
				})
			}
			<-time.After(blocked)
			at := f.commit()
			require.NoError(f, readers.Wait())
			require.Less(f, time.Since(start), 900*time.Millisecond)
			for _, entries := range got {
				require.Equal(f, []acd.Entry{{Position: at}}, entries)
			}
		}},
		{name: "cancelling ends a waiting read", check: func(f *fixture) {
			ctx, cancel := context.WithCancel(f.Context())
			defer time.AfterFunc(blocked, cancel).Stop()
			start := time.Now()
			_, err := f.Read(ctx, f.tenant, 0, 10, time.Second)
			require.ErrorIs(f, err, context.Canceled)
			require.Less(f, time.Since(start), 900*time.Millisecond)
		}},
		{name: "past the backlog limit the oldest entries go, read or not, and records stay", backlog: 4, check: func(f *fixture) {
			first := f.commit(record("a", "", "1"))
			f.advance("relay", first)
			for range 9 {
				f.commit()
			}
			require.Equal(f, 7, f.oldest())
			require.Len(f, f.read(0, 100), 4)
			require.Equal(f, first, f.cursor("relay"))
			f.requireState(f.head(), record("a", first.ID, "1"))
		}},
	}
}

func cursors() []behaviour {
	return []behaviour{
		{name: "cursors are set either way, listed by name with the store's time, and released", check: func(f *fixture) {
			at := f.fill(3)
			f.advance("relay", at[2])
			before, _, err := f.Beat(f.Context(), f.tenant, "", nil)
			require.NoError(f, err)
			f.advance("relay", at[1])
			f.advance("history", acd.Position{})
			f.advance("webhook", at[3])
			for range 2 {
				require.NoError(f, f.Release(f.Context(), f.tenant, "webhook"))
			}
			after, _, err := f.Beat(f.Context(), f.tenant, "", nil)
			require.NoError(f, err)
			cursors, err := f.Cursors(f.Context(), f.tenant)
			require.NoError(f, err)
			for i, c := range cursors {
				require.WithinRange(f, c.At, before.Truncate(time.Microsecond), after)
				cursors[i].At = time.Time{}
			}
			require.Equal(f, []acd.Cursor{{Reader: "history"}, {Reader: "relay", Position: at[1]}}, cursors)
		}},
		{name: "a cursor past the head or on another entry has forked", check: func(f *fixture) {
			at := f.fill(3)
			f.advance("relay", at[2])
			for _, to := range []acd.Position{{Seq: 4, ID: at[3].ID}, {Seq: 3, ID: "other"}, {Seq: 1, ID: "other"}} {
				require.ErrorIs(f, f.Advance(f.Context(), f.tenant, "relay", to), acd.ErrForked, "%+v", to)
			}
			require.Equal(f, at[2], f.cursor("relay"))
		}},
		{name: "a cursor may move to an entry that has been trimmed", backlog: 2, check: func(f *fixture) {
			at := f.fill(5)
			f.advance("relay", at[2])
			require.Equal(f, at[2], f.cursor("relay"))
		}},
		{name: "the log is trimmed to the slowest cursor, sparing its tail", check: func(f *fixture) {
			at := f.fill(f.Tail + 10)
			head := at[len(at)-1]
			f.advance("slow", acd.Position{})
			f.advance("fast", head)
			require.Equal(f, 1, f.oldest())
			f.advance("slow", at[4])
			require.Equal(f, 5, f.oldest())
			require.NoError(f, f.Release(f.Context(), f.tenant, "slow"))
			f.advance("fast", head)
			require.Equal(f, 11, f.oldest())
			require.Equal(f, head, f.head())
			require.Equal(f, head.Seq+1, f.commit().Seq)
		}},
	}
}
