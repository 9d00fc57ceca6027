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

	"holdfast/internal/testswitch"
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
	// music is Holdfast's built-in tone, so that holding costs the switch the same on both sides.
	music = "tone_stream://v=-20;%(400,100,440,554);%(400,1600,494,659);loops=-1"
)

const callcenterExtension = `
<extension name="callcenter">
  <condition field="destination_number" expression="^6000$">
    <action application="answer"/>
    <action application="callcenter" data="support"/>
  </condition>
</extension>`

func TestCompareHowSoonAFreedAgentRingsAgain(t *testing.T) {
	require.LessOrEqual(t, *sampleCount, *floorSize)
	c, phones := newCluster(t, 1), freeAddr(t, phoneIP)
	config := fmt.Sprintf("queues: [{name: support, music: %q}]\nnumbers: [{number: 5000, queue: support}]\nagents:\n", music)
	var agents, tiers string
	for i := range *floorSize {
		endpoint := "sofia/internal/" + agentID(i) + "@" + phones
		config += fmt.Sprintf("  - {id: %s, endpoint: %q}\n", agentID(i), endpoint)
		agents += fmt.Sprintf(`<agent name=%q type="callback" contact=%q status="Available"/>`, agentID(i), endpoint)
		tiers += fmt.Sprintf(`<tier agent=%q queue="support"/>`, agentID(i))
	}
	d := deployment(t, c.nodes, "FS_SIP_ALLOW="+trunkIP+"/32")
	d.Files["dialplan/callcenter.xml"] = callcenterExtension
	d.Files["configuration/callcenter.xml"] = fmt.Sprintf(`<configuration name="callcenter.conf"><queues><queue name="support">
<param name="strategy" value="longest-idle-agent"/><param name="moh-sound" value=%q/>
</queue></queues><agents>%s</agents><tiers>%s</tiers></configuration>`, music, agents, tiers)
	sw := c.addSwitch(d)
	c.open(config)

	ours := c.timeRings(sw, "5000", phones)
	// It is loaded only now, so that its polling costs Holdfast nothing.
	if reply := ask(t, sw, "load mod_callcenter"); ask(t, sw, "module_exists mod_callcenter") != "true" {
		t.Skipf("mod_callcenter is not installed: %s", reply)
	}
	theirs := c.timeRings(sw, "6000", phones)

	t.Logf("from an agent's hang-up to their next ring, with %d agents and as many callers waiting, seed %d:", *floorSize, *seed)
	t.Logf("mod_callcenter  %s", theirs)
	t.Logf("Holdfast        %s", ours)
	t.Logf("Holdfast is %.1f times sooner at the median, and %.1f at p90",
		theirs.milliseconds(50)/ours.milliseconds(50), theirs.milliseconds(90)/ours.milliseconds(90))
}

// timeRings fills the floor and the queue, and has some agents hang up while
// as many new callers arrive. Then all the callers leave.
func (c *centre) timeRings(sw *testswitch.FreeSWITCH, number, phonesAt string) samples {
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

	phones, callers := startPhones(c.T, phonesAt, talks), startCallers(c.T, sw.SIP(), fillRate, run.Callers)
	require.Zero(c, callers.finish(), "SIPp's exit code")
	c.settle()
	phones.Kill()
	run.Calls, run.Rings = callers.legs(), phones.legs()
	report(c.T, run.Check())

	var times samples
	for _, legs := range byAgent(run.Rings) {
		for i, next := range legs[1:] {
			if legs[i].HungUp {
				times = append(times, next.Started.Sub(legs[i].Ended))
			}
		}
	}
	require.Len(c, times, *sampleCount)
	slices.Sort(times)
	return times
}

// samples are in rising order.
type samples []time.Duration

// milliseconds returns a percentile, by nearest rank.
func (s samples) milliseconds(percent int) float64 {
	return s[(len(s)*percent+99)/100-1].Seconds() * 1000
}

func (s samples) String() string {
	return fmt.Sprintf("median %6.1f ms, p90 %6.1f ms, longest %6.1f ms (%d samples)", s.milliseconds(50), s.milliseconds(90), s.milliseconds(100), len(s))
}
