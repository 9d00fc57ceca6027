package acd

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// gatherPause gathers events into batches, which keeps a reader cheap beside dispatch.
	gatherPause = 100 * time.Millisecond
	// saveInterval spaces the writes of a cursor, and so bounds what a crash repeats.
	saveInterval = 250 * time.Millisecond
	// touchInterval is how often a reader with nothing to read shows that it is still there.
	touchInterval = time.Hour
)

// ReadLog hands take the events after a position, in order and in batches, each
// with the position that it reaches. A batch may have no events. What the log
// no longer holds is told by a gap. The reader's cursor keeps the log from
// being trimmed past what it has taken.
//
// It returns on the first error, take's own included, or when ctx ends. It
// holds no connection while it waits, so any number of readers may run.
func (t *Tenant) ReadLog(ctx context.Context, reader string, from Position, take func(context.Context, []Event, Position) error) error {
	events, next, err := t.eventsAfter(ctx, from)
	at := from
	if errors.Is(err, ErrForked) {
		// Nothing says where the two logs part, so all of this one is read.
		at = Position{}
		events, next, err = t.eventsAfter(ctx, at)
		events = append(t.gap(from, GapData{Cause: "failover"}), events...)
	}
	if err != nil {
		return err
	}
	c := &bookmark{tenant: t, reader: reader}
	if err := c.save(ctx, at); err != nil {
		return err
	}
	defer func() { c.flush(ctx, at) }()
	for {
		if next != at || len(events) > 0 {
			if err := take(ctx, events, next); err != nil {
				return err
			}
		}
		caughtUp := next.Seq-at.Seq < readBatch
		if at = next; c.due(at) {
			if err := c.save(ctx, at); err != nil {
				return err
			}
		}
		if caughtUp && !t.awaitEntries(ctx, at, c) {
			return ctx.Err()
		}
		if events, next, err = t.eventsAfter(ctx, at); err != nil {
			return err
		}
	}
}

// awaitEntries waits until the replica has left a position or the cursor is due, and reports whether ctx is still live.
func (t *Tenant) awaitEntries(ctx context.Context, at Position, c *bookmark) bool {
	pause(ctx, gatherPause)
	waiting, cancel := context.WithTimeout(ctx, c.dueIn(at))
	defer cancel()
	_ = t.until(waiting, func() bool { return t.state.at != at }) // A timeout is as good.
	return ctx.Err() == nil
}

// eventsAfter returns the next events, and the position that they reach.
func (t *Tenant) eventsAfter(ctx context.Context, at Position) (events []Event, next Position, err error) {
	entries, err := t.readAfter(ctx, at, 0)
	if errors.Is(err, errTrimmed) {
		head, headErr := t.store.Head(ctx, t.name)
		cursors, cursorsErr := t.store.Cursors(ctx, t.name)
		err = errors.Join(headErr, cursorsErr)
		// Only a limit, of entries or of bytes, drops what a cursor keeps.
		kept := slices.ContainsFunc(cursors, func(c Cursor) bool { return c.Seq+1 < entries[0].Seq })
		data := GapData{Cause: "trimmed", Commits: entries[0].Seq - at.Seq - 1}
		if kept || head.Seq+1 >= entries[0].Seq+uint64(t.service.Backlog) {
			data.Cause = "backlog_full"
		}
		events = t.gap(at, data)
	}
	if err != nil {
		return nil, at, err
	}
	for _, e := range entries {
		more, err := DecodeEvents(e.Events)
		if err != nil {
			return nil, at, err
		}
		events, at = append(events, more...), e.Position
	}
	return events, at, nil
}

// A bookmark is what a reader last wrote to its cursor, and when.
type bookmark struct {
	tenant *Tenant
	reader string
	at     Position
	when   time.Time
}

func (b *bookmark) dueIn(at Position) time.Duration {
	if at == b.at {
		return touchInterval - time.Since(b.when)
	}
	return saveInterval - time.Since(b.when)
}

func (b *bookmark) due(at Position) bool { return b.dueIn(at) <= 0 }

func (b *bookmark) save(ctx context.Context, at Position) error {
	err := b.tenant.store.Advance(ctx, b.tenant.name, b.reader, at)
	if err == nil {
		b.at, b.when = at, time.Now()
	}
	return err
}

// flush spares the next reader some repeats, which is all that its failure costs.
func (b *bookmark) flush(ctx context.Context, at Position) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseInterval)
	defer cancel()
	if at != b.at {
		_ = b.save(ctx, at)
	}
}
