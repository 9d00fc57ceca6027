package history

import (
	"encoding/json"
	"maps"
	"slices"

	"go.uber.org/zap"

	"holdfast/analytics/database"
	"holdfast/routing"
)

// A tag finds a contact, or an audit entry.
func queueTag(queue string) string      { return "q" + name(queue) }
func agentTag(agent string) string      { return "a" + name(agent) }
func outcomeTag(outcome string) string  { return "o" + name(outcome) }
func mentionTag(customer string) string { return "m" + customer }
func chatTag(id string) string          { return everyChatTag + name(id) }

const everyChatTag = "c"

type tag struct {
	text string
	at   int64
}

func (j *journal) tags() map[tag]bool {
	arrived, _ := j.span()
	tags := map[tag]bool{}
	if j.Chat {
		tags[tag{everyChatTag, arrived}] = true
		tags[tag{chatTag(j.chatID()), arrived}] = true
	}
	for _, v := range j.Visits {
		if v.Queue != "" {
			tags[tag{queueTag(v.Queue), arrived}] = true
		}
		if outcome, _ := v.ending(); outcome != "" {
			tags[tag{outcomeTag(string(outcome)), arrived}] = true
		}
		for _, l := range v.legs() {
			if l.answered != 0 && l.works() {
				tags[tag{agentTag(l.agent), arrived}] = true
			}
		}
	}
	return tags
}

// gaveUp returns when and where the caller hung up in a queue, if that is how the contact ended.
func (j *journal) gaveUp() (at int64, queue string) {
	last := &j.Visits[len(j.Visits)-1]
	if outcome, ended := last.ending(); outcome == routing.Abandoned && last.Joined != 0 && last.incoming() {
		return ended, last.Queue
	}
	return 0, ""
}

func (j *journal) row(tenant, id string) []any {
	arrived, latest := j.span()
	var talked int64
	for _, v := range j.Visits {
		talked = max(talked, v.Answered)
	}
	customer := j.customer(tenant)
	gaveUp, queue := j.gaveUp()
	if customer == "" { // Nobody could return the call.
		gaveUp = 0
	}
	if j.Chat { // Those two are for the unreturned calls.
		talked, gaveUp = 0, 0
	}
	text, _ := json.Marshal(j) // Its numbers all came from JSON, so none is NaN.
	return []any{tenant, id, arrived, latest, customer, backwards(j.Caller), talked, gaveUp, queue, string(text)}
}

// decodeJournal returns nil for one that is damaged, so that it spoils no other.
func (db *DB) decodeJournal(text []byte) *journal {
	var j journal
	err := json.Unmarshal(text, &j)
	if err != nil || len(j.Visits) == 0 || slices.ContainsFunc(j.Visits, func(v visit) bool { return len(v.Steps) == 0 }) {
		db.Log.Error("a contact's record in history is damaged", zap.Error(err))
		return nil
	}
	return &j
}

// recordContacts adds entries to the journals that they belong to, and erases those of erased customers.
// A journal with no entries is only checked for that.
func (w *writer) recordContacts(entries map[string][]journal) error {
	ids, journals := slices.Sorted(maps.Keys(entries)), map[string]*journal{}
	var id string
	var text []byte
	err := w.EachIn([]any{&id, &text}, func() { journals[id] = w.db.decodeJournal(text) }, "SELECT id, journal FROM contacts WHERE tenant = ? AND id IN", ids, w.tenant)
	if err != nil {
		return err
	}
	before, customers, changed := map[string]map[tag]bool{}, map[string]string{}, map[string]bool{}
	messages := map[string][]journal{}
	for _, id := range ids {
		j := journals[id]
		if j == nil {
			j = &journal{}
			journals[id] = j
		}
		before[id] = j.tags()
		w.ledger.countContact(j, -1)
		for _, entry := range entries[id] {
			added := j.add(entry)
			if changed[id] = changed[id] || added; added && entry.message != nil {
				messages[id] = append(messages[id], entry)
			}
		}
		w.ledger.countContact(j, 1)
		customers[id] = j.customer(w.tenant)
	}
	erased, err := w.erasures(slices.Collect(maps.Values(customers)))
	if err != nil {
		return err
	}
	var rows, tags [][]any
	var silenced []string
	for _, id := range ids {
		j := journals[id]
		if arrived, _ := j.span(); arrived != 0 && (j.Erased || arrived <= erased[customers[id]]) {
			if delete(messages, id); !j.Erased {
				changed[id], w.erased, silenced = true, w.erased+1, append(silenced, id)
			}
			w.discarded = append(w.discarded, j.erase()...)
		}
		if !changed[id] {
			continue
		}
		rows = append(rows, j.row(w.tenant, id))
		for t := range j.tags() {
			if !before[id][t] {
				tags = append(tags, []any{w.tenant, t.text, t.at, id})
			}
			delete(before[id], t)
		}
		if err := w.untag(id, before[id]); err != nil {
			return err
		}
	}
	err = w.Insert("contacts (tenant, id, arrived, latest, customer, backwards, talked, gave_up, queue, journal)", rows,
		database.Replacing("tenant, id", "arrived", "latest", "customer", "backwards", "talked", "gave_up", "queue", "journal"))
	if err == nil {
		err = w.recordMessages(messages)
	}
	if err == nil {
		err = w.deleteMessages(silenced)
	}
	if err != nil {
		return err
	}
	return w.tag(tags)
}

func (w *writer) tag(rows [][]any) error {
	return w.Insert("tags (tenant, tag, at, id)", rows, "DO NOTHING")
}

func (w *writer) untag(id string, tags map[tag]bool) error {
	for t := range tags {
		if err := w.Exec("DELETE FROM tags WHERE tenant = ? AND tag = ? AND at = ? AND id = ?", w.tenant, t.text, t.at, id); err != nil {
			return err
		}
	}
	return nil
}
