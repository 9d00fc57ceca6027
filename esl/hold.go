package esl

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

// hold plays music and rings each offer, until the caller is bridged or turned
// away. A ring that has begun is allowed to finish after max_wait.
func (c *call) hold(ctx context.Context) error {
	queue, _ := c.tenant.Config().Queue(c.state.Queue)
	err := c.play(queue.Music, holdTone, true)
	for err == nil && !c.talking() {
		if c.ringing() {
			err = c.awaitRing(ctx)
			continue
		}
		current, exists := c.tenant.Config().Queue(c.state.Queue)
		if !exists {
			c.log.Warn("no such queue is configured", zap.String("queue", c.state.Queue))
			return c.turnAway(ctx, queue, routing.QueueClosed)
		}
		queue = current
		left := queue.MaxWait - c.tenant.Now().Sub(c.state.JoinedAt)
		if left <= 0 {
			return c.turnAway(ctx, queue, routing.TimedOut)
		}
		if offer := c.newOffer(); offer != nil {
			err = c.ring(offer)
		} else {
			_, err = c.next(ctx, time.Now().Add(left))
		}
	}
	return err
}

func (c *call) newOffer() *routing.Offer {
	standing := c.ticket.Standing()
	if standing.Overruled != nil || standing.Offer == nil || c.state.Offer != nil && standing.Offer.ID == c.state.Offer.ID {
		return nil
	}
	return standing.Offer
}

// turnAway ends the visit of a caller whom nobody answered: by a transfer, or by an announcement and a hang-up.
func (c *call) turnAway(ctx context.Context, queue routing.Queue, outcome routing.Outcome) error {
	// A node that has been frozen must not end a visit that went on without it.
	if _, err := c.act(c.mine().cancel("watchdog")); err != nil {
		return err
	}
	c.watchdogArmed = false
	c.end(outcome, c.tenant.Now())
	destination := cmp.Or(c.takeBack, queue.MaxWaitTransfer)
	if destination == "" {
		err := c.play(queue.MaxWaitSound, goodbyeTone, false)
		for until := time.Now().Add(longestPrompt); err == nil && !c.sound.over() && time.Now().Before(until); {
			_, err = c.next(ctx, until)
		}
		if err != nil {
			return err
		}
	}
	return c.leave(outcome, destination, "NORMAL_CLEARING")
}

// leave transfers the caller out of Holdfast, or with no destination hangs up.
func (c *call) leave(outcome routing.Outcome, destination, cause string) error {
	left := c.caller.ownedBy(c.state.Owner.Token + ownerLeft)
	exit := left.hangUp(cause)
	if destination != "" {
		exit = left.transfer(destination)
	}
	_, err := c.act(c.mine().cancel("watchdog"), c.farewell(outcome), exit)
	return err
}

// ownerLeft, after a token, marks a caller who has left: nobody owns them, and no late socket may claim them.
const ownerLeft = "-left"

// farewell marks the visit as over on the channel, and stops the switch from bringing
// the caller back. The site's way back is spent, or a return to Holdfast would be a loop.
func (c *call) farewell(outcome routing.Outcome) string {
	last := c.state
	last.Outcome, last.EndedAt = outcome, c.tenant.Now()
	return c.mine().set("socket_resume=false", varReturn, varOutcome+"="+string(outcome), last.assignment(), varOwner+"="+c.state.Owner.Token+ownerLeft)
}
