package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"holdfast/acd"
	"holdfast/store/internal/writeset"
)

// Tenants implements acd.Store.
func (s *Store) Tenants(ctx context.Context, add ...string) ([]string, error) {
	for _, name := range add {
		if _, err := s.writer.ExecContext(ctx, `INSERT OR IGNORE INTO tenants VALUES (?)`, name); err != nil {
			return nil, err
		}
	}
	scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
	return list(ctx, s.readers, scan, `SELECT name FROM tenants ORDER BY name`)
}

// Snapshot implements acd.Store.
func (s *Store) Snapshot(ctx context.Context, tenant string) (records []acd.Record, at acd.Position, err error) {
	scan := func(rows *sql.Rows, r *acd.Record) error { return rows.Scan(&r.Key, &r.Version, &r.Value) }
	err = transact(ctx, s.readers, func(tx *sql.Tx) (err error) {
		if at, err = headOf(ctx, tx, tenant); err != nil {
			return err
		}
		records, err = list(ctx, tx, scan, `SELECT key, version, value FROM records WHERE tenant = ?`, tenant)
		return err
	})
	return records, at, err
}

// Commit implements acd.Store.
func (s *Store) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	var head acd.Position
	err := transact(ctx, s.writer, func(tx *sql.Tx) (err error) {
		if head, err = headOf(ctx, tx, tenant); err != nil {
			return err
		}
		if err := checkAfter(ctx, tx, tenant, c.After, head); err != nil {
			return err
		}
		if err := checkVersions(ctx, tx, tenant, c.Writes); err != nil {
			return err
		}
		if err := write(ctx, tx, tenant, c); err != nil {
			return err
		}
		seq := int64(head.Seq) + 1
		_, err = tx.ExecContext(ctx, `INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)`,
			tenant, seq, c.ID, head.ID, writeset.Encode(c.Writes), c.Events)
		if err != nil {
			return err
		}
		return trim(ctx, tx, tenant, seq-s.backlog)
	})
	if err != nil {
		return head, err
	}
	s.commits.send(tenant)
	return acd.Position{Seq: head.Seq + 1, ID: c.ID}, nil
}

func checkAfter(ctx context.Context, tx *sql.Tx, tenant string, after, head acd.Position) error {
	if after.Seq == 0 || after == head {
		return nil
	}
	if after.Seq > head.Seq {
		return acd.ErrForked
	}
	held, err := entryAt(ctx, tx, tenant, after.Seq)
	if err == nil && held != after {
		return acd.ErrForked
	}
	return err
}

func checkVersions(ctx context.Context, tx *sql.Tx, tenant string, writes []acd.Record) error {
	for _, w := range writes {
		var version string
		err := tx.QueryRowContext(ctx, `SELECT version FROM records WHERE tenant = ? AND key = ?`, tenant, w.Key).Scan(&version)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if version != w.Version {
			return acd.ErrConflict
		}
	}
	return nil
}

func write(ctx context.Context, tx *sql.Tx, tenant string, c acd.Commit) (err error) {
	for _, w := range c.Writes {
		if len(w.Value) == 0 {
			_, err = tx.ExecContext(ctx, `DELETE FROM records WHERE tenant = ? AND key = ?`, tenant, w.Key)
		} else {
			_, err = tx.ExecContext(ctx, `INSERT INTO records VALUES (?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET version = excluded.version, value = excluded.value`, tenant, w.Key, c.ID, w.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
