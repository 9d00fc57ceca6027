package database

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
	// MaxValues bounds one statement. SQLite's driver binds them in quadratic time.
	MaxValues = 300
	// maxName fits any queue, agent or number, and PostgreSQL's limit on an index's row.
	maxName = 512
)

// A Tx runs SQL that both databases take, with ? for each value.
type Tx struct {
	ctx      context.Context
	tx       *sql.Tx
	Postgres bool
}

func (t *Tx) bind(query string) string {
	if !t.Postgres {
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

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, t.bind(query), args...)
	return err
}

// Row runs a query of one row.
func (t *Tx) Row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, t.bind(query), args...)
}

// Each scans every row into the same variables, and calls use after each.
func (t *Tx) Each(into []any, use func(), query string, args ...any) error {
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

// EachIn is Each, for a query that ends in IN, over a list of any length.
func (t *Tx) EachIn(into []any, use func(), query string, list []string, args ...any) error {
	for part := range slices.Chunk(list, MaxValues) {
		if err := t.Each(into, use, query+" "+Placeholders(len(part)), slices.Concat(args, Values(part))...); err != nil {
			return err
		}
	}
	return nil
}

// ExecIn is Exec, for a statement that ends in IN, over a list of any length.
func (t *Tx) ExecIn(query string, list []string, args ...any) error {
	for part := range slices.Chunk(list, MaxValues) {
		if err := t.Exec(query+" "+Placeholders(len(part)), slices.Concat(args, Values(part))...); err != nil {
			return err
		}
	}
	return nil
}

// Insert adds rows to "table (columns)". onConflict says what becomes of one that is there.
func (t *Tx) Insert(table string, rows [][]any, onConflict string) error {
	if len(rows) == 0 {
		return nil
	}
	one := Placeholders(len(rows[0]))
	for part := range slices.Chunk(rows, MaxValues/len(rows[0])) {
		query := "INSERT INTO " + table + " VALUES " + strings.Repeat(one+",", len(part)-1) + one + " ON CONFLICT " + onConflict
		if err := t.Exec(query, slices.Concat(part...)...); err != nil {
			return err
		}
	}
	return nil
}

// Replacing is the onConflict that overwrites these columns.
func Replacing(key string, columns ...string) string {
	for i, column := range columns {
		columns[i] = column + " = excluded." + column
	}
	return "(" + key + ") DO UPDATE SET " + strings.Join(columns, ", ")
}

// Placeholders returns a list of n values, in brackets.
func Placeholders(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }

// Values turns texts into a query's values.
func Values(list []string) []any {
	all := make([]any, len(list))
	for i, text := range list {
		all[i] = text
	}
	return all
}

// Storable returns text that PostgreSQL takes, cut to a length.
func Storable(text string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), limit)], "\x00", "\uFFFD"), "\uFFFD")
}

// Name is Storable for what an index holds.
func Name(text string) string { return Storable(text, maxName) }

// Digest stands for a text in 96 bits.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// Micro converts a time, with 0 for the zero one.
func Micro(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Moment undoes Micro.
func Moment(at int64) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return time.UnixMicro(at).UTC()
}
