package acd_test

import (
	"context"
	"sync/atomic"
	"time"

	"holdfast/acd"
)

// A link is one member's way to the cluster's store, which a test can cut.
type link struct {
	cluster *cluster
	cut     atomic.Bool
	// mute loses the replies to commits, which are made all the same.
	mute atomic.Bool
	// ahead moves the store's clock on.
	ahead atomic.Int64
}

func through[T any](l *link, call func(acd.Store) (T, error)) (result T, err error) {
	if l.cut.Load() {
		return result, errCut
	}
	l.cluster.mu.Lock()
	store := l.cluster.store
	l.cluster.mu.Unlock()
	if result, err = call(store); l.cut.Load() {
		err = errCut
	}
	return result, err
}

func (l *link) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	if l.cut.Load() {
		return acd.Position{}, errCut
	}
	l.cluster.mu.Lock()
	defer l.cluster.mu.Unlock()
	at, err := l.cluster.store.Commit(ctx, tenant, c)
	if err == nil {
		l.cluster.commits = append(l.cluster.commits, c)
	}
	if l.mute.Load() {
		err = errCut
	}
	return at, err
}

func (l *link) Tenants(ctx context.Context, add ...string) ([]string, error) {
	return through(l, func(s acd.Store) ([]string, error) { return s.Tenants(ctx, add...) })
}

func (l *link) Snapshot(ctx context.Context, tenant string) (records []acd.Record, at acd.Position, err error) {
	at, err = through(l, func(s acd.Store) (at acd.Position, err error) {
		records, at, err = s.Snapshot(ctx, tenant)
		return at, err
	})
	return records, at, err
}

func (l *link) Head(ctx context.Context, tenant string) (acd.Position, error) {
	return through(l, func(s acd.Store) (acd.Position, error) { return s.Head(ctx, tenant) })
}

func (l *link) Read(ctx context.Context, tenant string, after uint64, limit int, wait time.Duration) ([]acd.Entry, error) {
	return through(l, func(s acd.Store) ([]acd.Entry, error) { return s.Read(ctx, tenant, after, limit, wait) })
}

func (l *link) Cursors(ctx context.Context, tenant string) ([]acd.Cursor, error) {
	return through(l, func(s acd.Store) ([]acd.Cursor, error) { return s.Cursors(ctx, tenant) })
}

func (l *link) Release(ctx context.Context, tenant, reader string) error {
	_, err := through(l, func(s acd.Store) (any, error) { return nil, s.Release(ctx, tenant, reader) })
	return err
}

func (l *link) Advance(ctx context.Context, tenant, reader string, to acd.Position) error {
	_, err := through(l, func(s acd.Store) (any, error) { return nil, s.Advance(ctx, tenant, reader, to) })
	return err
}

func (l *link) Lease(ctx context.Context, tenant, name, holder string, ttl time.Duration) (bool, error) {
	return through(l, func(s acd.Store) (bool, error) { return s.Lease(ctx, tenant, name, holder, ttl) })
}

func (l *link) Beat(ctx context.Context, tenant, member string, note []byte) (now time.Time, beats []acd.Beat, err error) {
	now, err = through(l, func(s acd.Store) (now time.Time, err error) {
		now, beats, err = s.Beat(ctx, tenant, member, note)
		return now, err
	})
	return now.Add(time.Duration(l.ahead.Load())), beats, err
}
