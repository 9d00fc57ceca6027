package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAFailoverLosesNothingOfAChat(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.open(routing.Opening{ID: "c1", To: routing.Destination{Queue: "q"}, Bot: true})
	s.say("c1", routing.FromCustomer, "1")
	for _, step := range []struct {
		make func()
		want string
	}{
		{func() { s.do(func(c *routing.Change) error { return c.HandOver(keyOf("c1")) }) }, "1 q waiting"},
		{func() { s.expectChats("c1>a1") }, "1 q ringing a1"},
		{func() { s.pass(time.Minute) }, "1 q waiting"},
		{func() { s.expectChats("c1>a1"); s.accept("c1"); s.say("c1", routing.FromAgent, "2") }, "1 q talking a1"},
		{func() { s.do(func(c *routing.Change) error { return c.SetDesk("a1", false) }) }, "2 q waiting"},
		{func() { s.do(func(c *routing.Change) error { return c.SetDesk("a1", true) }) }, "2 q waiting"},
		{func() { s.expectChats("c1>a1"); s.accept("c1") }, "2 q talking a1"},
		{func() {
			s.say("c1", routing.FromCustomer, "3")
			s.closeChat("c1")
			s.setState("a1", routing.Offline, "")
		}, "2 q ended completed"},
	} {
		kept := len(s.log)
		s.pass(time.Second)
		step.make()
		before := s.failOver(kept)
		s.mend(before)
		s.expectChat("c1", step.want)
		require.Equal(t, before.Agent("a1").Chats.Held, s.Agent("a1").Chats.Held)
		require.Equal(t, before.Agent("a1").Chats.Off, s.Agent("a1").Chats.Off)
		require.True(t, s.mend(before).Empty(), "a second process mends nothing")
	}
	require.Equal(t, []string{"1", "2", "3"}, s.transcript("c1"))

	before := s.Floor
	s.pass(time.Minute)
	s.mend(s.failOver(0))
	require.Equal(t, []string{"1", "2", "3"}, s.transcript("c1"), "an empty store")
	s.pass(10 * time.Minute)
	s.mend(before)
	require.Nil(t, s.Chat("c1"), "a process that slept brought back a forgotten chat")
}

func TestChatsAreMendedAfterOthersHaveGoneOnWithoutThem(t *testing.T) {
	s := chatSite(t, 1, true)
	s.ready("a1", nil)
	s.write("q", "accepted", "closed", "reopened")
	s.expectChats("accepted>a1")
	kept := len(s.log)
	s.accept("accepted")
	s.say("accepted", routing.FromAgent, "lost")
	s.closeChat("closed")
	s.ready("unknown", nil)
	s.expectChats("reopened>unknown")
	s.write("q", "opened")
	before := s.failOver(kept)

	s.pass(30 * time.Second)
	s.say("accepted", routing.FromCustomer, "later")
	s.open(routing.Opening{ID: "urgent", To: routing.Destination{Queue: "q", Priority: time.Hour}})
	s.expectChats("urgent>a1")
	s.do(func(c *routing.Change) error { c.ReinstateChats(before); return nil })
	s.expectChat("accepted", "1 q talking a1")
	s.expectChat("urgent", "1 q waiting")
	s.expectChat("closed", "1 q ended abandoned")
	s.expectChat("reopened", "1 q waiting")
	s.expectChat("opened", "1 q waiting")
	require.ElementsMatch(t, []string{"lost", "later"}, s.transcript("accepted"))

	s.closeChat("accepted")
	s.do(func(c *routing.Change) error { c.ReinstateChats(before); return nil })
	s.expectChat("accepted", "1 q ended completed")
}
