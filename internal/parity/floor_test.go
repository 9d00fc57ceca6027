//go:build real

package parity

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

const (
	// silence is how long no phone must ring to count as "-".
	silence = 3 * time.Second
	// clockSlack covers the switch's clock running behind this one.
	clockSlack = 150 * time.Millisecond
	// patience outlasts the longest wait in any script. Only a failing test spends it.
	patience = 30 * time.Second
)

// A floor plays one trial to one system.
type floor struct {
	*testing.T
	router
	site   *site
	trial  trial
	system string
	rung   chan ring
	// want is the rings to expect, and got those so far.
	want, got []string
	// unsettled holds the rings whose end the system may not yet know of.
	unsettled []ring
}

type call struct {
	caller telephony.Leg
	agent  ring
}

func newFloor(t *testing.T, s *site, tr trial, system string) *floor {
	f := &floor{T: t, site: s, trial: tr, system: system, rung: s.rung[callerOf(system, tr)], want: strings.Fields(tr.rings)}
	if f.router = (holdfast{t, s.holdfast.API}); system == theirs {
		f.router = dialCallcenter(t, s)
	} else if tr.ours != "" {
		f.want = strings.Fields(tr.ours)
	}
	return f
}

func (f *floor) run() {
	for _, seat := range staff {
		f.set(routing.Ready, seat.name)
	}
	f.trial.script(f)
	require.Equal(f, f.want, f.got)
}

func (f *floor) set(state routing.State, agents ...string) {
	for _, name := range agents {
		f.setState(f.trial.agent(name), state)
	}
}

// step waits until the system has released the agents whose legs have ended, and then for a new second.
func (f *floor) step() {
	f.Helper()
	f.unsettled = slices.DeleteFunc(slices.Clone(f.unsettled), func(r ring) bool {
		if !telephony.Done(r.Ended()) {
			return false
		}
		testserver.Until(f, r.agent+" is released", func() error {
			again := slices.ContainsFunc(f.unsettled, func(o ring) bool { return o.agent == r.agent && !telephony.Done(o.Ended()) })
			if again || len(f.rung) > 0 || f.released(f.trial.agent(r.agent)) {
				return nil
			}
			return errors.New("they are still booked")
		})
		return true
	})
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + clockSlack)))
}

func (f *floor) dial() telephony.Leg {
	f.Helper()
	f.step()
	number := callerOf(f.system, f.trial)
	caller, err := f.site.sw.Dial(telephony.Party{Number: number}, number)
	require.NoError(f, err)
	f.Cleanup(caller.Hangup)
	testswitch.Answered(f, caller)
	return caller
}

// rings returns the next phones to ring together, by name. The trial tells it only how many to wait for.
func (f *floor) rings() (rings []ring) {
	f.Helper()
	require.Less(f, len(f.got), len(f.want), "the script is longer than the rings that it expects")
	want, wait := f.want[len(f.got)], patience
	if want == "-" {
		wait = silence
	}
	for timeout := time.After(wait); timeout != nil && len(rings) < len(want); {
		select {
		case r := <-f.rung:
			rings = append(rings, r)
		case <-timeout:
			timeout = nil
		}
	}
	slices.SortFunc(rings, func(a, b ring) int { return strings.Compare(a.agent, b.agent) })
	got := ""
	for _, r := range rings {
		got += r.agent
	}
	if got == "" {
		got = "-"
	}
	f.got, f.unsettled = append(f.got, got), append(f.unsettled, rings...)
	require.Equal(f, f.want[:len(f.got)], f.got)
	return rings
}

func (f *floor) ring() ring {
	f.Helper()
	return f.rings()[0]
}

// answer has one of the ringing phones take the call, and waits for the others to stop.
func (f *floor) answer(caller telephony.Leg, winner ring, losers ...ring) call {
	f.Helper()
	require.Empty(f, f.rung, "one more phone rings, after %v", f.got)
	require.NoError(f, winner.Answer())
	testswitch.Talking(f, caller, winner.Leg)
	for _, loser := range losers {
		testswitch.Ends(f, loser)
	}
	return call{caller, winner}
}

// take dials, and has whoever is rung answer.
func (f *floor) take() call {
	f.Helper()
	caller := f.dial()
	return f.answer(caller, f.ring())
}

func (f *floor) reject(r ring) {
	f.Helper()
	f.step()
	require.NoError(f, r.Reject(603))
}

func (f *floor) end(c call) {
	f.Helper()
	f.step()
	c.caller.Hangup()
	testswitch.Ends(f, c.agent)
}
