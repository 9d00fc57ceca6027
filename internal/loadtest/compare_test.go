//go:build real && load

package loadtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"holdfast/internal/testswitch"
)

const (
	ourNumber, theirNumber = "5000", "6000"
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

// A comparison is one switch, with the same queue and agents in Holdfast and in mod_callcenter.
type comparison struct {
	*centre
	sw *testswitch.FreeSWITCH
}

func newComparison(t *testing.T, c *centre, callersIP string, endpoints []string) comparison {
	config := fmt.Sprintf("queues: [{name: support, music: %q}]\nnumbers: [{number: %s, queue: support}]\nagents:\n", music, ourNumber)
	var agents, tiers string
	for i, endpoint := range endpoints {
		config += fmt.Sprintf("  - {id: %s, endpoint: %q}\n", agentID(i), endpoint)
		agents += fmt.Sprintf(`<agent name=%q type="callback" contact=%q status="Available"/>`, agentID(i), endpoint)
		tiers += fmt.Sprintf(`<tier agent=%q queue="support"/>`, agentID(i))
	}
	d := deployment(t, c.nodes, "FS_SIP_ALLOW="+callersIP+"/32")
	d.Files["dialplan/callcenter.xml"] = callcenterExtension
	d.Files["configuration/callcenter.xml"] = fmt.Sprintf(`<configuration name="callcenter.conf"><queues><queue name="support">
<param name="strategy" value="longest-idle-agent"/><param name="moh-sound" value=%q/>
</queue></queues><agents>%s</agents><tiers>%s</tiers></configuration>`, music, agents, tiers)
	sw := c.addSwitch(d)
	c.open(config)
	return comparison{c, sw}
}

// loadCallcenter comes after Holdfast's turn, so that its polling costs Holdfast nothing.
func (c comparison) loadCallcenter() {
	if reply := testswitch.Ask(c.T, c.sw, "load mod_callcenter"); testswitch.Ask(c.T, c.sw, "module_exists mod_callcenter") != "true" {
		c.Skipf("mod_callcenter is not installed: %s", reply)
	}
}

func (c comparison) show(measure string, theirs, ours samples) {
	c.Logf("%s, seed %d:", measure, *seed)
	c.Logf("  mod_callcenter  %s", theirs)
	c.Logf("  Holdfast        %s", ours)
	c.Logf("  Holdfast is %.1f times sooner at the median, and %.1f at p90",
		theirs.milliseconds(50)/ours.milliseconds(50), theirs.milliseconds(90)/ours.milliseconds(90))
}

type samples []time.Duration

// milliseconds returns a percentile, by nearest rank.
func (s samples) milliseconds(percent int) float64 {
	return slices.Sorted(slices.Values(s))[(len(s)*percent+99)/100-1].Seconds() * 1000
}

func (s samples) mean() (milliseconds float64) {
	for _, d := range s {
		milliseconds += d.Seconds() * 1000 / float64(len(s))
	}
	return milliseconds
}

func (s samples) String() string {
	return fmt.Sprintf("median %6.1f ms, p90 %6.1f ms, longest %6.1f ms (%d samples)", s.milliseconds(50), s.milliseconds(90), s.milliseconds(100), len(s))
}
