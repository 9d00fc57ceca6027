package acd

import (
	"context"
	"sync"
	"time"
)

const (
	// turnLife is longer than the worker's lease, since no caller waits on it.
	turnLife     = 3 * time.Second
	turnInterval = 500 * time.Millisecond
)

// InTurn runs work whenever this process holds the named lease, until ctx ends.
// The context of work ends before the lease can lapse, unless the process is frozen.
func (t *Tenant) InTurn(ctx context.Context, lease string, work func(context.Context)) {
	renew := func() bool {
		ctx, cancel := context.WithTimeout(ctx, turnLife-2*turnInterval)
		defer cancel()
		held, _ := t.store.Lease(ctx, t.name, lease, t.service.ID, turnLife) // The follower logs an outage.
		return held
	}
	for live := true; live; live = pause(ctx, turnInterval) {
		if !renew() {
			continue
		}
		turn, end := context.WithCancel(ctx)
		var working sync.WaitGroup
		working.Go(func() {
			defer end()
			work(turn)
		})
		for pause(turn, turnInterval) && renew() {
		}
		end()
		working.Wait()
		t.giveUp(ctx, lease)
	}
}

// EachTenant runs work for every tenant, present or future, and returns once ctx has ended and so have they.
func (s *Service) EachTenant(ctx context.Context, work func(*Tenant)) {
	var working sync.WaitGroup
	defer working.Wait()
	started := map[*Tenant]bool{}
	for live := true; live; live = pause(ctx, retryPause) {
		for _, t := range s.Tenants() {
			if !started[t] {
				started[t] = true
				working.Go(func() { work(t) })
			}
		}
	}
}
