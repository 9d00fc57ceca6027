package historytest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// Write opens a chat in a queue, or for its bot, and returns its key.
func (s *Site) Write(customer, queue string, bot bool) (key string) {
	s.ids++
	id := fmt.Sprintf("%08x-0000-4000-8000-%012x", s.Now.Unix(), s.ids)
	s.Do(func(c *routing.Change) (err error) {
		key, err = c.OpenChat(routing.Opening{ID: id, Customer: customer, To: routing.Destination{Queue: queue}, Chat: routing.Chat{Gateway: "web"}, Bot: bot})
		return err
	})
	return key
}

// Accept has whoever is free take a chat.
func (s *Site) Accept(key string) {
	require.Contains(s.t, s.Offer(), key)
	s.Do(func(c *routing.Change) error { return c.AcceptChat(key, s.Contact(key).Offers[0].Agent) })
}

// Say adds a message, after some seconds.
func (s *Site) Say(key string, after float64, from routing.Speaker, text string) {
	s.Wait(after)
	s.Do(func(c *routing.Change) error {
		_, err := c.Say(key, routing.Message{ID: s.ID(), From: from, Text: text})
		return err
	})
}

// Close ends a chat.
func (s *Site) Close(key string) { s.Do(func(c *routing.Change) error { return c.CloseChat(key) }) }

// Converse plays a whole chat, in which the customer says a text and an agent answers.
func (s *Site) Converse(customer, queue, text string) string {
	key := s.Write(customer, queue, false)
	s.Accept(key)
	s.Say(key, 1, routing.FromCustomer, text)
	s.Say(key, 1, routing.FromAgent, "noted")
	s.Close(key)
	s.Wait(1)
	return key
}
