package check

import (
	"fmt"
	"slices"
	"time"
)

// Phases names the cells of Row.Callers.
var Phases = [...]string{"menu", "holding", "ringing", "talking"}

const (
	inMenu = iota
	holding
	ringing
	talking
)

// Recovery holds the longest waits that a fault caused. Zero means that there was none to measure.
type Recovery struct {
	// Control lasts until a holding caller has a working node again.
	Control time.Duration
	// Freed lasts from the end of a conversation on the faulty node or switch until its agent is rung again.
	Freed time.Duration
	// Dispatch is how long any other agent sat idle after a conversation, while the caller whom they got next was holding.
	Dispatch time.Duration
}

// A Row sums up the faults of one kind.
type Row struct {
	Kind  *Kind
	Count int
	// Callers counts those whom the faults hit, by phase.
	Callers [len(Phases)]int
	// Timed counts the faults that no harmful one overlapped. Only those go into Worst.
	Timed int
	Worst Recovery
}

// A lull is a time when an agent who had finished a conversation could have been rung, and was not.
type lull struct {
	span
	after, next *story
}

func (c *checker) measure() {
	lulls := c.lulls()
	for _, f := range c.Faults {
		i := slices.IndexFunc(c.Rows, func(row *Row) bool { return row.Kind == f.Kind })
		if i < 0 {
			i, c.Rows = len(c.Rows), append(c.Rows, &Row{Kind: f.Kind})
		}
		row := c.Rows[i]
		row.Count++
		from, timed := f.Start, c.during(f.Start, f.End, func(other *Fault) bool { return other != f && !other.Kind.Harmless }) == nil
		if f.Kind.Outage {
			from = f.End
		}
		for _, s := range c.stories {
			phase, up := s.phaseAt(f.Start)
			if !up || !f.hits(s.Call) {
				continue
			}
			if row.Callers[phase]++; timed && phase == holding && (f.Kind.NoNodes || f.Kind.Goals.Control > 0) {
				c.noteWait(&row.Worst.Control, f.Kind.Goals.Control, span{from, s.regained(f)}, s)
			}
		}
		if timed {
			row.Timed++
			c.noteLulls(&row.Worst, f, from, lulls)
		}
	}
}

func (c *checker) noteLulls(worst *Recovery, f *Fault, from time.Duration, lulls []lull) {
	for _, l := range lulls {
		wait := span{max(l.from, from), min(l.to, f.Settled)}
		if phase, up := l.after.phaseAt(f.Start); up && phase == talking && f.Victims[l.after.Number] {
			c.noteWait(&worst.Freed, f.Kind.Goals.Freed, wait, l.after)
		} else {
			c.noteWait(&worst.Dispatch, f.Kind.Goals.Dispatch, wait, l.next)
		}
	}
}

func (c *checker) noteWait(worst *time.Duration, goal time.Duration, wait span, s *story) {
	took := wait.to - wait.from
	if *worst = max(*worst, took); goal > 0 && took > goal {
		c.Late = append(c.Late, Finding{wait.to, s.Number, fmt.Sprintf("%s where the goal is %s", took.Round(time.Millisecond), goal)})
	}
}

func (s *story) phaseAt(at time.Duration) (phase int, up bool) {
	heard := func(sound Sound) bool { return s.first(sound) > 0 && s.first(sound) <= at }
	switch {
	case at < s.Began || s.Ended < at:
		return 0, false
	case s.talk != nil && s.talkAt <= at:
		return talking, true
	case slices.ContainsFunc(s.rings, func(r *Ring) bool { return r.Began <= at && at <= r.Ended }):
		return ringing, true
	case heard(Music):
		return holding, true
	}
	return inMenu, heard(Prompt)
}

// regained returns the first sign that a node has the caller: an event that says
// so, a ring, or the music after the dialplan's tone. A caller who left first gives their leaving.
func (s *story) regained(f *Fault) time.Duration {
	at := s.Ended
	sign := func(when time.Duration) {
		if when > f.Start+slack {
			at = min(at, when)
		}
	}
	for _, e := range s.events {
		if e.Step == "resumed" && e.At >= f.Start {
			at = min(at, e.At)
		}
	}
	for _, r := range s.rings {
		sign(r.Began)
	}
	sign(s.talkAt)
	for i, h := range s.Heard {
		if h.Sound == Music && slices.ContainsFunc(s.Heard[:i], func(before Heard) bool { return before.Sound == Tone && before.At > f.Start }) {
			sign(h.At)
		}
	}
	return at
}

func (c *checker) lulls() (lulls []lull) {
	for _, rings := range c.byAgent {
		for i := 1; i < len(rings); i++ {
			last, next := rings[i-1], rings[i]
			after, caller := c.byNumber[last.Shown], c.byNumber[next.Shown]
			if after == nil || caller == nil || after.talk != last || caller.first(Music) == 0 || caller.follows(next) {
				continue
			}
			from := max(last.Ended, caller.first(Music))
			if n := slices.Index(caller.rings, next); n > 0 {
				from = max(from, caller.rings[n-1].Ended)
			}
			lulls = append(lulls, lull{span{from, next.Began}, after, caller})
		}
	}
	return lulls
}
