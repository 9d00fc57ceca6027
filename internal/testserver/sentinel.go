package testserver

import (
	"errors"
	"fmt"
	"strconv"
	"testing"
)

const masterName = "holdfast"

// Sentinel is a master, its replica, and three Sentinels that fail over after
// a second of silence.
type Sentinel struct {
	URL       string
	Servers   [2]*Redis
	Sentinels []*Redis

	t testing.TB
}

// StartSentinel returns when a failover is possible.
func StartSentinel(t testing.TB) *Sentinel {
	t.Helper()
	master := StartRedis(t)
	replica := StartRedis(t, "replicaof 127.0.0.1 "+strconv.Itoa(master.port))
	// A Sentinel that misses the replica at first looks again only after ten seconds.
	replica.awaitReply("master_link_status:up", "info", "replication")
	s := &Sentinel{Servers: [2]*Redis{master, replica}, t: t}
	for range 3 {
		sentinel := newRedis(t, "sentinel", []string{
			fmt.Sprintf("sentinel monitor %s 127.0.0.1 %d 2", masterName, master.port),
			"sentinel down-after-milliseconds " + masterName + " 1000",
			"sentinel failover-timeout " + masterName + " 3000",
		}, "--sentinel")
		sentinel.Start()
		s.Sentinels = append(s.Sentinels, sentinel)
	}
	for _, sentinel := range s.Sentinels {
		sentinel.awaitReply("slaves=1,sentinels=3", "info", "sentinel")
	}
	s.URL = "redis+sentinel://" + addrsOf(s.Sentinels) + "/" + masterName
	return s
}

// Master returns the server that most Sentinels name.
func (s *Sentinel) Master() (master *Redis) {
	s.t.Helper()
	Until(s.t, "the Sentinels agree", func() error {
		votes := map[string]int{}
		for _, sentinel := range s.Sentinels {
			if sentinel.Running() {
				addr := sentinel.Do("sentinel", "get-master-addr-by-name", masterName).([]any)
				votes[fmt.Sprintf("%s:%s", addr...)]++
			}
		}
		for _, master = range s.Servers {
			if 2*votes[master.Addr] > len(s.Sentinels) {
				return nil
			}
		}
		return fmt.Errorf("their votes are %v", votes)
	})
	return master
}

// KillMaster kills the master and returns it, without waiting for the failover.
func (s *Sentinel) KillMaster() *Redis {
	s.t.Helper()
	master := s.Master()
	master.Kill()
	return master
}

// AwaitFailover returns the new master, once it has taken over from old.
func (s *Sentinel) AwaitFailover(old *Redis) (master *Redis) {
	s.t.Helper()
	Until(s.t, "the replica is promoted", func() error {
		if master = s.Master(); master == old {
			return errors.New("the master is unchanged")
		}
		return nil
	})
	return master
}

// Rejoin waits for the failover, and starts the killed master as a replica.
// It returns when another failover is possible.
func (s *Sentinel) Rejoin(old *Redis) {
	s.t.Helper()
	master := s.AwaitFailover(old)
	old.Args = []string{old.Args[0], "--replicaof", "127.0.0.1", strconv.Itoa(master.port)}
	old.Start()
	old.awaitReply("master_link_status:up", "info", "replication")
	for _, sentinel := range s.Sentinels {
		if sentinel.Running() {
			sentinel.awaitReply("flags slave link-pending", "sentinel", "replicas", masterName)
			sentinel.awaitReply(fmt.Sprintf("master-port %d ", master.port), "sentinel", "replicas", masterName)
		}
	}
}
