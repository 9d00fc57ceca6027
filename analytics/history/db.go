package history

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"holdfast/analytics/database"
)

// Why history cannot answer.
var (
	ErrUnavailable = database.ErrUnavailable
	ErrNewerFormat = database.ErrNewerFormat
	ErrCursor      = database.ErrCursor
	ErrUnwritten   = errors.New("nothing has been written to this history database yet; that takes a process with the analytics role and the same --database")
)

// Options says where history is kept.
type Options struct {
	// URL is postgres://... or sqlite:PATH.
	URL string
	// Recordings is nil if this process cannot reach the switches' files.
	Recordings *Recordings
	Log        *zap.Logger
	// Now is time.Now if nil.
	Now func() time.Time
}

// A DB is a history database. Any number of processes may read and write one.
type DB struct {
	Options
	// Database also holds the tables of analytics.
	Database *database.DB
	// AlsoErase, if it is set before the first write, runs in the transaction that records an erasure.
	AlsoErase func(t *database.Tx, tenant, customer string, at time.Time) error
}

// Open prepares a database, and does not wait for it: its tables are made on first use.
func Open(o Options) (*DB, error) {
	shared, err := database.Open(o.URL)
	if err != nil {
		return nil, err
	}
	db := &DB{Options: o, Database: shared}
	if db.Log == nil {
		db.Log = zap.NewNop()
	}
	if db.Now == nil {
		db.Now = time.Now
	}
	return db, nil
}

// Close closes the connections.
func (db *DB) Close() error { return db.Database.Close() }

func (db *DB) read(ctx context.Context, work func(*tx) error) error {
	return db.Database.Read(ctx, func(t *database.Tx) error { return work(&tx{t}) })
}

func (db *DB) write(ctx context.Context, work func(*tx) error) error {
	return db.Database.Write(ctx, func(t *database.Tx) error { return work(&tx{t}) })
}

// view is read for a person, who must not take a database that nothing writes to for a quiet day.
func (db *DB) view(ctx context.Context, work func(*tx) error) error {
	return db.read(ctx, func(t *tx) error {
		var written bool
		if err := t.Row("SELECT EXISTS (SELECT 1 FROM tenants)").Scan(&written); err != nil {
			return err
		}
		if !written {
			return database.Refuse(ErrUnwritten)
		}
		return work(t)
	})
}
