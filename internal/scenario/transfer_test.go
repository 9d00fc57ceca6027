package scenario

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// transfer returns once the agent's leg has ended.
func (o *office) transfer(call talk, to routing.Transfer) {
	o.Helper()
	o.did(o.hub.API.Transfer(o.Context(), call.key, to))
	testswitch.Ends(o, call.agent)
}

// consult returns b's leg, which is ringing.
func (o *office) consult(call talk, agent, queue string) telephony.Leg {
	o.Helper()
	_, err := o.hub.API.Consult(o.Context(), call.key, agent, queue)
	require.NoError(o, err)
	leg := o.rings(o.b, call.caller)
	testswitch.HearsTone(o, call, musicHz)
	return leg
}

// confer returns b's leg, once it talks to the call's agent.
func (o *office) confer(call talk) telephony.Leg {
	o.Helper()
	return o.answer(o.consult(call, o.b.id, ""), caller{Leg: call.agent})
}

func (o *office) servedBy(call talk, a agent) {
	o.Helper()
	o.contactWhere(call.caller, func(ct api.Contact) bool {
		return ct.Key == call.key && ct.State == routing.Talking && ct.Agent == a.id && len(ct.Offers) == 1 && !ct.Held
	})
}

func TestABlindTransferGoesToAQueueAnAgentOrAnExtension(t *testing.T) {
	inOffice(t, func(o *office) {
		o.setState(o.b, routing.Paused)
		older, call := o.hold("5001"), o.talk(o.a, "5000")
		o.transfer(call, routing.Transfer{Queue: "back", Priority: time.Minute})
		o.inQueue(call.caller, "back")
		call.agent = o.takes(o.ready(o.b), call.caller)
		older.Hangup()
		o.servedBy(call, o.b)

		o.agentIs(o.a, routing.Ready, routing.Idle)
		o.transfer(call, routing.Transfer{Agent: o.a.id}) // Who lacks the queue's skill.
		call.agent = o.takes(o.a, call.caller)
		o.servedBy(call, o.a)

		o.putOnHold(call)
		o.transfer(call, routing.Transfer{Extension: "9000 XML public"})
		testswitch.HearsTone(o, call, voicemailHz)
		o.settles(o.a, o.b)
	})
}

func TestABlindTransferOutlastsTheProcess(t *testing.T) {
	inOffice(t, func(o *office) {
		o.setState(o.b, routing.Paused)
		call := o.talk(o.a, "5000")
		o.transfer(call, routing.Transfer{Queue: "back"})
		o.restart()
		o.finish(o.takes(o.ready(o.b), call.caller), call)
		o.settles(o.a, o.b)
	})
}

func TestEachAgentsWrapUpStartsWhenTheyLeave(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5002")
		second := o.confer(call)
		o.asked(o.hub.API.CompleteConsult(o.Context(), call.key))
		testswitch.Talking(o, call.Leg, second)
		testswitch.Ends(o, call.agent)
		o.servedBy(call, o.b)
		first := o.agentIs(o.a, routing.Ready, routing.WrappingUp)
		o.agentIs(o.b, routing.Ready, routing.OnCall)

		o.finish(second, call)
		require.True(o, o.agentIs(o.b, routing.Ready, routing.WrappingUp).WrapUpUntil.After(first.WrapUpUntil))
		for _, a := range []agent{o.a, o.b} {
			coded, err := o.hub.API.Code(o.Context(), a.id, "sold")
			require.NoError(o, err)
			require.Equal(o, call.key, coded.LastContact)
			_, err = o.hub.API.SetWrapUp(o.Context(), a.id, 0)
			require.NoError(o, err)
		}
		o.settles(o.a, o.b)
	})
}

func TestTheFirstAgentGetsTheCallerBackFromAConsultation(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		cancel := func(leg telephony.Leg) {
			o.asked(o.hub.API.CancelConsult(o.Context(), call.key))
			testswitch.Ends(o, leg)
		}
		for _, attempt := range []func(){
			func() { cancel(o.consult(call, "", "back")) },
			func() { cancel(o.confer(call)) },
			func() { o.confer(call).Hangup() },
			func() { require.NoError(o, o.consult(call, o.b.id, "").Reject(486)) },
		} {
			attempt()
			testswitch.Talking(o, call.Leg, call.agent)
			o.servedBy(call, o.a)
			o.agentIs(o.b, routing.Ready, routing.Idle)
		}
		o.finish(call.agent, call)
		o.settles(o.a, o.b)
	})
}

func TestHangingUpHandsTheCallerOver(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		second := o.confer(call)
		call.agent.Hangup()
		testswitch.Talking(o, call.Leg, second)
		o.finish(call, second)
		o.settles(o.a, o.b)

		call = o.talk(o.a, "5000")
		ring := o.consult(call, "", "back")
		call.agent.Hangup()
		o.agentIs(o.a, routing.Ready, routing.Idle)
		o.finish(o.answer(ring, call.caller), call)
		o.settles(o.a, o.b)

		// With nobody to hand them to, they go back into their queue.
		call = o.talk(o.a, "5000")
		ring = o.consult(call, "", "back")
		call.agent.Hangup()
		require.NoError(o, ring.Reject(603))
		o.finish(o.takes(o.a, call.caller), call)
		o.settles(o.a, o.b)
	})
}

func TestACallerWhoHangsUpEndsTheConsultation(t *testing.T) {
	inOffice(t, func(o *office) {
		for _, begin := range []func(talk) telephony.Leg{o.confer, func(call talk) telephony.Leg { return o.consult(call, o.b.id, "") }} {
			call := o.talk(o.a, "5000")
			second := begin(call)
			o.finish(call, call.agent)
			testswitch.Ends(o, second)
			o.settles(o.a, o.b)
		}
	})
}

func TestAConsultationOutlastsTheProcess(t *testing.T) {
	inOffice(t, func(o *office) {
		call := o.talk(o.a, "5000")
		ring := o.consult(call, o.b.id, "")
		o.restart()
		second := o.answer(ring, caller{Leg: call.agent})
		o.hub.Kill()
		call.agent.Hangup()
		testswitch.HearsTone(o, second, pipHz)
		o.hub.Start()
		testswitch.Talking(o, call.Leg, second)
		o.servedBy(call, o.b)
		o.finish(second, call)
		o.settles(o.a, o.b)
	})
}

func TestAPhonesOwnTransferDoesNotPullTheCallerBack(t *testing.T) {
	inOffice(t, func(o *office) {
		conducted := func() talk {
			call := o.talk(o.a, "5000")
			o.putOnHold(call)
			o.retrieve(call)
			return call
		}
		call := conducted()
		require.NoError(o, call.agent.Transfer("9000"))
		testswitch.Ends(o, call.agent)
		o.settles(o.a)
		testswitch.HearsTone(o, call, voicemailHz)

		call = conducted()
		enquiry := o.callsOut(o.a, "5001")
		colleague := o.takes(o.b, caller{enquiry, o.a.id})
		require.NoError(o, call.agent.Join(enquiry))
		testswitch.Talking(o, call.Leg, colleague)
		call.agent.Hangup()
		enquiry.Hangup()
		o.agentIs(o.a, routing.Ready, routing.Idle)
		testswitch.Talking(o, call.Leg, colleague)
		o.finish(call, colleague)
		o.settles(o.a, o.b)
	})
}
