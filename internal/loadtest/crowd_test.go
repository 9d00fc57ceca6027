//go:build real && load

package loadtest

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/routing"
)

var crowdSize = flag.Int("crowd", 250, "callers who hold at the node that is killed")

// They all come back at once, and the switch takes seconds over them.
func TestLoadOfACrowdWhoseNodeIsKilled(t *testing.T) {
	c := newCluster(t, 2)
	// At real-time priority the switch would keep Redis and the nodes off the cores meanwhile.
	sw, phones := c.site.Deploy(deployment(t, c.nodes, "FS_SIP_ALLOW="+trunkIP+"/32")), freeAddr(t, phoneIP)
	c.switches = append(c.switches, sw)
	s := planShift(*crowdSize, *callRate, *agentCount/2, "sofia/internal/%s@"+phones)
	for i := range s.Callers {
		s.Callers[i].Waits, s.Callers[i].Patience = true, longWait
	}
	c.start(s.config)
	victim, heir := c.nodes[0], c.nodes[1]
	heir.Kill()

	signedIn := 0
	c.work(s, sw.SIP(), phones, func() {
		switch {
		case victim.Running() && len(c.contacts()) == *crowdSize:
			heir.Start()
			heir.AwaitMetric("holdfast_kafka_listening", 1)
			old := c.contacts()[0].Node
			victim.Kill()
			killed := time.Now()
			for rounds := time.Tick(roundInterval); slices.ContainsFunc(c.contacts(), func(ct api.Contact) bool { return ct.Node == old }); <-rounds {
				require.Less(t, time.Since(killed), longWait/2, "callers are still without a node")
			}
			sockets := int(heir.Metric("holdfast_calls"))
			t.Logf("the other node had all %d callers after %.1f s, on %d sockets", *crowdSize, time.Since(killed).Seconds(), sockets)
			require.Less(t, sockets, *crowdSize*11/10, "the switch sent callers round again")
		case !victim.Running() && signedIn < len(s.Serves): // One at a time, or their rings would be a second crowd.
			_, err := c.hub.API.SetState(t.Context(), agentID(signedIn), routing.Ready, "")
			require.NoError(t, err)
			signedIn++
		}
	})
	require.False(t, victim.Running())
}

func (c *centre) contacts() []api.Contact {
	contacts, err := c.hub.API.Contacts(c.Context(), "")
	require.NoError(c, err)
	return contacts
}
