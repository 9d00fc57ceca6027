// Package database opens the one database, SQLite or PostgreSQL, that history and analytics
// share, keeps its tables up to date, and runs SQL that both kinds take.
//
// Times are stored as microseconds since 1970.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver
)

// Why the database cannot answer.
var (
	// ErrUnavailable wraps the database's own error, which may name its address.
	ErrUnavailable = errors.New("the history database is unavailable or slow")
	ErrNewerFormat = errors.New("a newer Holdfast wrote the history database")
)

const (
	// readTimeout is far above what any report takes, and below what a person will wait.
	readTimeout = 10 * time.Second
	// writeTimeout lets a full batch through a busy database, and gives up on one that hangs.
	writeTimeout = time.Minute
	// Writers have connections of their own, so that a crowd of readers cannot keep events out.
	maxReaders, maxPostgresWriters = 6, 4
)

// A DB may be read and written by any number of processes.
type DB struct {
	// File is empty for PostgreSQL.
	File string
	// Writers is for a statement that no transaction may hold. All else goes through Read and Write.
	Writers *sql.DB

	readers   *sql.DB
	prepared  atomic.Bool
	migrating chan struct{}
	// unflushed is set from an erasure until no file of SQLite's has what was erased.
	unflushed atomic.Bool
}

// Open takes postgres://... or sqlite:PATH, and does not wait for the database: its tables are made on first use.
func Open(address string) (*DB, error) {
	db := &DB{migrating: make(chan struct{}, 1)}
	var err error
	switch scheme, rest, _ := strings.Cut(address, ":"); {
	case scheme == "postgres" || scheme == "postgresql":
		err = db.openPostgres(address)
	case scheme == "sqlite" && rest != "":
		err = db.openSQLite(strings.TrimPrefix(rest, "//"))
	default:
		err = errors.New("the URL is neither postgres://USER:PASSWORD@HOST/NAME nor sqlite:PATH")
	}
	if err != nil {
		return nil, err
	}
	db.readers.SetMaxOpenConns(maxReaders)
	db.readers.SetMaxIdleConns(maxReaders)
	return db, nil
}

func (db *DB) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil { // It may quote a password that is in the query.
		return errors.New("the PostgreSQL URL is malformed, or names a certificate that cannot be read")
	}
	// Statements differ in their number of rows, and a plan made for a small table is wrong once it has grown.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	db.Writers, db.readers = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	db.Writers.SetMaxOpenConns(maxPostgresWriters)
	return nil
}

func (db *DB) openSQLite(path string) (err error) {
	if db.File, err = filepath.Abs(path); err != nil {
		return err
	}
	dsn := (&url.URL{Scheme: "file", Path: db.File}).String() + "?_pragma=busy_timeout(10000)"
	// secure_delete overwrites what is erased.
	db.Writers, err = sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(1)&_pragma=cache_size(-65536)")
	if err != nil {
		return err
	}
	db.Writers.SetMaxOpenConns(1)
	db.readers, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	return err
}

// makePrivate creates the file before SQLite can, which would let everyone read it.
func makePrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Closing a file that SQLite has open would drop its locks, so one that exists is left alone.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the connections.
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.Writers.Close()) }

// Read runs queries on one snapshot.
func (db *DB) Read(ctx context.Context, work func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.File == "" {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.transact(ctx, db.readers, options, readTimeout, work)
}

// Write commits all that work does, or nothing.
func (db *DB) Write(ctx context.Context, work func(*Tx) error) error {
	return db.transact(ctx, db.Writers, nil, writeTimeout, func(t *Tx) error {
		if t.Postgres { // A frozen process must not keep a tenant's lock.
			if err := t.Exec("SET LOCAL idle_in_transaction_session_timeout = '20s'"); err != nil {
				return err
			}
		}
		return work(t)
	})
}

type refusal struct{ error }

// Refuse marks an error that is not the database's, so that Read and Write return it as it is.
func Refuse(err error) error { return refusal{err} }

// Erased notes that something has been deleted that no file may keep. Flush sees to it.
func (db *DB) Erased() { db.unflushed.Store(true) }

func (db *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, timeout time.Duration, work func(*Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := func() (err error) {
		defer func() { // This process may be routing calls, and would meet the same event again after a crash.
			if fault := recover(); fault != nil {
				err = fmt.Errorf("%v\n%s", fault, debug.Stack())
			}
		}()
		if err := db.prepare(ctx); err != nil {
			return err
		}
		begun, err := pool.BeginTx(ctx, options)
		if err != nil {
			return err
		}
		defer func() { _ = begun.Rollback() }() // does nothing after a commit
		t := &Tx{ctx: ctx, tx: begun, Postgres: db.File == ""}
		if err := t.checkFormat(); err != nil {
			db.prepared.Store(false) // The database may have been replaced by an empty one.
			return err
		}
		if err := work(t); err != nil {
			return err
		}
		return begun.Commit()
	}()
	if refused, is := errors.AsType[refusal](err); is {
		return refused.error
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}

// Flush empties SQLite's write-ahead log, which still has the pages from before an erasure.
func (db *DB) Flush(ctx context.Context) error {
	if db.File == "" || !db.unflushed.Swap(false) {
		return nil
	}
	var busy, pages, moved int
	err := db.Writers.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	if err != nil || busy != 0 {
		db.unflushed.Store(true)
	}
	return err
}
