package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestACallReachesTheLongestIdleAgentWithTheSkill(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		novice := c.ready(c.hire("novice", routing.Skills{"refunds": 1, "orders": 1}))
		first, second := c.staff("z-first"), c.staff("a-second")

		one := c.dial("5000")
		talk := c.takes(first, one)
		contact := c.contactIs(one, routing.Talking)
		require.Equal(c, []string{"refunds", first.id}, []string{contact.Queue, contact.Agent})
		require.True(c, strings.HasPrefix(contact.Key, one.number+":"))
		c.logs(c.hub, contact.Key)
		one.Hangup()
		testswitch.Ends(c, talk)
		c.settles(first)

		two := c.dial("5000")
		c.takes(second, two).Hangup()
		testswitch.Ends(c, two)
		c.settles(novice, first, second)
		c.ended(routing.Completed, 2)
		c.hub.AwaitMetric("holdfast_calls", 0)
	})
}

func TestAFreedAgentGetsTheOldestCallerOfAllTheirQueues(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		callers := []caller{c.hold("5002"), c.hold("5000"), c.hold("5002")}
		a := c.staff("a")
		for _, from := range callers {
			c.takes(a, from).Hangup()
		}
		c.settles(a)
	})
}

func TestAKeyChoosesTheQueueAndAWrongOneAsksAgain(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from := c.dial("5001")
		testswitch.HearsTone(c, from, promptHz)
		c.contactIs(from, routing.InMenu)
		testswitch.Hears(c, from, telephony.Audio.Silent)
		require.NoError(c, from.Press('9'))
		testswitch.HearsTone(c, from, promptHz)
		require.NoError(c, from.Press('1'))
		testswitch.HearsTone(c, from, musicHz)
		require.Equal(c, "refunds", c.contactIs(from, routing.Waiting).Queue)
		c.takes(c.staff("a"), from)
	})
}

func TestASilentCallerIsAskedAgainAndThenGetsTheDefault(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from := c.dial("5006")
		for range 2 {
			testswitch.HearsTone(c, from, promptHz)
			testswitch.Hears(c, from, telephony.Audio.Silent)
		}
		testswitch.HearsTone(c, from, musicHz)
		require.Equal(c, "orders", c.contactIs(from, routing.Waiting).Queue)
	})
}

func TestACallerMayHangUpInAnyPhase(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		choosing := c.dial("5001")
		testswitch.HearsTone(c, choosing, promptHz)
		choosing.Hangup()
		c.hold("5000").Hangup()
		c.settles()

		a := c.staff("a")
		from := c.dial("5000")
		ring := c.rings(a, from)
		testswitch.Answered(c, from)
		from.Hangup()
		require.Equal(c, telephony.BySwitch, testswitch.Ends(c, ring).By)
		c.settles(a)
		c.ended(routing.Abandoned, 3)

		// The hang-up and the answer cross, in either order.
		for i := range 10 {
			from = c.dial("5000")
			ring = c.rings(a, from)
			testswitch.Answered(c, from)
			if i%2 == 0 {
				from.Hangup()
			}
			_ = ring.Answer() // It may have ended.
			from.Hangup()
			testswitch.Ends(c, ring)
			c.settles(a)
		}
	})
}

