package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Features is what sets a call apart from a plain one. A call has at most one.
type Features struct {
	// RingAll says that the caller's queue rings every free agent at once.
	RingAll bool
	// Transfer is what the first agent asked for, if anything.
	Transfer *Transfer
	// Pressed is when the caller first pressed the callback key.
	Pressed time.Duration
	// Returns are the legs that then rang the caller's own phone, in order.
	Returns []*Ring
}

// Traffic counts the calls of each kind.
type Traffic struct {
	// RingAll counts the callers of such a queue, and Raced those who were answered while another phone rang.
	RingAll, Raced int
	// Blind, HandedOver and TakenBack count the transfers that were asked for, by whom the caller heard next.
	Transfers, Blind, HandedOver, TakenBack int
	// Forgotten counts the transfers that were accepted, and lost in a marked gap.
	Forgotten int
	// Retried counts the customers who were rung more than once.
	Promised, Reached, Retried int
}

func (t Traffic) rows() [][]any {
	return [][]any{
		{"ring-all calls", t.RingAll},
		{"  answered while another phone rang", t.Raced},
		{"transfers asked for", t.Transfers},
		{"  blind, and answered", t.Blind},
		{"  attended, and handed over", t.HandedOver},
		{"  attended, and taken back", t.TakenBack},
		{"  accepted, and lost in a marked gap", t.Forgotten},
		{"callbacks confirmed", t.Promised},
		{"  customers reached", t.Reached},
		{"  customers rung more than once", t.Retried},
	}
}

// plain reports whether the call can have only one visit and one conversation.
func (s *story) plain() bool { return s.Transfer == nil && s.Pressed == 0 }

// follows reports whether a ring may be the result of a transfer or a callback.
func (s *story) follows(r *Ring) bool {
	if s.Transfer != nil {
		return r.Began > s.Transfer.Asked
	}
	return s.Pressed > 0 && r.Began > s.Pressed && s.first(Voice) == 0
}

func (s *story) everyRing() []*Ring { return slices.Concat(s.rings, s.later) }

// checkFeatures stands in for the checks of a plain call.
func (c *checker) checkFeatures(s *story) {
	if s.Transfer != nil {
		c.checkTransfer(s)
	} else {
		c.checkCallback(s)
	}
	for i, r := range s.later {
		if slices.ContainsFunc(s.everyRing()[:len(s.rings)+i], func(other *Ring) bool { return r.Began < other.Ended && !s.consults(other) }) {
			c.fail(DoubleBooked, r.Began, s.Number, "%s was rung though another agent had the caller", r.Agent)
		}
	}
	if c.WithEvents {
		c.checkVisits(s)
	}
}

// voice returns the ring that a leg heard, or nil.
func (s *story) voice(h Heard) *Ring {
	for _, r := range s.everyRing() {
		if h.Sound == Voice && h.Far == r.ID {
			return r
		}
	}
	return nil
}

// heardLast reports whether the last thing that a leg heard, but for silence, was another leg.
func (l *Leg) heardLast(other *Leg) bool {
	for _, h := range slices.Backward(l.Heard) {
		if h.Sound != Silence {
			return h.Sound == Voice && h.Far == other.ID
		}
	}
	return false
}

// checkParting wants a reason for the end of a caller's leg: they hung up, or the agent who was talking to them did.
func (c *checker) checkParting(s *story, caller *Leg, crashed bool) {
	hungUp := func(r *Ring) bool {
		return r.EndedBy == ByPhone && r.heardLast(caller) && r.Ended <= caller.Ended+slack
	}
	switch {
	case caller.EndedBy == ByCrash && !crashed:
		c.fail(Dropped, caller.Ended, s.Number, "lost, though their switch did not crash")
	case caller.EndedBy == BySwitch && !slices.ContainsFunc(s.everyRing(), hungUp):
		c.fail(Dropped, caller.Ended, s.Number, "the switch hung up on them")
	}
}

