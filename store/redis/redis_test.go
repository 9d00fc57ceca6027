package redis

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"holdfast/acd"
	"holdfast/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, o Options) *Store {
	t.Helper()
	s, err := Open(o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// conform runs the suite. restart is what happens to the server before a store is reopened.
func conform(t *testing.T, o Options, largeCommit int, restart func()) {
	storetest.Run(t, func(t *testing.T, backlog int) storetest.Subject {
		o.Backlog = backlog
		s := open(t, o)
		s.tail = 5
		return storetest.Subject{
			Store:       s,
			Tail:        s.tail,
			LargeCommit: largeCommit,
			Reopen: func() acd.Store {
				restart()
				return open(t, o)
			},
			AgeBeats: func(tenant string, d time.Duration) {
				_, beats, err := s.Beat(t.Context(), tenant, "", nil)
				require.NoError(t, err)
				for _, b := range beats {
					aged := fmt.Sprintf("%d %s", b.At.Add(-d).UnixMicro(), b.Note)
					require.NoError(t, s.calls.HSet(t.Context(), keysOf(tenant).beats, b.Member, aged).Err())
				}
			},
		}
	})
}

func openMiniredis(t *testing.T) (*Store, *miniredis.Miniredis) {
	server := miniredis.RunT(t)
	return open(t, Options{URL: "redis://" + server.Addr()}), server
}

func TestKeepsTheStoreContractOnMiniredis(t *testing.T) {
	conform(t, Options{URL: "redis://" + miniredis.RunT(t).Addr()}, 1200, func() {})
}

func TestOpenDoesNotConnectAndDefaultsToTheContractsLimits(t *testing.T) {
	server := miniredis.RunT(t)
	for _, form := range []string{"redis://%s", "redis+sentinel://%s/main", "redis+cluster://%s"} {
		s := open(t, Options{URL: fmt.Sprintf(form, server.Addr())})
		require.Equal(t, acd.DefaultBacklog, s.backlog)
		require.Equal(t, acd.LogTail, s.tail)
	}
	listening := server.Server() // Never's last look may come after the test, when miniredis has let go of it.
	require.Never(t, func() bool { return listening.TotalConnections() > 0 }, 100*time.Millisecond, 10*time.Millisecond)
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, o := range map[string]Options{
		"backlog":            {URL: "redis://127.0.0.1", Backlog: -1},
		"starts with rediss": {URL: "redis://127.0.0.1", CAFile: "ca.pem"},
		"read the CA file":   {URL: "rediss://127.0.0.1", CAFile: filepath.Join(t.TempDir(), "missing")},
		"no PEM certificate": {URL: "rediss://127.0.0.1", CAFile: "keys.go"},
	} {
		_, err := Open(o)
		require.ErrorContains(t, err, want)
	}
}

func TestATenantsKeysShareItsHashTagAndNeverExpire(t *testing.T) {
	s, server := openMiniredis(t)
	at, err := s.Commit(t.Context(), "acme", acd.Commit{ID: "1", Writes: []acd.Record{{Key: "a", Value: []byte("1")}}})
	require.NoError(t, err)
	require.NoError(t, s.Advance(t.Context(), "acme", "relay", at))
	_, err = s.Lease(t.Context(), "acme", "worker", "a", time.Second)
	require.NoError(t, err)
	_, _, err = s.Beat(t.Context(), "acme", "a", nil)
	require.NoError(t, err)

	require.Len(t, server.Keys(), 7)
	for _, key := range server.Keys() {
		require.True(t, strings.HasPrefix(key, "holdfast:{acme}:"), key)
		require.Zero(t, server.TTL(key), key)
	}
}

func TestAClockThatStepsBackDoesNotProlongALease(t *testing.T) {
	s, server := openMiniredis(t)
	for i, holder := range []string{"dead", "successor"} {
		server.SetTime(time.Now().Add(-time.Duration(i) * time.Minute))
		held, err := s.Lease(t.Context(), "default", "worker", holder, time.Second)
		require.NoError(t, err)
		require.True(t, held, holder)
	}
}

func TestTheFirstCallAfterAnOutageSucceeds(t *testing.T) {
	s, server := openMiniredis(t)
	server.Close()
	for range 2 * callConnections {
		_, err := s.Head(t.Context(), "default")
		require.ErrorContains(t, err, "refused")
	}
	require.NoError(t, server.Restart())
	_, err := s.Head(t.Context(), "default")
	require.NoError(t, err)
}
