package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast/esl"
)

const (
	// fewHolding is the crowd that the full one is compared with.
	fewHolding = 100
	// holdRate is how fast the callers arrive, and are served at the end.
	holdRate = 500
)

// Hold measures what callers cost while they wait, with a few and then with many.
// It then replaces their node, and agents serve them all.
func Hold(ctx context.Context, o Options, callers int, watch time.Duration) error {
	if callers <= fewHolding || callers > esl.DefaultMaxCalls || watch < time.Second || watch > 4*time.Minute { // Or the first would reach max_wait.
		return fmt.Errorf("--callers must be from %d to %d, and --for from 1s to 4m", fewHolding+1, esl.DefaultMaxCalls)
	}
	return o.onSite(ctx, agentsFor(min(holdRate, callers/10)), func(ctx context.Context, s *site) error {
		empty, err := s.read(ctx)
		if err != nil {
			return err
		}
		s.printf("On hold, watched for %s:", watch)
		s.printf("%8s %18s %14s %12s %22s", "callers", "Redis commands/s", "Redis bytes/s", "node's CPU", "node's resident memory")
		var full reading
		for _, crowd := range []int{fewHolding, callers} {
			if full, err = s.watchCrowd(ctx, crowd, watch); err != nil {
				return err
			}
		}
		if err := s.node.collect(ctx); err != nil {
			return err
		}
		collected, err := s.read(ctx)
		if err != nil {
			return err
		}
		resident, _ := full.since(empty)
		live, _ := collected.since(empty)
		each := 1e3 * float64(callers)
		s.printf("A caller adds %.1f KB to the node's resident memory. In use are %.1f KB of heap and %.1f KB of stacks.",
			resident["esl"][residentBytes]/each, live["esl"][heapBytes]/each, live["esl"][stackBytes]/each)
		if err := s.withJournal(ctx, func(j *journal) error { return s.replaceNode(ctx, j) }); err != nil {
			return err
		}
		return s.signIn(ctx)
	})
}

// replaceNode kills the node, and starts another at its address. All its callers come back at once.
func (s *site) replaceNode(ctx context.Context, j *journal) (err error) {
	s.node.kill()
	killed := time.Now()
	s.processes = slices.DeleteFunc(s.processes, func(p *process) bool { return p == s.node })
	if s.node, err = s.startProcess(ctx, "esl", "--esl-listen", s.node.at.ESL); err != nil {
		return err
	}
	err = await(ctx, "the new node has every caller", callPatience, func() error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if len(j.resumed) < len(s.calls) {
			return fmt.Errorf("it has %d of %d", len(j.resumed), len(s.calls))
		}
		return nil
	})
	if err != nil {
		return err
	}
	took := time.Since(killed)
	node, err := s.node.figures(ctx)
	s.printf("Their node is killed. A new one has them all %.1f s later, on %.0f sockets.", took.Seconds(), node["holdfast_calls"])
	return err
}

func (s *site) watchCrowd(ctx context.Context, crowd int, watch time.Duration) (after reading, err error) {
	s.dial(ctx, holdRate, crowd-len(s.calls))
	err = await(ctx, "all are queued", serverTimeout, func() error {
		all, err := s.api.Queues(ctx)
		waiting := 0
		for _, q := range all {
			waiting += q.Waiting
		}
		if err == nil && waiting != crowd {
			err = fmt.Errorf("%d of %d are", waiting, crowd)
		}
		return errors.Join(err, s.relayed(ctx))
	})
	if err != nil {
		return after, err
	}
	before, err := s.read(ctx)
	if err != nil {
		return after, err
	}
	if err := s.profiled(ctx, watch, func() { sleep(ctx, watch) }); err != nil {
		return after, err
	}
	if after, err = s.read(ctx); err != nil {
		return after, err
	}
	growth, seconds := after.since(before)
	redis := growth[redisPart]
	s.printf("%8d %18.1f %14.0f %11.1f%% %19.0f MB", crowd, redis[redisCommands]/seconds, (redis[redisIn]+redis[redisOut])/seconds,
		100*growth["esl"][cpuSeconds]/seconds, after.parts["esl"][residentBytes]/1e6)
	return after, nil
}
