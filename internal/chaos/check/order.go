package check

import (
	"cmp"
	"slices"
	"time"
)

type span struct{ from, to time.Duration }

// A decision is the choice of a caller for an agent whose phone then rang. It was made within its span.
type decision struct {
	span
	agent  string
	caller *story
}

// checkOrder finds each caller who was passed over: an agent who could take them
// was rung for a clearly younger caller, chosen while they were holding, with no
// phone ringing for them and no offer open.
//
// Age is the phones' alone: one caller heard the music before the other had
// dialled, or pressed a key. Kafka only dates the choices and the open offers.
// Where it cannot, each gets the grace period, stretched over any fault that it touches.
func (c *checker) checkOrder() {
	var decisions []decision
	busy := map[*story][]span{}
	for _, s := range c.stories {
		offers := s.offersOfRings()
		for _, r := range s.rings {
			made := span{c.earliest(r.Began), r.Began}
			if offer, found := offers[r]; found {
				made = span{offer.At, offer.At}
			} else {
				busy[s] = append(busy[s], span{made.from, c.latest(r.Ended)})
			}
			decisions = append(decisions, decision{made, r.Agent, s})
		}
	}
	slices.SortFunc(decisions, func(a, b decision) int { return cmp.Compare(a.from, b.from) })
	for _, s := range c.stories {
		if s.first(Music) > 0 {
			c.checkTurn(s, append(busy[s], c.openOffers(s)...), decisions)
		}
	}
}

func (c *checker) checkTurn(s *story, busy []span, decisions []decision) {
	music := s.first(Music)
	from, to := c.latest(music), cmp.Or(s.Pressed, s.talkAt, s.Ended)
	if s.talk != nil {
		to = min(to, s.talkAt)
	}
	if queued, found := s.step("queued"); found {
		from = min(from, c.known(queued))
	}
	if s.EndedBy == ByCrash && c.crash(s) != nil {
		to = min(to, c.crash(s).Start)
	}
	i, _ := slices.BinarySearchFunc(decisions, from+slack, func(d decision, at time.Duration) int { return cmp.Compare(d.from, at) })
	for ; i < len(decisions) && decisions[i].from < to; i++ {
		d := decisions[i]
		if d.caller == s || d.to+slack >= to || !c.Agents[d.agent].mayTake(s.Call) ||
			slices.ContainsFunc(busy, func(b span) bool { return b.from <= d.to+slack && d.from <= b.to+slack }) {
			continue
		}
		if c.Contested++; music+slack < d.caller.Chose {
			c.fail(Reordered, d.to, s.Number, "%s was rung for %s, who came %s later", d.agent, d.caller.Number, (d.caller.Chose - music).Round(time.Millisecond))
			return
		}
	}
}

// openOffers returns the spans from each offer until the store surely knew of its miss.
func (c *checker) openOffers(s *story) (open []span) {
	for i, e := range s.events {
		if e.Step != "offered" {
			continue
		}
		until := s.Ended
		if next := slices.IndexFunc(s.events[i+1:], func(later Event) bool { return s.closes(e, later) }); next >= 0 {
			until = c.known(s.events[i+1+next])
		}
		open = append(open, span{e.At, until})
	}
	return open
}

// known returns a time by which the store had an event.
func (c *checker) known(e Event) time.Duration {
	if e.Seen > 0 {
		return min(e.Seen, c.latest(e.At))
	}
	return c.latest(e.At)
}

// latest returns a time by which the store knew of what happened at a phone.
func (c *checker) latest(at time.Duration) time.Duration {
	end := at
	for _, f := range c.Faults {
		if !f.Kind.Harmless && f.Start <= at+grace {
			end = max(end, f.End)
		}
	}
	return end + grace
}

// earliest returns a time before which the store had not decided on what happened at a phone.
func (c *checker) earliest(at time.Duration) time.Duration {
	if f := c.during(at-grace, at, func(f *Fault) bool { return !f.Kind.Harmless }); f != nil {
		at = f.Start
	}
	return at - grace
}
