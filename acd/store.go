package acd

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that a record had changed, and nothing was written.
var ErrConflict = errors.New("a record has changed")

// ErrForked means that the log no longer holds the position that the caller
// built on, and nothing was written.
var ErrForked = errors.New("the log has forked")

// A Store keeps each tenant's records and the log of their changes. It knows
// no rules, and values are opaque to it. Any error but ErrConflict and
// ErrForked means that the outcome is unknown. A Store never retries a write.
type Store interface {
	// Tenants adds the given names to the known tenants, and lists them all.
	Tenants(ctx context.Context, add ...string) ([]string, error)

	// Snapshot returns every record as of one position.
	Snapshot(ctx context.Context, tenant string) ([]Record, Position, error)

	// Commit writes the records and appends one entry to the log, or does
	// neither. It returns the head of the log, with ErrConflict too. Past the
	// store's backlog limit the oldest entries go.
	Commit(ctx context.Context, tenant string, c Commit) (Position, error)

	// Head returns the position of the newest entry.
	Head(ctx context.Context, tenant string) (Position, error)

	// Read returns up to limit entries whose Seq is above after, oldest first.
	// With none, it waits for one for as long as wait, which is at most a second.
	Read(ctx context.Context, tenant string, after uint64, limit int, wait time.Duration) ([]Entry, error)

	// Cursors returns how far each durable reader has got, by name.
	Cursors(ctx context.Context, tenant string) ([]Cursor, error)

	// Advance sets a durable reader's cursor, and trims the log to the slowest
	// cursor, sparing the newest LogTail entries. It returns ErrForked if the
	// position is past the head, or the log holds another entry there.
	Advance(ctx context.Context, tenant, reader string, to Position) error

	// Release deletes a cursor, if there is one.
	Release(ctx context.Context, tenant, reader string) error

	// Lease takes or renews the named lease, and reports whether holder has
	// it. A ttl of zero gives it up.
	Lease(ctx context.Context, tenant, name, holder string, ttl time.Duration) (bool, error)

	// Beat stores the member's note with the store's time, and returns that
	// time and every beat younger than BeatLife. An empty member only reads.
	Beat(ctx context.Context, tenant, member string, note []byte) (time.Time, []Beat, error)
}

const (
	// LogTail is how many delivered entries stay for followers that lag.
	LogTail = 10_000
	// DefaultBacklog is how many entries a tenant's log holds at most.
	DefaultBacklog = 500_000
	// BeatLife is how long a store remembers a member that has stopped beating.
	BeatLife = time.Minute
)

// A Position names one entry of a log. Seq counts from 1 without holes. ID is
// the commit's, and tells apart two entries that a failover gave the same Seq.
// The zero Position stands before the first entry.
type Position struct {
	Seq uint64
	ID  string
}

// A Cursor keeps the entries after its position in the log.
type Cursor struct {
	Reader string
	Position
	// At is when it was last set, by the store's clock.
	At time.Time
	// Room is how many entries the log can hold at the size of those that wait, if the store bounds its bytes and can tell.
	Room uint64
}

// A Record is a value and the ID of the commit that wrote it.
type Record struct {
	Key     string
	Version string
	Value   []byte
}

// A Commit is one atomic change.
type Commit struct {
	// ID is a UUID. It becomes the version of every record written.
	ID string
	// After must be the zero Position, or still be in the log.
	After Position
	// Writes carry the Version that each record must still have, empty if it
	// must not exist. An empty Value deletes the record. There may be none.
	Writes []Record
	// Events go to the log unchanged.
	Events []byte
}

// An Entry is a commit in the log.
type Entry struct {
	Position
	Prev   string   // the ID of the entry before, empty for the first
	Writes []Record // with their new Version; an empty Value is a deletion
	Events []byte
}

// A Beat is a member's latest sign of life.
type Beat struct {
	Member string
	At     time.Time
	Note   []byte
}
