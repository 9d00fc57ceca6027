package history

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"holdfast/routing"
)

// A Message is one thing that was said in a past chat.
type Message struct {
	ID    string          `json:"id" doc:"The sender's."`
	From  routing.Speaker `json:"from" enum:"customer,agent,bot"`
	Agent string          `json:"agent,omitempty" doc:"Who wrote it, if an agent did."`
	Text  string          `json:"text"`
	At    time.Time       `json:"at"`
	Visit int             `json:"visit"`
}

// chatID is the end of a chat's key. After an erasure it is no longer the one that the chat had.
func (j *journal) chatID() string { return j.Key[strings.LastIndexByte(j.Key, ':')+1:] }

// recordMessages stores the messages of entries, by contact. They are JSON, since PostgreSQL's text cannot hold a zero byte.
func (w *writer) recordMessages(entries map[string][]journal) error {
	var rows [][]any
	for contact, added := range entries {
		for _, entry := range added {
			text, _ := json.Marshal(entry.message) // It came from JSON.
			rows = append(rows, []any{w.tenant, contact, entry.Visits[0].Steps[0].ID, string(text)})
		}
	}
	return w.Insert("messages (tenant, contact, step, message)", rows, "DO NOTHING")
}

func (w *writer) deleteMessages(contacts []string) error {
	return w.ExecIn("DELETE FROM messages WHERE tenant = ? AND contact IN", contacts, w.tenant)
}

// transcript returns what was said in the visits that are in scope. Routing makes times rise along a chat, so they give the order.
func (t *tx) transcript(s Scope, j *journal) (messages []Message, err error) {
	visits := map[string]*visit{}
	for i := range slices.Backward(j.Visits) {
		for _, step := range j.Visits[i].Steps {
			visits[step.ID] = &j.Visits[i]
		}
	}
	var step string
	var text []byte
	err = t.Each([]any{&step, &text}, func() {
		var m Message
		if v := visits[step]; v != nil && s.has(v.Queue) && json.Unmarshal(text, &m) == nil {
			m.Visit = v.Number
			messages = append(messages, m)
		}
	}, "SELECT step, message FROM messages WHERE tenant = ? AND contact = ? ORDER BY step", s.Tenant, idOf(j.Key))
	slices.SortStableFunc(messages, func(a, b Message) int { return a.At.Compare(b.At) })
	return messages, err
}

// Chat returns one chat by its id, as Contact does by its key.
func (db *DB) Chat(ctx context.Context, s Scope, id string) (*PastContact, error) {
	var j *journal
	var text []byte
	err := db.view(ctx, func(t *tx) error {
		return t.Each([]any{&text}, func() { j = db.decodeJournal(text) },
			"SELECT journal FROM contacts WHERE tenant = ? AND id = (SELECT id FROM tags WHERE tenant = ? AND tag = ? ORDER BY at DESC LIMIT 1)", s.Tenant, s.Tenant, chatTag(id))
	})
	if err != nil {
		return nil, err
	}
	if j == nil || j.chatID() != id {
		return nil, ErrNoContact
	}
	return db.show(ctx, s, j)
}
