package esl

import (
	"context"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// Conduct implements acd.Conversations.
func (s *Switches) Conduct(_ context.Context, ct *routing.Contact, config *routing.Config, now time.Time) (acd.Step, error) {
	sc, err := s.look(ct, config, now)
	if err != nil {
		return acd.Step{}, err
	}
	step, next := acd.Step{Report: ct.Report()}, sc.callBack
	if ct.Phase == routing.Talking {
		next = sc.converse
	}
	commands := next(&step.Report)
	if step.Busy = commands != "" || sc.caller.place == ringing || sc.caller.place == moving; commands != "" {
		_, err = s.eval(ct.Switch, commands)
	}
	return step, err
}

// converse fills in the report, or if the record is up to date returns the commands that bring the switch nearer to it.
func (sc *scene) converse(report *routing.Report) (commands string) {
	if sc.over() {
		if commands = sc.dismissAll(everyone); commands == "" {
			report.Outcome, report.EndedAt = routing.Completed, sc.now
			return sc.caller.id.record("stop", sc.Recording) // A phone may have sent the caller on.
		}
		return commands
	}
	report.Done = routing.Handling{Held: sc.caller.place != bridged && (sc.Done.Held || sc.caller.place == waiting && sc.keptApart()), RecordingPaused: sc.recorder == "masked"}
	for _, p := range sc.agents {
		if ring := sc.news(p); ring != "" {
			report.Legs = append(report.Legs, routing.Leg{Offer: p.offer, Ring: ring, At: sc.now})
		}
	}
	if len(report.Legs) > 0 {
		return ""
	}
	for _, p := range sc.agents {
		switch {
		case p.place == undialled && p.offer.Role != routing.Consult:
			commands += sc.summon(p)
		case p.offer.Role == "" && p.offer.AnsweredAt.IsZero() && p.offer.Standby == "": // Another phone won.
			commands += cancelRing(&p.offer)
		}
	}
	return commands + sc.tendRecording() + sc.arrange()
}

// over reports whether the caller has gone, or is about to because their agent has hung up on them.
func (sc *scene) over() bool {
	serving := sc.agent("")
	return !sc.caller.present() || serving != nil && serving.place == ended && sc.caller.partner == serving.id
}

func (sc *scene) keptApart() bool { return sc.Wish.Held || sc.agent(routing.Consult) != nil }

// arrange returns the next move towards who should be talking to whom. Every
// change of partner goes through the held extension, where no hang-up takes another leg with it.
func (sc *scene) arrange() string {
	serving, consulted, transferring := sc.agent(""), sc.agent(routing.Consult), sc.Wish.Transfer != routing.Transfer{}
	at := func(p *party, where place) bool { return p != nil && p.place == where }
	if sc.caller.place == bridged && at(serving, bridged) {
		switch apart := sc.keptApart() || transferring || serving.offer.Dismissed; {
		case apart && serving.kept: // A look after keep, by when a new bridge is past the point where a transfer would drop it.
			return sc.part(serving)
		case apart:
			return sc.keep(serving)
		case serving.kept:
			return serving.letGo()
		}
	}
	if sc.caller.place != waiting || at(serving, moving) || at(consulted, moving) {
		return ""
	}
	switch dismissals := sc.dismissAll(func(p *party) bool { return p.offer.Dismissed }); {
	case transferring:
		return sc.send(sc.Wish.Transfer, nil, sc.Wish.Transfer.Agent != "")
	case dismissals != "":
		return dismissals
	case at(consulted, undialled):
		return sc.summon(consulted)
	case at(serving, waiting) && at(consulted, waiting):
		return sc.confer(serving, consulted)
	case at(serving, waiting) && !sc.keptApart():
		return sc.reunite(serving)
	case serving == nil && consulted == nil:
		return sc.requeue()
	}
	return ""
}

// tendRecording masks and unmasks. It also prepares a callback's customer, whom no node has seen.
func (sc *scene) tendRecording() string {
	caller := sc.caller.id
	switch {
	case sc.Callback != nil && sc.recorder == unset:
		return caller.setText(varMusic, sc.queue().Music) + caller.record("start", sc.Recording) + caller.set(varRecorder+"=on")
	case sc.Wish.RecordingPaused && sc.recorder != "masked":
		return caller.record("mask", sc.Recording) + caller.set(varRecorder+"=masked")
	case !sc.Wish.RecordingPaused && sc.recorder == "masked":
		return caller.record("unmask", sc.Recording) + caller.set(varRecorder+"=on")
	}
	return ""
}

// Dissolve implements acd.Conversations.
func (s *Switches) Dissolve(_ context.Context, ct *routing.Contact, config *routing.Config, now time.Time) error {
	sc, err := s.look(ct, config, now)
	if err != nil {
		return err
	}
	commands := sc.dismissAll(func(p *party) bool { return p.partner != sc.caller.id || !sc.caller.present() })
	switch serving := sc.agent(""); {
	case sc.caller.place == waiting:
		commands = sc.requeue()
	case sc.caller.place == ringing:
		commands += sc.caller.id.hangUp("ORIGINATOR_CANCEL")
	case sc.caller.present() && serving != nil:
		commands += serving.letGo()
	}
	if commands != "" {
		_, err = s.eval(ct.Switch, commands)
	}
	return err
}
