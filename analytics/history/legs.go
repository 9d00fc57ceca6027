package history

import (
	"cmp"
	"math"
	"slices"

	"holdfast/routing"
)

// A leg is one agent's part in a visit, from the ring to the end of their wrap-up.
type leg struct {
	agent string
	round int
	// role is the one that the agent was rung for.
	role                     routing.Role
	offered, answered, ended int64
	// served is when the caller became theirs.
	served       int64
	missed       routing.Ring
	hold, wrapUp int64
	code         string
}

// works tells an agent's own work from a supervisor's monitoring.
func (l *leg) works() bool { return l.role == "" || l.role == routing.Consult }

func (l *leg) finished() bool { return l.answered != 0 && l.ended != 0 }

func (l *leg) talk() int64 { return l.ended - l.answered - l.hold }

// legs works out each agent's part from the steps.
func (v *visit) legs() []*leg {
	var legs []*leg
	byRound := map[int][]*leg{} // A failover can give a round's number to a second agent.
	for _, s := range v.Steps {
		if s.Round == 0 {
			continue
		}
		i := slices.IndexFunc(byRound[s.Round], func(l *leg) bool { return l.agent == s.Agent })
		if i < 0 {
			i, legs = len(byRound[s.Round]), append(legs, &leg{agent: s.Agent, round: s.Round, role: s.Role, offered: s.At})
			byRound[s.Round] = append(byRound[s.Round], legs[len(legs)-1])
		}
		byRound[s.Round][i].take(s)
	}
	end := v.find("ended")
	unheard := v.Answered != 0 && v.find("answered").At == 0
	for _, l := range legs {
		if unheard && l.round == end.Round && l.answered == 0 { // The answer's own event was lost.
			l.offered, l.answered, l.served = min(l.offered, v.Answered), v.Answered, v.Answered
		}
		if l.answered != 0 {
			l.missed = ""
		}
		if l.ended = cmp.Or(l.ended, end.At); l.finished() {
			l.ended = max(l.ended, l.answered)
		}
	}
	v.shareOut(legs)
	return legs
}

func (l *leg) take(s step) {
	switch s.Kind {
	case "missed":
		l.missed = routing.Ring(s.Detail)
	case "answered":
		l.answered, l.served = s.At, s.At
	case "joined":
		l.answered = s.At
	case "handed_over":
		l.served = s.At
	case "left":
		l.ended = s.At
	}
}

// shareOut gives each hold to whoever had the caller, and each wrap-up and code to its agent's latest conversation.
func (v *visit) shareOut(legs []*leg) {
	var held int64
	retrieve := func(at int64) {
		for _, l := range legs {
			if held != 0 && l.served != 0 && l.finished() {
				l.hold += max(0, min(at, l.ended)-max(held, l.served, l.answered))
			}
		}
		held = 0
	}
	for _, s := range v.Steps {
		switch s.Kind {
		case "held":
			held = cmp.Or(held, s.At)
		case "retrieved":
			retrieve(s.At)
		case "coded", wrappedUp:
			var last *leg
			for _, l := range legs {
				if l.agent == s.Agent && l.works() && l.answered != 0 && (last == nil || l.answered <= s.At) {
					last = l
				}
			}
			if last != nil && s.Kind == "coded" {
				last.code = s.Detail
			} else if last != nil {
				last.wrapUp += int64(math.Round(s.Seconds * float64(second)))
			}
		}
	}
	retrieve(math.MaxInt64)
}
