package routing_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// Each test here is a fault that operators have reported against another queue.

func TestSwitchesDoNotTakeEachOthersCallers(t *testing.T) {
	s := newSite(t)
	for i, key := range []string{"c3", "c2", "c1"} {
		s.enter(routing.Call{Key: key, Queue: "q", Switch: switchNames[i%2]})
		s.wait(1)
	}
	s.ready("a1", nil)
	s.ready("a2", nil)
	s.expectOffers("c3>a1", "c2>a2")
	rival := *s.reports["c3"]
	rival.Owner, rival.Outcome = routing.Owner{Node: "n2", Token: "t2", Claim: 1}, routing.Abandoned
	require.True(t, s.observe(rival).Empty())
}

func TestTheLosersOfARingAllAreReleasedAtOnce(t *testing.T) {
	s := listed(t, routing.RingAll)
	s.call("c1", "q")
	s.expectOffers("c1>a", "c1>b", "c1>c")
	s.placed("d", 1, 4)
	s.commit(s.Dispatch(s.now, 1, s.newID)) // The node never hears of this one.
	s.ringOf("c1", "b", routing.Answered)
	s.call("c2", "q")
	s.expectOffers("c2>a", "c2>c", "c2>d")
	require.Zero(t, s.Agent("a").Misses)
}

func TestTopDownWrapsRoundWhenItsLastAgentIsOnABreak(t *testing.T) {
	s := listed(t, routing.TopDown)
	s.setState("c", routing.Paused, "break")
	s.call("c1", "q")
	for _, agent := range "abab" {
		s.expectOffers("c1>" + string(agent))
		s.ring("c1", routing.NoAnswer)
		s.wait(2)
	}
}

func TestAnOfferIsNeverReportedBeforeTheCallerHasJoined(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	kept := len(s.log)
	s.talk("c1", "a1")
	s.failOver(kept)
	s.report("c1") // The first that the store hears of the call is its answer.
	require.Equal(t, []string{"0 contact.arrived", "0 contact.queued", "0 contact.offered", "0 contact.answered"}, s.story("c1"))
}

func TestARemovedQueueDoesNotComeBackBecauseOfOldRecords(t *testing.T) {
	s := newCall(t)
	before := s.failOver(len(s.log))
	s.wait(1)
	s.configure(routing.Config{}, false)
	s.restore(before)
	s.report("c1")
	s.expectOffers()
	_, outcome := s.Admit("q", "", s.now, true)
	require.Equal(t, routing.QueueClosed, outcome)
	require.Empty(t, s.Live().Queues)
}

func TestRejectingBusyAndUnregisteredPhonesAreNotRungForEver(t *testing.T) {
	s := newSite(t)
	s.put(routing.Profile{ID: "a1", MaxMisses: new(4), RetryDelays: map[routing.Ring]time.Duration{
		routing.Rejected: 10 * time.Second, routing.Busy: 20 * time.Second, routing.Unreachable: 30 * time.Second,
	}})
	s.setState("a1", routing.Ready, "")
	s.call("c1", "q")
	s.expectOffers("c1>a1")
	for i, cause := range []routing.Ring{routing.Rejected, routing.Busy, routing.Unreachable} {
		s.ring("c1", cause)
		s.expectOffersAfter(10*(i+1), "c1>a1")
	}
	s.ring("c1", routing.Unreachable)
	s.expectAgent("a1", "paused unreachable idle")
}

func TestABurstOf200CallsLeavesNoAgentStuck(t *testing.T) {
	s := newSite(t)
	for i := range 20 {
		s.ready(fmt.Sprint("a", i), nil)
	}
	for i := range 200 {
		if s.call(fmt.Sprint("c", i), "q"); i%20 == 19 {
			s.wait(1)
		}
	}
	for range 10 {
		c := s.Dispatch(s.now, 1000, s.newID)
		require.Len(t, c.Contacts, 20)
		s.expectOffers(matchesIn(c)...)
		for key := range c.Contacts {
			s.ring(key, routing.Answered)
			s.end(key, routing.Completed)
		}
		s.wait(5)
	}
	s.wait(120)
	_, pending := s.NextWake()
	require.False(t, pending)
	require.Empty(t, slices.Collect(s.Contacts()))
	require.Equal(t, map[routing.Activity]int{routing.Idle: 20}, s.Summary()[0].Activities)
}

