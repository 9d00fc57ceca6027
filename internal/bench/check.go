package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-json"

	"holdfast/acd"
	"holdfast/routing"
	"holdfast/store/kafka"
)

// A journal is what Kafka says of each caller, with repeats dropped.
type journal struct {
	mu   sync.Mutex
	seen map[string]bool
	// steps holds the contact's events, and activities its agent's from the ring until they are free.
	steps, activities map[string][]string
	// serving gives each agent's latest caller.
	serving map[string]string
	// resumed holds the callers whom a node has taken over.
	resumed map[string]bool
	faults  []error
}

func newJournal() *journal {
	return &journal{
		seen: map[string]bool{}, steps: map[string][]string{}, activities: map[string][]string{},
		serving: map[string]string{}, resumed: map[string]bool{},
	}
}

// withJournal keeps a journal, from the first event on, for as long as use runs.
func (s *site) withJournal(ctx context.Context, use func(*journal) error) error {
	bus, err := kafka.Open(kafka.Options{Brokers: s.Kafka})
	if err != nil {
		return err
	}
	j := newJournal()
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { _ = bus.FollowEvents(ctx, nil, j.take, func(bool) {}) }) // It ends with the bus, and never fails.
	return errors.Join(use(j), bus.Close())
}

func (j *journal) take(stretch acd.Stretch) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, m := range stretch.Messages {
		var e struct {
			ID, Type, Subject string
			Data              struct{ Caller, Agent, Outcome, Activity, Contact string }
		}
		if err := json.Unmarshal(m.Value, &e); err != nil || e.Type == acd.GapType {
			j.faults = append(j.faults, fmt.Errorf("the events hold %s", m.Value))
		}
		if j.seen[e.ID] {
			continue
		}
		j.seen[e.ID] = true
		kind := strings.TrimPrefix(e.Type, acd.EventPrefix)
		if kind == routing.ContactResumed {
			j.resumed[e.Data.Caller] = true
		} else if step, is := strings.CutPrefix(kind, "contact."); is {
			j.steps[e.Data.Caller] = append(j.steps[e.Data.Caller], strings.TrimSpace(step+" "+e.Data.Agent+" "+e.Data.Outcome))
		} else if kind == routing.AgentActivityChanged {
			if caller, _, named := strings.Cut(e.Data.Contact, ":"); named {
				j.serving[e.Subject] = caller
			}
			j.activities[j.serving[e.Subject]] = append(j.activities[j.serving[e.Subject]], e.Data.Activity)
		}
	}
}

// disagrees says how the events differ from what the phones saw, if they do.
func (j *journal) disagrees(calls []*call) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, c := range calls {
		var want []string
		if c.talked {
			agent := c.rung[0]
			want = []string{"arrived", "queued", "offered " + agent, "answered " + agent, "ended " + agent + " completed", "ringing", "talking", "idle"}
		}
		if got := slices.Concat(j.steps[callerOf(i)], j.activities[callerOf(i)]); !slices.Equal(got, want) {
			return fmt.Errorf("caller %s has the events %q, not %q", callerOf(i), got, want)
		}
	}
	return errors.Join(j.faults...)
}

// check fails unless each call was whole, or was refused outright, and Kafka tells the same story.
func (s *site) check(ctx context.Context) error {
	if err := s.settle(ctx); err != nil {
		return err
	}
	whole := 0
	for i, c := range s.calls {
		if c.talked && len(c.rung) == 1 {
			whole++
		} else if !c.refused() || len(c.rung) > 0 {
			return fmt.Errorf("caller %s rang %v and ended as %+v, which is no whole call", callerOf(i), c.rung, c.ending)
		}
	}
	err := s.withJournal(ctx, func(j *journal) error {
		return await(ctx, "Kafka has every event", serverTimeout, func() error { return j.disagrees(s.calls) })
	})
	if err == nil {
		s.printf("Checked: %d calls were whole, with every event in Kafka, and %d were refused.", whole, len(s.calls)-whole)
	}
	return err
}
