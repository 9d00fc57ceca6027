package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// readingLife is how long one audit entry covers an account's further readings of a transcript.
const readingLife = time.Hour

// readings is keyed by accountID, a slash, and the chat's id.
var readings = acd.Table[struct{}]{Name: "reading"}

// A ChatMessage is one thing said in a chat.
type ChatMessage struct {
	ID    string          `json:"id"`
	From  routing.Speaker `json:"from" enum:"customer,agent,bot"`
	Agent string          `json:"agent,omitempty" doc:"Who wrote it, if that was an agent."`
	Text  string          `json:"text"`
	At    time.Time       `json:"at"`
	Seq   int             `json:"seq" doc:"The order of storing, with gaps. A failover can change it, so sort by at, and tell repeats by from and id."`
}

// A MessageRequest says something in a chat.
type MessageRequest struct {
	ID   string          `json:"id" minLength:"1" doc:"The sender's own. Sending it again adds nothing."`
	From routing.Speaker `json:"from,omitempty" enum:"customer,agent" doc:"An agent may leave it out."`
	Text string          `json:"text" doc:"Up to 10,000 characters, which are kept exactly."`
}

type messagesRequest struct {
	ChatPath
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"10000" minimum:"1" maximum:"10000" doc:"By default, any transcript is one page."`
}

func presentMessage(m *routing.Message) ChatMessage {
	return ChatMessage{ID: m.ID, From: m.From, Agent: m.Agent, Text: m.Text, At: m.At, Seq: m.Seq}
}

func (s *server) say(ctx context.Context, in *chatRequest[MessageRequest]) (*reply[ChatMessage], error) {
	unaudited(ctx) // The transcript is the record.
	p, m := principalOf(ctx), routing.Message{ID: in.Body.ID, From: in.Body.From, Text: in.Body.Text}
	if p.Role == RoleAgent {
		if m.From = cmp.Or(m.From, routing.FromAgent); m.From != routing.FromAgent {
			return nil, forbidden("an agent writes only as themselves")
		}
	}
	switch m.From {
	case "":
		return nil, invalid(errors.New("from must be customer or agent"))
	case routing.FromAgent:
		m.Agent = p.Agent
	}
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	stored, err := s.Chats.SayIf(ctx, t, in.ID, m, p.needChat)
	if err != nil {
		return nil, err
	}
	return &reply[ChatMessage]{presentMessage(stored)}, nil
}

func (s *server) listMessages(ctx context.Context, in *messagesRequest) (*reply[List[ChatMessage]], error) {
	v, err := s.readChat(ctx, in.ChatPath)
	if err == nil && !principalOf(ctx).hasChat(v.Contact) {
		err = s.auditReading(ctx, in.ID)
	}
	if err != nil {
		return nil, err
	}
	return page(Paging{in.Cursor, in.Limit}, v.Messages, func(m *routing.Message) string { return fmt.Sprintf("%s %09d", m.At.UTC().Format(sortableTime), m.Seq) }, presentMessage)
}

// auditReading records that the principal is about to read transcripts, unless any node has done so lately.
func (s *server) auditReading(ctx context.Context, chats ...string) error {
	t, err := s.findTenant(ctx, Scope{trailOf(ctx).tenant})
	if err != nil {
		return err
	}
	p := principalOf(ctx)
	account := accountID(p.Kind, p.Name) + "/"
	unread := func(rows acd.Rows) []string {
		return slices.DeleteFunc(slices.Clone(chats), func(id string) bool {
			_, read := readings.Get(rows, account+id)
			return read
		})
	}
	if len(unread(t.PeekRows())) == 0 {
		return nil
	}
	return t.Transact(acd.WithoutRiders(ctx), func(tx *acd.Tx) error {
		for _, id := range unread(tx.Rows) {
			tx.Audit(acd.Audit{Actor: p.actor(), Role: string(p.Role), Action: "read-transcript", Target: id})
			if err := readings.PutUntil(tx, account+id, struct{}{}, tx.Rows.Now().Add(readingLife)); err != nil {
				return err
			}
		}
		return nil
	})
}
