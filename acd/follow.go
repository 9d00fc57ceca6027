package acd

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"
)

const (
	readBatch = 256
	// readWait bounds how long a fork can go unnoticed while the log is quiet.
	readWait = 250 * time.Millisecond
	// onlookerPause gathers commits for a process that routes no calls, unless a request waits for them.
	onlookerPause = 25 * time.Millisecond
	// retryPause spaces attempts on a store or a bus that has just failed.
	retryPause = 100 * time.Millisecond
)

var errTrimmed = errors.New("the log has been trimmed")

// readAfter returns the entries that continue the log from a position, waiting
// that long for some. With errTrimmed it returns the oldest that are left.
func (t *Tenant) readAfter(ctx context.Context, at Position, wait time.Duration) ([]Entry, error) {
	entries, err := t.store.Read(ctx, t.name, at.Seq, readBatch, wait)
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 0:
		head, err := t.store.Head(ctx, t.name)
		if err == nil && head.Seq <= at.Seq && head != at {
			err = ErrForked
		}
		return nil, err
	case entries[0].Seq != at.Seq+1:
		return entries, errTrimmed
	case entries[0].Prev != at.ID:
		return nil, ErrForked
	}
	return entries, nil
}

// follow keeps the replica in step with the log. It fails only on a record that it cannot read.
func (t *Tenant) follow(ctx context.Context) error {
	for ctx.Err() == nil {
		err := t.advance(ctx)
		if errors.Is(err, ErrFormat) {
			return err
		}
		if t.check(ctx, err) != nil {
			pause(ctx, retryPause)
		}
	}
	return nil
}

// advance takes one step along the log. It is the only writer of t.state, so it reads that without the lock.
func (t *Tenant) advance(ctx context.Context) error {
	if t.state == nil {
		return t.reload(ctx, false)
	}
	entries, err := t.readAfter(ctx, t.state.at, readWait)
	if forked := errors.Is(err, ErrForked); forked || errors.Is(err, errTrimmed) {
		t.log.Warn("reloading every record", zap.Error(err))
		t.locked(t.disturb)
		return t.reload(ctx, forked)
	}
	if err != nil {
		return err
	}
	decoded := make([]records, len(entries))
	for i, e := range entries {
		if decoded[i], err = decodeAll(e.Writes); err != nil {
			return err
		}
	}
	t.apply(entries, decoded)
	if !t.service.Node && !t.service.Worker && len(entries) < readBatch {
		pauseUnless(ctx, onlookerPause, t.readNow)
	}
	return nil
}

func (t *Tenant) apply(entries []Entry, decoded []records) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.connected {
		t.log.Info("the store is back")
		t.connected = true
	}
	for i, e := range entries {
		t.state.apply(e.Position, e.Writes, decoded[i])
		delete(t.unseen, e.ID)
		t.tell(&decoded[i].Records)
	}
	t.desk.noteChanges(decoded)
	t.announce()
}

func (t *Tenant) load(ctx context.Context) (*state, error) {
	stored, at, err := t.store.Snapshot(ctx, t.name)
	if err != nil {
		return nil, err
	}
	decoded, err := decodeAll(stored)
	if err != nil {
		return nil, err
	}
	loaded := newState()
	loaded.apply(at, stored, decoded)
	return loaded, nil
}

func (t *Tenant) reload(ctx context.Context, forked bool) error {
	if forked {
		if err := t.mendFork(ctx); err != nil {
			return err
		}
	}
	loaded, err := t.load(ctx)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state, t.connected = loaded, true
	t.desk.noteReload(forked)
	t.tell(nil)
	t.disturb()
	return nil
}

// mendFork marks the loss in the event stream, and puts back the settings and the
// conducted calls that this replica still has. Once a new term has begun people may have edited
// those again, so a latecomer restores them only to an empty store. Chats only move on, and rows
// carry the time of their last write, so any process may restore those, deletions included.
func (t *Tenant) mendFork(ctx context.Context) error {
	for {
		survivor, err := t.load(ctx)
		if err != nil {
			return err
		}
		d := &draft{Change: survivor.floor.Begin(t.Now())}
		d.Events = append(d.Events, gapEvent(t.Now(), t.state.at, GapData{Cause: "failover"}))
		empty := survivor.floor.Setup() == nil
		d.rows = t.state.tables.lostFrom(survivor.tables, t.Now(), empty)
		t.locked(func() {
			if empty || !survivor.term.Began.After(t.state.term.Began) {
				d.Restore(t.state.floor)
				d.Reinstate(t.state.floor)
			} else {
				d.ReinstateChats(t.state.floor)
			}
		})
		commit, _ := survivor.commit(uuid.NewString(), t.name, d)
		if _, err := t.store.Commit(ctx, t.name, commit); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}
