package acd

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/routing"
)

const (
	workerLease = "worker"
	leaseLife   = time.Second
	// leaseInterval spaces the holder's renewals and the standbys' attempts.
	leaseInterval = 200 * time.Millisecond
	// dispatchBatch is how many offers, or expiries, share one commit.
	dispatchBatch = 64
	// sweepInterval is how often a quiet worker forgets old customers.
	sweepInterval = 5 * time.Second
	// rollCallLimit keeps a node that beats but cannot answer from stopping the tenant.
	rollCallLimit = 5 * time.Second
	// rollCallInterval is how often the worker looks for answers meanwhile.
	rollCallInterval = 20 * time.Millisecond
)

var errTermOver = errors.New("the lease has gone, or the store may have failed over")

// work stands by, and serves a term whenever it gets the tenant's lease.
func (t *Tenant) work(ctx context.Context) error {
	defer t.giveUp(ctx, workerLease)
	for ctx.Err() == nil {
		if t.renew(ctx) == nil {
			t.locked(func() { t.leading = true })
			err := t.serveTerm(ctx)
			t.locked(func() { t.leading, t.unconfirmed = false, 0 })
			t.log.Info("no longer dispatching", zap.Error(err))
		}
		pause(ctx, leaseInterval)
	}
	return nil
}

func (t *Tenant) renew(ctx context.Context) error {
	held, err := t.store.Lease(ctx, t.name, workerLease, t.service.ID, leaseLife)
	if err == nil && !held {
		return errTermOver
	}
	return t.check(ctx, err)
}

// giveUp spares the next holder the wait for a lease to lapse.
func (t *Tenant) giveUp(ctx context.Context, lease string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseInterval)
	defer cancel()
	_, _ = t.store.Lease(ctx, t.name, lease, t.service.ID, 0) // If this fails, it lapses.
}

// serveTerm does the lease holder's work until the lease goes or the store gives any trouble.
func (t *Tenant) serveTerm(ctx context.Context) error {
	var troubles int
	t.locked(func() { troubles = t.troubles })
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for pause(ctx, leaseInterval) {
			if err := t.renew(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		if t.until(ctx, func() bool { return t.troubles != troubles }) != nil {
			return nil
		}
		return errTermOver
	})
	group.Go(func() error { return t.tendCursors(ctx) })
	group.Go(func() error { return t.sweepRows(ctx) })
	if t.service.Bus != nil {
		group.Go(func() error { return t.relay(ctx) })
	}
	group.Go(func() error {
		began, err := t.rollCall(ctx)
		if err != nil {
			return err
		}
		r := newRepairer(t)
		if err := r.pass(ctx); err != nil {
			return err
		}
		t.log.Info("dispatching")
		group.Go(func() error { return r.run(ctx) })
		return t.dispatch(ctx, began, troubles)
	})
	return group.Wait()
}

// rollCall begins a term, and waits until each node has re-asserted its calls
// or fallen silent. The store may have lost an offer whose phone is ringing.
func (t *Tenant) rollCall(ctx context.Context) (began time.Time, err error) {
	_, err = t.write(ctx, func(d *draft) error {
		// Terms only grow, even if the store's clock has stepped back.
		if began = t.Now(); !began.After(t.state.term.Began) {
			began = t.state.term.Began.Add(time.Microsecond)
		}
		d.term = &term{Worker: t.service.ID, Began: began}
		return nil
	})
	for deadline := time.Now().Add(rollCallLimit); err == nil && time.Now().Before(deadline); pause(ctx, rollCallInterval) {
		if err = t.beat(ctx); err == nil && t.answered(began) {
			break
		}
	}
	return began, err
}

func (t *Tenant) answered(began time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	awaited := func(node string) bool {
		return node != "" && !t.roster.silent(node) && t.roster.nodes[node].Asserted.Before(began)
	}
	for node := range t.roster.nodes {
		if awaited(node) {
			return false
		}
	}
	for node := range t.state.floor.Nodes() {
		if awaited(node) {
			return false
		}
	}
	return true
}

// dispatch matches whenever the log or a timer gives it cause.
func (t *Tenant) dispatch(ctx context.Context, began time.Time, troubles int) error {
	for expired := false; ctx.Err() == nil; {
		var change *routing.Change
		var changed <-chan struct{}
		sleep := sweepInterval
		at, err := t.write(ctx, func(d *draft) error {
			if t.troubles != troubles {
				return errTermOver
			}
			floor, now := t.state.floor, t.Now()
			// What is due may change who is next, so it goes first, but never twice running while there are matches.
			if change = floor.Expire(now, dispatchBatch); change.Empty() || expired {
				if matches := floor.Dispatch(now, dispatchBatch, uuid.NewString); !matches.Empty() {
					change = matches
				}
			}
			if wake, found := floor.NextWake(); found {
				sleep = min(sweepInterval, wake.Sub(now))
			}
			d.Change, changed = change, t.changed
			return nil
		})
		if err != nil {
			return err
		}
		if expired = t.publish(change, began, at) == 0 && !change.Empty(); change.Empty() {
			pauseUnless(ctx, sleep, changed)
		}
	}
	return nil
}

// publish broadcasts the offers of a change, and returns how many it has.
func (t *Tenant) publish(change *routing.Change, began time.Time, at Position) (offers int) {
	for _, e := range change.Events {
		if e.Type != routing.ContactOffered {
			continue
		}
		ct, offer := change.Contacts[e.Subject], e.Data.(routing.ContactData)
		if ct.Callback == nil && ct.Chat == nil && offer.Round == ct.Round {
			t.service.broadcast(assignment{
				Format: assignmentFormat, Tenant: t.name, Key: ct.Key, Visit: ct.Visit, Token: ct.Owner.Token,
				Term: began, Seq: at.Seq, Offers: ct.Offers,
			})
		}
		offers++
		t.service.metrics.offers.WithLabelValues(t.name).Inc()
		t.log.Info("offered", zap.String("key", ct.Key), zap.String("agent", offer.Agent), zap.Int("round", offer.Round))
	}
	return offers
}
