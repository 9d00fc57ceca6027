package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestAMovedCallerKeepsTheirWaitThroughARestart(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		older, moved, younger := c.hold("5002"), c.hold("5000"), c.hold("5002")
		before := c.contactIs(moved, routing.Waiting)
		after, err := c.hub.API.Move(c.Context(), before.Key, "orders")
		require.NoError(c, err)
		require.Equal(c, []string{"orders", ""}, []string{after.Queue, after.MovingTo})
		require.WithinDuration(c, before.JoinedAt, after.JoinedAt.Add(-time.Duration(after.PrioritySeconds*float64(time.Second))), time.Millisecond)
		c.ended(routing.Moved, 1)
		testswitch.HearsTone(c, moved, musicHz)

		c.restart()
		for _, from := range []caller{older, moved, younger} {
			c.contactWhere(from, func(ct api.Contact) bool { return ct.Node != before.Node })
		}
		a := c.ready(c.hire("a", routing.Skills{"orders": 1}))
		for _, from := range []caller{older, moved, younger} {
			c.takes(a, from).Hangup()
		}
		c.settles(a)
	})
}

func TestAMoveWaitsForARingAndIsMadeByTheNextNode(t *testing.T) {
	inOffice(t, func(o *office) {
		from := o.hold("5000")
		ring := o.rings(o.a, from)
		asked, err := o.hub.API.Move(o.Context(), o.contactIs(from, routing.Ringing).Key, "back")
		require.NoError(o, err)
		require.Equal(o, []string{"front", "back"}, []string{asked.Queue, asked.MovingTo})

		o.restart()
		require.NoError(o, ring.Reject(486))
		o.finish(o.takes(o.b, from), from)
		o.settles(o.a, o.b)
	})
}

func TestAClosedQueueTurnsCallersAwayUntilItReopens(t *testing.T) {
	each(t, func(c *centre) {
		closure := api.Closure{Sound: c.site.Sound(sorryHz, time.Second), Note: "fire drill"}
		c.startSwitch(testswitch.Options{}, c.hub.ESL)
		c.hub.Start()
		closeWith := func(closure api.Closure) {
			_, err := c.hub.API.Close(c.Context(), "refunds", closure)
			require.NoError(c, err)
		}
		waiting := c.hold("5000")
		closeWith(closure)
		c.restart() // Which applies the file again.
		late := c.dial("5000")
		testswitch.HearsTone(c, late, sorryHz)
		testswitch.Ends(c, late)
		testswitch.HearsTone(c, waiting, musicHz)

		closeWith(api.Closure{Queue: "orders"})
		diverted := c.hold("5000")
		c.inQueue(diverted, "orders")
		c.inQueue(waiting, "refunds")

		closure.Transfer, closure.Clear = "9000 XML public", true
		closeWith(closure)
		testswitch.HearsTone(c, waiting, sorryHz)
		testswitch.HearsTone(c, waiting, voicemailHz)
		c.ended(routing.QueueClosed, 2)

		require.NoError(c, c.hub.API.Reopen(c.Context(), "refunds"))
		a := c.staff("a")
		c.takes(a, diverted).Hangup()
		c.takes(a, c.dial("5000")).Hangup()
		c.settles(a)
	})
}

func TestATeamIsLentToABusyQueueAtOnce(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		first, second := c.hold("5000"), c.hold("5000")
		a, b := c.hire("a", nil), c.hire("b", nil)
		_, err := c.hub.API.EditTeam(c.Context(), api.TeamEdit{IDs: []string{"a", "b"}, State: routing.Ready, SetSkills: routing.Skills{"refunds": 2}})
		require.NoError(c, err)
		legs := []telephony.Leg{c.takes(a, first), c.takes(b, second)}
		for _, leg := range legs {
			leg.Hangup()
		}
		c.settles(a, b)
	})
}

// callOut has a ask for a call to a customer who has never rung in.
func (o *office) callOut() customer {
	o.Helper()
	o.dialled++
	number := fmt.Sprint(15550100 + o.dialled)
	phone, err := o.site.AddPhone(number)
	require.NoError(o, err)
	o.asked(o.hub.API.Call(o.Context(), api.OutboundCall{Agent: o.a.id, Number: number}))
	return customer{caller{number: number}, phone}
}

func TestClickToCallRingsTheAgentFirstAndOutlastsTheProcess(t *testing.T) {
	inOffice(t, func(o *office) {
		o.setState(o.a, routing.Paused)
		whom := o.callOut()
		agent, ring := o.callBack(whom)
		o.restart()
		call := o.reach(whom, agent, ring)
		o.putOnHold(call)
		o.retrieve(call)
		o.transfer(call, routing.Transfer{Queue: "back"})
		o.finish(o.takes(o.b, call.caller), call)
		o.settles(o.ready(o.a), o.b)
		require.Empty(o, whom.phone.Incoming())
	})
}

func TestClickToCallIsTriedOnce(t *testing.T) {
	inOffice(t, func(o *office) {
		unrung := o.callOut()
		require.NoError(o, o.rings(o.a, unrung.caller).Reject(486))
		o.settles(o.a)

		away := o.callOut()
		agent, ring := o.callBack(away)
		require.NoError(o, ring.Reject(486))
		testswitch.Ends(o, agent)
		o.settles(o.a)
		require.Empty(o, unrung.phone.Incoming())
		require.Empty(o, away.phone.Incoming())
	})
}
