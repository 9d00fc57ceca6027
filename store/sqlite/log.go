package sqlite

import (
	"context"
	"database/sql"
	"time"

	"holdfast/acd"
	"holdfast/store/internal/writeset"
)

// Head implements acd.Store.
func (s *Store) Head(ctx context.Context, tenant string) (acd.Position, error) {
	return headOf(ctx, s.readers, tenant)
}

// Read implements acd.Store.
func (s *Store) Read(ctx context.Context, tenant string, after uint64, limit int, wait time.Duration) ([]acd.Entry, error) {
	timeout := time.NewTimer(min(wait, time.Second))
	defer timeout.Stop()
	for {
		// Taken before the query, so that no commit falls between the two.
		committed := s.commits.next(tenant)
		entries, err := list(ctx, s.readers, scanEntry,
			`SELECT seq, id, prev, writes, events FROM log WHERE tenant = ? AND seq > ? ORDER BY seq LIMIT ?`,
			tenant, after, max(limit, 1))
		if err != nil || len(entries) > 0 {
			return entries, err
		}
		select {
		case <-committed:
		case <-timeout.C:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func scanEntry(rows *sql.Rows, e *acd.Entry) (err error) {
	var writes []byte
	if err := rows.Scan(&e.Seq, &e.ID, &e.Prev, &writes, &e.Events); err != nil {
		return err
	}
	e.Writes, err = writeset.Decode(writes, e.ID)
	return err
}

// Cursors implements acd.Store.
func (s *Store) Cursors(ctx context.Context, tenant string) ([]acd.Cursor, error) {
	scan := func(rows *sql.Rows, c *acd.Cursor) error {
		var micros int64
		err := rows.Scan(&c.Reader, &c.Seq, &c.ID, &micros)
		c.At = time.UnixMicro(micros)
		return err
	}
	return list(ctx, s.readers, scan, `SELECT reader, seq, id, at FROM cursors WHERE tenant = ? ORDER BY reader`, tenant)
}

// Release implements acd.Store.
func (s *Store) Release(ctx context.Context, tenant, reader string) error {
	_, err := s.writer.ExecContext(ctx, `DELETE FROM cursors WHERE tenant = ? AND reader = ?`, tenant, reader)
	return err
}

// Advance implements acd.Store.
func (s *Store) Advance(ctx context.Context, tenant, reader string, to acd.Position) error {
	return transact(ctx, s.writer, func(tx *sql.Tx) error {
		head, err := headOf(ctx, tx, tenant)
		if err != nil {
			return err
		}
		if to.Seq > head.Seq {
			return acd.ErrForked
		}
		held, err := entryAt(ctx, tx, tenant, to.Seq)
		if err != nil {
			return err
		}
		if held.Seq != 0 && held != to {
			return acd.ErrForked
		}
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?)`, tenant, reader, to.Seq, to.ID, s.now().UnixMicro())
		if err != nil {
			return err
		}
		var slowest int64
		if err := tx.QueryRowContext(ctx, `SELECT min(seq) FROM cursors WHERE tenant = ?`, tenant).Scan(&slowest); err != nil {
			return err
		}
		return trim(ctx, tx, tenant, min(slowest, int64(head.Seq)-s.tail))
	})
}

func headOf(ctx context.Context, q querier, tenant string) (acd.Position, error) {
	return position(ctx, q, `SELECT seq, id FROM log WHERE tenant = ? ORDER BY seq DESC LIMIT 1`, tenant)
}

func entryAt(ctx context.Context, q querier, tenant string, seq uint64) (acd.Position, error) {
	return position(ctx, q, `SELECT seq, id FROM log WHERE tenant = ? AND seq = ?`, tenant, seq)
}

func trim(ctx context.Context, tx *sql.Tx, tenant string, through int64) error {
	if through <= 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM log WHERE tenant = ? AND seq <= ?`, tenant, through)
	return err
}
