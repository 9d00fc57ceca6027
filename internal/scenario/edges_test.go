package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api/client"
	"holdfast/internal/testcluster"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func (o *office) reconfigure(old, replacement string) {
	_, err := o.hub.API.Apply(o.Context(), []byte(strings.Replace(o.config, old, replacement, 1)), client.ApplyOptions{})
	require.NoError(o, err)
}

func TestAClosedQueueStillTakesATransferToItsAgentAndACallerWhoWasLeftOnHold(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		o.reconfigure("queues:\n  - {name: front,", "hours: [{name: never, time_zone: UTC, open: [\"mon 00:00:00-00:00:01\"]}]\nqueues:\n  - {name: front, hours: never,")
		o.did(o.hub.API.Transfer(o.Context(), call.key, routing.Transfer{Agent: o.b.id}))
		call.agent = o.takes(o.b, call.caller)
		o.contactIs(call.caller, routing.Talking)
		o.putOnHold(call)
		call.agent.Hangup()
		o.takes(o.a, call.caller)
	})
}

func TestATransferReachesAQueueWhateverItsNameAndNeverHoldfastsOwnExtensions(t *testing.T) {
	inOffice(t, func(o *office) {
		const name = `Men's and women's \n (${x})`
		call := o.talk(o.a, "5000")
		o.reconfigure("queues:", "queues:\n  - {name: '"+strings.ReplaceAll(name, "'", "''")+"', skills: {back: 1}}")
		_, err := o.hub.API.Transfer(o.Context(), call.key, routing.Transfer{Extension: "holdfast-held XML public"})
		require.ErrorContains(o, err, "Holdfast's own")
		o.did(o.hub.API.Transfer(o.Context(), call.key, routing.Transfer{Queue: name}))
		o.takes(o.b, call.caller)
		o.inQueue(call.caller, name)
	})
}

func TestALoopThroughTheDialplanEnds(t *testing.T) {
	onRules(t, func(c *centre, start func(string)) {
		start(`{queues: [{name: q}], numbers: [{number: 5002, transfer: 5002 XML public}]}`)
		from := c.dial("5002")
		testswitch.HearsTone(c, from, goodbyeHz)
		testswitch.Ends(c, from)
		c.ended(routing.Lost, 1)
	})
}

func TestWithoutASwitchNoCallbackIsPromisedAndNobodyGoesOffHook(t *testing.T) {
	each(t, func(c *centre) {
		c.saveConfig(`
site: {callback: {allow: '\d+', dial: "user/{number}"}}
queues: [{name: q, keys: {1: {callback: true}}}]
numbers: [{number: 5000, queue: q}, {number: 5001, action: standby}]`)
		c.startSwitch(testswitch.Options{Dialplan: testcluster.Dialplan(c, `^500\d$`, []string{c.hub.ESL}) + entrances})
		c.hub.Start()
		a := c.hire("a", nil)
		own := c.dial("725001")
		testswitch.HearsTone(c, own, 300)
		testswitch.Ends(c, own)
		c.agentIs(a, routing.Offline, routing.Idle)

		from := c.dial("5000")
		testswitch.HearsTone(c, from, builtInHz)
		require.NoError(c, from.Press('1'))
		testswitch.HearsTone(c, from, 300)
		c.takes(c.ready(a), from)
	})
}
