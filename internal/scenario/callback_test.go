package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// A customer has asked to be called back.
type customer struct {
	caller
	phone telephony.Phone
}

// askForCallback pauses a, so that the caller has to wait.
func (o *office) askForCallback() customer {
	o.Helper()
	o.setState(o.a, routing.Paused)
	from := o.hold("5000")
	phone, err := o.site.AddPhone(from.number)
	require.NoError(o, err)
	require.NoError(o, from.Press('1'))
	testswitch.Ends(o, from)
	o.contactWhere(from, func(ct api.Contact) bool { return ct.Callback })
	return customer{from, phone}
}

// callBack has a answer, and returns their leg and the customer's, which is ringing.
func (o *office) callBack(whom customer) (agent, ring telephony.Leg) {
	o.Helper()
	agent = o.rings(o.a, whom.caller)
	require.Empty(o, whom.phone.Incoming(), "the customer was rung before the agent answered")
	require.NoError(o, agent.Answer())
	ring = testswitch.Rings(o, whom.phone)
	require.Equal(o, "15559999", ring.Caller().Number)
	return agent, ring
}

func (o *office) reach(whom customer, agent, ring telephony.Leg) talk {
	o.Helper()
	o.answer(ring, caller{Leg: agent})
	return talk{caller{ring, whom.number}, agent, o.contactIs(whom.caller, routing.Talking).Key}
}

func TestACallbackKeepsItsPlaceAndBecomesAnOrdinaryConversation(t *testing.T) {
	inOffice(t, func(o *office) {
		whom := o.askForCallback()
		refused := o.rings(o.ready(o.a), whom.caller) // So the callback is due.
		younger := o.hold("5000")
		require.NoError(o, refused.Reject(486))
		agent, ring := o.callBack(whom)
		call := o.reach(whom, agent, ring)
		younger.Hangup()

		o.putOnHold(call)
		o.retrieve(call)
		path := o.contactIs(call.caller, routing.Talking).Recording
		o.chat(call, call.agent)
		o.transfer(call, routing.Transfer{Queue: "back"})
		second := o.rings(o.b, call.caller)
		require.NoError(o, second.Answer())
		o.chat(call, second)
		o.servedBy(call, o.b)
		o.finish(second, call)
		o.settles(o.a, o.b)
		o.recorded(path, "audio")
		require.Empty(o, whom.phone.Incoming())
	})
}

func TestACallbackIsTriedAgainAndThenGivenUp(t *testing.T) {
	inOffice(t, func(o *office) {
		whom := o.askForCallback()
		o.ready(o.a)
		agent, ring := o.callBack(whom)
		require.NoError(o, ring.Reject(486))
		testswitch.Ends(o, agent)
		agent, ring = o.callBack(whom)
		o.finish(agent, ring) // The agent tires of waiting.
		o.settles(o.a)
		require.Empty(o, whom.phone.Incoming())
	})
}

func TestANumberThatIsNoLongerAllowedIsNotCalledBack(t *testing.T) {
	inOffice(t, func(o *office) {
		whom := o.askForCallback()
		ring := o.rings(o.ready(o.a), whom.caller)
		o.saveConfig(strings.Replace(o.config, `1555\d+`, `44\d+`, 1))
		testswitch.Ends(o, ring)
		o.settles(o.a)
		require.Empty(o, whom.phone.Incoming())
	})
}

func TestACustomerIsCalledOnceWheneverTheProcessDies(t *testing.T) {
	for name, rest := range map[string]func(o *office, whom customer, agent, ring telephony.Leg){
		"while they ring": func(o *office, whom customer, agent, ring telephony.Leg) {
			o.restart()
			call := o.reach(whom, agent, ring)
			o.hub.Kill()
			o.finish(call, agent)
		},
		"until they have answered and gone": func(o *office, _ customer, agent, ring telephony.Leg) {
			o.hub.Kill()
			require.NoError(o, ring.Answer())
			testswitch.HearsTone(o, ring, builtInHz)
			ring.Hangup()
			agent.Hangup()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inOffice(t, func(o *office) {
				whom := o.askForCallback()
				o.ready(o.a)
				agent, ring := o.callBack(whom)
				rest(o, whom, agent, ring)
				o.hub.Start()
				o.settles(o.a)
				require.Empty(o, whom.phone.Incoming())
			})
		})
	}
}
