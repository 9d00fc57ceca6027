package esl

import (
	"context"
	"slices"
	"time"

	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// ringGrace is how long past the ring timeout the switch gets to report on a ring.
	ringGrace = 5 * time.Second
	// A hang-up is repeated, since it misses a leg that the switch has yet to create.
	stopInterval, stopTries = 100 * time.Millisecond, 30
	// standbyInterval is how often an off-hook agent's line is checked while it gets back from their last call.
	standbyInterval = 20 * time.Millisecond
	// The switch sends events every 20 ms, and after each command. So for parkTime after a phone is picked up, the node keeps sending one.
	nudgeInterval, parkTime = 2 * time.Millisecond, 50 * time.Millisecond
	// settledKept is how many finished rings a report repeats. The store takes an older one that it has missed for a fault.
	settledKept = 2 * routing.MaxRinging
)

func ringDeadline(offer routing.Offer) time.Time {
	return time.Now().Add(offer.RingTimeout + ringGrace)
}

// watchLeg starts following an offer's leg, and the job that rings it, which has the same id.
func (c *call) watchLeg(offer routing.Offer) (*leg, []command.Command) {
	l := &leg{offer: &offer, id: legOf(offer), began: time.Now(), giveUpAt: ringDeadline(offer)}
	if offer.Standby != "" {
		return l, []command.Command{watch("Unique-ID", string(l.id)), subscribe("CHANNEL_UNBRIDGE")}
	}
	return l, []command.Command{watch("Unique-ID", string(l.id)), watch("Job-UUID", offer.ID), subscribe("CHANNEL_ANSWER")}
}

// ring calls an offer's agent. The leg is the switch's own job, so it outlives this node.
func (c *call) ring(offer routing.Offer) error {
	before := c.state
	c.state.Round, c.state.Legs = offer.Round, append(slices.Clip(c.state.Legs), routing.Leg{Offer: offer})
	l, filters := c.watchLeg(offer)
	if err := dialable(offer); err != nil {
		c.log.Error("an offer cannot be dialled", zap.String("agent", offer.Agent), zap.Error(err))
		c.settle(l, routing.Fault)
		c.report()
		return nil
	}
	// A switch that fails here has surely rung nobody, so the agent can be freed at once.
	if _, err := c.conn.send(append(c.unwatch, filters...)...); err != nil {
		c.state = before
		return err
	}
	c.unwatch, c.watchdogArmed = nil, false
	dial := ""
	if offer.Standby == "" {
		dial = api("bgapi", "uuid:"+offer.ID, choose(c.caller.get(varOwner), c.state.Owner.Token, "originate", "echo"),
			originate(offer, c.state.CallerName, c.state.Caller, agentMarks(c.state.Call, offer)...), "&park()")
	}
	results, err := c.act(c.mine().cancel("watchdog"), c.mine().set(c.state.assignment()), dial)
	if results != nil && err != nil { // The fence held, so nothing rings.
		c.state = before
		return err
	}
	c.legs, l.giveUpAt = append(c.legs, l), ringDeadline(offer) // A busy switch may only now have begun.
	if err == nil {
		c.report()
		c.log.Info("ringing", zap.String("agent", offer.Agent), zap.Int("round", offer.Round))
	}
	return err
}

// tendRings settles the rings that have failed, and bridges the first that has
// been answered. It returns when to look again.
func (c *call) tendRings() (next time.Time, err error) {
	next = time.Now().Add(probeInterval)
	defer func(open int) {
		if len(c.legs) < open {
			c.report()
		}
	}(len(c.legs))
	for _, l := range slices.Clone(c.legs) {
		if l.offer.Standby != "" && !l.answered && !l.over {
			if err := c.checkStandby(l); err != nil {
				return next, err
			}
			next = earliest(next, time.Now().Add(standbyInterval))
		}
		switch {
		case l.over:
			c.settle(l, l.miss())
		case l.answered && time.Now().Before(c.answerBy):
			next = earliest(next, c.answerBy)
		case l.answered:
			if err := c.bridge(l); err != nil || c.serving != nil {
				return next, err
			}
		case time.Now().After(l.giveUpAt) && len(c.conn.stash) == 0: // The stash may hold its answer.
			if _, err := c.act(cancelRing(l.offer)); err != nil {
				return next, err
			}
			c.settle(l, routing.Fault)
		case time.Since(l.pickedUpAt) < parkTime:
			if time.Now().After(l.nudgeAt) {
				if _, err := c.conn.eval("nudge"); err != nil {
					return next, err
				}
				l.nudgeAt = time.Now().Add(nudgeInterval)
			}
			next = earliest(next, l.nudgeAt)
		default:
			next = earliest(next, l.giveUpAt)
		}
	}
	return next, nil
}

// checkStandby takes an off-hook agent's line as answered, once it is clear of their last call.
func (c *call) checkStandby(l *leg) error {
	results, err := c.act(l.id.get(varOffer))
	if err == nil {
		l.answered = results[0] == unset || results[0] == l.offer.ID
		if l.over = gone(results[0]); l.over {
			l.cause = "SUBSCRIBER_ABSENT"
		}
	}
	return err
}

// settle notes what became of a ring, for the next report.
func (c *call) settle(l *leg, ring routing.Ring) {
	c.legs = slices.DeleteFunc(c.legs, func(open *leg) bool { return open == l })
	if ring != routing.Answered && l.offer.Standby == "" {
		c.unwatch = append(c.unwatch,
			command.Filter{Delete: true, EventHeader: "Unique-ID", FilterValue: escape(l.offer.ID)},
			command.Filter{Delete: true, EventHeader: "Job-UUID", FilterValue: escape(l.offer.ID)})
	}
	var legs []routing.Leg
	for i, reported := range c.state.Legs {
		if reported.Offer.ID == l.offer.ID {
			reported = routing.Leg{Offer: *l.offer, Ring: ring, At: c.tenant.Now()}
		} else if reported.Ring != "" && reported.Ring != routing.Answered && len(c.state.Legs)-i > settledKept {
			continue
		}
		legs = append(legs, reported)
	}
	c.state.Legs = legs
	c.node.rings.WithLabelValues(string(ring)).Inc()
	c.span("ring", l.began, "agent", l.offer.Agent, "offer", l.offer.ID, "result", string(ring), "cause", l.cause)
	c.log.Info("rang", zap.String("agent", l.offer.Agent), zap.String("result", string(ring)), zap.String("cause", l.cause))
}

// stopRinging ends the rings that are open, which the switch leaves ringing when the caller is answered or goes.
func (c *call) stopRinging() error {
	for again, tries := (time.Time{}), 0; ; {
		var cancels string
		for _, l := range slices.Clone(c.legs) {
			if l.over || l.offer.Standby != "" || tries == stopTries {
				c.settle(l, routing.Cancelled)
			} else {
				cancels += cancelRing(l.offer)
			}
		}
		if cancels == "" {
			return nil
		}
		if !time.Now().Before(again) {
			if _, err := c.conn.eval(cancels); err != nil {
				return err
			}
			again, tries = time.Now().Add(stopInterval), tries+1
		}
		if _, err := c.receive(context.Background(), again); err != nil {
			return err
		}
	}
}

// earliest passes over those of the others that are zero.
func earliest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if !other.IsZero() && other.Before(first) {
			first = other
		}
	}
	return first
}
