// Package redis is the acd.Store that several processes share, on one Redis,
// behind Sentinel or on a Cluster.
//
// Every change is one Lua script that checks everything before it writes. A
// script is sent again only when Redis has said that it did not run it, so
// any other error leaves the outcome unknown. Leases and beats use Redis's
// clock, never a node's.
package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"holdfast/acd"
	"holdfast/store/internal/tlsconfig"
)

const (
	// callTimeout is how long a silent Redis can hold up a caller.
	callTimeout = time.Second
	// bulkTimeout bounds the largest commit.
	bulkTimeout = 15 * time.Second
	// timePerWrite extends callTimeout for a large commit.
	timePerWrite = 100 * time.Microsecond
	// maxWait bounds a blocking read, which keeps its connection to the end.
	maxWait = time.Second

	callConnections = 32
	// readConnections lets a follower block for each of 100 tenants, beside readers that do not
	// block. Connections are made only when needed.
	readConnections = 256
)

// Options say where Redis is.
type Options struct {
	// URL has one of these forms, with rediss in place of redis for TLS:
	//
	//	redis://[user:password@]host[:port][/DB]
	//	redis+sentinel://[user:password@]host[:port],.../MASTER[/DB][?sentinel_password=...]
	//	redis+cluster://[user:password@]host[:port],...
	URL string
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string
	// Backlog is how many entries a tenant's log holds at most. Zero means acd.DefaultBacklog.
	Backlog int
	// BacklogMB bounds that log in size too. Zero means DefaultBacklogMB.
	BacklogMB int
}

// Store implements acd.Store.
type Store struct {
	// Blocking reads have their own client, so that a commit never waits for a connection behind them.
	calls, reads  goredis.UniversalClient
	sentinels     *sentinels // nil without Sentinel
	replicas      replicaWait
	backlog, tail int
	backlogBytes  atomic.Int64 // Verify may lower it.
	// jobs go to the goroutines that are idle between reads, until closed is.
	jobs   chan func()
	closed <-chan struct{}
	end    context.CancelFunc
}

var _ acd.Store = (*Store)(nil)

// Open checks the options, and does not connect. Its errors quote no part of the URL.
func Open(o Options) (*Store, error) {
	if least := min(o.Backlog, o.BacklogMB); least < 0 {
		return nil, fmt.Errorf("the backlog must be positive, not %d", least)
	}
	if o.Backlog == 0 {
		o.Backlog = acd.DefaultBacklog
	}
	at, err := parseURL(o.URL)
	if err != nil {
		return nil, fmt.Errorf("bad Redis URL: %w", err)
	}
	var secure *tls.Config
	if at.tls {
		if secure, err = tlsconfig.Trusting(o.CAFile); err != nil {
			return nil, err
		}
	} else if o.CAFile != "" {
		return nil, errors.New("a Redis CA file needs a URL that starts with rediss")
	}
	life, end := context.WithCancel(context.Background())
	s := &Store{backlog: o.Backlog, tail: acd.LogTail, jobs: make(chan func()), closed: life.Done(), end: end}
	s.backlogBytes.Store(int64(cmp.Or(o.BacklogMB, DefaultBacklogMB)) << 20)
	dial := dialer(secure)
	if at.topology == sentinel {
		s.sentinels = newSentinels(at, dial)
		dial = s.sentinels.dialMaster
	}
	s.calls = newClient(at, dial, callConnections)
	s.reads = newClient(at, dial, readConnections)
	return s, nil
}

// Close closes every connection. Calls in progress fail.
func (s *Store) Close() error {
	s.end()
	err := errors.Join(s.calls.Close(), s.reads.Close())
	if s.sentinels != nil {
		err = errors.Join(err, s.sentinels.close())
	}
	return err
}

// failed says what went wrong. On a Cluster it also has the slot map reloaded:
// a dead master sends no redirect to its successor.
func (s *Store) failed(doing string, err error) error {
	for _, client := range []goredis.UniversalClient{s.calls, s.reads} {
		if c, ok := client.(*goredis.ClusterClient); ok && !errors.Is(err, context.Canceled) {
			c.ReloadState(context.Background())
		}
	}
	return fmt.Errorf("redis: %s: %w", doing, err)
}
