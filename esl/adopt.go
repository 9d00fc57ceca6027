package esl

import (
	"slices"
	"time"

	"github.com/percipia/eslgo/command"

	"holdfast/routing"
)

// originateTime is how long the switch gets to create a leg that the last owner asked for as it went.
const originateTime = 100 * time.Millisecond

// adoptRings picks up the rings that an earlier owner began. One that has ended unseen is left out, and counts against nobody.
// It takes them all even if the caller has just gone, since they must then be stopped.
func (c *call) adoptRings() error {
	var filters []command.Command
	var questions []string
	for _, open := range c.state.Legs {
		l, own := c.watchLeg(open.Offer)
		c.legs, filters, questions = append(c.legs, l), append(filters, own...), append(questions, l.id.get("current_application"))
	}
	if len(c.legs) == 0 {
		return nil
	}
	results, err := c.actAfter(filters, questions...)
	if err == nil && c.mayBeStarting(results) {
		time.Sleep(originateTime)
		results, err = c.act(questions...)
	}
	// The legs are this node's even if the caller has just gone, since it must then stop them.
	for i, l := range slices.Clone(c.legs[:min(len(c.legs), len(results))]) {
		if l.answered = results[i] == "park" && l.offer.Standby == ""; gone(results[i]) {
			c.legs = slices.DeleteFunc(c.legs, func(open *leg) bool { return open == l })
			c.state.Legs = slices.DeleteFunc(slices.Clone(c.state.Legs), func(o routing.Leg) bool { return o.Offer.ID == l.offer.ID })
		}
	}
	return err
}

// mayBeStarting reports whether a leg that the switch does not have is one that the store still expects.
func (c *call) mayBeStarting(results []string) (expected bool) {
	c.tenant.Peek(func(f *routing.Floor) {
		for i, l := range c.legs {
			a := f.Agent(l.offer.Agent)
			expected = expected || gone(results[i]) && a != nil && a.Offer == l.offer.ID
		}
	})
	return expected
}
