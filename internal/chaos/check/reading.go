package check

import (
	"maps"
	"slices"
	"time"
)

// A reading is what the phones make of one call, and how much more or less
// may be true, since they listen only now and then, and a fault can hide a step.
type reading struct {
	tenant           string
	seen, more, less Tally
}

func (r reading) add(to Tally, of string, names ...string) {
	for _, name := range names {
		to[Figure{r.tenant, of, name}]++
	}
}

// read uses the phones alone, except to know whether a call that heard nothing reached a node.
func (c *checker) read(s *story) reading {
	r := reading{s.Tenant, Tally{}, Tally{}, Tally{}}
	if s.unreached {
		return r
	}
	r.add(r.seen, "", Called)
	for _, ring := range s.everyRing() {
		r.add(r.seen, ring.Agent, Rung)
		if s.talked(ring) {
			r.add(r.seen, ring.Agent, Handled)
		} else if s.mayHaveTalked(ring) {
			r.add(r.more, ring.Agent, Handled)
		}
	}
	if s.Chose > 0 {
		c.readVisit(r, s, s.Queue, 0, s.rings)
	}
	switch t := s.Transfer; {
	case t == nil || s.talk == nil:
	case !t.Attended:
		c.readVisit(r, s, t.Queue, t.Asked, s.later)
	default:
		c.readReturn(r, s)
	}
	return r
}

// readReturn reads the stay in their own queue of a caller whose agent left before a colleague had them.
// The colleague's phone may begin to ring only after that, so the time of a ring does not show what it is for.
func (c *checker) readReturn(r reading, s *story) {
	var rings []*Ring
	for _, ring := range s.later {
		if ring.Began >= s.talk.Ended && c.Agents[ring.Agent].mayTake(s.Call) {
			rings = append(rings, ring)
		} else if s.servedBy(ring) {
			return
		}
	}
	before := maps.Clone(r.seen)
	c.readVisit(r, s, s.Queue, s.talk.Ended, rings)
	if len(rings) == 1 && slices.Contains(c.Agents[rings[0].Agent].Queues, s.Transfer.Queue) { // They serve both queues.
		for f, count := range r.seen {
			r.less[f] = max(r.less[f], count-before[f])
		}
	}
}

// readVisit reads a stay in a queue that may have begun after a time, and had these rings.
func (c *checker) readVisit(r reading, s *story, queue string, after time.Duration, rings []*Ring) {
	if slices.ContainsFunc(rings, s.servedBy) {
		r.add(r.seen, queue, Offered, Answered)
		return
	}
	pickedUp := slices.ContainsFunc(rings, s.mayHaveTalked)
	if pickedUp {
		r.add(r.more, queue, Answered)
	}
	held := slices.ContainsFunc(s.Heard, func(h Heard) bool { return h.Sound == Music && h.At > after })
	hungUp := s.EndedBy == ByPhone && s.first(Confirmation) == 0
	if !held && len(rings) == 0 || after > 0 && s.first(Voice) > 0 && s.heardLast(&s.talk.Leg) {
		if r.add(r.more, queue, Offered); hungUp {
			r.add(r.more, queue, Abandoned)
		}
		return
	}
	r.add(r.seen, queue, Offered)
	if after > 0 && len(rings) == 0 { // A hold has the same music as a queue.
		r.add(r.less, queue, Offered)
	}
	if hungUp {
		r.add(r.seen, queue, Abandoned)
		if pickedUp || s.Pressed > 0 || c.crash(s) != nil || after > 0 && len(rings) == 0 {
			r.add(r.less, queue, Abandoned)
		}
	}
}

// hears reports whether either of two legs heard the other.
func hears(a, b *Leg) bool {
	return slices.ContainsFunc(slices.Concat(a.Heard, b.Heard), func(h Heard) bool { return h.Sound == Voice && (h.Far == a.ID || h.Far == b.ID) })
}

func (s *story) servedBy(r *Ring) bool { return hears(&s.Leg, &r.Leg) }

// talked reports whether an agent was joined to the caller, a colleague or a customer who was called back.
func (s *story) talked(r *Ring) bool {
	return r.first(Voice) > 0 || s.servedBy(r) ||
		slices.ContainsFunc(slices.Concat(s.everyRing(), s.Returns), func(other *Ring) bool { return other != r && hears(&other.Leg, &r.Leg) })
}

// mayHaveTalked reports whether an agent picked up while there was somebody to be joined to.
func (s *story) mayHaveTalked(r *Ring) bool {
	return r.Answered > 0 && (r.Answered <= s.Ended+slack ||
		slices.ContainsFunc(s.Returns, func(back *Ring) bool { return r.Answered <= back.Answered && back.Answered <= r.Ended+slack }))
}
