package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
)

func wholeStore() []behaviour {
	return []behaviour{
		{name: "tenants are added once and all listed", check: func(f *fixture) {
			other := f.otherTenant().tenant
			before, err := f.Tenants(f.Context())
			require.NoError(f, err)
			_, err = f.Tenants(f.Context(), f.tenant)
			require.NoError(f, err)
			for _, add := range [][]string{{other, f.tenant, other}, nil} {
				listed, err := f.Tenants(f.Context(), add...)
				require.NoError(f, err)
				require.ElementsMatch(f, slices.Concat(before, []string{f.tenant, other}), listed)
			}
		}},
		{name: "tenants share nothing", backlog: 2, check: func(f *fixture) {
			at := f.commit(record("a", "", "mine"))
			f.advance("relay", at)
			f.beat("node", "")
			require.True(f, f.lease("worker", "a", time.Minute))

			other := f.otherTenant()
			other.requireState(acd.Position{})
			require.Empty(f, other.read(0, 10))
			require.Zero(f, other.cursor("relay"))
			require.True(f, other.lease("worker", "b", time.Minute))
			_, beats := other.beat("", "")
			require.Empty(f, beats)
			other.fill(4)
			other.commit(record("a", "", "theirs"))

			f.requireState(at, record("a", at.ID, "mine"))
			require.Equal(f, 1, f.oldest())
		}},
		{name: "a cancelled commit is neither a conflict nor a fork", check: func(f *fixture) {
			ctx, cancel := context.WithCancel(f.Context())
			cancel()
			_, err := f.Commit(ctx, f.tenant, acd.Commit{ID: f.tenant})
			require.ErrorIs(f, err, context.Canceled)
			require.Zero(f, f.head())
		}},
		{name: "tenants, records, the log and cursors outlive a restart", check: func(f *fixture) {
			_, err := f.Tenants(f.Context(), f.tenant)
			require.NoError(f, err)
			first := f.commit(record("a", "", "1"))
			second := f.commit(record("b", "", "2"))
			f.advance("relay", first)
			entries := f.read(0, 10)

			f.Store = f.Reopen()

			tenants, err := f.Tenants(f.Context())
			require.NoError(f, err)
			require.Contains(f, tenants, f.tenant)
			f.requireState(second, record("a", first.ID, "1"), record("b", second.ID, "2"))
			require.Equal(f, entries, f.read(0, 10))
			require.Equal(f, first, f.cursor("relay"))
			require.EqualValues(f, 3, f.commit(record("a", first.ID, "3")).Seq)
		}},
		{name: "racing writers lose no update, and a follower sees each in order", check: race},
		{name: "a large snapshot is of one position, whatever is written meanwhile", check: snapshotInMotion},
	}
}

func race(f *fixture) {
	const writers, each = 4, 15
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for range writers {
		group.Go(func() error { return f.count(ctx, each) })
	}
	var followed []acd.Entry
	group.Go(func() error {
		for len(followed) < writers*each {
			entries, err := f.Read(ctx, f.tenant, uint64(len(followed)), 7, time.Second)
			if err != nil {
				return err
			}
			followed = append(followed, entries...)
		}
		return nil
	})
	require.NoError(f, group.Wait())

	var last acd.Position
	for i, entry := range followed {
		require.EqualValues(f, i+1, entry.Seq)
		require.Equal(f, last.ID, entry.Prev)
		require.Equal(f, []acd.Record{record("count", entry.ID, strconv.Itoa(i+1))}, entry.Writes)
		last = entry.Position
	}
	f.requireState(last, record("count", last.ID, strconv.Itoa(writers*each)))
}

// count adds one to a record n times. The record always equals the head's Seq,
// which shows whether a snapshot is of one position.
func (f *fixture) count(ctx context.Context, n int) error {
	for n > 0 {
		stored, at, err := f.Snapshot(ctx, f.tenant)
		if err != nil {
			return err
		}
		if at.Seq > 0 && (len(stored) != 1 || stored[0].Version != at.ID) {
			return fmt.Errorf("the snapshot at %v holds %v", at, stored)
		}
		next := record("count", at.ID, strconv.FormatUint(at.Seq+1, 10))
		if _, err = f.try(acd.Commit{After: at, Writes: []acd.Record{next}}); err == nil {
			n--
		} else if !errors.Is(err, acd.ErrConflict) {
			return err
		}
	}
	return nil
}

// snapshotInMotion moves a window over numbered records: each commit deletes the lowest and adds the next.
func snapshotInMotion(f *fixture) {
	const window, snapshots = 2500, 3
	name := func(n uint64) string { return strconv.FormatUint(n, 10) }
	var writes []acd.Record
	for n := range uint64(window) {
		writes = append(writes, record(name(1+n), "", "x"))
	}
	first := f.commit(writes...)
	ctx, stop := context.WithCancel(f.Context())
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for n := uint64(1); n < window && ctx.Err() == nil && err == nil; n++ {
			_, err = f.try(acd.Commit{Writes: []acd.Record{record(name(n), first.ID, ""), record(name(n+window), "", "x")}})
		}
		return err
	})
	defer func() {
		stop()
		require.NoError(f, writer.Wait())
	}()
	for range snapshots {
		stored, at, err := f.Snapshot(f.Context(), f.tenant)
		require.NoError(f, err)
		require.Len(f, stored, window)
		for _, r := range stored {
			n, _ := strconv.ParseUint(r.Key, 10, 64)
			require.True(f, at.Seq <= n && n < at.Seq+window, "record %s at %d", r.Key, at.Seq)
		}
	}
}
