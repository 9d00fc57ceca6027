package bench

import (
	"context"
	"time"
)

const firstOffer = "holdfast_first_offer_seconds"

// A Load is calls at a fixed rate.
type Load struct {
	// Rate is calls a second.
	Rate int
	For  time.Duration
}

func (l Load) calls() int { return int(float64(l.Rate) * l.For.Seconds()) }

// warmUp signs the agents in and runs up to five seconds of calls at half the rate, so that
// connections are open and Kafka's JVM has compiled its code. These calls are checked, and not measured.
func (s *site) warmUp(ctx context.Context, l Load) error {
	if err := s.signIn(ctx); err != nil {
		return err
	}
	s.dial(ctx, (l.Rate+1)/2, min(l.calls()/4, 5*l.Rate/2))
	return s.settle(ctx)
}

// Calls measures how long calls take to route, and what each costs.
func Calls(ctx context.Context, o Options, l Load) error {
	return o.onSite(ctx, agentsFor(l.Rate), func(ctx context.Context, s *site) error {
		s.printf("%d calls a second for %s, to %d agents in %d queues.", l.Rate, l.For, s.agents, queues)
		if err := s.warmUp(ctx, l); err != nil {
			return err
		}
		before, err := s.read(ctx)
		if err != nil {
			return err
		}
		var calls []*call
		if err := s.profiled(ctx, l.For, func() { calls = s.dial(ctx, l.Rate, l.calls()) }); err != nil {
			return err
		}
		if err := s.settle(ctx); err != nil {
			return err
		}
		after, err := s.read(ctx)
		if err != nil {
			return err
		}
		growth, seconds := after.since(before)
		served, refused := waits(calls)
		s.printf("Served %d and refused %d. Kafka had the last event %.1f s after the first call.", len(served), len(refused), seconds)
		s.printf("Due to ring: %s.", served)
		node := growth["esl"]
		s.printf("Submit to result: half within %g ms, 99%% within %g ms. Kafka was first with %.0f results.",
			1000*node.within(firstOffer, 0.5), 1000*node.within(firstOffer, 0.99), node[`holdfast_results_total{path="kafka"}`])
		s.printCosts(growth, float64(len(served)))
		return nil
	})
}

func (s *site) printCosts(growth map[string]figures, calls float64) {
	s.printf("CPU time for a call:")
	rest := growth[wholePart][cpuSeconds]
	for _, part := range []string{"esl", "worker", "api", redisPart, switchPart} {
		s.printf("  %-20s%6.0f µs", part, 1e6*growth[part][cpuSeconds]/calls)
		rest -= growth[part][cpuSeconds]
	}
	if rest > 0 {
		s.printf("  %-20s%6.0f µs (Kafka, if it runs here and nothing else does)", "rest of the machine", 1e6*rest/calls)
	}
	redis := growth[redisPart]
	s.printf("Redis for a call: %.1f commits, %.1f commands (those in scripts too), %.1f KB in and %.1f KB out.",
		redis["commits"]/calls, redis[redisCommands]/calls, redis[redisIn]/calls/1e3, redis[redisOut]/calls/1e3)
}
