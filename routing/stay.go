package routing

import "time"

// Heed adds what a destination asks for to the call's own skills and priority.
func (c *Call) Heed(to Destination) {
	c.Skills, c.Priority = c.Skills.And(to.Skills), c.Priority+to.Priority
}

// Joining returns the call as it joins a queue. One that comes from another queue starts a new visit, and brings its wait with it.
func (c Call) Joining(queue string, now time.Time) Call {
	if c.Queue != "" {
		c.Visit, c.ArrivedAt, c.Priority, c.Agent = c.Visit+1, now, c.Priority+now.Sub(c.JoinedAt), ""
	}
	c.Queue, c.JoinedAt, c.Priority = queue, now, bounded(c.Priority)
	return c
}

// AtMaxWait returns where a caller goes who has waited too long, or whose queue has been removed.
func (q *Queue) AtMaxWait() Destination {
	return Destination{Sound: q.MaxWaitSound, Transfer: q.MaxWaitTransfer}
}

// A Stay is one caller's time in one queue, as the rules that can end it remember it.
type Stay struct {
	// Admitted callers stay, whatever their class.
	Admitted bool
	// unstaffedSince is when the queue was first seen with nobody at work, or zero.
	unstaffedSince time.Time
}

// Due says where a rule now sends a waiting caller, and why. If none does, the outcome is
// empty, and stays so for the time left unless the queue gains or loses all its staff.
func (s *Stay) Due(q *Queue, call *Call, staffed bool, now time.Time) (to Destination, why Outcome, left time.Duration) {
	waited := now.Sub(call.JoinedAt)
	if waited >= q.MaxWait {
		return q.AtMaxWait(), TimedOut, 0
	}
	if to, diverted := q.Diverts(call.Class); diverted && !s.Admitted { // The lookup answered late.
		return to, Overflowed, 0
	}
	unstaffed := time.Duration(-1)
	switch {
	case staffed:
		s.unstaffedSince = time.Time{}
	case s.unstaffedSince.IsZero():
		s.unstaffedSince, unstaffed = now, 0
	default:
		unstaffed = now.Sub(s.unstaffedSince)
	}
	to, due, left := q.Overflows(waited, unstaffed)
	if due {
		return to, Overflowed, 0
	}
	return to, "", min(left, q.MaxWait-waited)
}
