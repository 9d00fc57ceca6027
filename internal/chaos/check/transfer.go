package check

import (
	"slices"
	"time"
)

// A Transfer is what an agent asked of REST. Each request is dated before it was sent, and may have failed.
type Transfer struct {
	// Queue is where the caller is sent, or with Attended the one that chooses whom to consult.
	Queue    string
	Attended bool
	// An attended transfer is either Completed or Cancelled.
	Asked, Completed, Cancelled time.Duration
	// Accepted is when REST agreed to the last step.
	Accepted time.Duration
	// GaveUp is when the agent, seeing no result, took the caller back.
	GaveUp time.Duration
}

// consults reports whether a ring is that of an agent who stays on the line while a colleague is rung.
func (s *story) consults(r *Ring) bool {
	return s.Transfer != nil && s.Transfer.Attended && r == s.talk
}

// checkTransfer follows a caller beyond their first agent, s.talk.
func (c *checker) checkTransfer(s *story) {
	t := s.Transfer
	if c.Transfers++; s.talk == nil {
		c.fail(Crossed, t.Asked, s.Number, "transferred by an agent who never heard them")
		return
	}
	c.checkParting(s, &s.Leg, c.crash(s) != nil)
	c.checkTransferVoices(s)
	for _, r := range s.everyRing() {
		a, later := c.Agents[r.Agent], s.follows(r)
		sent := a.mayTake(&Call{Tenant: s.Tenant, Queue: t.Queue})
		// A caller whom both agents of a consultation have left goes back to their own queue.
		returned := t.Attended && r.Began >= s.talk.Ended && a.mayTake(s.Call)
		switch {
		case later && !sent && !returned, !later && !a.mayTake(s.Call):
			c.fail(Crossed, r.Began, s.Number, "%s was rung, who does not serve the queue that they were in", r.Agent)
		case r.Began > s.Ended+grace:
			c.fail(Crossed, r.Began, s.Number, "%s was rung long after they had gone", r.Agent)
		}
		dismissed := r == s.talk && (!t.Attended || t.Completed > 0) || later && t.Cancelled > 0 && t.Cancelled <= r.Ended && r.Began < s.talk.Ended
		if hungUpOn(r, &s.Leg) && !dismissed {
			c.failHungUpOn(s, r)
		}
	}
	switch {
	case t.GaveUp == 0 || !c.calm(max(t.Asked, t.Accepted), t.GaveUp):
	case c.inFork(s):
		c.Forgotten++
	default:
		c.fail(Stuck, t.GaveUp, s.Number, "%s's transfer was never carried out", s.talk.Agent)
	}
}

// calm reports whether a span has a stretch with no harmful fault, long enough for a worker to take over and then act.
func (c *checker) calm(from, to time.Duration) bool {
	for _, f := range c.Faults {
		if !f.Kind.Harmless && f.Start < from+2*grace {
			from = max(from, f.End)
		}
	}
	return from+2*grace <= to
}

// checkTransferVoices lets the caller hear another agent only once the first has let them go, and only a consultation join two agents.
func (c *checker) checkTransferVoices(s *story) {
	t, next := s.Transfer, (*Ring)(nil)
	var parted bool
	for _, h := range s.Heard {
		r := s.voice(h)
		switch {
		case h.Sound != Voice:
			if h.Sound == Silence || h.At < s.talkAt {
				continue
			}
			if parted = true; h.At < t.Asked || next != nil && next != s.talk {
				c.fail(Dropped, h.At, s.Number, "taken out of their conversation")
			}
		case r == nil, r != s.talk && (!s.follows(r) || s.talk.Ended > h.At+grace || t.Cancelled > 0 && s.talk.EndedBy != ByPhone):
			c.fail(Crossed, h.At, s.Number, "heard an agent to whom they were not transferred")
		case parted || r != s.talk:
			next = r
		}
	}
	for _, r := range s.everyRing() {
		if i := slices.IndexFunc(r.Heard, func(h Heard) bool {
			far := s.voice(h)
			return h.Sound == Voice && h.Far != s.ID && (far == nil || !s.consults(r) && !s.consults(far))
		}); i >= 0 {
			c.fail(Crossed, r.Heard[i].At, s.Number, "%s was rung for them, and joined another conversation", r.Agent)
		}
	}
	switch {
	case next == nil:
	case next == s.talk:
		c.TakenBack++
	case t.Attended:
		c.HandedOver++
	default:
		c.Blind++
	}
}
