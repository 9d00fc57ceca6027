//go:build real && load

package loadtest

import "testing"

// workDirect has callers and phones talk straight to one switch.
func (c *centre) workDirect(calls int) {
	sw, phones := c.addSwitch(deployment(c.T, c.nodes, "FS_SIP_ALLOW="+trunkIP+"/32")), freeAddr(c.T, phoneIP)
	s := planShift(calls, *callRate, *agentCount, "sofia/internal/%s@"+phones)
	c.open(s.config)
	c.work(s, sw.SIP(), phones, func() {})
}

func TestLoadOnACluster(t *testing.T) {
	c := newCluster(t, 2)
	c.workDirect(*callCount)
	for i, node := range c.nodes {
		t.Logf("node %d: Redis was first with %v results, and Kafka with %v", i,
			node.Metric(`holdfast_results_total{path="redis"}`), node.Metric(`holdfast_results_total{path="kafka"}`))
	}
}

func TestLoadOnOneMachine(t *testing.T) {
	newMachine(t).workDirect(*callCount / 10)
}
