package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// courseRows is how often a run shows how the processes stand.
	courseRows = 10
	// tombstonePatience outlasts an ended contact's tombstone.
	tombstonePatience = 3 * time.Minute
)

// Overload offers more calls than the machine can carry.
func Overload(ctx context.Context, o Options, l Load) error {
	return o.onSite(ctx, agentsFor(l.Rate), func(ctx context.Context, s *site) error {
		s.printf("%d calls a second for %s, to %d agents. Memory is resident, in MB.", l.Rate, l.For, s.agents)
		if err := s.warmUp(ctx, Load{l.Rate / 3, l.For}); err != nil {
			return err
		}
		calls, err := s.course(ctx, l, false)
		if err != nil {
			return err
		}
		served, refused := waits(calls)
		s.printf("Served %d, or %.0f a second. Due to ring: %s.", len(served), float64(len(served))/l.For.Seconds(), served)
		s.printf("Refused %d. Due to refusal: %s.", len(refused), refused)
		return nil
	})
}

// Soak shows whether a long run leaves anything behind, once its contacts' tombstones have expired.
func Soak(ctx context.Context, o Options, l Load) error {
	return o.onSite(ctx, agentsFor(l.Rate), func(ctx context.Context, s *site) error {
		s.printf("%d calls a second for %s, to %d agents. Memory is the heap after a collection, in MB.", l.Rate, l.For, s.agents)
		if err := s.signIn(ctx); err != nil {
			return err
		}
		start, err := s.scratch.figures(ctx)
		if err != nil {
			return err
		}
		if _, err := s.course(ctx, l, true); err != nil {
			return err
		}
		err = await(ctx, "the tombstones have expired", tombstonePatience, func() error {
			now, err := s.scratch.figures(ctx)
			// The first call adds one record for good: the extension by which callers enter.
			if left := now["records"] - start["records"] - 1; left > 0 {
				return fmt.Errorf("%.0f records are left", left)
			}
			return err
		})
		return errors.Join(err, s.printRow(ctx, "expired", true))
	})
}

// course runs a load to its end, and prints how the processes stand on the way.
func (s *site) course(ctx context.Context, l Load, collected bool) (calls []*call, err error) {
	s.printf("%8s %7s | %-20s | %-20s | %s", "", "", "memory", "goroutines", "Redis")
	s.printf("%8s %7s | %6s %6s %6s | %6[3]s %6[4]s %6[5]s | %4s %8s %7s %6s", "", "sockets", "esl", "worker", "api", "keys", "records", "log", "MB")
	if err := s.printRow(ctx, "start", collected); err != nil {
		return nil, err
	}
	var rows errgroup.Group
	rows.Go(func() (err error) {
		for i, began := time.Duration(1), time.Now(); i <= courseRows && err == nil; i++ {
			at := i * l.For / courseRows
			sleep(ctx, at-time.Since(began))
			err = s.printRow(ctx, at.String(), collected)
		}
		return err
	})
	err = s.profiled(ctx, l.For, func() { calls = s.dial(ctx, l.Rate, l.calls()) })
	if err := errors.Join(err, rows.Wait(), s.settle(ctx)); err != nil {
		return nil, err
	}
	return calls, s.printRow(ctx, "over", collected)
}

func (s *site) printRow(ctx context.Context, label string, collected bool) error {
	memory := residentBytes
	if collected {
		memory = heapBytes
		for _, p := range s.processes {
			if err := p.collect(ctx); err != nil {
				return err
			}
		}
	}
	r, err := s.read(ctx)
	if err != nil {
		return err
	}
	var sizes, goroutines string
	for _, p := range s.processes {
		sizes += fmt.Sprintf(" %6.1f", r.parts[p.role][memory]/1e6)
		goroutines += fmt.Sprintf(" %6.0f", r.parts[p.role]["go_goroutines"])
	}
	redis := r.parts[redisPart]
	s.printf("%8s %7.0f |%s |%s | %4.0f %8.0f %7.0f %6.1f", label, r.parts["esl"]["holdfast_calls"], sizes, goroutines,
		redis["keys"], redis["records"], redis["log"], redis["used_memory"]/1e6)
	return nil
}