func TestAnAttendedTransferKeepsEachAgentsWrapUp(t *testing.T) {
	s := newConversation(t)
	s.consult("a2")
	s.conduct("c1", "a2", routing.Answered)
	s.wait(10)
	s.endConsult(true)
	require.Equal(t, []string{"a1"}, s.dismissed())
	s.conduct("c1", "a1", routing.Left)
	require.Equal(t, second(15), s.Agent("a1").Until)
	s.wait(20)
	r := s.Contact("c1").Report()
	r.Outcome, r.EndedAt = routing.Completed, s.now
	s.observe(r)
	s.expectAgent("a1", "ready idle")
	require.Equal(t, second(35), s.Agent("a2").Until)
	require.Equal(t, []string{
		"0 contact.offered", "0 contact.joined", "10 contact.left", "10 contact.handed_over", "30 contact.ended",
	}, s.story("c1")[4:])
}

func TestAHeavierQueueDoesNotBlockAnAgentWhoCannotTakeItsCall(t *testing.T) {
	heavy := queue("heavy", nil)
	heavy.Priority, heavy.Tiers = time.Hour, routing.TierRules{Wait: time.Minute, WaitWhenEmpty: true}
	s := newSite(t, heavy, queue("q", nil))
	s.put(routing.Profile{ID: "a1", Tiers: map[string]routing.Tier{"heavy": {Level: 2, Position: 1}}})
	s.setState("a1", routing.Ready, "")
	s.call("c1", "heavy")
	s.talk("c2", "a1")
}

func TestMovingACallerToTheFrontFreezesNoQueue(t *testing.T) {
	s := newSite(t, queue("q", nil), queue("other", nil))
	for i, name := range []string{"q", "other", "q"} {
		s.call(fmt.Sprint("c", i+1), name)
		s.wait(1)
	}
	s.do(func(c *routing.Change) error { return c.Prioritise("c3", time.Hour) })
	for _, id := range []string{"a1", "a2", "a3"} {
		s.ready(id, nil)
	}
	s.expectOffers("c3>a1", "c1>a2", "c2>a3")
}

func TestDirectCallsKeepAnAgentBusyUntilEveryLegEnds(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.talk("c1", "a1")
	lines := []routing.Line{{Channel: "first"}, {Channel: "second"}}
	for _, line := range append(lines, lines[0], routing.Line{Channel: s.Agent("a1").Offer}) {
		s.do(func(c *routing.Change) error { c.BeginDirect("a1", line); return nil })
	}
	s.end("c1", routing.Completed)
	s.call("c2", "q")
	s.wait(5)
	for _, line := range lines {
		s.expectOffers()
		require.Equal(t, routing.OnCall, s.Agent("a1").Doing())
		s.endLine("a1", line)
	}
	s.expectOffers("c2>a1")
}

func TestCallersDoNotWaitOnAfterTheLastAgentLeaves(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Overflow = []routing.Overflow{{On: routing.OnNoAgents, To: voicemail}} })
	s.ready("a1", nil)
	s.talk("c1", "a1")
	s.call("c2", "q")
	require.True(t, s.Outlook("q", "c2").Staffed)
	s.setState("a1", routing.Offline, "")
	require.False(t, s.Outlook("q", "c2").Staffed)
	to, due, _ := s.Setup().Queues[0].Overflows(time.Minute, 0)
	require.True(t, due)
	require.Equal(t, voicemail, to)
}

func TestACallbackKeepsTheCallersPlaceAndIsMadeOnce(t *testing.T) {
	s, key := newCallback(t)
	s.call("later", "q")
	s.report("c1")
	s.wait(5)
	for _, id := range []string{"a1", "a2", "a3"} {
		s.ready(id, nil)
	}
	s.expectOffers(key+">a1", "later>a2")
	s.conduct(key, "a1", routing.Answered)
	s.expectAgent("a1", "ready talking "+key)
}
