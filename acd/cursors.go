package acd

import (
	"context"
	"time"

	"go.uber.org/zap"
)

const (
	// CursorLife is how long the log is kept for a reader that has gone.
	CursorLife = 7 * 24 * time.Hour
	// cursorInterval is how often the worker looks at the cursors.
	cursorInterval = 500 * time.Millisecond
	// cursorGrace lets readers come back first when the whole site has been off.
	cursorGrace = 10 * time.Minute
)

// Cursor returns how far a reader of the log has got, or the zero Position.
func (t *Tenant) Cursor(ctx context.Context, reader string) (Position, error) {
	cursors, err := t.store.Cursors(ctx, t.name)
	for _, c := range cursors {
		if c.Reader == reader {
			return c.Position, nil
		}
	}
	return Position{}, err
}

// Behind counts the commits in the log after a position.
func (t *Tenant) Behind(at Position) (commits uint64) {
	t.locked(func() { commits = t.behind(at) })
	return commits
}

func (t *Tenant) behind(at Position) uint64 {
	return min(t.state.at.Seq-min(at.Seq, t.state.at.Seq), uint64(t.service.Backlog))
}

// tendCursors keeps the backlog's metrics fresh, and releases cursors that are abandoned.
func (t *Tenant) tendCursors(ctx context.Context) error {
	defer t.locked(func() { t.cursors = nil })
	for began := t.Now(); ctx.Err() == nil; pause(ctx, cursorInterval) {
		cursors, err := t.store.Cursors(ctx, t.name)
		t.locked(func() { t.cursors = cursors })
		for _, c := range cursors {
			if now := t.Now(); err == nil && now.Sub(c.At) > CursorLife && now.Sub(began) > cursorGrace {
				t.log.Warn("no longer keeping events for a reader that has gone", zap.String("reader", c.Reader), zap.Time("since", c.At))
				err = t.store.Release(ctx, t.name, c.Reader)
			}
		}
		if err != nil {
			return t.check(ctx, err)
		}
	}
	return nil
}
