//go:build real

package redis

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/internal/testserver"
)

const largeCommit = 50_000

func commit(t *testing.T, s *Store, tenant string, after acd.Position) (acd.Position, error) {
	return s.Commit(t.Context(), tenant, acd.Commit{ID: uuid.NewString(), After: after})
}

func mustCommit(t *testing.T, s *Store, tenant string) acd.Position {
	t.Helper()
	at, err := commit(t, s, tenant, acd.Position{})
	require.NoError(t, err)
	return at
}

func restart(servers ...*testserver.Redis) {
	for _, server := range servers {
		server.Kill()
		server.Start()
	}
}

// documented returns the part of the docs that the pattern captures.
func documented(t *testing.T, pattern string) string {
	docs, err := os.ReadFile("../../docs/stores.md")
	require.NoError(t, err)
	match := regexp.MustCompile(pattern).FindSubmatch(docs)
	require.NotNil(t, match, pattern)
	return string(match[1])
}

func documentedRights(t *testing.T) string {
	return documented(t, `ACL SETUSER holdfast on >PASSWORD (.*)`)
}

func startSecure(t *testing.T, password string) *testserver.Redis {
	return testserver.StartSecureRedis(t, "holdfast", password, documentedRights(t))
}

func TestTheFirstCallAfterARestartSucceedsOverTLS(t *testing.T) {
	server := startSecure(t, "right")
	s := open(t, Options{URL: server.URL, CAFile: server.CAFile})
	mustCommit(t, s, "a")
	restart(server)
	require.EqualValues(t, 2, mustCommit(t, s, "a").Seq)
}

func TestKeepsTheStoreContractOnRedis(t *testing.T) {
	server := testserver.StartRedis(t)
	conform(t, Options{URL: server.URL + "/3"}, largeCommit, func() { restart(server) })
	require.Regexp(t, `^# Keyspace\s+db3:\S+\s+$`, server.Do("info", "keyspace"))
}

func TestKeepsTheStoreContractOverTLSWithAnACL(t *testing.T) {
	server := startSecure(t, `p@ss:/?#%, "é`)
	o := Options{URL: server.URL, CAFile: server.CAFile}
	require.NoError(t, open(t, o).Verify(t.Context()))
	conform(t, o, largeCommit, func() { restart(server) })
}

func TestAWrongPasswordOrAnUnknownAuthorityIsRefused(t *testing.T) {
	server := startSecure(t, "right")
	err := open(t, Options{URL: strings.Replace(server.URL, "right", "hunter2", 1), CAFile: server.CAFile}).Verify(t.Context())
	require.ErrorContains(t, err, "WRONGPASS")
	require.NotContains(t, err.Error(), "hunter2")
	require.ErrorContains(t, open(t, Options{URL: server.URL}).Verify(t.Context()), "certificate")
}

func TestVerifyTellsAnUnsuitableRedisFromAnUnreachableOne(t *testing.T) {
	server := testserver.StartRedis(t)
	s := open(t, Options{URL: server.URL})
	for policy, want := range map[string]error{
		"noeviction": nil, "volatile-lru": nil,
		"allkeys-lru": ErrUnsuitable, "allkeys-lfu": ErrUnsuitable, "allkeys-random": ErrUnsuitable,
	} {
		server.Do("config", "set", "maxmemory-policy", policy)
		require.ErrorIs(t, s.Verify(t.Context()), want, policy)
	}
	server.Do("config", "set", "maxmemory-policy", "noeviction")
	require.Equal(t, strconv.Itoa(format), server.Do("get", formatKey))
	server.Do("incr", formatKey)
	require.ErrorIs(t, s.Verify(t.Context()), ErrUnsuitable)

	server.Kill()
	err := s.Verify(t.Context())
	require.ErrorContains(t, err, "refused")
	require.NotErrorIs(t, err, ErrUnsuitable)
}

func TestAFullRedisRefusesCommitsWholeAndCanStillBeReadAndTrimmed(t *testing.T) {
	server := testserver.StartRedis(t)
	s := open(t, Options{URL: server.URL})
	s.tail = 1
	first, err := s.Commit(t.Context(), "a", acd.Commit{ID: "first", Writes: []acd.Record{{Key: "k", Value: []byte("v")}}})
	require.NoError(t, err)
	head := mustCommit(t, s, "a")
	server.Do("config", "set", "maxmemory", 1)

	_, err = s.Commit(t.Context(), "a", acd.Commit{ID: "refused", Writes: []acd.Record{{Key: "k", Version: first.ID}}})
	require.ErrorContains(t, err, "OOM")
	records, at, err := s.Snapshot(t.Context(), "a")
	require.NoError(t, err)
	require.Len(t, records, 1)
	require.Equal(t, head, at)
	require.NoError(t, s.Advance(t.Context(), "a", "relay", head))
	require.EqualValues(t, 1, server.Do("xlen", keysOf("a").log))
}

func TestAReaderThatIsStuckDoesNotFillRedis(t *testing.T) {
	server := testserver.StartRedis(t)
	server.Do("config", "set", "maxmemory", "16mb")
	s := open(t, Options{URL: server.URL})
	require.NoError(t, s.Verify(t.Context()))
	require.NoError(t, s.Advance(t.Context(), "a", "kafka", mustCommit(t, s, "a")))
	fill(t, s, 1000, 50_000)
	require.InDelta(t, 8<<20/50_000, server.Do("xlen", keysOf("a").log), 3)
}

func TestACommitIsOneCallAndOutlastsAnEmptiedScriptCache(t *testing.T) {
	server := testserver.StartRedis(t)
	s := open(t, Options{URL: server.URL})
	mustCommit(t, s, "a")
	server.Do("script", "flush")
	require.EqualValues(t, 2, mustCommit(t, s, "a").Seq)
	server.Do("config", "resetstat")
	mustCommit(t, s, "a")
	stats := server.Do("info", "commandstats")
	require.Contains(t, stats, "cmdstat_evalsha:calls=1,")
	require.NotContains(t, stats, "cmdstat_eval:")
}

func TestACommitThatTimesOutIsSentOnce(t *testing.T) {
	server := testserver.StartRedis(t)
	proxy := testserver.StartProxy(t, server.Addr)
	s := open(t, Options{URL: "redis://" + proxy.Addr})
	mustCommit(t, s, "a")

	proxy.Stall()
	_, err := commit(t, s, "a", acd.Position{})
	require.Error(t, err)
	proxy.Restore()

	late, err := s.Read(t.Context(), "a", 1, 10, time.Second)
	require.NoError(t, err)
	require.Len(t, late, 1)
	require.EqualValues(t, 3, mustCommit(t, s, "a").Seq)
}

func TestBlockedReadsOfAHundredTenantsDoNotHoldUpCommits(t *testing.T) {
	server := testserver.StartRedis(t)
	s := open(t, Options{URL: server.URL})
	var readers errgroup.Group
	for i := range 200 {
		readers.Go(func() error {
			for {
				if entries, err := s.Read(t.Context(), strconv.Itoa(i/2), 0, 1, time.Second); err != nil || len(entries) > 0 {
					return err
				}
			}
		})
	}
	server.Await("every read blocks", func() error {
		if clients := server.Do("info", "clients").(string); !strings.Contains(clients, "blocked_clients:200") {
			return errors.New(clients)
		}
		return nil
	})
	for tenant := range 100 {
		mustCommit(t, s, strconv.Itoa(tenant))
	}
	require.Zero(t, s.calls.PoolStats().WaitCount, "commits that waited for a connection")
	require.NoError(t, readers.Wait())
}
