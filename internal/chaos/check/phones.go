package check

import (
	"slices"
	"time"
)

// longestSilence is well past the ten seconds that a caller may spend with a frozen node.
const longestSilence = 15 * time.Second

// checkDropped finds a call that ended, or a conversation that was cut, without
// either person hanging up; and an agent who picked up and was hung up on.
func (c *checker) checkDropped(s *story) {
	cut := slices.IndexFunc(s.Heard, func(h Heard) bool {
		return s.talk != nil && s.first(Voice) > 0 && h.At > s.first(Voice) && h.Sound != Voice && h.Sound != Silence
	})
	switch {
	case s.EndedBy == ByCrash && c.crash(s) == nil:
		c.fail(Dropped, s.Ended, s.Number, "lost, though their switch did not crash")
	case s.EndedBy == BySwitch && (s.talk == nil || s.talk.EndedBy != ByPhone):
		c.fail(Dropped, s.Ended, s.Number, "the switch hung up on them")
	case cut >= 0:
		c.fail(Dropped, s.Heard[cut].At, s.Number, "taken out of their conversation with %s", s.talk.Agent)
	default:
		for _, r := range s.rings {
			if s.lost(r) || s.stoppedByKey(r) || r.Answered == 0 || r.EndedBy != BySwitch || s.Up <= r.Ended {
				continue
			}
			if r != s.talk && c.during(r.Answered, r.Ended, func(f *Fault) bool { return f.Kind.NoNodes }) != nil {
				c.InVain++
			} else {
				c.fail(Dropped, r.Ended, s.Number, "%s picked up, and the switch hung up on them while the caller stayed", r.Agent)
			}
		}
	}
}

// checkCrossed finds anybody who heard the wrong person, and an agent who was rung for a caller not theirs to take.
func (c *checker) checkCrossed(s *story) {
	for _, h := range s.Heard {
		if h.Sound == Voice && (s.talk == nil || h.Far != s.talk.ID) {
			c.fail(Crossed, h.At, s.Number, "heard a second agent, or one who was not rung for them")
		}
	}
	for _, r := range s.rings {
		if !c.Agents[r.Agent].mayTake(s.Call) {
			c.fail(Crossed, r.Began, s.Number, "%s was rung, who does not serve %s of %s", r.Agent, s.Queue, s.Tenant)
		}
		if r.Began > s.Ended+grace {
			c.fail(Crossed, r.Began, s.Number, "%s was rung long after they had gone", r.Agent)
		}
		for _, h := range r.Heard {
			if h.Sound == Voice && (h.Far != s.ID || r != s.talk) {
				c.fail(Crossed, h.At, s.Number, "%s was rung for them, and joined another conversation", r.Agent)
			}
		}
	}
}

// checkBookings finds a phone that rang while it had a call, and a caller for whom two phones were in use at once.
func (c *checker) checkBookings() {
	latest, callerUntil := map[string]*Ring{}, map[string]time.Duration{}
	for _, r := range c.History.Rings {
		before := latest[r.Agent]
		switch s := c.byNumber[r.Shown]; {
		case before != nil && r.Began < before.Ended: // The story to tell is that of the call which was let go too soon.
			c.fail(DoubleBooked, r.Began, before.Shown, "%s was rung for %s during this call", r.Agent, r.Shown)
		case s != nil && (s.RingAll || s.follows(r)): // These have rules of their own.
		case r.Began < callerUntil[r.Shown], s != nil && s.talk != nil && r.Began > s.talkAt:
			c.fail(DoubleBooked, r.Began, r.Shown, "%s was rung though another agent had the caller", r.Agent)
		}
		if callerUntil[r.Shown] = max(callerUntil[r.Shown], r.Ended); before == nil || r.Ended > before.Ended {
			latest[r.Agent] = r
		}
	}
}

// checkStuck finds a leg that was still up when the run gave up, and a caller who was left in silence.
func (c *checker) checkStuck(s *story) {
	if s.EndedBy == Nobody {
		c.fail(Stuck, s.Ended, s.Number, "never served")
		return
	}
	for _, r := range s.everyRing() {
		if r.EndedBy == Nobody {
			c.fail(Stuck, r.Ended, s.Number, "%s's leg outlived the run", r.Agent)
		}
	}
	last := Heard{At: s.Began}
	for _, h := range append(slices.Clone(s.Heard), Heard{At: s.Ended}) {
		if last.Sound == Silence && h.At-last.At > longestSilence {
			c.fail(Stuck, last.At, s.Number, "heard nothing for %s", (h.At - last.At).Round(time.Second))
			return
		}
		last = h
	}
}
