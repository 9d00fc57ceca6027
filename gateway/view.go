package gateway

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"holdfast/chat"
	"holdfast/routing"
)

const maxComment = 2000

// A standing is all that a customer is told of their chat, beyond its messages.
type standing struct {
	// State is "bot", "waiting", "talking" or "ended".
	State    string `json:"state"`
	Position int    `json:"position,omitempty"`
	// Reason is why it has ended.
	Reason string `json:"reason,omitempty"`
	Rated  bool   `json:"rated,omitempty"`
}

func standingOf(v chat.View) standing {
	s := standing{State: "waiting", Position: v.Position, Rated: v.Chat.Rating != 0}
	switch v.Phase {
	case routing.InMenu:
		s.State = "bot"
	case routing.Talking:
		s.State = "talking"
	case routing.Ended:
		s.State, s.Reason = "ended", reasonOf(v.Outcome)
	}
	return s
}

// Why a chat has ended, in the customer's terms.
const (
	finished   = "finished"
	closed     = "closed"
	unanswered = "unanswered"
	left       = "left"
)

func reasonOf(outcome routing.Outcome) string {
	switch outcome {
	case routing.Completed, routing.SelfServed:
		return finished
	case routing.QueueClosed:
		return closed
	case routing.Abandoned:
		return left
	}
	return unanswered
}

// A line is a message as a customer sees it.
type line struct {
	ID   string          `json:"id"`
	From routing.Speaker `json:"from"`
	Text string          `json:"text"`
	At   time.Time       `json:"at"`
}

// lineOf shows only the customer's own ids, since another's may name an agent or an article.
func lineOf(chatID string, m *routing.Message) line {
	l := line{m.ID, m.From, m.Text, m.At}
	if m.From != routing.FromCustomer {
		l.ID = digest(chatID, string(m.From), m.ID)
	}
	return l
}

// An act is something that a customer does to their chat, other than write.
type act struct {
	Type    string `json:"type"`
	Rating  int    `json:"rating"`
	Comment string `json:"comment"`
}

func (a act) apply(c *routing.Change, ct *routing.Contact) error {
	switch a.Type {
	case "person":
		return c.HandOver(ct.Key)
	case "close":
		return c.CloseChat(ct.Key)
	}
	return c.RateChat(ct.Key, a.Rating, a.Comment)
}

func (s *server) perform(ctx context.Context, r *request, chatID string, a act) (chat.View, error) {
	switch {
	case !slices.Contains([]string{"person", "close", "rating"}, a.Type):
		return chat.View{}, invalid("type must be message, person, close or rating")
	case utf8.RuneCountInString(a.Comment) > maxComment:
		return chat.View{}, invalid("a comment is at most 2,000 characters")
	}
	return s.Chats.Update(ctx, r.tenant, chatID, a.apply)
}

// A post is what a customer sends: a message, unless it has another type.
type post struct {
	act
	ID   string `json:"id"`
	Text string `json:"text"`
}

func (p post) isMessage() bool { return p.Type == "" || p.Type == "message" }

func (p post) message() routing.Message {
	return routing.Message{ID: p.ID, From: routing.FromCustomer, Text: p.Text}
}
