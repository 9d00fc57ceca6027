package api

import (
	"context"
	"errors"

	"holdfast/analytics/history"
	"holdfast/chat"
	"holdfast/routing"
)

// pastChat rebuilds from history a chat whose live record has gone. An agent's way to those is history's own routes.
func (s *server) pastChat(ctx context.Context, in ChatPath) (chat.View, error) {
	if s.History == nil || principalOf(ctx).Role == RoleAgent {
		return chat.View{}, routing.ErrNoChat
	}
	p, err := s.past(ctx, in.Scope, "")
	if err != nil {
		return chat.View{}, err
	}
	was, err := s.History.Chat(ctx, p.Scope, in.ID)
	if errors.Is(err, history.ErrNoContact) {
		err = routing.ErrNoChat
	}
	if err != nil {
		return chat.View{}, err
	}
	v := chat.View{Contact: &routing.Contact{
		Call:  routing.Call{Key: was.Key, Channel: was.ChatID, Caller: was.Caller, CallerName: was.CallerName, Queue: was.Queue, ArrivedAt: was.ArrivedAt},
		Phase: routing.Ended, Outcome: was.Outcome, ServedBy: was.Agent, Chat: &routing.Chat{Gateway: was.Gateway, Rating: was.Rating},
	}}
	for _, visit := range was.Visits { // The last stands, as in the live record.
		v.Class, v.JoinedAt, v.AnsweredAt, v.Chat.Code = visit.Class, visit.JoinedAt, visit.AnsweredAt, ""
		for _, round := range visit.Rounds {
			v.Chat.Code = round.Code
		}
	}
	for i, m := range was.Messages {
		v.Messages = append(v.Messages, &routing.Message{ID: m.ID, From: m.From, Agent: m.Agent, Text: m.Text, At: m.At, Seq: i + 1})
	}
	return v, nil
}
