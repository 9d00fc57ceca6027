package esl

import (
	"context"
	"time"

	"holdfast/routing"
)

// promise comes before the confirmation of a callback. It waits until the store
// has the callback, while the music goes on. Then it marks the channel, or a node
// that took the caller over would queue them again, which cancels their callback.
func (c *call) promise(ctx context.Context) error {
	if c.unreported {
		return nil
	}
	for standing := c.ticket.Standing(); !standing.Booked; standing = c.ticket.Standing() {
		if standing.Overruled != nil {
			return errOverruled
		}
		if _, err := c.next(ctx, time.Now().Add(probeInterval)); err != nil {
			return err
		}
	}
	_, err := c.act(c.mine().set(c.state.assignment()))
	return err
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
