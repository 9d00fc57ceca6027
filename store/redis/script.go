package redis

import (
	"context"
	_ "embed"
	"errors"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

var (
	//go:embed scripts/commit.lua
	commitSource string
	//go:embed scripts/snapshot.lua
	snapshotSource string
	//go:embed scripts/advance.lua
	advanceSource string
	//go:embed scripts/lease.lua
	leaseSource string
	//go:embed scripts/beat.lua
	beatSource string

	commitScript   = newScript(commitSource)
	snapshotScript = newScript(snapshotSource)
	advanceScript  = newScript(advanceSource)
	leaseScript    = newScript(leaseSource)
	beatScript     = newScript(beatSource)
)

type script struct{ source, hash string }

func newScript(source string) script {
	return script{source, goredis.NewScript(source).Hash()}
}

// A sendFunc sends a command, and returns its error.
type sendFunc func(context.Context, goredis.Cmder) error

// run takes one round trip, or two after a restart or a failover has emptied
// the server's script cache.
func (s script) run(ctx context.Context, send sendFunc, keys []string, args ...any) *goredis.Cmd {
	call := func(command, body string) *goredis.Cmd {
		words := append(make([]any, 0, 3+len(keys)+len(args)), command, body, len(keys))
		for _, key := range keys {
			words = append(words, key)
		}
		cmd := goredis.NewCmd(ctx, append(words, args...)...)
		cmd.SetFirstKeyPos(3)
		cmd.SetErr(send(ctx, unrepeatable{cmd}))
		return cmd
	}
	cmd := call("evalsha", s.hash)
	if goredis.HasErrorPrefix(cmd.Err(), "NOSCRIPT") {
		return call("eval", s.source)
	}
	return cmd
}

// unrepeatable stops the Cluster client from resending a command after a
// broken connection, which it does whatever MaxRetries says. It still follows redirects.
type unrepeatable struct{ *goredis.Cmd }

func (unrepeatable) NoRetry() bool { return true }

const (
	// replicaTimeout is how long a commit waits for a replica to have it.
	replicaTimeout = 50 * time.Millisecond
	// replicaPause is how long commits stop waiting once a replica has been late.
	replicaPause = 5 * time.Second
)

// replicaWait narrows the window in which a failover loses acknowledged
// commits. It never fails one: routing goes on without a replica.
type replicaWait struct{ missed atomic.Pointer[time.Time] }

// sendCommit follows the command with WAIT where Sentinel could promote a
// replica. One pipeline keeps that to one round trip, and on one connection,
// whose writes are the only ones that WAIT counts.
func (s *Store) sendCommit(ctx context.Context, cmd goredis.Cmder) error {
	missed := s.replicas.missed.Load()
	if s.sentinels == nil || (missed != nil && time.Since(*missed) < replicaPause) {
		return s.calls.Process(ctx, cmd)
	}
	wait := goredis.NewIntCmd(ctx, "wait", 1, replicaTimeout.Milliseconds())
	pipe := s.calls.Pipeline()
	if err := pipe.BatchProcess(ctx, cmd, wait); err != nil {
		return err
	}
	_, err := pipe.Exec(ctx)
	if _, refused := errors.AsType[goredis.Error](wait.Err()); wait.Err() != nil && !refused {
		return err
	}
	if wait.Val() == 0 {
		s.replicas.missed.Store(new(time.Now()))
	}
	return cmd.Err()
}
