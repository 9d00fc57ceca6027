// Package sqlite is the acd.Store of a site that runs one process.
//
// That process locks the data folder, so it sees every commit as it happens:
// readers are woken in memory, and leases and beats need no disk. A commit
// returns only after it has been synced.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"holdfast/acd"
)

// ErrLocked means that another process has the data folder open.
var ErrLocked = errors.New("another Holdfast process is using the data folder")

const (
	databaseFile = "routing.db"
	lockFile     = "routing.lock"
	maxReaders   = 4
)

// Store implements acd.Store.
type Store struct {
	lock *flock.Flock
	// One connection writes, so writers queue in Go instead of sleeping in
	// SQLite's busy handler. Under WAL, readers never wait for it.
	writer, readers *sql.DB
	backlog, tail   int64
	commits         signals
	presence
}

var _ acd.Store = (*Store)(nil)

// Open creates or opens the store in dir. A tenant's log holds at most backlog
// entries, or acd.DefaultBacklog if that is zero.
func Open(dir string, backlog int) (*Store, error) {
	if backlog < 0 {
		return nil, fmt.Errorf("the backlog must be positive, not %d", backlog)
	}
	if backlog == 0 {
		backlog = acd.DefaultBacklog
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{lock: lock, backlog: int64(backlog), tail: acd.LogTail, presence: newPresence(time.Now)}
	path := filepath.Join(dir, databaseFile)
	if err := s.connect(path); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), s.Close())
	}
	return s, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w %s: give each its own, or let them share a Redis", ErrLocked, dir)
	}
	return lock, nil
}

func (s *Store) connect(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := makePrivate(path); err != nil {
		return err
	}
	// The busy timeout is for outsiders, such as a backup.
	dsn := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(5000)"
	s.writer, err = sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if err := migrate(context.Background(), s.writer); err != nil {
		return err
	}
	s.readers, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return err
	}
	s.readers.SetMaxOpenConns(maxReaders)
	s.readers.SetMaxIdleConns(maxReaders)
	return nil
}

// makePrivate creates the database before SQLite can, which would let everyone
// read it. SQLite gives its other files the database's mode.
func makePrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), file.Close())
}

// Close closes the database and unlocks the folder.
func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.readers, s.writer} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return errors.Join(append(errs, s.lock.Unlock())...)
}
