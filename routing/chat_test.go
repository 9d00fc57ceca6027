package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAChatFromItsOpeningToItsRating(t *testing.T) {
	q := queue("q", nil)
	q.WrapUpCodes = []string{"sale"}
	s, key := chatSite(t, 2, true, q), keyOf("c1")
	s.ready("a1", nil)
	s.write("q", "c1", "c1")
	require.ErrorIs(t, s.Begin(s.now).AcceptChat(key, "a1"), routing.ErrNotOffered)
	s.expectChats("c1>a1")
	require.Equal(t, routing.BeingRung, s.Agent("a1").Doing())
	require.ErrorIs(t, s.Begin(s.now).AcceptChat(key, "a2"), routing.ErrNotOffered)
	require.ErrorIs(t, s.Begin(s.now).CodeChat(key, "sale"), routing.ErrNothingToCode)
	s.accept("c1", "c1")
	require.Equal(t, routing.OnCall, s.Agent("a1").Doing())
	require.ErrorIs(t, s.Begin(s.now).Hold(key, true), routing.ErrNotForChats)
	require.True(t, s.observe(routing.Report{Call: s.Chat("c1").Call, Outcome: routing.Lost}).Empty(), "no node speaks for a chat")
	require.Empty(t, named(s.Nodes(), func(node string) string { return node }), "repair would ask a switch about it")
	s.say("c1", routing.FromCustomer, "hello")
	s.closeChat("c1")
	s.closeChat("c1")
	require.Equal(t, routing.Idle, s.Agent("a1").Doing())
	require.ErrorIs(t, s.Begin(s.now).CodeChat(key, "other"), routing.ErrUnknownCode)
	require.ErrorIs(t, s.Begin(s.now).RateChat(key, 6, ""), routing.ErrNotARating)
	for _, rating := range []int{4, 1} {
		s.do(func(c *routing.Change) error { return c.CodeChat(key, "sale") })
		s.do(func(c *routing.Change) error { return c.RateChat(key, rating, "") })
	}
	s.expectChat("c1", "1 q ended completed")
	require.Equal(t, 4, s.Chat("c1").Chat.Rating)
	require.Equal(t, []string{
		"0 contact.arrived", "0 contact.queued", "0.002 contact.offered", "0.002 contact.answered", "0.002 chat.message",
		"0.002 contact.ended", "0.002 contact.coded", "0.002 chat.rated",
	}, s.story(key))

	s.pass(9 * time.Minute)
	require.Equal(t, []string{"hello"}, s.transcript("c1"))
	s.pass(time.Minute)
	require.Nil(t, s.Chat("c1"))
	require.Equal(t, map[string]*routing.Message{"c1/1": nil, "c1/2": nil}, s.log[len(s.log)-1].Messages)
	require.Empty(t, s.transcript("c1"))
}

func TestAChatNeedsAQueueAndAnIDOfItsOwn(t *testing.T) {
	s := newSite(t)
	s.write("q", "c1")
	for o, want := range map[[3]string]error{
		{"c2", "", "none"}: routing.ErrNoQueue, {"c1", "another", "q"}: routing.ErrChatID, {"c1/2", "", "q"}: routing.ErrChatID, {"a:b", "", "q"}: routing.ErrChatID, {"", "", "q"}: routing.ErrChatID,
	} {
		c := s.Begin(s.now)
		_, err := c.OpenChat(routing.Opening{ID: o[0], Customer: o[1], To: routing.Destination{Queue: o[2]}})
		require.ErrorIs(t, err, want, o)
		require.True(t, c.Empty())
	}
}

func TestOnlySoManyChatsAreOpen(t *testing.T) {
	s, crowd := newSite(t), routing.NewRecords()
	for range routing.MaxOpenChats - 1 {
		id := s.newID()
		crowd.Contacts[id] = &routing.Contact{Call: routing.Call{Key: id, Channel: id}, Phase: routing.Talking, Chat: &routing.Chat{QuietFrom: s.now}}
	}
	s.Apply(crowd)
	s.write("q", "last")
	_, err := s.Begin(s.now).OpenChat(routing.Opening{ID: "more", To: routing.Destination{Queue: "q"}})
	require.ErrorIs(t, err, routing.ErrTooManyChats)
	s.closeChat("last")
	s.write("q", "more")
}

