package esl

import (
	"context"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// ownerRepair fences a call's owner without claiming the call.
const ownerRepair = "repair"

// Inspect implements acd.Switches. In a new process it waits until each switch
// has been tried, or every caller would seem stranded and be passed over.
func (s *Switches) Inspect(ctx context.Context, ct *routing.Contact, now time.Time) (routing.Report, error) {
	report, caller := ct.Report(), channel(ct.Channel)
	for _, l := range s.links {
		select {
		case <-l.tried:
		case <-ctx.Done():
			return report, ctx.Err()
		}
	}
	if ct.Switch == "" || !plainID.MatchString(ct.Channel) {
		return report, acd.ErrSwitchUnknown
	}
	results, err := s.eval(ct.Switch, caller.get(varState), caller.get(varBridge), caller.get(varBond), caller.get(varDestination))
	if err != nil {
		return report, err
	}
	partner, bond, destination := channel(results[1]), results[2], results[3]
	if gone(destination) {
		return s.inspectRemains(ct, now)
	}
	state, err := parseState(results[0])
	if err != nil {
		return report, err
	}
	if state.Outcome != "" {
		return state.Report, nil
	}
	// The store may not know of the latest offers, and the agent may have passed the caller on.
	serving, answered := ct.Serving()
	if answered = answered && ct.Visit == state.Visit; answered && bond == unset && isHeld(destination) {
		return report, acd.ErrHeld
	}
	var others []routing.Offer
	for _, l := range state.Legs {
		if legOf(l.Offer) == partner && !answered {
			serving, answered = l.Offer, true
		} else if !answered || l.Offer.ID != serving.ID {
			others = append(others, l.Offer)
		}
	}
	report = state.Report
	switch {
	case answered:
		err = s.inspectConversation(&report, serving, others, now)
	case partner != unset || !state.inside(destination):
		report.Outcome, report.EndedAt = routing.Transferred, now
		_, err = s.stopRings(ct.Switch, others)
	}
	return report, err
}

// inspectRemains ends a contact whose caller has gone, once its agents' legs have too.
func (s *Switches) inspectRemains(ct *routing.Contact, now time.Time) (routing.Report, error) {
	report := ct.Report()
	serving, talking := ct.Serving()
	up, err := s.stopRings(ct.Switch, slices.DeleteFunc(slices.Clone(ct.Offers), func(o routing.Offer) bool { return o.ID == serving.ID }))
	over := !slices.Contains(up, true)
	if err == nil && over && talking {
		up, err = s.serves(ct.Switch, serving)
		over = !slices.Contains(up, true)
	}
	if over {
		report.Outcome, report.EndedAt = routing.Abandoned, now
	}
	return report, err
}

// inspectConversation stops the phones that lost, and ends the contact when the agent's own leg has ended.
func (s *Switches) inspectConversation(report *routing.Report, serving routing.Offer, losers []routing.Offer, now time.Time) error {
	ringing, err := s.stopRings(report.Switch, losers)
	if err != nil {
		return err
	}
	up, err := s.serves(report.Switch, serving)
	if err != nil {
		return err
	}
	report.Legs = []routing.Leg{{Offer: serving, Ring: routing.Answered, At: now}}
	for i, loser := range losers {
		l := routing.Leg{Offer: loser}
		if !ringing[i] {
			l.Ring, l.At = routing.Cancelled, now
		}
		report.Legs = append(report.Legs, l)
	}
	slices.SortFunc(report.Legs, func(a, b routing.Leg) int { return a.Offer.Round - b.Offer.Round })
	if !up[0] {
		report.Outcome, report.EndedAt = routing.Completed, now
	}
	return nil
}

// serves reports, for each offer, whether its leg is up and, if it is an off-hook agent's, still on that offer.
func (s *Switches) serves(core string, offers ...routing.Offer) ([]bool, error) {
	if len(offers) == 0 {
		return nil, nil
	}
	var questions []string
	for _, offer := range offers {
		questions = append(questions, channel(escape(string(legOf(offer)))).get(varOffer))
	}
	results, err := s.eval(core, questions...)
	up := make([]bool, len(offers))
	for i, result := range results {
		up[i] = result == offers[i].ID || offers[i].Standby == "" && !gone(result)
	}
	return up, err
}

// stopRings ends the offers' rings, and reports which were still up. An off-hook agent has none.
func (s *Switches) stopRings(core string, offers []routing.Offer) ([]bool, error) {
	up, err := s.serves(core, offers...)
	var cancels string
	for i := range offers {
		if up[i] {
			cancels += cancelRing(&offers[i])
		}
	}
	if cancels != "" {
		_, err = s.eval(core, cancels)
	}
	return up, err
}

// Reclaim implements acd.Switches. The fence and the move are two commands, so
// that a bridge which passed the fence just before has finished by the second.
func (s *Switches) Reclaim(_ context.Context, ct *routing.Contact) error {
	caller := channel(ct.Channel)
	results, err := s.eval(ct.Switch, caller.get(varRetry))
	if err != nil || results[0] == unset || gone(results[0]) || !plainID.MatchString(ct.Owner.Token) {
		return err // Without Holdfast's dialplan there is no way back in.
	}
	if _, err := s.eval(ct.Switch, caller.ownedBy(ct.Owner.Token).set(varOwner+"="+ownerRepair)); err != nil {
		return err
	}
	_, err = s.eval(ct.Switch, caller.when(caller.get(varOwner)+caller.get(varBridge), ownerRepair+unset).transfer(results[0]))
	return err
}
