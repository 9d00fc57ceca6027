package check

import "slices"

// checkCallback follows a caller who pressed the callback key. Until they hear
// the confirmation they are owed nothing, but may be called back all the same.
func (c *checker) checkCallback(s *story) {
	promised := s.first(Confirmation)
	if promised == 0 || s.talk != nil {
		c.checkDropped(s)
	}
	c.checkCrossed(s)
	var reached *Ring
	for _, back := range s.Returns {
		switch {
		case s.talk != nil, reached != nil:
			c.fail(DoubleBooked, back.Began, s.Number, "called back, though they had been served or reached")
		case !slices.ContainsFunc(s.later, func(r *Ring) bool { return r.Answered > 0 && r.Answered <= back.Began && back.Began <= r.Ended+grace }):
			c.fail(Crossed, back.Began, s.Number, "called back before an agent had picked up")
		}
		// A crash before any word leaves the customer still owed their call.
		if back.Answered > 0 && (back.EndedBy != ByCrash || back.first(Voice) > 0) {
			reached = back
		}
		c.checkReturn(s, back)
	}
	for _, r := range s.later {
		c.checkCallbackAgent(s, r, reached)
	}
	if promised == 0 {
		return
	}
	if c.Promised++; len(s.Returns) > 1 {
		c.Retried++
	}
	switch {
	case reached != nil:
		c.Reached++
	case s.talk != nil, slices.ContainsFunc(s.Returns, func(back *Ring) bool { return back.Answered > 0 }):
	default:
		c.fail(Dropped, promised, s.Number, "promised a callback, and never reached")
	}
}

// checkReturn judges one call to the customer.
func (c *checker) checkReturn(s *story, back *Ring) {
	if back.EndedBy == Nobody {
		c.fail(Stuck, back.Ended, s.Number, "their callback outlived the run")
	}
	if back.Answered > 0 {
		c.checkParting(s, &back.Leg, c.during(back.Began-grace, back.Ended+grace, isCrash) != nil)
	}
	var agent *Ring
	for _, h := range back.Heard {
		switch r := s.voice(h); {
		case h.Sound == Voice && (r == nil || agent != nil && r != agent):
			c.fail(Crossed, h.At, s.Number, "heard a second agent, or one who was not rung for them")
		case h.Sound == Voice:
			agent = r
		case h.Sound != Silence && agent != nil:
			c.fail(Dropped, h.At, s.Number, "taken out of their conversation with %s", agent.Agent)
		}
	}
}

func (c *checker) checkCallbackAgent(s *story, r, reached *Ring) {
	if !c.Agents[r.Agent].mayTake(s.Call) {
		c.fail(Crossed, r.Began, s.Number, "%s was rung, who does not serve %s of %s", r.Agent, s.Queue, s.Tenant)
	}
	if reached != nil && r.Began > reached.Answered && (r.Began > reached.Ended+grace || reached.first(Voice) > 0 && r.Began > reached.first(Voice)) {
		c.fail(DoubleBooked, r.Began, s.Number, "%s was rung for a callback that had been made", r.Agent)
	}
	for _, h := range r.Heard {
		if h.Sound == Voice && h.Far != s.ID && !slices.ContainsFunc(s.Returns, func(back *Ring) bool { return back.ID == h.Far }) {
			c.fail(Crossed, h.At, s.Number, "%s was rung for them, and joined another conversation", r.Agent)
		}
	}
	// The key stops a ring for the caller's own leg, and a customer who does not answer ends the agent's wait.
	released := r.Began <= s.Ended+grace || slices.ContainsFunc(s.Returns, func(back *Ring) bool {
		return r.Answered <= back.Began && back.Began <= r.Ended+slack && !hungUpOn(r, &back.Leg)
	})
	if r.Answered > 0 && r.EndedBy == BySwitch && !released {
		c.fail(Dropped, r.Ended, s.Number, "%s picked up for the callback, and the switch hung up on them", r.Agent)
	}
}

// stoppedByKey reports whether a ring ended as the caller asked for a callback.
func (s *story) stoppedByKey(r *Ring) bool {
	return s.Pressed > 0 && r != s.talk && r.Ended >= s.Pressed
}
