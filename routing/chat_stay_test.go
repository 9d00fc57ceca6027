package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// twoQueues has "q", as edit leaves it, and "spare", which needs the skill of that name.
func twoQueues(t testing.TB, edit func(*routing.Queue)) *site {
	q := queue("q", nil)
	edit(&q)
	s := newSite(t)
	hours := routing.Hours{Name: "nights", Schedule: daily("UTC", 20*time.Hour, 23*time.Hour)}
	_, applied := s.configure(routing.Config{Queues: []routing.Queue{q, queue("spare", routing.Skills{"spare": 1})}, Hours: []routing.Hours{hours}}, false)
	require.True(t, applied)
	return s
}

func TestAQueuesRulesApplyToChats(t *testing.T) {
	spare, voicemail := routing.Destination{Queue: "spare"}, routing.Destination{Transfer: "voicemail"}
	overflow := func(o routing.Overflow) func(*routing.Queue) {
		return func(q *routing.Queue) { q.Overflow = []routing.Overflow{o} }
	}
	for name, c := range map[string]struct {
		edit  func(*routing.Queue)
		after time.Duration
		want  string
	}{
		"closed":                 {func(q *routing.Queue) { q.Hours = "nights" }, 0, "1 q ended queue_closed"},
		"closed, with a way out": {func(q *routing.Queue) { q.Hours, q.Closed = "nights", spare }, 0, "1 spare waiting"},
		"full":                   {overflow(routing.Overflow{On: routing.OnLength, Length: 1, To: spare}), 0, "1 spare waiting"},
		"empty":                  {overflow(routing.Overflow{On: routing.OnNoAgents, To: voicemail}), 0, "1 q ended overflowed"},
		"empty for long":         {overflow(routing.Overflow{On: routing.OnNoAgents, After: 10 * time.Second, To: spare}), 15 * time.Second, "2 spare waiting"},
		"slow":                   {overflow(routing.Overflow{On: routing.OnWait, After: time.Minute, To: spare}), time.Minute, "2 spare waiting"},
		"slow, to the dialplan":  {overflow(routing.Overflow{On: routing.OnWait, After: time.Minute, To: voicemail}), time.Minute, "1 q ended overflowed"},
		"max_wait":               {func(q *routing.Queue) { q.MaxWait = time.Minute }, time.Minute, "1 q ended timed_out"},
	} {
		t.Run(name, func(t *testing.T) {
			s := twoQueues(t, c.edit)
			s.put(routing.Profile{ID: "phones", Endpoint: "user/1", Capacity: routing.Capacity{Chat: new(0)}})
			s.setState("phones", routing.Ready, "")
			s.write("q", "first", "c1")
			rank := s.Chat("c1").Rank
			if c.after > 0 {
				s.pass(c.after - time.Second)
				s.expectChat("c1", "1 q waiting")
				s.pass(time.Second)
			}
			s.expectChat("c1", c.want)
			require.Equal(t, rank, s.Chat("c1").Rank)
		})
	}
}

func TestAClosureClearsChatsOnceTheyAreNotOffered(t *testing.T) {
	s := twoQueues(t, func(q *routing.Queue) {
		q.Widen = []routing.Widening{{After: time.Second, Skills: routing.Skills{"x": 0}}}
	})
	s.ready("a1", nil)
	s.chatWith("talking", "a1")
	s.write("q", "offered")
	s.expectChats("offered>a1")
	s.write("q", "waiting")
	s.do(func(c *routing.Change) error {
		return c.Close("q", routing.Closure{Clear: true, To: routing.Destination{Queue: "spare"}})
	})
	s.write("q", "new")
	s.pass(2 * time.Second)
	s.expectChat("new", "1 spare waiting")
	s.expectChat("waiting", "2 spare waiting")
	s.expectChat("talking", "1 q talking a1")
	s.do(func(c *routing.Change) error { return c.DeclineChat(keyOf("offered"), "a1") })
	s.pass(0)
	s.expectChat("offered", "2 spare waiting")
}

func TestARemovedQueueEndsOnlyTheChatsThatWait(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.chatWith("talking", "a1")
	s.write("q", "waiting")
	s.open(routing.Opening{ID: "bot", To: routing.Destination{Queue: "q"}, Bot: true})
	s.configure(routing.Config{Queues: []routing.Queue{queue("other", nil)}}, false)
	s.do(func(c *routing.Change) error { return c.HandOver(keyOf("bot")) })
	s.pass(0)
	s.expectChat("waiting", "1 q ended queue_closed")
	s.expectChat("bot", "1 q ended queue_closed")
	s.expectChat("talking", "1 q talking a1")
	s.setState("a1", routing.Offline, "")
	s.pass(0)
	s.expectChat("talking", "2 q ended queue_closed")
}