// hungUpOn reports whether an agent picked up, and the switch ended their leg before the caller's.
func hungUpOn(r *Ring, caller *Leg) bool {
	margin := slack
	if r.heardLast(caller) {
		margin = grace
	}
	return r.Answered > 0 && r.EndedBy == BySwitch && (caller.Ended > r.Ended+margin || caller.EndedBy == Nobody)
}

func (c *checker) failHungUpOn(s *story, r *Ring) {
	if r.first(Voice) == 0 && c.during(r.Answered, r.Ended, func(f *Fault) bool { return f.Kind.NoNodes }) != nil {
		c.InVain++
		return
	}
	c.fail(Dropped, r.Ended, s.Number, "%s picked up, and the switch hung up on them while the caller stayed", r.Agent)
}

type visit struct {
	callback bool
	number   int
}

// checkVisits wants one ending of each visit, whatever was lost; and outside a gap, its arrival first and an offer for each ring.
func (c *checker) checkVisits(s *story) {
	visits, whole := map[visit][]Event{}, *s
	whole.rings = s.everyRing()
	// A callback has a key of its own, and Kafka keeps no order between keys.
	whole.events = slices.SortedStableFunc(slices.Values(s.events), func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	for _, e := range s.events {
		v := visit{e.Callback, e.Visit}
		visits[v] = append(visits[v], e)
	}
	if whole.Call = new(*s.Call); len(s.later) > 0 {
		whole.Ended = max(s.Ended, s.later[len(s.later)-1].Ended)
	}
	var wrongSteps string
	var last Event
	for _, v := range slices.SortedFunc(maps.Keys(visits), func(a, b visit) int { return cmp.Compare(a.number, b.number) }) {
		events := visits[v]
		endings := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Step != "ended" })
		if len(endings) != 1 {
			c.fail(EventsMissing, s.Ended, s.Number, "visit %d has %d endings", v.number, len(endings))
			return
		}
		if last = endings[0]; last.Outcome == "lost" && c.during(s.Began, whole.Ended+grace, isCrash) == nil {
			c.fail(EventsMissing, last.At, s.Number, "visit %d ended as lost, which the phones deny", v.number)
			return
		}
		if events[0].Step != "arrived" || events[len(events)-1].Step != "ended" {
			wrongSteps = fmt.Sprintf("visit %d runs from %s to %s", v.number, events[0].Step, events[len(events)-1].Step)
		}
	}
	switch {
	case len(visits) == 0:
		c.fail(EventsMissing, s.Ended, s.Number, "0 endings")
		return
	case s.Transfer != nil && last.At < s.Ended-grace:
		wrongSteps = "its last visit ended while the caller was on the line"
	case len(whole.offersOfRings()) < len(whole.rings):
		wrongSteps = "a phone rang with no offer"
	}
	for _, r := range whole.rings {
		if r.first(Voice) > 0 && !slices.ContainsFunc(s.events, func(e Event) bool { return e.Agent == r.Agent && (e.Step == "answered" || e.Step == "joined") }) {
			wrongSteps = r.Agent + " talked, and never answered"
		}
	}
	switch {
	case wrongSteps == "":
	case c.unwitnessed(&whole) || c.inFork(&whole):
		c.InGap, s.inGap = c.InGap+1, true
	default:
		c.fail(EventsMissing, s.Ended, s.Number, "%s", wrongSteps)
	}
}

func isCrash(f *Fault) bool { return f.Kind.Crash }

// explainFeatures adds to Explain.
func (c *Call) explainFeatures(add func(at time.Duration, format string, args ...any)) {
	add(c.Pressed, "presses the callback key")
	for _, r := range c.Returns {
		add(r.Began, "their own phone rings")
		add(r.Answered, "they pick up")
		add(r.first(Voice), "they hear a voice")
		add(r.Ended, "that leg ends, by %q", r.EndedBy)
	}
	if t := c.Transfer; t != nil {
		add(t.Asked, "the agent asks for a transfer to %s (attended: %t)", t.Queue, t.Attended)
		add(t.Completed, "the agent completes it")
		add(t.Cancelled, "the agent cancels it")
		add(t.Accepted, "REST accepts that")
		add(t.GaveUp, "the agent gives up on it")
	}
}
