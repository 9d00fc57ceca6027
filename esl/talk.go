package esl

import (
	"context"
	"time"

	"holdfast/routing"
)

// talk watches a conversation until the agent's own leg ends, wherever the caller goes meanwhile.
func (c *call) talk(ctx context.Context) error {
	for dismissed := false; !c.leg.over; {
		if _, err := c.receive(ctx, c.probeAt); err != nil {
			return err
		}
		var err error
		switch {
		case c.leg.over:
		case c.ticket.Standing().Overruled != nil:
			return errOverruled
		case c.hangUp != "" && !c.leg.bridged && !dismissed: // The caller left before the bridge took hold.
			dismissed = true
			_, err = c.conn.eval(cancelRing(c.state.Offer))
		case !time.Now().Before(c.probeAt):
			var results []string
			if results, err = c.conn.eval(c.leg.id.exists()); err == nil {
				c.leg.over, c.probeAt = results[0] == "false", time.Now().Add(probeInterval)
			}
		}
		if err != nil {
			return err
		}
	}
	c.end(outcomeOf(c.leg.detail("Hangup-Cause"), routing.Completed), c.tenant.Now())
	return nil
}