func TestAChatIsTransferredAndMovedAtOnce(t *testing.T) {
	s, key := twoQueues(t, func(*routing.Queue) {}), keyOf("c1")
	s.ready("a1", routing.Skills{"spare": 1})
	s.chatWith("c1", "a1")
	s.say("c1", routing.FromCustomer, "hello")
	s.ready("a2", routing.Skills{"spare": 1})
	s.chatWith("busy", "a2")
	s.put(profile("away", nil))
	for to, want := range map[routing.Transfer]error{
		{Extension: "100"}: routing.ErrNotForChats, {Queue: "none"}: routing.ErrNoQueue, {Agent: "away"}: routing.ErrNobodyFree, {Agent: "none"}: routing.ErrNoAgent,
	} {
		require.ErrorIs(t, s.Begin(s.now).Transfer(key, to), want)
	}
	s.do(func(c *routing.Change) error { return c.Transfer(key, routing.Transfer{Queue: "spare"}) })
	s.expectChats("c1>a2") // Not straight back to a1, who is the less loaded.
	require.ErrorIs(t, s.Begin(s.now).Transfer(key, routing.Transfer{Queue: "q"}), routing.ErrNotTalking)
	s.accept("c1")

	s.ready("unskilled", nil)
	s.do(func(c *routing.Change) error { return c.Transfer(key, routing.Transfer{Agent: "unskilled"}) })
	s.expectChats("c1>unskilled")
	s.expectChat("c1", "3 spare ringing unskilled")

	rank := s.Chat("c1").Rank
	s.pass(10 * time.Second)
	s.do(func(c *routing.Change) error { return c.Move(key, "q") })
	s.expectChat("c1", "4 q waiting")
	require.Equal(t, rank, s.Chat("c1").Rank)
	require.Empty(t, s.Agent("unskilled").Chats.Held)
	require.Equal(t, []string{"hello"}, s.transcript("c1"))
}

func TestAChatThatIsGivenBackKeepsItsRank(t *testing.T) {
	for name, leave := range map[string]func(*routing.Change) error{
		"declined":   func(c *routing.Change) error { return c.DeclineChat(keyOf("c1"), "a1") },
		"logged out": func(c *routing.Change) error { return c.SetState("a1", routing.Offline, "") },
		"removed":    func(c *routing.Change) error { return c.RemoveAgent("a1") },
		"released":   func(c *routing.Change) error { return c.ReleaseAgent("a1") },
		"desk gone":  func(c *routing.Change) error { return c.SetDesk("a1", false) },
	} {
		t.Run(name, func(t *testing.T) {
			q := queue("q", nil)
			q.Priority, q.CountMenuTime = time.Minute, true
			s := chatSite(t, 1, true, q)
			s.ready("a1", nil)
			s.chatWith("c1", "a1")
			s.write("q", "later")
			rank := s.Chat("c1").Rank
			s.pass(5 * time.Minute)
			s.do(leave)
			require.Equal(t, rank, s.Chat("c1").Rank)
			s.ready("a2", nil)
			require.Equal(t, []string{keyOf("c1") + ">a2"}, matchesIn(s.Dispatch(s.now, 1, s.newID)))
		})
	}
}

func TestAPauseOrAShiftsEndLetsChatsBeFinished(t *testing.T) {
	s, p := newSite(t), profile("a1", nil)
	p.Shifts = new(daily("UTC", 8*time.Hour, 9*time.Hour+time.Minute))
	s.put(p)
	s.setState("a1", routing.Ready, "")
	s.chatWith("c1", "a1")
	s.setState("a1", routing.Paused, "lunch")
	s.write("q", "c2")
	s.expectChats()
	s.pass(time.Minute)
	require.Equal(t, routing.Offline, s.Agent("a1").State)
	s.expectChat("c1", "1 q talking a1")
}

func TestAQuietChatClosesUnlessTheAgentOwesAnAnswer(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	for _, id := range []string{"silent", "answered", "owed"} {
		s.chatWith(id, "a1")
	}
	s.pass(10 * time.Minute)
	s.say("answered", routing.FromAgent, "anything else?")
	s.say("owed", routing.FromCustomer, "hello?")
	s.pass(15*time.Minute - time.Second)
	s.expectChat("silent", "1 q ended completed")
	s.expectChat("answered", "1 q talking a1")
	s.expectChat("owed", "1 q talking a1")
	s.pass(time.Second)
	s.expectChat("answered", "1 q ended completed")
	s.expectChat("owed", "2 q waiting")
}
