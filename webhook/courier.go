package webhook

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// lanes is how many requests one endpoint has at once.
	lanes = 8
	// The wait doubles from firstWait to longestWait. Events queue meanwhile, so it stays short.
	firstWait   = time.Second
	longestWait = 5 * time.Minute
	// patience outlasts a weekend, and is less than acd.CursorLife.
	patience = 72 * time.Hour
	// statusInterval spaces the commits that only say that all is well.
	statusInterval = time.Minute
)

var (
	errRetired   = errors.New("the webhook has been edited, removed or given up")
	errReadAgain = errors.New("the endpoint has refused all that was read")
)

// A courier delivers to one version of one hook.
type courier struct {
	*Sender
	tenant *acd.Tenant
	hook   Hook
	log    *zap.Logger
	status Status
	// witness is the last event that the endpoint took.
	witness atomic.Pointer[acd.Event]
}

func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		rows, err := c.tenant.Rows(ctx)
		var from acd.Position
		if err == nil {
			c.status, _ = statuses.Get(rows, c.hook.ID)
			from, err = c.hook.place(ctx, c.tenant)
		}
		if err == nil {
			err = c.tenant.ReadLog(ctx, readerPrefix+c.hook.ID, from, c.deliver)
		}
		if errors.Is(err, errRetired) {
			return
		}
		sleep(ctx, lookInterval) // The tenant logs the store's troubles.
	}
}

// deliver returns nil once the endpoint has taken every event that it wants, but for any that is skipped.
func (c *courier) deliver(ctx context.Context, events []acd.Event, _ acd.Position) error {
	for threads := c.threadsOf(events); len(threads) > 0; {
		if f := c.status.Failure; f != nil {
			if f.Next.IsZero() {
				return errRetired
			}
			sleep(ctx, min(f.Next.Sub(c.tenant.Now()), longestWait))
		}
		r := c.round(ctx, threads)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.record(ctx, c.status.after(c.tenant.Now(), r.taken+len(r.skips), r.refusal), r.skips); err != nil {
			return err
		}
		if threads = r.left; c.hook.SkipRefused && c.witness.Load() == nil && len(threads) <= lanes {
			return errReadAgain // Nothing would be repeated, and a later event may serve as a witness.
		}
	}
	return nil
}

// threadsOf returns the wanted events of each subject, in order.
func (c *courier) threadsOf(events []acd.Event) (threads [][]acd.Event) {
	index := map[string]int{}
	for _, e := range events {
		if own := e.Type == acd.EventPrefix+skippedType && e.Subject == c.hook.ID; !own && !c.hook.wants(e.Type) {
			continue
		}
		if _, known := index[e.Subject]; !known {
			index[e.Subject], threads = len(threads), append(threads, nil)
		}
		threads[index[e.Subject]] = append(threads[index[e.Subject]], e)
	}
	return threads
}

// An outcome is what came of one round.
type outcome struct {
	left    [][]acd.Event
	taken   int
	skips   []Skip
	refusal Attempt
}

// round sends the threads, and starts no more of them after a refusal. Those that
// were refused go last in what is left, so that one event cannot starve the rest.
func (c *courier) round(ctx context.Context, threads [][]acd.Event) (r outcome) {
	var mu sync.Mutex
	var refused [][]acd.Event
	var sending errgroup.Group
	sending.SetLimit(lanes)
	for _, thread := range threads {
		sending.Go(func() error {
			mu.Lock()
			defer mu.Unlock()
			if len(refused) > 0 {
				r.left = append(r.left, thread)
				return nil
			}
			for i, e := range thread {
				mu.Unlock()
				a, hopeless := c.offer(ctx, e)
				mu.Lock()
				switch {
				case a.Error == "":
					r.taken++
				case hopeless && r.maySkip(a):
					r.skips = append(r.skips, Skip{e.ID, e.Type, e.Time, a.Error})
				default:
					r.refusal, refused = a, append(refused, thread[i:])
					return nil
				}
			}
			return nil
		})
	}
	_ = sending.Wait() // None fails.
	r.left = slices.Concat(r.left, refused)
	return r
}

// after returns the status that a round leaves.
func (s Status) after(now time.Time, taken int, refusal Attempt) Status {
	if taken > 0 {
		if s.Failure != nil || now.Sub(s.DeliveredAt) >= statusInterval {
			s.DeliveredAt = now
		}
		s.Failure = nil
	}
	if refusal.Error == "" {
		return s
	}
	f := Failure{Since: now, Attempts: 1, Error: refusal.Error}
	if s.Failure != nil {
		f.Since, f.Attempts = s.Failure.Since, s.Failure.Attempts+1
	}
	if refusal.Status != http.StatusGone && now.Sub(f.Since) < patience {
		f.Next = now.Add(refusal.Wait(f.Attempts))
	}
	s.Failure = &f
	return s
}

// record stores a changed status, so that the API shows it and the next courier goes on from it.
func (c *courier) record(ctx context.Context, next Status, skips []Skip) error {
	if len(skips) > 0 {
		next.Skipped, next.LastSkipped = next.Skipped+len(skips), &skips[len(skips)-1]
	}
	if next == c.status {
		return nil
	}
	was, is := stateOf(c.hook, c.status), stateOf(c.hook, next)
	err := c.tenant.Transact(ctx, func(tx *acd.Tx) error {
		if h, _ := hooks.Get(tx.Rows, c.hook.ID); h.Version != c.hook.Version {
			return errRetired
		}
		tx.Events = append(tx.Events, c.announce(skips)...)
		if is == GivenUp {
			data := eventData{Webhook: c.hook.ID, Error: next.Failure.Error}
			tx.Events = append(tx.Events, routing.Event{Type: givenUpType, Subject: c.hook.ID, Time: c.tenant.Now(), Data: data})
		}
		return statuses.Put(tx, c.hook.ID, next)
	})
	if err != nil {
		return err
	}
	for _, s := range skips {
		c.count(c.tenant, "skipped")
		c.log.Warn("skipped an event that a webhook always refuses", zap.String("event", s.ID), zap.String("type", s.Type), zap.String("error", s.Error))
	}
	switch c.status = next; is {
	case was:
	case Working:
		c.log.Info("a webhook takes events again")
	default:
		c.log.Warn("a webhook takes no events", zap.String("state", is), zap.String("error", next.Failure.Error))
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
