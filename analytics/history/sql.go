package history

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxValues bounds one statement. SQLite's driver binds them in quadratic time.
	maxValues = 300
	// maxName fits any queue, agent or number, and PostgreSQL's limit on an index's row.
	maxName = 512
	// maxText bounds a path, and each part of an audit entry.
	maxText = 16 << 10
)

// A tx runs SQL that both databases take, with ? for each value.
type tx struct {
	ctx      context.Context
	tx       *sql.Tx
	postgres bool
}

func (t *tx) bind(query string) string {
	if !t.postgres {
		return query
	}
	var bound strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			bound.WriteString("$" + strconv.Itoa(i))
		}
		bound.WriteString(part)
	}
	return bound.String()
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, t.bind(query), args...)
	return err
}

func (t *tx) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, t.bind(query), args...)
}

// each scans every row into the same variables, and calls use after each.
func (t *tx) each(into []any, use func(), query string, args ...any) error {
	rows, err := t.tx.QueryContext(t.ctx, t.bind(query), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// eachIn is each, for a query that ends in IN, over a list of any length.
func (t *tx) eachIn(into []any, use func(), query string, list []string, args ...any) error {
	for part := range slices.Chunk(list, maxValues) {
		if err := t.each(into, use, query+" "+placeholders(len(part)), slices.Concat(args, values(part))...); err != nil {
			return err
		}
	}
	return nil
}

// insert adds rows to "table (columns)". onConflict says what becomes of one that is there.
func (t *tx) insert(table string, rows [][]any, onConflict string) error {
	if len(rows) == 0 {
		return nil
	}
	one := placeholders(len(rows[0]))
	for part := range slices.Chunk(rows, maxValues/len(rows[0])) {
		query := "INSERT INTO " + table + " VALUES " + strings.Repeat(one+",", len(part)-1) + one + " ON CONFLICT " + onConflict
		if err := t.exec(query, slices.Concat(part...)...); err != nil {
			return err
		}
	}
	return nil
}

// replacing is the onConflict that overwrites these columns.
func replacing(key string, columns ...string) string {
	for i, column := range columns {
		columns[i] = column + " = excluded." + column
	}
	return "(" + key + ") DO UPDATE SET " + strings.Join(columns, ", ")
}

func placeholders(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }

func values(list []string) []any {
	all := make([]any, len(list))
	for i, text := range list {
		all[i] = text
	}
	return all
}

// storable returns text that PostgreSQL takes, cut to a length.
func storable(text string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), limit)], "\x00", "\uFFFD"), "\uFFFD")
}

func name(text string) string { return storable(text, maxName) }

// digest stands for a text in 96 bits.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// micro and moment convert times, with 0 for the zero one.
func micro(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func moment(at int64) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return time.UnixMicro(at).UTC()
}

const second = int64(time.Second / time.Microsecond)

// seconds rounds a duration to the millisecond.
func seconds(length int64) float64 { return float64((length+500)/1000) / 1000 }
