package loadtest

import (
	"fmt"
	"slices"
	"time"
)

// propagation is how long one party's hang-up may take to reach the other, on
// a busy machine and with a node being replaced.
const propagation = 2 * time.Second

// A Failure is a way in which a call goes wrong.
type Failure string

// The failures.
const (
	Dropped     Failure = "dropped"     // a caller lost their call, or never reached an agent
	Crossed     Failure = "crossed"     // a caller and an agent were joined who should not have been
	Doubled     Failure = "doubled"     // an agent had two legs at once, or a caller two agents
	Stuck       Failure = "stuck"       // a leg outlived the other party
	Misrecorded Failure = "misrecorded" // the events disagree with the phones
)

// A Finding is one failure of one call.
type Finding struct {
	Failure Failure
	Caller  string
	Detail  string
}

// A Caller is what one caller set out to do.
type Caller struct {
	Number, Dialled string
	// Delay postpones the call. Patience is how long after the switch answers they hang up.
	Delay, Patience time.Duration
	// Waits marks a caller who must reach an agent, and be there when the agent hangs up.
	Waits bool
}

// A Run is a plan, and what the phones made of it.
type Run struct {
	Callers []Caller
	// Serves lists, by agent, the dialled numbers for which they have the skill.
	Serves       map[string][]string
	Calls, Rings []Leg // of the callers' phones and the agents'
}

type findings []Finding

func (f *findings) add(failure Failure, caller, format string, args ...any) {
	*f = append(*f, Finding{failure, caller, fmt.Sprintf(format, args...)})
}

// Check returns all that went wrong on the phones.
func (r Run) Check() []Finding {
	var f findings
	calls, rings := byCaller(r.Calls), byCaller(r.Rings)
	for _, caller := range r.Callers {
		if own := calls[caller.Number]; len(own) == 1 {
			f.checkCall(caller, own[0], rings[caller.Number])
		} else {
			f.add(Dropped, caller.Number, "dialled %d times", len(own))
		}
	}
	for _, ring := range r.Rings {
		if own := calls[ring.From]; len(own) == 0 {
			f.add(Crossed, ring.From, "rang %s, and never called", ring.To)
		} else if !slices.Contains(r.Serves[ring.To], own[0].To) {
			f.add(Crossed, ring.From, "rang %s, who lacks the skill for %s", ring.To, own[0].To)
		}
	}
	for agent, legs := range byAgent(r.Rings) {
		for i, next := range legs[1:] {
			if next.Started.Before(legs[i].Ended) {
				f.add(Doubled, next.From, "rang %s, who still had %s", agent, legs[i].From)
			}
		}
	}
	return f
}

func (f *findings) checkCall(caller Caller, call Leg, rings []Leg) {
	who := caller.Number
	if call.Answered.IsZero() || call.Ended.IsZero() {
		f.add(Dropped, who, "was refused, or the call never ended: %+v", call)
		return
	}
	for _, ring := range rings {
		if ring.Ended.IsZero() || ring.Ended.Sub(call.Ended) > propagation {
			f.add(Stuck, who, "left %s's phone busy: %+v", ring.To, ring)
		}
	}
	talks := answered(rings)
	switch {
	case len(talks) > 1:
		f.add(Doubled, who, "was answered by both %s and %s", talks[0].To, talks[1].To)
	case call.Partner != "" && (len(talks) == 0 || call.Partner != talks[0].ID):
		f.add(Crossed, who, "was joined to the leg %s, which showed another caller", call.Partner)
	case call.HungUp && caller.Waits:
		f.add(Dropped, who, "waited in vain for %s", caller.Patience)
	case len(talks) == 0:
		if !call.HungUp {
			f.add(Dropped, who, "was cut off with no agent")
		}
	default:
		f.checkTalk(call, talks[0])
	}
}

// checkTalk requires that one party hung up, and that this is what ended the other's leg.
func (f *findings) checkTalk(call, talk Leg) {
	switch lag := call.Ended.Sub(talk.Ended); {
	case lag > propagation:
		f.add(Stuck, call.From, "stayed %s after %s had gone", lag, talk.To)
	case call.HungUp && !talk.HungUp && lag > 0:
		f.add(Dropped, call.From, "lost %s %s before hanging up", talk.To, lag)
	case call.HungUp:
	case !talk.HungUp || lag < 0:
		f.add(Dropped, call.From, "was cut off while %s was talking", talk.To)
	case call.Partner == "":
		f.add(Dropped, call.From, "was never joined to %s, who answered", talk.To)
	}
}

func answered(rings []Leg) []Leg {
	return slices.DeleteFunc(slices.Clone(rings), func(l Leg) bool { return l.Answered.IsZero() })
}
