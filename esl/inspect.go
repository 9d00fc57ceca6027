package esl

import (
	"context"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// ownerRepair fences a call's owner without claiming the call.
const ownerRepair = "repair"

// Inspect implements acd.Switches.
func (s *Switches) Inspect(_ context.Context, ct *routing.Contact, now time.Time) (routing.Report, error) {
	report, caller, agent := ct.Report(), channel(ct.Channel), channel("none")
	if ct.Offer != nil {
		agent = channel(ct.Offer.ID)
	}
	if ct.Switch == "" || !plainID.MatchString(string(caller)) || !plainID.MatchString(string(agent)) {
		return report, acd.ErrSwitchUnknown
	}
	partner := channel(caller.get(varBridge))
	results, err := s.eval(ct.Switch, agent.exists(), caller.get(varState), string(partner), partner.exists(), caller.get(varDestination))
	if err != nil {
		return report, err
	}
	agentUp, bridged, partnerUp, destination := results[0] == "true", results[2] != unset, results[3] == "true", results[4]

	if gone(destination) {
		if ct.Phase == routing.Ringing {
			_, err = s.eval(ct.Switch, hangUpLegs(ct.Offer))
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
	switch report = state.Report; {
	case bridged && state.Offer != nil && state.Outcome == "":
		// The agent's own leg counts. The caller's partner stands in for it where
		// that is another of the agent's phones, but not once the caller has been passed on.
		report.Ring, report.RingAt = routing.Answered, now
		if !agentUp && (!partnerUp || !state.inside(destination)) {
			report.Outcome, report.EndedAt = routing.Completed, now
		}
	case state.Outcome == "" && (bridged || !state.inside(destination)):
		report.Outcome, report.EndedAt = routing.Transferred, now
		if state.Offer != nil {
			_, err = s.eval(ct.Switch, hangUpLegs(state.Offer))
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
