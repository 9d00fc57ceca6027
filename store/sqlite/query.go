package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"holdfast/acd"
)

// A querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// transact commits what work did, unless it fails.
func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// list scans every row of a query.
func list[T any](ctx context.Context, q querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters
	var items []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// position returns the seq and id that a query selects, or the zero Position.
func position(ctx context.Context, q querier, query string, args ...any) (acd.Position, error) {
	var p acd.Position
	err := q.QueryRowContext(ctx, query, args...).Scan(&p.Seq, &p.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return acd.Position{}, nil
	}
	return p, err
}
