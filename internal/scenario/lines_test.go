package scenario

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// callsOut has an agent dial from their own phone.
func (o *office) callsOut(a agent, number string) telephony.Leg {
	o.Helper()
	leg, err := o.sw.DialAs(a.id, number)
	require.NoError(o, err)
	testswitch.Answered(o, leg)
	return leg
}

// ringDirectly rings an agent's phone as a colleague's call would.
func (o *office) ringDirectly(a agent) telephony.Leg {
	o.Helper()
	testswitch.Ask(o, o.sw, "bgapi originate user/"+a.id+" 9000 XML public")
	return testswitch.Rings(o, a)
}

func (o *office) hasDirectCalls(a agent, want int) {
	o.Helper()
	testserver.Until(o, fmt.Sprint(a.id, " has ", want, " direct calls"), func() error {
		found, err := o.hub.API.Agent(o.Context(), a.id)
		if err == nil && found.DirectCalls != want {
			err = fmt.Errorf("they are %+v", found)
		}
		return err
	})
}

func TestAnAgentIsBusyUntilEveryDirectCallEnds(t *testing.T) {
	inOffice(t, func(o *office) {
		legs := []telephony.Leg{o.ringDirectly(o.a), o.callsOut(o.a, "9000"), o.dial("track-a")}
		o.hasDirectCalls(o.a, len(legs))
		from := o.hold("5000")
		for i, leg := range legs {
			require.Empty(o, o.a.Incoming())
			if i == 1 {
				o.hub.Kill()
			}
			if leg.Hangup(); i == 1 {
				o.hub.Start()
			}
			o.hasDirectCalls(o.a, len(legs)-1-i)
		}
		leg := o.takes(o.a, from)
		o.hasDirectCalls(o.a, 0)
		o.finish(leg, from)
		o.settles(o.a)
	})
}

func TestACallerWhoClaimsAnAgentsNumberDoesNotMakeThemBusy(t *testing.T) {
	inOffice(t, func(o *office) {
		from := o.dialAs(telephony.Party{Number: o.a.id}, "5000")
		o.takes(o.a, from)
		o.hasDirectCalls(o.a, 0)
	})
}

func TestAMediaTimeoutFreesAnAgentWhoseHangUpWasLost(t *testing.T) {
	inOffice(t, func(o *office) {
		o.hireAt(o.a, "[media_timeout=1500]user/a", routing.Skills{"front": 1})
		call := o.talk(o.a, "5000")
		o.putOnHold(call)
		testswitch.HearsTone(o, call.agent, pipHz)
		o.retrieve(call)
		call.agent.Vanish()
		testswitch.Ends(o, call)
		o.settles(o.a)
	})
}

func (o *office) goOffHook(a agent) telephony.Leg {
	o.Helper()
	o.setState(a, routing.Offline)
	line := o.callsOut(a, "5009")
	require.True(o, o.agentIs(a, routing.Ready, routing.Idle).OffHook)
	return line
}

// talkOn returns once a new caller is on an open line.
func (o *office) talkOn(line telephony.Leg) talk {
	o.Helper()
	from := o.dial("5000")
	testswitch.Talking(o, from.Leg, line)
	return talk{from, line, o.contactIs(from, routing.Talking).Key}
}

func TestAnOffHookAgentTakesCallAfterCall(t *testing.T) {
	inOffice(t, func(o *office) {
		line := o.goOffHook(o.a)
		for _, ending := range []func(talk){
			func(talk) {},
			func(talk) { o.restart() },
			o.putOnHold,
			func(call talk) { o.putOnHold(call); o.retrieve(call) },
			func(call talk) {
				o.did(o.hub.API.Transfer(o.Context(), call.key, routing.Transfer{Extension: "9000"}))
				testswitch.HearsTone(o, call, voicemailHz)
			},
			func(call talk) {
				second := o.confer(call)
				o.asked(o.hub.API.CompleteConsult(o.Context(), call.key))
				testswitch.Talking(o, call.Leg, second)
			},
			func(call talk) {
				o.confer(call).Hangup()
				testswitch.Talking(o, call.Leg, line)
			},
		} {
			call := o.talkOn(line)
			ending(call)
			call.Hangup()
			o.settles(o.a, o.b)
		}
		line.Hangup()
		require.Equal(o, routing.HungUp, o.agentIs(o.a, routing.Offline, routing.Idle).Reason)
		if sw, isReal := o.sw.(*testswitch.FreeSWITCH); isReal {
			log, err := os.ReadFile(sw.LogFile())
			require.NoError(o, err)
			require.NotContains(o, string(log), "reversing order of channels", "a caller was bridged before they were answered")
		}
	})
}

func TestAnOffHookAgentIsConsultedAndHungUpOnlyAfterLoggingOut(t *testing.T) {
	inOffice(t, func(o *office) {
		line, call := o.goOffHook(o.b), o.talk(o.a, "5000")
		for _, end := range []func(context.Context, string) (api.Contact, error){o.hub.API.CancelConsult, o.hub.API.CompleteConsult} {
			o.agentIs(o.b, routing.Ready, routing.Idle)
			testswitch.Talking(o, call.Leg, call.agent)
			_, err := o.hub.API.Consult(o.Context(), call.key, o.b.id, "")
			require.NoError(o, err)
			testswitch.Talking(o, call.agent, line)
			o.asked(end(o.Context(), call.key))
		}
		testswitch.Talking(o, call.Leg, line)
		o.setState(o.b, routing.Offline)
		o.chat(call, line)
		o.finish(call, line)
		o.settles(o.a)
	})
}

func TestAnOffHookAgentMakesACallback(t *testing.T) {
	inOffice(t, func(o *office) {
		whom := o.askForCallback()
		line := o.goOffHook(o.a)
		require.NoError(o, testswitch.Rings(o, whom.phone).Reject(486))
		o.reach(whom, line, testswitch.Rings(o, whom.phone)).Hangup()
		o.settles(o.a)
		o.talkOn(line)
	})
}