func TestChatsHeedSkillsClassesAndPriority(t *testing.T) {
	q := queue("q", routing.Skills{"x": 1})
	q.Classes = map[string]routing.Destination{"vip": {Priority: time.Minute}, "trade": {Queue: "trade"}}
	q.Widen = []routing.Widening{{After: 30 * time.Second, Skills: routing.Skills{"fr": 0}}}
	s := chatSite(t, 5, true, q, queue("trade", routing.Skills{"trade": 1}))
	s.ready("unskilled", nil)
	s.open(routing.Opening{ID: "french", To: routing.Destination{Queue: "q", Skills: routing.Skills{"fr": 1}}})
	s.write("q", "plain", "raised")
	s.open(routing.Opening{ID: "vip", Class: "vip", To: routing.Destination{Queue: "q"}})
	s.open(routing.Opening{ID: "urgent", To: routing.Destination{Queue: "q", Priority: time.Hour}})
	s.open(routing.Opening{ID: "trade", Class: "trade", To: routing.Destination{Queue: "q"}})
	s.do(func(c *routing.Change) error { return c.Prioritise(keyOf("raised"), time.Second) })
	s.expectChats()
	s.expectChat("trade", "1 trade waiting")
	require.Equal(t, 3, s.Outlook("q", keyOf("raised")).Position)
	require.Equal(t, 1, s.Outlook("q", "").Position, "a caller does not stand behind chats")

	s.ready("a1", routing.Skills{"x": 1})
	s.expectChats("urgent>a1", "vip>a1", "raised>a1", "plain>a1")
	s.accept("urgent", "vip", "raised", "plain")
	s.pass(30 * time.Second)
	s.expectChats("french>a1")
}

func TestTheBotKeepsAChatOutOfItsQueue(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	for _, id := range []string{"served", "quiet", "handed"} {
		s.open(routing.Opening{ID: id, To: routing.Destination{Queue: "q", Priority: time.Minute}, Bot: true})
	}
	s.expectChats()
	s.closeChat("served")
	s.expectChat("served", "1 ended self_served")
	s.pass(10 * time.Minute)
	s.say("handed", routing.FromCustomer, "a person, please")
	s.pass(5 * time.Minute)
	s.expectChat("quiet", "1 ended self_served")
	for range 2 {
		s.do(func(c *routing.Change) error { return c.HandOver(keyOf("handed")) })
	}
	s.expectChat("handed", "1 q waiting")
	require.Equal(t, s.now.Add(-time.Minute), s.Chat("handed").Rank)
	s.expectChats("handed>a1")
}

func TestAChatsCustomerIsRememberedUntilErased(t *testing.T) {
	for customer, erased := range map[string]string{"Shopper: 7": "Shopper: 7", "42": "42", "+44 20 7946-0123": "442079460123"} {
		s := siteWith(t, func(q *routing.Queue) { q.LastAgent = time.Minute })
		s.ready("a2", nil)
		for _, o := range []routing.Opening{{ID: "c1", Customer: customer}, {ID: "other"}} {
			o.To.Queue = "q"
			s.open(o)
			s.expectChats(o.ID + ">a2")
			s.accept(o.ID)
			s.say(o.ID, routing.FromCustomer, "my address")
		}
		require.ErrorIs(t, s.Begin(s.now).EraseCustomer(erased, "digest"), routing.ErrCustomerLive)
		s.closeChat("c1")
		s.ready("a1", nil)
		s.open(routing.Opening{ID: "c2", Customer: customer, To: routing.Destination{Queue: "q"}})
		s.expectChats("c2>a2")
		s.closeChat("c2")
		s.closeChat("other")
		require.Equal(t, []string{routing.ReturningCustomer, routing.NewCustomer}, []string{s.ClassOf(customer), s.ClassOf(routing.Anonymous)})

		s.do(func(c *routing.Change) error { return c.EraseCustomer(erased, "digest") })
		require.Equal(t, routing.NewCustomer, s.ClassOf(customer))
		require.Nil(t, s.Chat("c1"))
		require.Empty(t, s.transcript("c1"))
		require.NotEmpty(t, s.transcript("other"))
		s.do(func(c *routing.Change) error { return c.EraseCustomer(keyOf("other"), "digest") })
		require.Empty(t, s.transcript("other"))
	}
}

func TestAQueueIsUnstaffedForEachMediumApart(t *testing.T) {
	s := newSite(t)
	unstaffed := func() float64 {
		readings := s.Summary()[0].Readings(routing.Site{}, routing.Tally{}, s.now)
		return only(readings, func(r routing.Reading) bool { return r.Kind == routing.Unstaffed })[0].Value
	}
	s.write("q", "c1", "c2")
	s.call("caller", "q")
	require.Equal(t, 3.0, unstaffed())
	s.put(routing.Profile{ID: "a1", Capacity: routing.Capacity{Call: new(0)}})
	s.setState("a1", routing.Ready, "")
	require.Equal(t, 1.0, unstaffed())
	s.put(routing.Profile{ID: "a1", Endpoint: "user/1", Capacity: routing.Capacity{Chat: new(0)}})
	require.Equal(t, 2.0, unstaffed())
}
