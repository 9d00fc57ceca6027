//go:build real

package scenario

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
	"holdfast/routing"
)

func TestATraceFollowsACallAcrossNodes(t *testing.T) {
	each(t, func(c *centre) {
		k := c.startCollector()
		k.watch(c.hub, "worker")
		nodes := c.startCluster(testserver.StartRedis(c), 3)
		for i, name := range []string{"killed", "frozen", "last"} {
			k.watch(nodes[i].Holdfast, name)
		}
		nodes[0].Start()
		from := c.hold("5000")
		key := c.contactIs(from, routing.Waiting).Key
		k.holds(key, "killed claim")

		nodes[1].Start()
		nodes[0].Kill()
		k.holds(key, "frozen takeover")
		nodes[2].Start()
		nodes[1].Freeze()
		k.holds(key, "worker repair reclaim", "last takeover")

		a := c.staff("a")
		talk := c.takes(a, from)
		k.holds(key, "worker offer", "last ring answered", "last queue")
		nodes[2].Kill()
		talk.Hangup()
		spans := k.holds(key, "worker repair end", "worker visit completed")
		k.hangTogether(spans, "worker visit completed")
		require.Len(c, spans, 9)
	})
}
