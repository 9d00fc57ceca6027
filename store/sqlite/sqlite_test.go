package sqlite

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"holdfast/acd"
	"holdfast/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, dir string, backlog int) *Store {
	t.Helper()
	s, err := Open(dir, backlog)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func TestKeepsTheStoreContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T, backlog int) storetest.Subject {
		dir := t.TempDir()
		s := open(t, dir, backlog)
		s.tail = 5
		var ahead time.Duration
		s.now = func() time.Time { return time.Now().Add(ahead) }
		return storetest.Subject{
			Store:       s,
			Tail:        int(s.tail),
			LargeCommit: 10_000,
			AgeBeats:    func(_ string, d time.Duration) { ahead += d },
			Reopen: func() acd.Store {
				require.NoError(t, s.Close())
				return open(t, dir, backlog)
			},
		}
	})
}

func TestLimitsDefaultToTheContracts(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	require.EqualValues(t, acd.DefaultBacklog, s.backlog)
	require.EqualValues(t, acd.LogTail, s.tail)
	_, err := Open(t.TempDir(), -1)
	require.ErrorContains(t, err, "backlog")
}

func TestAFolderInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, 0)
	_, err := Open(dir, 0)
	require.ErrorIs(t, err, ErrLocked)
	require.ErrorContains(t, err, dir)
}

func TestOnlyTheOwnerCanReadTheFolderWhateverItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "what? #1 100%")
	_, err := open(t, dir, 0).Tenants(t.Context(), "default")
	require.NoError(t, err)
	for _, name := range []string{".", lockFile, databaseFile, databaseFile + "-wal", databaseFile + "-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestEveryCommitIsSynced(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		require.NoError(t, s.writer.QueryRow("PRAGMA "+pragma).Scan(&got))
		require.Equal(t, want, got, pragma)
	}
}

func TestANewerFormatIsRefusedAndTheFolderUnlocked(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 0)
	_, err := s.writer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	for range 2 {
		_, err = Open(dir, 0)
		require.ErrorIs(t, err, ErrNewerFormat)
	}
}

func TestADamagedDatabaseIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), databaseFile)
	require.NoError(t, os.WriteFile(path, []byte("this is not a database, and long enough to show it"), 0o600))
	_, err := Open(filepath.Dir(path), 0)
	require.ErrorContains(t, err, path)
}