func TestTheAgentSeesAnyNameAndNumber(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		a := c.staff("a")
		parties := []telephony.Party{
			{Number: "+8613800000000", Name: "张三 José"},
			{Number: "15550100", Name: "Doe, Jane"},
			{Number: "0044", Name: "O'Neil"},
			{Number: "anonymous", Name: "a}b{c"},
			{Number: "+1 555", Name: "a=b;c|d (e) [f] &g 100% <h> :_: ^^ $ /@"},
			{Number: "*67#", Name: `the "A" team \`},
			{Number: "a},'b)|$", Name: `"`},
		}
		for _, party := range parties {
			from := c.dialAs(party, "5000")
			ring := testswitch.Rings(c, a)
			require.Equal(c, telephony.Party{Number: party.Number, Name: strings.ReplaceAll(party.Name, `"`, "'")}, ring.Caller())
			require.Equal(c, party.Name, c.contactIs(from, routing.Ringing).CallerName)
			c.answer(ring, from).Hangup()
			c.settles(a)
		}
		// These the switch itself alters. They still cost no call.
		for _, text := range []string{"${echo(x)}", "a\xffb", "a%0D%0Ab%22", strings.Repeat("long", 60), `1"2"3\`} {
			from := c.dialAs(telephony.Party{Number: text, Name: text}, "5000")
			ring := testswitch.Rings(c, a)
			require.NotEqual(c, "x", ring.Caller().Name)
			c.answer(ring, from).Hangup()
			c.settles(a)
		}
	})
}

func TestCallsFromOneNumberAreDistinctContacts(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		var callers []caller
		for i, number := range []string{"anonymous", "anonymous", "15550100", "15550100"} {
			callers = append(callers, c.dialAs(telephony.Party{Number: number}, "5000"))
			c.hub.AwaitMetric(`holdfast_queue_waiting{queue="refunds",tenant="default"}`, float64(i+1))
		}
		a := c.staff("a")
		for _, from := range callers {
			c.takes(a, from).Hangup()
		}
		c.settles(a)
	})
}

func TestMissingSoundsBecomeTones(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from := c.dial("5007")
		testswitch.HearsTone(c, from, 800)
		require.NoError(c, from.Press('1'))
		testswitch.HearsTone(c, from, builtInHz)
		testswitch.HearsTone(c, from, goodbyeHz)
		testswitch.Ends(c, from)
		c.ended(routing.TimedOut, 1)
		c.logs(c.hub, "/no/such/music.wav")
	})
}

func TestMaxWaitEndsInAnAnnouncementOrATransfer(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		announced, transferred, takenBack := c.dial("5004"), c.dial("5005"), c.dial("7000")
		testswitch.HearsTone(c, announced, sorryHz)
		require.Equal(c, telephony.BySwitch, testswitch.Ends(c, announced).By)
		c.ended(routing.TimedOut, 3)
		c.settles()

		// They have left for good: the node's death does not bring them back.
		c.hub.Kill()
		c.hub.Start()
		c.takes(c.staff("a"), c.dial("5000"))
		testswitch.HearsTone(c, transferred, voicemailHz)
		testswitch.HearsTone(c, takenBack, voicemailHz)
	})
}

func TestACallerIsTakenBackOnlyOnce(t *testing.T) {
	onOneMachine(t, func(c *centre) { testswitch.HearsTone(c, c.dial("7001"), voicemailHz) })
}

func TestASitesOwnDialplanCanEnterAQueue(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		a := c.staff("a")
		from := c.dial("7000")
		c.takes(a, from)
		contact := c.contactIs(from, routing.Talking)
		require.Equal(c, []string{"7000", "impatient"}, []string{contact.Dialled, contact.Queue})
	})
}

func TestAnUnknownNumberIsRefused(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		require.Equal(c, 404, testswitch.Ends(c, c.dial("5009")).Status)
		c.settles()
	})
}

func TestACallerWhomAnAgentTransfersBackStartsANewVisit(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		first := c.ready(c.hire("first", routing.Skills{"refunds": 2}))
		from := c.dial("5000")
		talk := c.takes(first, from)
		key := c.contactIs(from, routing.Talking).Key
		require.NoError(c, talk.Transfer("5002"))
		c.agentIs(first, routing.Ready, routing.Idle)
		testswitch.HearsTone(c, from, musicHz)

		second := c.staff("second")
		talk = c.takes(second, from)
		contact := c.contactIs(from, routing.Talking)
		require.Equal(c, []string{key, "orders"}, []string{contact.Key, contact.Queue})
		talk.Hangup()
		testswitch.Ends(c, from)
		c.settles(first, second)
	})
}

func TestAChangedFileIsAppliedAndAWrongOneIsNot(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		staying := c.hold("5000")
		c.saveConfig(strings.Replace(c.config, "max_wait: 3s", "max_wait: 3", 1))
		c.logs(c.hub, "holdfast.yaml:8:")
		c.hub.Kill()
		c.hub.Start()
		leaving := c.hold("5003")

		c.saveConfig("queues: [{name: refunds}]")
		testswitch.HearsTone(c, leaving, goodbyeHz)
		c.ended(routing.QueueClosed, 1)
		c.takes(c.staff("a"), staying)
	})
}
