package bench

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/esl"
	"holdfast/routing"
	"holdfast/store/redis"
)

const (
	// fillBatch is how many agents share a commit, and how many callers are submitted before waiting for the store.
	fillBatch = 1000
	// lookInterval is how often a wait looks again.
	lookInterval = 2 * time.Millisecond
)

// Takeover measures a crowd's recovery on Redis.
func Takeover(ctx context.Context, o Options, agents int) (err error) {
	servers, err := claimScratch(ctx, o.Redis, o.Kafka)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, servers.clear(context.WithoutCancel(ctx)), servers.close()) }()
	store, err := redis.Open(redis.Options{URL: o.Redis})
	if err != nil {
		return err
	}
	r, err := measureRecovery(ctx, store, crowd{agents: agents, strategy: routing.LongestIdle})
	if err == nil {
		_, err = fmt.Fprintf(o.Out, "With %d agents and %d waiting: a cold reload takes %.2f s, and a takeover %.2f s.\n",
			agents, waitingPerAgent*agents, r.reload.Seconds(), r.takeover.Seconds())
	}
	return errors.Join(err, store.Close())
}

// recovery is how long a tenant of some size does without a worker.
type recovery struct {
	// reload is from a new process's start until it has every record. takeover is from
	// the active worker's death until the standby's first offer has reached a node.
	reload, takeover time.Duration
}

// measureRecovery runs a node and two workers in this process, on an empty store, and holds a crowd at the node.
func measureRecovery(ctx context.Context, store acd.Store, crowd crowd) (r recovery, err error) {
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	defer func() {
		stop()
		err = errors.Join(err, group.Wait())
	}()
	start := func(ctx context.Context, id string, store acd.Store) (*acd.Tenant, error) {
		log, registry := zap.NewNop(), prometheus.NewRegistry()
		s := acd.New(acd.Options{
			ID: id, Node: id == crowdNode, Worker: id != crowdNode, Store: store, Log: log, Metrics: registry,
			Switches: esl.NewSwitches(nil, log, registry), UsualEntry: esl.UsualEntry,
		})
		group.Go(func() error { return s.Run(ctx) })
		err := lookUntil(ctx, func() bool { return s.Tenant(acd.DefaultTenant) != nil })
		return s.Tenant(acd.DefaultTenant), err
	}
	node, err := start(ctx, crowdNode, store)
	if err != nil {
		return r, err
	}
	if err := holdCrowd(ctx, node, crowd); err != nil {
		return r, err
	}

	began, mortal := time.Now(), &mortalStore{Store: store}
	life, kill := context.WithCancel(ctx)
	defer kill()
	if _, err := start(life, "first", mortal); err != nil {
		return r, err
	}
	r.reload = time.Since(began)
	if _, err := start(ctx, "standby", store); err != nil {
		return r, err
	}
	if err := ringAgent(ctx, node, "agent-0"); err != nil {
		return r, err
	}
	began = time.Now()
	mortal.dead.Store(true)
	kill()
	err = ringAgent(ctx, node, "agent-1")
	r.takeover = time.Since(began)
	return r, err
}

// A mortalStore keeps a worker that has been killed from handing its lease over.
type mortalStore struct {
	acd.Store
	dead atomic.Bool
}

func (s *mortalStore) Lease(ctx context.Context, tenant, name, holder string, ttl time.Duration) (bool, error) {
	if s.dead.Load() {
		return false, nil
	}
	return s.Store.Lease(ctx, tenant, name, holder, ttl)
}

// holdCrowd adds the crowd's agents, offline, and submits its callers.
func holdCrowd(ctx context.Context, node *acd.Tenant, crowd crowd) error {
	d, queues := newDraws(), crowd.queues()
	err := node.Update(ctx, func(c *routing.Change) error {
		c.Configure(routing.Config{Queues: queues}, true)
		return nil
	})
	for from := 0; from < crowd.agents && err == nil; from += fillBatch {
		err = node.Update(ctx, func(c *routing.Change) error {
			for i := from; i < min(from+fillBatch, crowd.agents); i++ {
				c.PutAgent(d.profile(i, queues))
			}
			return nil
		})
	}
	for left := waitingPerAgent * crowd.agents; left > 0 && err == nil; left-- {
		ticket := node.Submit(d.report(queues[d.IntN(len(queues))].Name, node.Now()))
		if left%fillBatch == 1 {
			err = lookUntil(ctx, func() bool { return ticket.Standing().Recorded })
		}
	}
	return err
}

// ringAgent makes an agent ready, and waits until the node sees them rung.
func ringAgent(ctx context.Context, node *acd.Tenant, agent string) error {
	if err := node.Update(ctx, func(c *routing.Change) error { return c.SetState(agent, routing.Ready, "") }); err != nil {
		return err
	}
	return lookUntil(ctx, func() (rung bool) {
		node.Peek(func(f *routing.Floor) { rung = f.Agent(agent).Activity == routing.BeingRung })
		return rung
	})
}

func lookUntil(ctx context.Context, met func() bool) error {
	for !met() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lookInterval):
		}
	}
	return nil
}
