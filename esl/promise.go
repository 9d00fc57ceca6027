package esl

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

// promiseTimeout is how long a node waits for the store to confirm a callback. Repair does not
// look at an ended visit, so nothing else would take the caller from a node that is cut off.
const promiseTimeout = 3 * time.Second

var errUnconfirmed = errors.New("the store has not confirmed the callback")

// promise comes before the confirmation of a callback. It waits until the store
// has the callback, while the music goes on. Then it marks the channel, or a node
// that took the caller over would queue them again, which cancels their callback.
func (c *call) promise(ctx context.Context) error {
	if c.unreported {
		return nil
	}
	deadline := time.Now().Add(promiseTimeout)
	for standing := c.ticket.Standing(); !standing.Booked; standing = c.ticket.Standing() {
		if standing.Overruled != nil {
			return errOverruled
		}
		if !time.Now().Before(deadline) {
			c.log.Warn("passing the caller on", zap.Error(errUnconfirmed))
			return errUnconfirmed
		}
		if _, err := c.next(ctx, deadline); err != nil {
			return err
		}
	}
	_, err := c.act(c.mine().set(c.state.assignment()))
	return err
}

// confirmLate sees off a caller whose callback reached the store only after their last node had passed them on.
func (c *call) confirmLate(ctx context.Context) error {
	if err := c.finish(routing.WillCallBack); err != nil {
		return err
	}
	return c.confirmAgain(ctx)
}

// confirmAgain sees off a caller whose last node stored their callback, and went while confirming it.
func (c *call) confirmAgain(ctx context.Context) error {
	c.unreported = true
	next := exit{routing.Destination{Callback: true}, routing.WillCallBack}
	queue, _ := c.tenant.Config().Queue(c.state.Queue)
	for _, to := range queue.Keys {
		if to.Callback {
			next.to = to
		}
	}
	return c.turnAway(ctx, next)
}
