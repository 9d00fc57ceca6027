//go:build real

package parity

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

const inOrder = "strategy=sequentially-by-agent-order"

func oneCall(f *floor) {
	f.dial()
	f.rings()
}

func oneRejection(f *floor) {
	f.dial()
	f.reject(f.ring())
	f.rings()
}

func (f *floor) takeBreak(agent string) {
	f.step()
	f.set(routing.Paused, agent)
	f.set(routing.Ready, agent)
}

// These are the differences that docs/migration.md lists.
var differences = []trial{
	{
		name: "others-first-after-a-miss", params: inOrder, attributes: `reject-delay-time="1"`, rings: "C A C", ours: "C A D",
		script: func(f *floor) {
			f.dial()
			f.reject(f.ring())
			second := f.ring()
			time.Sleep(2 * time.Second) // The first agent's rest ends.
			f.reject(second)
			f.ring()
		},
	},
	{
		name: "idle-from-becoming-ready", rings: "C", ours: "A",
		script: func(f *floor) {
			f.takeBreak("C")
			oneCall(f)
		},
	},
	{
		name: "idle-from-a-miss", attributes: `reject-delay-time="2"`, rings: "C A C", ours: "C A D",
		script: func(f *floor) {
			caller := f.dial()
			f.reject(f.ring())
			f.answer(caller, f.ring())
			time.Sleep(2 * time.Second)
			oneCall(f)
		},
	},
	{
		name: "idle-from-the-end-of-wrap-up", own: map[string]string{"C": `wrap-up-time="8"`}, rings: "C A C", ours: "C A A",
		script: func(f *floor) {
			f.set(routing.Offline, "D", "B")
			first, second := f.take(), f.take()
			f.end(first)
			f.end(second)
			time.Sleep(9 * time.Second)
			oneCall(f)
		},
	},
	{
		name: "counts-survive-a-break", params: "strategy=agent-with-fewest-calls", rings: "C C", ours: "C A",
		script: func(f *floor) {
			f.end(f.take())
			f.takeBreak("C")
			oneCall(f)
		},
	},
	{
		name: "paused-agents-staff-no-tier", params: "tier-rules-apply=true tier-rule-wait-second=300", rings: "-", ours: "B",
		script: func(f *floor) {
			f.set(routing.Paused, "C", "A", "D")
			oneCall(f)
		},
	},
	{
		name: "paused-agents-staff-no-queue", params: "max-wait-time-with-no-agent=1 max-wait-time-with-no-agent-time-reached=1", rings: "-",
		script: func(f *floor) {
			f.set(routing.Paused, "C", "A", "D", "B")
			caller := f.dial()
			if f.rings(); f.system == ours {
				testswitch.Ends(f, caller)
				return
			}
			time.Sleep(silence)
			require.False(f, telephony.Done(caller.Ended()))
		},
	},
	{
		name: "level-one-never-waits", params: "tier-rules-apply=true tier-rule-wait-second=300 tier-rule-no-agent-no-wait=false",
		script: oneCall, rings: "-", ours: "C",
	},
	{
		name: "a-rejection-is-a-miss", attributes: `max-no-answer="1" reject-delay-time="1"`, rings: "C C", ours: "C -",
		script: func(f *floor) {
			f.set(routing.Offline, "A", "D", "B")
			oneRejection(f)
		},
	},
	{
		name: "top-down-wraps-past-a-break", params: "strategy=top-down", attributes: `reject-delay-time="1"`, rings: "C -", ours: "C C",
		script: func(f *floor) {
			f.set(routing.Paused, "A", "D", "B")
			oneRejection(f)
		},
	},
	{
		name: "a-pause-lets-the-phone-ring", params: inOrder, rings: "C A", ours: "C -",
		script: func(f *floor) {
			oneCall(f)
			f.step()
			f.set(routing.Paused, "C")
			f.rings()
		},
	},
}

func TestHoldfastDiffersFromModCallcenterAsDocumented(t *testing.T) { play(t, differences) }
