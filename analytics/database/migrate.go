package database

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// migrationLock names Holdfast's advisory lock in PostgreSQL.
const migrationLock = 0x686f6c6466617374

//go:embed migrations
var migrations embed.FS

// Format is the number of the last migration. They are numbered from 1, without holes.
var Format = func() int {
	files, _ := migrations.ReadDir("migrations/sqlite") // It is embedded.
	return len(files)
}()

// prepare brings the tables up to date, unless this process has done so.
func (db *DB) prepare(ctx context.Context) error {
	if db.prepared.Load() {
		return nil
	}
	select {
	case db.migrating <- struct{}{}:
		defer func() { <-db.migrating }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if db.prepared.Load() {
		return nil
	}
	err := db.migrate(ctx)
	db.prepared.Store(err == nil)
	return err
}

// migrate holds a lock that other processes wait for.
func (db *DB) migrate(ctx context.Context) error {
	dialect, folder := goose.DialectPostgres, "migrations/postgres"
	options := []goose.ProviderOption{goose.WithDisableGlobalRegistry(true)}
	if db.File == "" {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 300))
		if err != nil {
			return err
		}
		options = append(options, goose.WithSessionLocker(locker))
	} else {
		dialect, folder = goose.DialectSQLite3, "migrations/sqlite"
		if err := makePrivate(db.File); err != nil {
			return err
		}
		turn := flock.New(db.File+".lock", flock.SetPermissions(0o600))
		if _, err := turn.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			return err
		}
		defer func() { _ = turn.Unlock() }() // Ending the process frees it too.
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.Writers, files, options...)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

// checkFormat runs in every transaction, since a newer process may migrate the tables under this one.
func (t *Tx) checkFormat() error {
	var stored int
	if err := t.Row("SELECT max(version_id) FROM " + goose.DefaultTablename).Scan(&stored); err != nil {
		return err
	}
	if stored > Format {
		return refusal{fmt.Errorf("%w: its format is %d, and this version reads up to %d", ErrNewerFormat, stored, Format)}
	}
	return nil
}
