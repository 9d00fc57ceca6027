package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// Both are faults that operators have reported against another queue.
func TestTheOldestChatGetsThePlaceAndTheLeastLoadedAgentTheChat(t *testing.T) {
	s := chatSite(t, 2, true)
	s.ready("a1", nil)
	s.chatWith("c1", "a1")
	s.chatWith("c2", "a1")
	s.write("q", "older")
	s.expectChats()
	s.closeChat("c1")
	s.write("q", "newer")
	s.expectChats("older>a1")

	s.closeChat("c2")
	s.put(routing.Profile{ID: "big", Endpoint: "user/big", Capacity: routing.Capacity{Chat: new(4)}})
	s.setState("big", routing.Ready, "")
	s.write("q", "c3", "c4", "c5", "c6", "c7")
	s.expectChats("newer>big", "c3>big", "c4>a1", "c5>big", "c6>big")
}

func TestAYoungerChatInAnotherQueueTakesNobodyFromAnOlderOne(t *testing.T) {
	s := chatSite(t, 2, true, queue("q", nil), queue("r", nil), queue("s", nil))
	s.ready("a1", nil)
	s.chatWith("held", "a1")
	s.ready("a2", nil)
	s.write("q", "c1")
	s.write("r", "c2")
	s.write("q", "c3")
	s.write("s", "c4")
	s.expectChats("c1>a2", "c2>a1", "c3>a2")
}

func TestAnOfferThatNobodyAcceptsMovesOn(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.write("q", "c1")
	rank := s.Chat("c1").Rank
	for range routing.DefaultMaxMisses {
		s.expectChats("c1>a1")
		s.pass(20 * time.Second)
		s.expectChat("c1", "1 q waiting")
		require.ErrorIs(t, s.Begin(s.now).AcceptChat(keyOf("c1"), "a1"), routing.ErrNotOffered)
		s.expectChats()
		s.pass(2 * time.Second)
	}
	s.expectChats()
	e, err := s.Explain(keyOf("c1"))
	require.NoError(t, err)
	require.Equal(t, "chats_off", e.Agents[0].Why)
	require.Equal(t, rank, s.Chat("c1").Rank)
	s.talk("caller", "a1") // Their phone still works.
	s.end("caller", routing.Completed)
	s.pass(5 * time.Second)

	s.setState("a1", routing.Ready, "")
	s.ready("a2", nil)
	s.expectChats("c1>a2")
	s.do(func(c *routing.Change) error { return c.DeclineChat(keyOf("c1"), "a2") })
	s.expectChats("c1>a1")
}

func TestACallExcludesChatsUnlessTheSiteSaysOtherwise(t *testing.T) {
	s := chatSite(t, 2, true)
	s.ready("a1", nil)
	s.call("first", "q")
	s.wait(1)
	s.write("q", "c1")
	s.expectChats("first>a1")
	s.ring("first", routing.Answered)
	s.end("first", routing.Completed)
	s.call("second", "q")
	s.expectOffersAfter(5, keyOf("c1")+">a1")

	s = chatSite(t, 2, false)
	s.ready("a1", nil)
	s.write("q", "c1")
	s.call("caller", "q")
	s.wait(1)
	s.write("q", "c2", "c3")
	s.expectChats("c1>a1", "caller>a1", "c2>a1")
}

func TestAnAgentTakesNoNewerChatWhileTheirsEndForACaller(t *testing.T) {
	s := chatSite(t, 2, true)
	s.ready("a1", nil)
	s.chatWith("c1", "a1")
	s.chatWith("c2", "a1")
	for _, caller := range []string{"impatient", "patient"} {
		s.call(caller, "q")
	}
	s.wait(1)
	s.write("q", "c3", "c4")
	s.closeChat("c1")
	s.end("impatient", routing.Abandoned)
	s.pass(time.Minute)
	s.expectChats()
	s.closeChat("c2")
	s.expectChats("patient>a1")
	s.end("patient", routing.Abandoned)
	s.pass(5 * time.Second)
	s.expectChats("c3>a1", "c4>a1")
}
