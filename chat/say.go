package chat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"holdfast/acd"
	"holdfast/knowledge"
	"holdfast/routing"
)

// A Guard refuses a message, or lets it into the chat as that stands in the message's own commit.
type Guard func(*routing.Contact) error

// A letter is a message on its way to the store.
type letter struct {
	ctx     context.Context
	chat    string
	message routing.Message
	guard   Guard
	thought knowledge.Thought

	// The results may be read once done is closed.
	stored *routing.Message
	err    error
	done   chan struct{}
}

// Say adds a message to a chat, and returns it with its time and place once the store has it. Saying it again returns
// the first. An agent's message accepts the offer that they have. The commit is shared, so it carries no riders.
func (s *Service) Say(ctx context.Context, t *acd.Tenant, id string, m routing.Message) (*routing.Message, error) {
	return s.SayIf(ctx, t, id, m, func(*routing.Contact) error { return nil })
}

// SayIf is Say behind a guard.
func (s *Service) SayIf(ctx context.Context, t *acd.Tenant, id string, m routing.Message, guard Guard) (*routing.Message, error) {
	l := &letter{ctx: ctx, chat: id, message: m, guard: guard, done: make(chan struct{})}
	if err := s.consider(t, l); err != nil {
		return nil, err
	}
	if err := s.room(t).post(l, func(batch []*letter) { s.commit(t, batch) }); err != nil {
		return nil, err
	}
	select {
	case <-l.done:
		return l.stored, l.err
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", acd.ErrUnavailable, ctx.Err())
	}
}

// say adds one letter to a batch's change. An error leaves that as it was.
func say(tx *acd.Tx, l *letter) (*routing.Message, error) {
	f, m := tx.Floor(), l.message
	ct := f.Chat(l.chat)
	if ct == nil {
		return nil, routing.ErrNoChat
	}
	ct = cmp.Or(tx.Contacts[ct.Key], ct)
	if err := l.guard(ct); err != nil {
		return ownRepeat(f, l, err)
	}
	if ct.Phase == routing.InMenu && m.From == routing.FromCustomer {
		return sayToBot(tx, ct, l)
	}
	if ct.Phase == routing.Ringing && m.From == routing.FromAgent && m.Agent == AgentOf(ct) {
		// The answer must come before the message, yet neither a repeat nor a bad message may accept.
		trial := f.Begin(tx.Rows.Now())
		trial.Messages = maps.Clone(tx.Messages)
		if first, err := trial.Say(ct.Key, m); err != nil || len(trial.Events) == 0 {
			return first, err
		}
		if err := tx.AcceptChat(ct.Key, m.Agent); err != nil {
			return nil, err
		}
	}
	return tx.Say(ct.Key, m)
}

// ownRepeat answers an agent who sends a message again after the chat has left them. Anyone else gets the refusal.
func ownRepeat(f *routing.Floor, l *letter, refusal error) (*routing.Message, error) {
	if m := l.message; m.Agent != "" {
		all := f.Transcript(l.chat, 0)
		if i := slices.IndexFunc(all, func(o *routing.Message) bool {
			return o.ID == m.ID && o.From == m.From && o.Agent == m.Agent && o.Text == m.Text
		}); i >= 0 {
			return all[i], nil
		}
	}
	return nil, refusal
}
