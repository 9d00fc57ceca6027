package check

import (
	"fmt"
	"slices"
	"time"
)

const (
	// slack covers the error in a process's estimate of the store's clock, and its replica's lag.
	slack = 100 * time.Millisecond
	// grace is how long news may take between a phone and the store, where no event says when it arrived.
	grace = 2 * time.Second
)

// A Column is one way to fail.
type Column string

// The columns.
const (
	Dropped       Column = "dropped"
	Crossed       Column = "crossed"
	DoubleBooked  Column = "double-booked"
	Reordered     Column = "reordered"
	Stuck         Column = "stuck"
	EventsMissing Column = "events missing"
	ReportsDiffer Column = "reports differ"
)

// Columns lists them in the table's order.
var Columns = []Column{Dropped, Crossed, DoubleBooked, Reordered, Stuck, EventsMissing, ReportsDiffer}

// A Finding is one count in a column.
type Finding struct {
	At time.Duration
	// Caller is empty if the finding concerns no one call.
	Caller, What string
}

// A Result is the judgement of a History.
type Result struct {
	Placed, Answered, Abandoned, Crashed, Rings int
	Failures                                    map[Column][]Finding
	// Gaps counts gap events, and InGap the calls with a loss that one of them marks.
	Gaps, InGap int
	// Unreached counts the calls with no events, which ended before any node had spoken to them.
	Unreached int
	// InVain counts the agents who picked up while every node was down, and were not bridged.
	InVain int
	// Contested counts the pairs of callers whose order was checked.
	Contested int
	Traffic
	Chatter
	Agreement
	Rows []*Row
	// Late holds the waits that were longer than their goals. They are no failures, since they depend on the machine.
	Late []Finding
}

// A story is a call and everything else that names it.
type story struct {
	*Call
	rings []*Ring
	// later holds, in place of rings, those that follow a request for a transfer or a callback.
	later []*Ring
	// talk is the first ring that the caller heard, or that heard the caller, from talkAt.
	talk   *Ring
	talkAt time.Duration
	// events holds no repeats.
	events []Event
	// inGap and unreached say that the call is counted in InGap or Unreached.
	inGap, unreached bool
}

type checker struct {
	*History
	Result
	stories  []*story
	byNumber map[string]*story
	byAgent  map[string][]*Ring
	gaps     []Event
	// chatEvents holds each customer's, with no repeats.
	chatEvents map[string][]Event
}

// Check judges a history.
func Check(h *History) Result {
	c := &checker{History: h, byNumber: map[string]*story{}, byAgent: map[string][]*Ring{}, chatEvents: map[string][]Event{}}
	c.Failures = map[Column][]Finding{}
	c.gatherPhones()
	c.gatherEvents()
	for _, s := range c.stories {
		c.count(s)
		c.checkStuck(s)
		if !s.plain() {
			c.checkFeatures(s)
			continue
		}
		c.checkDropped(s)
		c.checkCrossed(s)
		c.checkLosers(s)
		if h.WithEvents {
			c.checkEvents(s)
		}
	}
	c.checkChats()
	c.checkBookings()
	c.checkOrder()
	c.checkForksAreMarked()
	if h.Reports != nil {
		c.checkReports()
	}
	for _, what := range h.Leftovers {
		c.fail(Stuck, 0, "", "%s", what)
	}
	c.measure()
	return c.Result
}

func (c *checker) fail(column Column, at time.Duration, caller, format string, args ...any) {
	c.Failures[column] = append(c.Failures[column], Finding{at, caller, fmt.Sprintf(format, args...)})
}

func (c *checker) gatherPhones() {
	for _, call := range c.Calls {
		s := &story{Call: call}
		c.stories, c.byNumber[call.Number] = append(c.stories, s), s
	}
	for _, r := range c.History.Rings {
		c.byAgent[r.Agent] = append(c.byAgent[r.Agent], r)
		s := c.byNumber[r.Shown]
		if s == nil {
			c.fail(Crossed, r.Began, "", "%s was rung for %q, who never called", r.Agent, r.Shown)
			continue
		}
		if s.follows(r) {
			s.later = append(s.later, r)
			continue
		}
		s.rings = append(s.rings, r)
		for _, h := range slices.Concat(s.Heard, r.Heard) {
			if h.Sound == Voice && (h.Far == r.ID || h.Far == s.ID) && (s.talk == nil || h.At < s.talkAt) {
				s.talk, s.talkAt = r, h.At
			}
		}
	}
}

func (c *checker) gatherEvents() {
	known := map[string]bool{}
	for _, e := range c.Events {
		if known[e.ID] {
			continue
		}
		known[e.ID] = true
		if s := c.byNumber[e.Caller]; e.Step == "gap" {
			c.gaps = append(c.gaps, e)
		} else if e.Chat {
			c.chatEvents[e.Caller] = append(c.chatEvents[e.Caller], e)
		} else if s != nil {
			s.events = append(s.events, e)
		} else {
			c.fail(EventsMissing, e.At, "", "an event tells of %q, who never called", e.Caller)
		}
	}
	c.Gaps = len(c.gaps)
}

func (c *checker) count(s *story) {
	c.Placed++
	c.Result.Rings += len(s.everyRing())
	switch {
	case s.EndedBy == ByCrash:
		c.Crashed++
	case s.talk != nil:
		c.Answered++
	case s.EndedBy == ByPhone && s.first(Confirmation) == 0:
		c.Abandoned++
	}
}

// during returns the first fault that is wanted and touches a span of time, or nil.
func (c *checker) during(from, to time.Duration, wanted func(*Fault) bool) *Fault {
	for _, f := range c.Faults {
		if f.Start <= to && from <= f.End && wanted(f) {
			return f
		}
	}
	return nil
}

// crash returns the crash of the caller's switch that can have ended the call, or hidden its end.
func (c *checker) crash(s *story) *Fault {
	return c.during(s.Began-grace, s.Ended+grace, func(f *Fault) bool { return f.Kind.Crash && f.Switch == s.Switch })
}
