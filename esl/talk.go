package esl

import (
	"context"
	"strings"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

// bridge joins the legs and, in the same command, stops the switch from sending
// the caller round the dialplan when this socket closes or the watchdog
// fires, either of which would cut them off.
func (c *call) bridge(l *leg) error {
	bridged, mark := c.caller.when(c.caller.get(varBridge), string(l.id)), ""
	if l.offer.Standby != "" {
		mark = l.id.when(c.caller.get(varOwner), c.state.Owner.Token).set(varOffer + "=" + l.offer.ID)
	}
	results, err := c.act(
		c.mine().cancel("watchdog")+c.mine().set("hangup_after_bridge=true")+mark,
		api("uuid_bridge", string(c.mine()), string(l.id)),
		bridged.markAnswered(*l.offer, c.tenant.Now(), "socket_resume=false"),
		bridged.record("start", l.offer.Record))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(results[1], "+OK") {
		// Either the agent has hung up already, or the caller went during the command.
		if _, err = c.act(); err == nil {
			c.settle(l, routing.Rejected)
		}
		return err
	}
	if l.offer.Record != "" && !strings.HasPrefix(results[3], "+OK") {
		c.log.Error("the recording did not start", zap.String("path", l.offer.Record), zap.String("reply", results[3]))
		l.offer.Record = ""
	}
	c.serving = l
	c.settle(l, routing.Answered)
	return nil
}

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
