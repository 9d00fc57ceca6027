package esl

import (
	"context"
	"errors"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// offerTime is how long a new call's watchdog is left running, in the hope that a ring will spare a command to stop it.
const offerTime = 500 * time.Millisecond

// receive waits until an event comes, the ticket has news, or a time passes.
// It notes what the event says of the legs, and returns it, or nil.
func (c *call) receive(ctx context.Context, until time.Time) (*message, error) {
	if len(c.conn.stash) == 0 {
		var news <-chan struct{}
		if c.ticket != nil {
			news = c.ticket.News()
		}
		select {
		case frame := <-c.conn.frames:
			if err := c.conn.take(frame); err != nil {
				return nil, err
			}
		case <-news:
		case c.newClass = <-c.class:
		case <-c.conn.after(time.Until(until)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	event := c.conn.pop()
	if event != nil {
		c.noteHangUp(event)
		for _, l := range c.legs {
			l.note(event)
		}
		if c.serving != nil {
			c.serving.note(event)
		}
	}
	return event, nil
}

// next is receive for the phases before the bridge. It keeps the sound playing,
// and returns as an error whatever ends them all. It may return early, so callers loop.
func (c *call) next(ctx context.Context, until time.Time) (*message, error) {
	if c.ticket == nil {
		c.report()
	}
	event, err := c.receive(ctx, earliest(until, c.probeAt, c.sound.againAt, c.disarmAt))
	switch {
	case err != nil:
		return nil, err
	case c.hangUp != "":
		return nil, errHungUp
	case event != nil && event.name() == "CHANNEL_EXECUTE_COMPLETE" && event.header("Unique-ID") == string(c.caller):
		switch event.header("Application") {
		case "socket":
			return nil, c.whereGone()
		case "answer":
			c.answerBy = time.Time{}
		}
		c.sound.note(event)
	}
	if len(c.conn.stash) == 0 { // Act only on the whole truth.
		err = c.upkeep()
	}
	return event, err
}

func (c *call) upkeep() (err error) {
	var standing acd.Standing
	if c.ticket != nil {
		standing = c.ticket.Standing()
	}
	if standing.Recorded || c.unreported {
		c.arrived()
	}
	if c.disarmAt = (time.Time{}); c.watchdogArmed && standing.Recorded && len(standing.Offers) == 0 { // With an offer, ring does it.
		c.disarmAt = c.connectedAt.Add(offerTime)
	}
	switch now := time.Now(); {
	case standing.Overruled != nil && !c.state.Final():
		return errOverruled
	case !c.disarmAt.IsZero() && !now.Before(c.disarmAt):
		c.watchdogArmed = false
		_, err = c.act(c.mine().cancel("watchdog"))
	case c.newClass != "":
		err = c.reclassify()
	case !c.sound.againAt.IsZero() && !now.Before(c.sound.againAt):
		err = c.startSound()
	case !now.Before(c.probeAt):
		_, err = c.act()
	}
	return err
}

// whereGone finds out why the caller left a socket application: to go round the
// dialplan, or because the site moved or picked them up.
func (c *call) whereGone() error {
	results, err := c.act(c.caller.get(varBridge), c.caller.get(varDestination))
	switch {
	case errors.Is(err, errHungUp), err == nil && gone(results[1]):
		return errFenced // They hung up only later, perhaps on another node, whose word counts.
	case err != nil:
		return err
	case results[0] == unset && c.state.inside(results[1]):
		// The dialplan is about to take the token away, unless this node claimed the
		// call after it did. Then the newer socket stays silent, and this one must go on.
		c.probeAt = time.Now().Add(replayPause)
		if !c.sound.over() {
			c.sound.id, c.sound.againAt = "", c.probeAt
		}
		return nil
	}
	if _, err := c.act(c.mine().cancel("watchdog"), c.farewell(routing.Transferred)); err != nil {
		return err
	}
	return errTakenAway
}
