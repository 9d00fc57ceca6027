//go:build real

package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

const confirmHz = 1500

// holdForCallback returns a caller on the first of two nodes, in a queue whose key 1 asks for a callback.
func (c *centre) holdForCallback() (caller, link) {
	c.saveConfig(fmt.Sprintf(`
site:
  callback: {allow: '1555\d+', dial: "user/{number}"}
queues:
  - {name: front, music: %q, keys: {1: {callback: true, sound: %q}}}
numbers:
  - {number: 5000, queue: front}
`, c.site.Sound(musicHz, time.Minute), c.site.Sound(confirmHz, 2*time.Second)))
	nodes := c.startCluster(testserver.StartRedis(c), 2)
	c.logs(c.hub, "recorded the switches' runs")
	nodes[0].Start()
	from := c.hold("5000")
	c.contactWhere(from, func(api.Contact) bool { return true })
	nodes[1].Start()
	return from, nodes[0]
}

func TestACallbackIsConfirmedOnlyOnceStoredAndThenOutlastsItsNode(t *testing.T) {
	each(t, func(c *centre) {
		from, first := c.holdForCallback()
		first.toRedis.Slow(150 * time.Millisecond)
		require.NoError(c, from.Press('1'))
		testswitch.HearsTone(c, from, confirmHz)
		contacts, err := c.hub.API.Contacts(c.Context(), "")
		require.NoError(c, err)
		require.True(c, len(contacts) == 1 && contacts[0].Callback, "the store has %+v", contacts)

		first.Kill()
		testswitch.Ends(c, from)
		c.contactWhere(from, func(ct api.Contact) bool { return ct.Callback })
	})
}

func TestAnotherNodeConfirmsACallbackThatTheFirstNeverHeardWasStored(t *testing.T) {
	each(t, func(c *centre) {
		from, first := c.holdForCallback()
		first.toRedis.Deafen()
		require.NoError(c, from.Press('1'))
		c.contactWhere(from, func(ct api.Contact) bool { return ct.Callback })
		testswitch.HearsTone(c, from, confirmHz)
		testswitch.Ends(c, from)
		c.contactWhere(from, func(ct api.Contact) bool { return ct.Callback })
	})
}
