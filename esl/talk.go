package esl

import (
	"context"
	"time"

	"holdfast/routing"
)

// talk watches a conversation until the agent's own leg ends, wherever the caller goes meanwhile.
func (c *call) talk(ctx context.Context) error {
	l, losers := c.serving, len(c.legs)
	err := c.stopRinging()
	if losers > 0 {
		c.report()
	}
	for dismissed := false; err == nil && !l.over; {
		switch {
		case c.ticket.Standing().Overruled != nil:
			return errOverruled
		case c.hangUp != "" && !l.bridged && !dismissed: // The caller left before the bridge took hold.
			dismissed = true
			_, err = c.conn.eval(cancelRing(l.offer))
		case !time.Now().Before(c.probeAt):
			var results []string
			if results, err = c.conn.eval(l.id.get(varOffer)); err == nil {
				l.over, c.probeAt = results[0] != l.offer.ID, time.Now().Add(probeInterval)
			}
		default:
			_, err = c.receive(ctx, c.probeAt)
		}
	}
	if err == nil {
		c.end(outcomeOf(l.detail("Hangup-Cause"), routing.Completed), c.tenant.Now())
	}
	if err == nil && l.offer.Record != "" { // The agent's phone may have sent the caller on.
		_, err = c.conn.eval(c.caller.record("stop", l.offer.Record))
	}
	return err
}
