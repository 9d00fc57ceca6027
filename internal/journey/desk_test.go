//go:build real

package journey

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/internal/telephony"
	"holdfast/internal/testbrowser"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func onHold(t testing.TB, leg telephony.Leg) {
	t.Helper()
	testswitch.Hears(t, leg, func(heard telephony.Audio) bool { return heard.Leg == nil && heard.Sound() })
}

func TestAnAgentTakesACallHoldsItTransfersItAndWrapsUp(t *testing.T) {
	s := newShop(t)
	from := customer(1)
	from.Name = "Warehouse 4"
	s.abandon(from, refundsNumber)
	s.abandon(customer(2), ordersNumber)
	s.ready(s.orderer)

	b := s.desk(s.refunder, testbrowser.English)
	state, call, earlier := b.Region("My state"), b.Region("Call"), b.Region("Caller's history")
	b.Shows("You are offline")
	state.Button("Ready").Click()
	b.Shows("Waiting for a call")
	b.Look("desk-idle")

	caller, ct := s.dial(from, refundsNumber)
	call.Shows(from.Number, from.Name, "refunds", "Your phone is ringing")
	earlier.Role("listitem", "").Shows("Abandoned", "refunds") // The one item is neither this call nor the other customer's.
	titleStarts(b, "Ringing · "+from.Number)
	b.Look("desk-ringing")
	mine := s.takes(s.refunder, caller)

	call.Button("Hold").Click()
	onHold(t, caller)
	call.Shows("On hold")
	b.Look("desk-held")
	call.Button("Resume the call").Click()
	testswitch.Talking(t, mine, caller)

	call.Button("Pause recording").Click()
	call.Shows("Recording paused")
	s.live(ct.Key, func(ct api.Contact) bool { return ct.RecordingPaused })
	call.Button("Resume recording").Click()
	s.live(ct.Key, func(ct api.Contact) bool { return !ct.RecordingPaused })

	state.Button("Pause: lunch").Click()
	state.Shows("Talking", "After this call: Paused · lunch")
	call.Button("Transfer").Click()
	b.Dialog().Shows(s.orderer.id)
	b.Look("desk-transfer")
	b.Dialog().Button("Transfer to orders").Click()
	s.takes(s.orderer, caller)
	testswitch.Ends(t, mine)

	call.Shows(from.Number, from.Name, "Time left")
	earlier.Shows("Abandoned")
	until := s.agentIs(s.refunder, routing.Paused, routing.WrappingUp).WrapUpUntil
	call.Button("declined").Click()
	call.Button("Add 30 s").Click()
	call.Role("timer", "").Shows(":")
	b.Until("the wrap-up is extended and coded", func() error {
		a, err := s.hub.API.Agent(t.Context(), s.refunder.id)
		return expect(err == nil && a.LastCode == "declined" && a.WrapUpUntil.Sub(until) > 25*time.Second, a)
	})
	b.Look("desk-wrap-up")
	b.Reload()
	call.Shows(from.Number, "Time left")
	call.Button("End wrap-up").Click()
	require.Equal(t, "lunch", s.agentIs(s.refunder, routing.Paused, routing.Idle).Reason)
	b.Shows("You are paused")
	b.Region("Last call").Shows(from.Number)
	b.Look("desk-paused")
}

func TestAnAgentConsultsAColleagueAndHandsTheCallerOver(t *testing.T) {
	s := newShop(t)
	first, second := s.desk(s.ready(s.refunder), testbrowser.English), s.desk(s.orderer, testbrowser.English)
	caller, _ := s.dial(customer(1), refundsNumber)
	mine := s.takes(s.refunder, caller)
	first.Region("Caller's history").Shows("No earlier contacts")

	first.Tolerate(`status of 409 .*/consult$`)
	first.Button("Transfer").Click()
	first.Button("Consult orders").Click()
	first.Dialog().Role("alert", "").Shows("Nobody suitable is free")
	first.Press(kb.Escape)
	s.ready(s.orderer)

	first.Button("Transfer").Click()
	first.Button("Consult orders").Click()
	first.Shows("Ringing agent-1002")
	require.NoError(t, testswitch.Rings(t, s.orderer).Reject(486))
	first.Shows("agent-1002 was not reached")
	testswitch.Talking(t, mine, caller)

	consult := func() telephony.Leg {
		first.Button("Transfer").Click()
		first.Field("Find a queue or an agent").Fill("1002")
		first.Dialog().Lacks("refunds")
		first.Button("Consult agent-1002").Click()
		first.Shows("Ringing agent-1002")
		second.Region("Call").Shows(customer(1).Number, "agent-1001 is consulting you")
		theirs := s.takes(s.orderer, mine)
		first.Shows("You are talking to agent-1002")
		onHold(t, caller)
		return theirs
	}
	consult()
	first.Look("desk-consulting")
	first.Button("Back to the caller").Click()
	testswitch.Talking(t, mine, caller)
	second.Button("End wrap-up").Click()
	s.agentIs(s.orderer, routing.Ready, routing.Idle)

	theirs := consult()
	first.Button("Hand the caller over").Click()
	testswitch.Talking(t, theirs, caller)
	second.Button("Hold").Await()
	first.Button("End wrap-up").Await()
}

func TestTheDeskShowsACalledCustomersHistoryOnceTheyAnswer(t *testing.T) {
	s := newShop(t)
	from := customer(1)
	phone, err := s.sw.AddPhone(from.Number)
	require.NoError(t, err)
	s.abandon(from, ordersNumber)
	b := s.desk(s.ready(s.orderer), testbrowser.English)
	call, earlier := b.Region("Call"), b.Region("Caller's history")

	s.request("POST", "/v1/calls", map[string]string{"agent": s.orderer.id, "number": from.Number}, nil)
	call.Shows(from.Number, "Outgoing", "The customer is then rung")
	earlier.Shows("Not answered yet")
	b.Look("desk-calling")
	require.NoError(t, testswitch.Rings(t, s.orderer).Answer())
	require.NoError(t, testswitch.Rings(t, phone).Answer())
	earlier.Role("listitem", "").Shows("Abandoned", "orders")
	call.Button("Hold").Await()
}

func TestAnAgentWorksByKeyboardAlone(t *testing.T) {
	s := newShop(t)
	s.ready(s.orderer)
	s.addUser(user{Name: s.refunder.id, Role: "agent", Agent: s.refunder.id})
	b := s.browse(testbrowser.English)
	press := func(button string) {
		t.Helper()
		b.Button(button).TabTo()
		b.Press(kb.Enter)
	}
	b.Field("User name").TabTo()
	b.Press(s.refunder.id + kb.Tab + password + kb.Enter)
	press("Ready")
	caller, _ := s.dial(customer(1), refundsNumber)
	mine := s.takes(s.refunder, caller)

	press("Hold")
	b.Button("Resume the call").Await()
	b.Press(kb.Enter) // The button has kept the focus.
	testswitch.Talking(t, mine, caller)
	press("Transfer")
	b.Dialog().Shows(s.orderer.id)
	b.Press("1002")
	b.Dialog().Lacks("refunds")
	press("Transfer to agent-1002")
	s.takes(s.orderer, caller)

	press("refunded")
	b.Until("the call is coded", func() error {
		a, err := s.hub.API.Agent(t.Context(), s.refunder.id)
		return expect(err == nil && a.LastCode == "refunded", a)
	})
	press("End wrap-up")
	s.agentIs(s.refunder, routing.Ready, routing.Idle)
	press("Offline")
	s.agentIs(s.refunder, routing.Offline, routing.Idle)
}
