package history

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
	"go.uber.org/zap"
	_ "modernc.org/sqlite" // the driver
)

// Why history cannot answer.
var (
	// ErrUnavailable wraps the database's own error, which may name its address.
	ErrUnavailable = errors.New("the history database is unavailable or slow")
	ErrNewerFormat = errors.New("a newer Holdfast wrote the history database")
	ErrUnwritten   = errors.New("nothing has been written to this history database yet; that takes a process with the analytics role and the same --database")
)

const (
	// readTimeout is far above what any report takes, and below what a person will wait.
	readTimeout = 10 * time.Second
	// writeTimeout lets a full batch through a busy database, and gives up on one that hangs.
	writeTimeout = time.Minute
	// Writers have connections of their own, so that a crowd of readers cannot keep events out.
	maxReaders, maxPostgresWriters = 6, 2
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
	// file is empty for PostgreSQL.
	file             string
	writers, readers *sql.DB
	prepared         atomic.Bool
	migrating        chan struct{}
	// unflushed is set from an erasure until no file of SQLite's has what was erased.
	unflushed atomic.Bool
}

// Open prepares a database, and does not wait for it: its tables are made on first use.
func Open(o Options) (*DB, error) {
	db := &DB{Options: o, migrating: make(chan struct{}, 1)}
	if db.Log == nil {
		db.Log = zap.NewNop()
	}
	if db.Now == nil {
		db.Now = time.Now
	}
	var err error
	switch scheme, rest, _ := strings.Cut(o.URL, ":"); {
	case scheme == "postgres" || scheme == "postgresql":
		err = db.openPostgres()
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

func (db *DB) openPostgres() error {
	config, err := pgx.ParseConfig(db.URL)
	if err != nil { // It may quote a password that is in the query.
		return errors.New("the PostgreSQL URL is malformed, or names a certificate that cannot be read")
	}
	// Statements differ in their number of rows, and a plan made for a small table is wrong once it has grown.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	db.writers, db.readers = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	db.writers.SetMaxOpenConns(maxPostgresWriters)
	return nil
}

func (db *DB) openSQLite(path string) (err error) {
	if db.file, err = filepath.Abs(path); err != nil {
		return err
	}
	dsn := (&url.URL{Scheme: "file", Path: db.file}).String() + "?_pragma=busy_timeout(10000)"
	// secure_delete overwrites what is erased.
	db.writers, err = sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(1)&_pragma=cache_size(-65536)")
	if err != nil {
		return err
	}
	db.writers.SetMaxOpenConns(1)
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
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.writers.Close()) }

// read runs queries on one snapshot.
func (db *DB) read(ctx context.Context, work func(*tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.file == "" {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.transact(ctx, db.readers, options, readTimeout, work)
}

// view is read for a person, who must not take a database that nothing writes to for a quiet day.
func (db *DB) view(ctx context.Context, work func(*tx) error) error {
	return db.read(ctx, func(t *tx) error {
		var written bool
		if err := t.row("SELECT EXISTS (SELECT 1 FROM tenants)").Scan(&written); err != nil {
			return err
		}
		if !written {
			return refusal{ErrUnwritten}
		}
		return work(t)
	})
}

func (db *DB) write(ctx context.Context, work func(*tx) error) error {
	return db.transact(ctx, db.writers, nil, writeTimeout, func(t *tx) error {
		if t.postgres { // A frozen process must not keep a tenant's lock.
			if err := t.exec("SET LOCAL idle_in_transaction_session_timeout = '20s'"); err != nil {
				return err
			}
		}
		return work(t)
	})
}

// A refusal is an error that is not the database's.
type refusal struct{ error }

func (db *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, timeout time.Duration, work func(*tx) error) error {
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
		t := &tx{ctx: ctx, tx: begun, postgres: db.file == ""}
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
