package routing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// chatSite has agents hold this many chats, and the given queues or else "q".
func chatSite(t testing.TB, capacity int, callExcludes bool, queues ...routing.Queue) *site {
	s := newSite(t, queues...)
	config, rules := s.Live(), routing.DefaultChatRules()
	rules.Capacity, rules.CallExcludes = capacity, callExcludes
	config.Site.Chat = &rules
	s.do(func(c *routing.Change) error { return c.Edit(config) })
	return s
}

// keyOf is the key of a chat that write has opened.
func keyOf(id string) string { return routing.Anonymous + ":" + id }

func (s *site) open(o routing.Opening) (key string) {
	s.t.Helper()
	s.do(func(c *routing.Change) (err error) { key, err = c.OpenChat(o); return err })
	return key
}

// write opens chats in a queue, a millisecond apart.
func (s *site) write(queue string, ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		s.open(routing.Opening{ID: id, To: routing.Destination{Queue: queue}})
		s.now = s.now.Add(time.Millisecond)
	}
}

// expectChats is expectOffers, with chats by their ids.
func (s *site) expectChats(want ...string) {
	s.t.Helper()
	for i, match := range want {
		if id, agent, _ := strings.Cut(match, ">"); s.Chat(id) != nil {
			want[i] = s.Chat(id).Key + ">" + agent
		}
	}
	s.expectOffers(want...)
}

func (s *site) accept(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		s.do(func(c *routing.Change) error { return c.AcceptChat(s.Chat(id).Key, s.Chat(id).Offers[0].Agent) })
	}
}

// chatWith opens a chat in "q", and has the agent accept it.
func (s *site) chatWith(id, agent string) {
	s.t.Helper()
	s.write("q", id)
	s.expectChats(id + ">" + agent)
	s.accept(id)
}

func (s *site) closeChat(id string) {
	s.t.Helper()
	s.do(func(c *routing.Change) error { return c.CloseChat(s.Chat(id).Key) })
}

// say uses the text as the message's id.
func (s *site) say(id string, from routing.Speaker, text string) *routing.Change {
	s.t.Helper()
	return s.do(func(c *routing.Change) error {
		_, err := c.Say(s.Chat(id).Key, routing.Message{ID: text, From: from, Text: text})
		return err
	})
}

func (s *site) transcript(id string) (texts []string) {
	for _, m := range s.Transcript(id, 0) {
		texts = append(texts, m.Text)
	}
	return texts
}

// expectChat requires a chat's "visit queue phase outcome agent", without the empty parts.
func (s *site) expectChat(id, want string) {
	s.t.Helper()
	ct, agent := s.Chat(id), ""
	require.NotNil(s.t, ct)
	if len(ct.Offers) > 0 {
		agent = ct.Offers[0].Agent
	}
	require.Equal(s.t, want, strings.Join(strings.Fields(fmt.Sprintln(ct.Visit, ct.Queue, ct.Phase, ct.Outcome, agent)), " "))
}

// pass moves the clock as the worker does, from one timer to the next. No timer may keep firing.
func (s *site) pass(d time.Duration) {
	s.t.Helper()
	for end, stuck := s.now.Add(d), 0; ; stuck++ {
		wake, found := s.NextWake()
		if !found || wake.After(end) {
			s.now = end
			return
		}
		if wake.After(s.now) {
			s.now, stuck = wake, 0
		}
		require.Less(s.t, stuck, 5, "a timer fires for ever")
		require.False(s.t, s.commit(s.Expire(s.now, 1000)).Empty(), "a timer has nothing to do")
	}
}

// mend does what a process does when it finds that a failover has lost commits.
func (s *site) mend(before *routing.Floor) *routing.Change {
	return s.do(func(c *routing.Change) error { c.Restore(before); c.Reinstate(before); return nil })
}
