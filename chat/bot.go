package chat

import (
	"holdfast/acd"
	"holdfast/routing"
)

// hasBot reports whether a bot answers first in a queue.
func hasBot(f *routing.Floor, queue string) bool {
	if setup := f.Setup(); setup != nil {
		q, _ := setup.Queue(queue)
		return q.Bot != nil
	}
	return false
}

// consider has the bot think about a letter, if it may have the chat. Searching here keeps it out of the tenant's lock.
func (s *Service) consider(t *acd.Tenant, l *letter) error {
	mayHave := func() (may bool) {
		t.Peek(func(f *routing.Floor) { // This replica may not have the chat yet.
			ct := f.Chat(l.chat)
			may = ct == nil || ct.Phase == routing.InMenu
		})
		return may
	}
	if l.message.From != routing.FromCustomer || len(l.message.Text) > 4*routing.MaxMessageLength || !mayHave() {
		return nil
	}
	rows, err := t.Rows(l.ctx) // An article that has been made private must not be sent.
	if err == nil && mayHave() {
		l.thought = s.Library.Consider(t.Name(), rows, l.message.Text)
	}
	return err
}

// sayToBot adds a customer's message, and the bot's answer unless it is a repeat. They share a commit, so no crash leaves a question unanswered.
func sayToBot(tx *acd.Tx, ct *routing.Contact, l *letter) (*routing.Message, error) {
	events := len(tx.Events)
	said, err := tx.Say(ct.Key, l.message)
	if err == nil && len(tx.Events) > events {
		err = l.thought.Answer(tx.Change, ct)
	}
	return said, err
}
