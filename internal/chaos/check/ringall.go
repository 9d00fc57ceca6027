package check

import (
	"regexp"
	"slices"
)

// wholeRingAll is wholeCall where several offers are open at once. Those that lose are missed after the answer.
var wholeRingAll = regexp.MustCompile(`^arrived (queued (offered (offered |missed )*(answered (offered |missed )*)?)?)?ended $`)

func (s *story) grammar() *regexp.Regexp {
	if s.RingAll {
		return wholeRingAll
	}
	return wholeCall
}

// amongOffers reports whether an event of a ring-all call names any offer made before it.
func (s *story) amongOffers(i int) bool {
	return s.RingAll && slices.ContainsFunc(s.events[:i], func(e Event) bool { return e.Step == "offered" && e.Offer == s.events[i].Offer })
}

// closes reports whether a later event shows that an offer is over.
func (s *story) closes(offer, later Event) bool {
	if s.RingAll {
		return later.Step == "missed" && later.Offer == offer.Offer
	}
	return later.Step == "missed" || later.Step == "offered"
}

// lost reports whether a ring was still up when the winner of a ring-all call picked up.
func (s *story) lost(r *Ring) bool {
	return s.RingAll && s.talk != nil && r != s.talk && r.Ended >= s.talk.Answered
}

// checkLosers wants the other phones to stop once one has won. That there is only one winner is checkCrossed's concern.
func (c *checker) checkLosers(s *story) {
	if !s.RingAll {
		return
	}
	if c.RingAll++; slices.ContainsFunc(s.rings, s.lost) {
		c.Raced++
	}
	for _, r := range s.rings {
		switch {
		case !s.lost(r):
		case r.Began > s.talkAt+grace:
			c.fail(DoubleBooked, r.Began, s.Number, "%s was rung though another agent had the caller", r.Agent)
		case r.Ended > c.latest(s.talkAt):
			c.fail(Stuck, r.Ended, s.Number, "%s's phone was not released when %s won", r.Agent, s.talk.Agent)
		}
	}
}
