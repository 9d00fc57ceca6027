package scenario

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestFailedRingsGoToOtherAgentsFirstAndCostNoRank(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		absent, busy, willing := c.staff("absent"), c.staff("busy"), c.staff("willing")
		from := c.dial("5003")
		unanswered := c.rings(absent, from)
		require.NoError(c, unanswered.EarlyMedia())
		testswitch.HearsTone(c, from, musicHz)
		testswitch.Ends(c, unanswered)
		require.NoError(c, c.rings(busy, from).Reject(486))
		c.takes(willing, from).Hangup()
		c.agentIs(willing, routing.Ready, routing.WrappingUp)
		c.settles(absent, busy, willing)
	})
}

func TestThreeFailedRingsPauseTheAgentWithTheReason(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from, younger := c.hold("5000"), c.hold("5000")
		for status, reason := range map[int]string{486: "busy", 603: "rejected", 480: "unreachable"} {
			a := c.staff(reason)
			for range 3 {
				require.NoError(c, c.rings(a, from).Reject(status))
			}
			require.Equal(c, reason, c.agentIs(a, routing.Paused, routing.Idle).Reason)
		}
		unregistered := c.ready(c.hireAt(agent{id: "unregistered"}, "user/nobody", allSkills))
		require.Equal(c, "unreachable", c.agentIs(unregistered, routing.Paused, routing.Idle).Reason)

		a := c.staff("a")
		c.takes(a, from).Hangup()
		c.takes(a, younger)
	})
}

func TestAPhoneThatIsSwitchedOffIsUnreachable(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		off := c.ready(c.hireAt(agent{id: "off"}, "sofia/internal/off@"+testserver.FreeAddr(c)+";transport=tcp", allSkills))
		c.dial("5000")
		require.Equal(c, "unreachable", c.agentIs(off, routing.Paused, routing.Idle).Reason)
	})
}

func TestFaultsOfTheSwitchOrATrunkNeverPauseAnAgent(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		noTrunk := c.ready(c.hireAt(agent{id: "no-trunk"}, "sofia/gateway/missing/5550100", routing.Skills{"orders": 1}))
		stranded := c.dial("5002")
		testserver.Until(c, "five faults", func() error {
			if faults := c.hub.Metric(`holdfast_rings_total{result="fault"}`); faults < 5 {
				return fmt.Errorf("there were %v", faults)
			}
			return nil
		})
		stranded.Hangup()
		c.settles()
		c.agentIs(noTrunk, routing.Ready, routing.Idle)

		a := c.staff("a")
		from := c.dial("5000")
		for _, status := range []int{503, 500, 502, 503, 503, 503} {
			require.NoError(c, c.rings(a, from).Reject(status))
		}
		c.takes(a, from)
	})
}

func TestWrapUpHoldsTheNextCallBack(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		first, second := c.hold("5003"), c.hold("5003")
		a := c.staff("a")
		c.takes(a, first).Hangup()
		wrapping := c.agentIs(a, routing.Ready, routing.WrappingUp)
		c.rings(a, second)
		require.GreaterOrEqual(c, c.agentIs(a, routing.Ready, routing.BeingRung).ActivitySince.Sub(wrapping.ActivitySince).Seconds(), 1.0)
	})
}

func TestAnAgentIsReachedThroughTheDirectory(t *testing.T) {
	each(t, func(c *centre) {
		phone, err := c.site.AddPhone("desk")
		require.NoError(c, err)
		c.startSwitch(testswitch.Options{Users: map[string][]string{"1001": {phone.Endpoint()}}}, c.hub.ESL)
		c.hub.Start()
		a := c.ready(c.hireAt(agent{phone, "a"}, "user/1001", allSkills))
		party := telephony.Party{Number: "+15550100", Name: "O'Neil, a}b"}

		impatient := c.dialAs(party, "5000")
		ring := testswitch.Rings(c, a)
		require.Equal(c, party, ring.Caller())
		testswitch.Answered(c, impatient)
		impatient.Hangup()
		testswitch.Ends(c, ring)
		c.takes(a, c.dialAs(party, "5000")).Hangup()
		c.settles(a)
	})
}

func TestAReleasedAgentsCallerKeepsTheirPlace(t *testing.T) {
	onOneMachine(t, func(c *centre) {
		from, _ := c.hold("5000"), c.hold("5000")
		stuck := c.staff("stuck")
		ring := c.rings(stuck, from)
		_, err := c.hub.API.SetState(c.Context(), stuck.id, routing.Paused, "")
		require.NoError(c, err)
		_, err = c.hub.API.Release(c.Context(), stuck.id)
		require.NoError(c, err)
		testswitch.Ends(c, ring)
		c.contactIs(from, routing.Waiting)
		c.takes(c.staff("a"), from)
	})
}
