//go:build real && load

package loadtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	floorSize   = flag.Int("floor", 100, "agents in the comparison, and as many waiting callers")
	sampleCount = flag.Int("samples", 60, "hang-ups that the comparison times; at most -floor")
)

const (
	fillRate = 20 // calls a second
	// calm lets the last of the callers settle in before the first sample.
	calm = 5 * time.Second
	// Each sample falls at a random moment of its own slot. The slots divide a second, so
	// that the samples cover evenly the whole seconds by which mod_callcenter frees agents.
	slot = 500 * time.Millisecond
)

func TestCompareHowSoonAFreedAgentRingsAgain(t *testing.T) {
	require.LessOrEqual(t, *sampleCount, *floorSize)
	phones, endpoints := freeAddr(t, phoneIP), []string{}
	for i := range *floorSize {
		endpoints = append(endpoints, "sofia/internal/"+agentID(i)+"@"+phones)
	}
	c := newComparison(t, newCluster(t, 1), trunkIP, endpoints)
	ours, _ := c.timeRings(ourNumber, phones)
	c.loadCallcenter()
	theirs, toWholeSecond := c.timeRings(theirNumber, phones)

	c.show(fmt.Sprintf("from an agent's hang-up to their next ring, with %d agents and as many callers waiting", *floorSize), theirs, ours)
	t.Logf("of mod_callcenter's mean of %.0f ms, %.0f ms is the wait for the next whole second", theirs.mean(), toWholeSecond.mean())
}

// timeRings fills the floor and the queue, and has some agents hang up while
// as many new callers arrive. Then all the callers leave.
func (c comparison) timeRings(number, phonesAt string) (times, toWholeSecond samples) {
	const gap = time.Second / fillRate
	random, filling := rand.New(rand.NewPCG(*seed, 2)), 2**floorSize
	from := time.Duration(filling+*sampleCount)*gap + calm
	until := from + time.Duration(*sampleCount)*slot + calm
	run, talks := Run{Serves: map[string][]string{}}, slices.Repeat([]time.Duration{longWait}, filling+*sampleCount)
	for i := range *floorSize {
		run.Serves[agentID(i)] = []string{number}
	}
	for i := range talks {
		// SIPp begins call i, and an agent answers the first callers, at i gaps.
		caller := Caller{Number: callerNumber(i), Dialled: number, Patience: until}
		if i < *sampleCount {
			talks[i] = from + time.Duration(i)*(slot-gap) + time.Duration(random.Int64N(int64(slot)))
		} else if i >= filling {
			caller.Delay = from + time.Duration(i-filling)*slot - time.Duration(i)*gap
			caller.Patience -= caller.Delay
		}
		// The queue leaves before the talkers, so that no more phones ring.
		if i < *floorSize+*sampleCount {
			caller.Patience += time.Duration(len(talks)) * gap
		}
		run.Callers = append(run.Callers, caller)
	}

	phones, callers := startPhones(c.T, phonesAt, talks), startCallers(c.T, c.sw.SIP(), fillRate, run.Callers)
	require.Zero(c, callers.finish(), "SIPp's exit code")
	c.settle()
	phones.Kill()
	run.Calls, run.Rings = callers.legs(), phones.legs()
	report(c.T, run.Check())

	for _, legs := range byAgent(run.Rings) {
		for i, next := range legs[1:] {
			if legs[i].HungUp {
				times = append(times, next.Started.Sub(legs[i].Ended))
				toWholeSecond = append(toWholeSecond, time.Second-time.Duration(legs[i].Ended.Nanosecond()))
			}
		}
	}
	require.Len(c, times, *sampleCount)
	return times, toWholeSecond
}
