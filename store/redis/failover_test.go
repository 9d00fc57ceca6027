//go:build real

package redis

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/internal/testserver"
)

// awaitCommit returns the first commit that succeeds on top of after.
func awaitCommit(t *testing.T, s *Store, tenant string, after acd.Position) (at acd.Position) {
	t.Helper()
	testserver.Until(t, "a commit succeeds", func() (err error) {
		at, err = commit(t, s, tenant, after)
		require.NotErrorIs(t, err, acd.ErrForked)
		return err
	})
	return at
}

func TestKeepsTheStoreContractBehindSentinel(t *testing.T) {
	group := testserver.StartSentinel(t)
	// On a busy machine the largest commit can look like a second's outage.
	for _, sentinel := range group.Sentinels {
		sentinel.Do("sentinel", "set", "holdfast", "down-after-milliseconds", 30_000)
	}
	conform(t, Options{URL: group.URL}, largeCommit, func() {})
}

func TestCommitsResumeAfterEachSentinelFailover(t *testing.T) {
	group := testserver.StartSentinel(t)
	s := open(t, Options{URL: group.URL})
	require.NoError(t, s.Verify(t.Context()))
	for range 2 {
		s.replicas.missed.Store(nil)
		before := mustCommit(t, s, "a")
		old := group.KillMaster()
		group.AwaitFailover(old)
		after := awaitCommit(t, s, "a", before)

		entries, err := s.Read(t.Context(), "a", before.Seq, 10, 0)
		require.NoError(t, err)
		require.Equal(t, []acd.Entry{{Position: after, Prev: before.ID}}, entries)
		group.Rejoin(old)
	}
}

func TestADeposedMasterThatStillAnswersIsLeftAndItsCommitsHaveForked(t *testing.T) {
	group := testserver.StartSentinel(t)
	s := open(t, Options{URL: group.URL})
	mustCommit(t, s, "a")
	old, successor := group.Servers[0], group.Servers[1]
	group.Sentinels[0].Kill()

	// The replica can no longer log in, so it misses the next commit.
	successor.Do("config", "set", "masterauth", "wrong")
	old.Do("client", "kill", "type", "replica")
	lost := mustCommit(t, s, "a")
	group.Sentinels[1].Do("sentinel", "failover", "holdfast")
	group.AwaitFailover(old)

	require.Eventually(t, func() bool {
		head, err := s.Head(t.Context(), "a")
		return err == nil && head.Seq < lost.Seq
	}, time.Second, 10*time.Millisecond)
	require.Equal(t, lost.Seq, mustCommit(t, s, "a").Seq)
	_, err := commit(t, s, "a", lost)
	require.ErrorIs(t, err, acd.ErrForked)
}

func TestACommitWaitsForTheReplicaButNeedsNeitherItNorTheSentinels(t *testing.T) {
	group := testserver.StartSentinel(t)
	s := open(t, Options{URL: group.URL})
	master := group.Servers[0]
	mustCommit(t, s, "a")
	require.Contains(t, master.Do("info", "commandstats"), "cmdstat_wait:")

	for _, server := range append(group.Sentinels, group.Servers[1]) {
		server.Kill()
	}
	master.Do("client", "kill", "type", "normal")
	awaitCommit(t, s, "a", acd.Position{})
	master.Do("config", "resetstat")
	mustCommit(t, s, "a")
	require.NotContains(t, master.Do("info", "commandstats"), "cmdstat_wait:")
}

func TestSentinelsMayHaveTheirOwnPassword(t *testing.T) {
	group := testserver.StartSentinel(t)
	for _, sentinel := range group.Sentinels {
		sentinel.Do("acl", "setuser", "default", "resetpass", ">s@cr&t")
	}
	require.ErrorContains(t, open(t, Options{URL: group.URL}).Verify(t.Context()), "NOAUTH")
	require.NoError(t, open(t, Options{URL: group.URL + "/1?sentinel_password=s@cr%26t"}).Verify(t.Context()))
}

func TestKeepsTheStoreContractOnACluster(t *testing.T) {
	cluster := testserver.StartCluster(t)
	addUser := []any{"acl", "setuser", "holdfast", "on", ">secret"}
	for rule := range strings.FieldsSeq(documentedRights(t) + " " + documented(t, "Add `(.*)` on a Cluster")) {
		addUser = append(addUser, rule)
	}
	prepare := func() {
		for _, master := range cluster.Masters {
			master.Do(addUser...)
			master.Do("config", "set", "cluster-node-timeout", 30_000) // longer than the largest commit takes
		}
	}
	prepare()
	o := Options{URL: strings.Replace(cluster.URL, "://", "://holdfast:secret@", 1)}
	require.NoError(t, open(t, o).Verify(t.Context()))
	conform(t, o, largeCommit, func() {
		restart(cluster.Masters...)
		prepare()
		cluster.AwaitHealthy()
	})
}

// tenantOnFirst returns a tenant that the first of three masters holds.
func tenantOnFirst(master *testserver.Redis) string {
	for i := 0; ; i++ {
		if tenant := strconv.Itoa(i); master.Do("cluster", "keyslot", keysOf(tenant).log).(int64) < 16384/3 {
			return tenant
		}
	}
}

func TestOnACluster(t *testing.T) {
	cluster := testserver.StartCluster(t)
	s := open(t, Options{URL: cluster.URL})
	first := cluster.Masters[0]
	tenant := tenantOnFirst(first)

	t.Run("every master's eviction policy is checked", func(t *testing.T) {
		for _, master := range cluster.Masters {
			require.NoError(t, s.Verify(t.Context()))
			master.Do("config", "set", "maxmemory-policy", "allkeys-lru")
			require.ErrorIs(t, s.Verify(t.Context()), ErrUnsuitable)
			master.Do("config", "set", "maxmemory-policy", "noeviction")
		}
	})

	t.Run("a commit whose connection breaks is not sent again", func(t *testing.T) {
		before := mustCommit(t, s, tenant)
		first.Do("client", "pause", 5000, "write")
		result := make(chan error)
		go func() {
			_, err := commit(t, s, tenant, before)
			result <- err
		}()
		first.Await("the commit arrives", func() error {
			if first.Client.InfoMap(t.Context(), "clients").Item("Clients", "blocked_clients") != "1" {
				return errors.New("no client is paused")
			}
			return nil
		})
		first.Do("client", "kill", "type", "normal")
		first.Do("client", "unpause")
		require.Error(t, <-result)
		require.Equal(t, before.Seq+1, mustCommit(t, s, tenant).Seq)
	})

	t.Run("commits and reads follow a failover", func(t *testing.T) {
		before := mustCommit(t, s, tenant)
		cluster.AddReplica(first)
		first.Kill()
		after := awaitCommit(t, s, tenant, before)
		require.Eventually(t, func() bool {
			entries, err := s.Read(t.Context(), tenant, before.Seq, 10, 0)
			return err == nil && len(entries) == 1 && entries[0].Position == after
		}, 2*time.Second, 10*time.Millisecond)
	})
}
