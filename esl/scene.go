package esl

import (
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// varRecorder is "on" or "masked" once the worker has touched a conversation's recording.
const varRecorder = "holdfast_recorder"

// A place is where a leg is.
type place int

const (
	undialled place = iota
	ringing
	// moving legs are between two places, and must not be sent anywhere.
	moving
	waiting
	bridged
	monitoring
	// away legs have been taken out of the conversation by a phone or by the site, and are left alone.
	away
	ended
)

// A party is one leg of a conducted conversation.
type party struct {
	id channel
	// offer is empty for the caller.
	offer   routing.Offer
	place   place
	partner channel
	dial    dialResult
	// kept agents go to the held extension when their bridge ends.
	kept bool
}

// present reports whether the leg is up, and is the conversation's.
func (p *party) present() bool { return p.place != undialled && p.place < away }

// A scene is a conducted contact, and what one look at its switch has shown.
type scene struct {
	*routing.Contact
	config   *routing.Config
	now      time.Time
	caller   *party
	agents   []*party
	recorder string
}

// look asks about every leg in one command.
func (s *Switches) look(ct *routing.Contact, config *routing.Config, now time.Time) (*scene, error) {
	if !plainID.MatchString(ct.Channel) || slices.ContainsFunc(ct.Offers, func(o routing.Offer) bool { return !plainID.MatchString(string(legOf(o))) }) {
		return nil, acd.ErrSwitchUnknown
	}
	sc := &scene{Contact: ct, config: config, now: now, caller: &party{id: channel(ct.Channel)}}
	questions := append([]string{sc.caller.id.get(varState), sc.caller.id.get(varRecorder)}, sc.caller.questions()...)
	for _, offer := range ct.Offers {
		p := &party{id: legOf(offer), offer: offer}
		sc.agents, questions = append(sc.agents, p), append(questions, p.questions()...)
	}
	results, err := s.eval(ct.Switch, questions...)
	if err != nil {
		return nil, err
	}
	sc.recorder = results[1]
	answers := slices.Collect(slices.Chunk(results[2:], len(sc.caller.questions())))
	for i, p := range append([]*party{sc.caller}, sc.agents...) {
		sc.locate(p, answers[i])
	}
	if state, err := parseState(results[0]); err == nil && state.Visit > ct.Visit {
		sc.caller.place = away
	}
	return sc, nil
}

// ring names the leg's dial. A callback's customer has one too.
func (p *party) ring() dial {
	if p.offer.ID != "" {
		return dial(p.offer.ID)
	}
	return dial(p.id)
}

// questions are what locate takes the answers to. A number may hold the separator of results, so it is only compared.
func (p *party) questions() []string {
	return []string{
		p.ring().read(), p.id.get(varOffer), p.id.get(varKeep), p.id.get(varBond), p.id.get(varJoined), p.id.get(varWaiting),
		api("url_encode", p.id.get("rdnis")), api("url_encode", p.id.get(varDestination)), p.id.exists(),
	}
}

func (sc *scene) locate(p *party, answers []string) {
	offer, keep, bond, joined, settled, cameFrom, destination, exists := answers[1], answers[2], answers[3], answers[4], answers[5], answers[6], answers[7], answers[8]
	p.dial, p.kept = parseDial(answers[0]), keep == p.offer.ID
	answered, timeout := !p.offer.AnsweredAt.IsZero(), p.offer.RingTimeout
	if p == sc.caller {
		answered, timeout = sc.Phase == routing.Talking, customerTimeout
	}
	p.dial.answered = p.dial.answered || answered
	up := exists == "true" && (p.offer.Standby == "" || offer == p.offer.ID)
	switch {
	case !up && p.dial == dialResult{}:
		p.place = undialled
	case !p.dial.answered && !p.dial.began.IsZero() && (up || sc.now.Sub(p.dial.began) < timeout+ringGrace):
		p.place = ringing
	case !up:
		p.place = ended
	case p.offer.Role != "" && p.offer.Role != routing.Consult:
		p.place = monitoring
	case bond != unset:
		p.place, p.partner = moving, channel(bond)
		if !sc.includes(p.partner) {
			p.place = away
		} else if joined == bond {
			p.place = bridged
		}
	case isHeld(destination) && settled == "true":
		p.place = waiting
	case isHeld(destination), cameFrom == unset && (p != sc.caller || !answered):
		p.place = moving
	default:
		p.place = away
	}
	// A leg that is up and rings no more has answered, even if the switch has forgotten its dial.
	p.dial.answered = p.dial.answered || up && p.place != ringing
}

func (sc *scene) includes(id channel) bool {
	return id == sc.caller.id || slices.ContainsFunc(sc.agents, func(p *party) bool { return p.id == id })
}

// agent returns the party of the serving agent, with "", or of the consulted one. It is nil if there is none.
func (sc *scene) agent(role routing.Role) *party {
	for _, p := range sc.agents {
		if p.offer.Role == role && (role != "" || sc.Phase != routing.Talking || !p.offer.AnsweredAt.IsZero()) {
			return p
		}
	}
	return nil
}

// news returns what has become of an agent's leg that the record lacks, or "".
func (sc *scene) news(p *party) routing.Ring {
	switch recorded := !p.offer.AnsweredAt.IsZero(); {
	case p.present():
		if p.dial.answered && !recorded && p.offer.Role != "" {
			return routing.Answered
		}
	case p.offer.Role == "" && !recorded && sc.Phase == routing.Talking: // Another phone won.
		return routing.Cancelled
	case p.dial.answered:
		return routing.Left
	case p.offer.Dismissed:
		return routing.Cancelled
	case p.place == ended:
		return (&leg{offer: &p.offer, cause: p.dial.cause}).miss()
	case dialable(p.offer) != nil, sc.now.Sub(p.offer.At) > p.offer.RingTimeout+ringGrace: // Nobody expects the ring any more.
		return routing.Fault
	}
	return ""
}
