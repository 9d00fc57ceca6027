package esl

import (
	"cmp"
	"context"

	"holdfast/routing"
)

// turnAway ends the visit of a caller whom nobody answered: by a transfer, or by an announcement and a hang-up.
func (c *call) turnAway(ctx context.Context, next exit) error {
	if c.state.Queue == "" && c.refusedBy != "" { // The visit counts as that queue's.
		c.state.Queue, c.state.JoinedAt = c.refusedBy, c.tenant.Now()
	}
	if err := c.finish(next.outcome); err != nil {
		return err
	}
	sound, destination := next.to.Sound, next.to.Transfer
	if c.takeBack != "" && next.outcome == routing.TimedOut {
		sound, destination = "", c.takeBack
	} else if !next.to.Callback {
		destination = cmp.Or(destination, c.takeBack)
	}
	standIn := sound
	if next.to.Callback {
		if err := c.promise(ctx); err != nil {
			return err
		}
		standIn = confirmTone
	} else if destination == "" {
		standIn = goodbyeTone
	}
	if err := c.announce(ctx, sound, standIn); err != nil {
		return err
	}
	return c.leave(next.outcome, destination, "NORMAL_CLEARING")
}

// finish ends the visit of a caller who is still on the line. It asks the switch
// first, since a node that has been frozen must not end a visit that went on without it.
func (c *call) finish(outcome routing.Outcome) error {
	if c.state.Outcome != "" {
		return nil
	}
	now := c.tenant.Now()
	if _, err := c.act(c.mine().cancel("watchdog"), c.mine().markCancelled(outcome, now)); err != nil {
		return err
	}
	c.watchdogArmed = false
	err := c.stopRinging()
	if err == nil {
		c.end(outcome, now)
	}
	return err
}

// leave transfers the caller out of Holdfast, or with no destination hangs up.
func (c *call) leave(outcome routing.Outcome, destination, cause string) error {
	left := c.caller.ownedBy(c.state.Owner.Token + ownerLeft)
	exit := left.hangUp(cause)
	if destination != "" {
		exit = left.transfer(destination)
	}
	_, err := c.act(c.mine().cancel("watchdog"), c.farewell(outcome), exit)
	c.left = true
	return err
}

// ownerLeft, after a token, marks a caller who has left: nobody owns them, and no late socket may claim them.
const ownerLeft = "-left"

// farewell marks the visit as over on the channel, and stops the switch from bringing
// the caller back. The site's way back is spent, or a return to Holdfast would be a loop.
func (c *call) farewell(outcome routing.Outcome) string {
	last := c.state
	last.Outcome, last.EndedAt = cmp.Or(last.Outcome, outcome), c.tenant.Now()
	return c.mine().set("socket_resume=false", varReturn, varOutcome+"="+string(outcome), last.assignment(), varOwner+"="+c.state.Owner.Token+ownerLeft)
}
