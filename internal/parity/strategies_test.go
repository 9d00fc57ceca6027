//go:build real

package parity

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// resting keeps an agent who has missed a ring out of the rest of a script. Without it the systems differ.
const resting = `reject-delay-time="300" no-answer-delay-time="300"`

// oneAtATime gives a different order of rings under each strategy that rings one phone.
func oneAtATime(f *floor) {
	// The calls nest, so that the talk times differ by far more than any rounding.
	long, middling, short, overflow := f.take(), f.take(), f.take(), f.take()
	waiting := f.dial()
	f.end(short)
	f.end(f.answer(waiting, f.ring()))
	f.end(overflow)
	time.Sleep(3 * time.Second)
	f.end(middling)
	time.Sleep(2 * time.Second)
	f.end(long)

	f.end(f.take())

	// An agent comes free while another's phone rings. That one rejects, and the next does not answer.
	held := f.take()
	caller := f.dial()
	first := f.ring()
	f.end(held)
	f.reject(first)
	testswitch.Ends(f, f.ring())
	f.answer(caller, f.ring())
}

// severalAtOnce takes a function that waits for so many phones to ring.
func severalAtOnce(f *floor, await func(phones int) []ring) {
	caller := f.dial()
	rings := await(4)
	first := f.answer(caller, rings[1], slices.Delete(slices.Clone(rings), 1, 2)...)

	caller = f.dial()
	rings = await(3)
	f.reject(rings[0])
	testswitch.Ends(f, rings[0])
	f.step() // Or the answer could reach the switch first, and cancel that ring.
	f.end(f.answer(caller, rings[2], rings[1]))
	f.end(first)

	caller = f.dial()
	rings = await(3)
	f.answer(caller, rings[0], rings[1:]...)
}

func allAtOnce(f *floor) { severalAtOnce(f, func(int) []ring { return f.rings() }) }

func oneMoreEachTime(f *floor) {
	severalAtOnce(f, func(phones int) (rings []ring) {
		for range phones {
			rings = append(rings, f.ring())
		}
		return rings
	})
}

func TestAnImportedStrategyRingsThePhonesThatModCallcenterDoes(t *testing.T) {
	single := func(strategy, rings string) trial {
		return trial{name: strategy, params: "strategy=" + strategy, attributes: resting, prefix: "[leg_timeout=8]", script: oneAtATime, rings: rings}
	}
	play(t, []trial{
		single("longest-idle-agent", "C A D B D  D  A C D A"),
		single("agent-with-least-talk-time", "C A D B D  D  D A D C"),
		single("agent-with-fewest-calls", "C A D B D  C  A C A D"),
		single("sequentially-by-agent-order", "C A D B D  C  C A C D"),
		single("top-down", "C A D B D  C  C A D B"),
		single("round-robin", "C A D B D  C  A D C A"),
		{name: "ring-all", params: "strategy=ring-all", attributes: resting, script: allAtOnce, rings: "ABCD ACD BCD"},
		{
			name: "ring-progressively", params: "strategy=ring-progressively ring-progressively-delay=2",
			attributes: resting, script: oneMoreEachTime, rings: "C A D B  C D B  A D B",
		},
	})
}

// levelTwoOpensAfter has a caller wait while level 1 is staffed by one busy agent.
func levelTwoOpensAfter(wait time.Duration) func(*floor) {
	return func(f *floor) {
		f.set(routing.Offline, "A", "D")
		f.take()
		began := time.Now()
		f.dial()
		f.ring()
		require.Greater(f, time.Since(began), wait-time.Second)
	}
}

func TestImportedRulesHoldAgentsBackAsInModCallcenter(t *testing.T) {
	const tiered = "tier-rules-apply=true tier-rule-wait-second=4"
	play(t, []trial{
		{name: "tier-wait", params: tiered, script: levelTwoOpensAfter(4 * time.Second), rings: "C B"},
		{name: "tier-wait-multiplied", params: tiered + " tier-rule-wait-multiply-level=true", script: levelTwoOpensAfter(8 * time.Second), rings: "C B"},
		{
			name: "empty-tier", params: "tier-rules-apply=true tier-rule-wait-second=300", rings: "B",
			script: func(f *floor) {
				f.set(routing.Offline, "C", "A", "D")
				f.take()
			},
		},
		{
			name: "wrap-up", params: inOrder, attributes: `wrap-up-time="300"`, rings: "C A",
			script: func(f *floor) {
				f.end(f.take())
				f.take()
			},
		},
		{
			name: "max-no-answer", attributes: `max-no-answer="2"`, prefix: "{originate_timeout=2}", rings: "C C -",
			script: func(f *floor) {
				f.set(routing.Offline, "A", "D", "B")
				f.dial()
				testswitch.Ends(f, f.ring())
				testswitch.Ends(f, f.ring())
				f.rings()
			},
		},
	})
}
