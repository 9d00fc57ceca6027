package esl

import (
	"context"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// ownerRepair fences a call's owner without claiming the call.
const ownerRepair = "repair"

// Inspect implements acd.Switches. In a new process it waits until each switch
// has been tried, or every caller would seem stranded and be passed over.
func (s *Switches) Inspect(ctx context.Context, ct *routing.Contact, now time.Time) (routing.Report, error) {
	report, caller, agent := ct.Report(), channel(ct.Channel), channel("none")
	for _, l := range s.links {
		select {
		case <-l.tried:
		case <-ctx.Done():
			return report, ctx.Err()
		}
	}
	if ct.Offer != nil {
		agent = channel(ct.Offer.ID)
	}
	if ct.Switch == "" || !plainID.MatchString(string(caller)) || !plainID.MatchString(string(agent)) {
		return report, acd.ErrSwitchUnknown
	}
	results, err := s.eval(ct.Switch, agent.exists(), caller.get(varState), caller.get(varBridge), channel(caller.get(varBridge)).exists(), caller.get(varDestination))
	if err != nil {
		return report, err
	}
	agentUp, partner, partnerUp, destination := results[0] == "true", results[2], results[3] == "true", results[4]

	if gone(destination) {
		if ct.Phase == routing.Ringing {
			_, err = s.eval(ct.Switch, cancelRing(ct.Offer))
		}
		if !agentUp {
			report.Outcome, report.EndedAt = routing.Abandoned, now
		}
		return report, err
	}
	state, err := parseState(results[1])
	if err != nil {
		return report, err
	}
	report = state.Report
	// The store may not know of the latest offer, and the agent may have passed the caller on.
	withAgent := state.Offer != nil && partner == state.Offer.ID
	passedOn := ct.Phase == routing.Talking && ct.Visit == state.Visit && !withAgent
	switch {
	case state.Outcome != "":
	case withAgent || passedOn:
		report.Ring, report.RingAt = routing.Answered, now
		if withAgent && !partnerUp || passedOn && !agentUp {
			report.Outcome, report.EndedAt = routing.Completed, now
		}
	case partner != unset || !state.inside(destination):
		report.Outcome, report.EndedAt = routing.Transferred, now
		if state.Offer != nil {
			_, err = s.eval(ct.Switch, cancelRing(state.Offer))
		}
	}
	return report, err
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
