// Package storetest checks an acd.Store against its contract.
package storetest

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

// A Subject is a store, and the means to test what its interface cannot reach.
type Subject struct {
	acd.Store
	// Tail stands in for acd.LogTail, so that trimming takes few commits to see.
	Tail int
	// LargeCommit is the number of writes in the largest commit to try.
	LargeCommit int
	// Reopen ends the store, and any server, and opens it again on the same data.
	Reopen func() acd.Store
	// AgeBeats makes the tenant's beats older by d.
	AgeBeats func(tenant string, d time.Duration)
}

// Open returns a subject with the given backlog limit. Subjects may share
// their data, since every test has tenants of its own.
type Open func(t *testing.T, backlog int) Subject

// Run runs the whole suite, one test at a time.
func Run(t *testing.T, open Open) {
	for _, group := range [][]behaviour{records(), log(), cursors(), presence(), wholeStore()} {
		for _, b := range group {
			t.Run(b.name, func(t *testing.T) {
				b.check(&fixture{T: t, Subject: open(t, b.backlog), tenant: uuid.NewString()})
			})
		}
	}
}

type behaviour struct {
	name    string
	backlog int
	check   func(f *fixture)
}

// A fixture is one test's view of one tenant. Its methods fail the test on any error.
type fixture struct {
	*testing.T
	Subject
	tenant string
}

func (f *fixture) otherTenant() *fixture {
	return &fixture{T: f.T, Subject: f.Subject, tenant: uuid.NewString()}
}

func record(key, version, value string) acd.Record {
	return acd.Record{Key: key, Version: version, Value: append([]byte(nil), value...)}
}

func (f *fixture) try(c acd.Commit) (acd.Position, error) {
	c.ID = uuid.NewString()
	return f.Commit(f.Context(), f.tenant, c)
}

func (f *fixture) commit(writes ...acd.Record) acd.Position {
	f.Helper()
	at, err := f.try(acd.Commit{Writes: writes})
	require.NoError(f, err)
	return at
}

// fill commits n entries to an empty log, and returns their positions indexed by Seq.
func (f *fixture) fill(n int) []acd.Position {
	f.Helper()
	positions := make([]acd.Position, n+1)
	for seq := 1; seq <= n; seq++ {
		positions[seq] = f.commit()
	}
	return positions
}

func (f *fixture) head() acd.Position {
	f.Helper()
	at, err := f.Head(f.Context(), f.tenant)
	require.NoError(f, err)
	return at
}

func (f *fixture) read(after uint64, limit int) []acd.Entry {
	f.Helper()
	entries, err := f.Read(f.Context(), f.tenant, after, limit, 0)
	require.NoError(f, err)
	return entries
}

func (f *fixture) oldest() int {
	f.Helper()
	entries := f.read(0, 1)
	require.Len(f, entries, 1)
	return int(entries[0].Seq)
}

// requireState checks the snapshot and the head together.
func (f *fixture) requireState(at acd.Position, want ...acd.Record) {
	f.Helper()
	got, gotAt, err := f.Snapshot(f.Context(), f.tenant)
	require.NoError(f, err)
	require.ElementsMatch(f, want, got)
	require.Equal(f, at, gotAt)
	require.Equal(f, at, f.head())
}

func (f *fixture) advance(reader string, to acd.Position) {
	f.Helper()
	require.NoError(f, f.Advance(f.Context(), f.tenant, reader, to))
}

func (f *fixture) cursor(reader string) acd.Position {
	f.Helper()
	cursors, err := f.Cursors(f.Context(), f.tenant)
	require.NoError(f, err)
	for _, c := range cursors {
		if c.Reader == reader {
			return c.Position
		}
	}
	return acd.Position{}
}

func (f *fixture) lease(name, holder string, ttl time.Duration) bool {
	f.Helper()
	held, err := f.Lease(f.Context(), f.tenant, name, holder, ttl)
	require.NoError(f, err)
	return held
}

func (f *fixture) beat(member, note string) (time.Time, []acd.Beat) {
	f.Helper()
	now, beats, err := f.Beat(f.Context(), f.tenant, member, []byte(note))
	require.NoError(f, err)
	return now, beats
}

// everyByte is a value that no text encoding would let through.
func everyByte() string {
	value := []byte(" ")
	for b := range 256 {
		value = append(value, byte(b))
	}
	return string(value)
}
