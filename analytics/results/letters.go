package results

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/mask"
	"holdfast/analytics/pipeline"
)

const (
	// maxLetters is how many of its newest a tenant keeps.
	maxLetters = 1000
	maxExcerpt = 1 << 10
)

// shown are the fields whose values an excerpt keeps. None holds a customer's words or name, so an erasure has nothing to find.
var shown = []string{"specversion", "schemaversion", "version", "type", "time", "tenant", "from", "queue", "agent", "amount", "rating", "visit"}

// A DeadLetter tells of a record that analytics refused.
type DeadLetter struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at" doc:"When it first came."`
	Source  Source    `json:"source" enum:"events,imports,batch"`
	Event   string    `json:"event,omitempty" doc:"The event's id, if that could be read."`
	Reason  string    `json:"reason"`
	Bytes   int       `json:"bytes"`
	Excerpt string    `json:"excerpt,omitempty" doc:"Its fields, without any value that could be a customer's. Absent unless it is a JSON object."`

	// tenant is empty where the record names none that exists.
	tenant string
}

func (s *Store) letter(ctx context.Context, in Input, refusal *pipeline.Refusal) DeadLetter {
	if in.event != nil {
		in.Raw, _ = json.Marshal(in.event) // It came from JSON.
	}
	l := DeadLetter{ID: database.Digest(string(in.Raw)), At: s.now(), Source: in.Source, Event: refusal.ID, Reason: refusal.Reason, Bytes: len(in.Raw)}
	if refusal.Tenant != "" {
		if _, err := s.Pipeline.Settings(ctx, refusal.Tenant); err == nil {
			l.tenant = refusal.Tenant
		}
	}
	if len(in.Raw) <= pipeline.MaxRecord {
		if fields := redact(in.Raw, true); fields != nil {
			l.Excerpt = database.Storable(encode(fields, ""), maxExcerpt)
		}
	}
	return l
}

// redact returns nil for anything but an object.
func redact(raw []byte, outermost bool) map[string]any {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return nil
	}
	kept := map[string]any{}
	for key, value := range fields {
		var shows any = "…"
		if key == "data" && outermost {
			if data := redact(value, false); data != nil {
				shows = data
			}
		} else if slices.Contains(shown, key) && len(value) <= 64 {
			shows = value
			// A from that is no speaker may be the sender's name.
			if text := string(value); mask.Personal(text) != text || key == "from" && !slices.Contains([]string{`"customer"`, `"agent"`, `"bot"`}, text) {
				shows = "…"
			}
		}
		kept[mask.Personal(key)] = shows
	}
	return kept
}

// bury stores dead letters, each once, and drops the oldest past the limit.
func bury(t *database.Tx, letters []DeadLetter) error {
	if len(letters) == 0 {
		return nil
	}
	if t.Postgres { // Some letters have no tenant whose lock would keep two writers apart.
		if err := t.Exec("LOCK TABLE dead_letters IN EXCLUSIVE MODE"); err != nil {
			return err
		}
	}
	rows := map[string][][]any{}
	for _, l := range letters {
		rows[l.tenant] = append(rows[l.tenant], []any{l.tenant, l.ID, database.Micro(l.At), l.Event, string(l.Source), database.Name(l.Reason), l.Bytes, l.Excerpt})
	}
	for _, tenant := range slices.Sorted(maps.Keys(rows)) {
		if err := t.Insert("dead_letters (tenant, id, at, event, source, reason, size, excerpt)", rows[tenant], "DO NOTHING"); err != nil {
			return err
		}
		err := t.Exec("DELETE FROM dead_letters WHERE tenant = ? AND (at, id) <= (SELECT at, id FROM dead_letters WHERE tenant = ? ORDER BY at DESC, id DESC LIMIT 1 OFFSET ?)", tenant, tenant, maxLetters)
		if err != nil {
			return err
		}
	}
	return nil
}

// DeadLetters lists a tenant's, newest first, and with strays those of no tenant too.
func (s *Store) DeadLetters(ctx context.Context, tenant string, strays bool, page database.Page) (letters []DeadLetter, next string, err error) {
	w := Scope{Tenant: tenant}.where("d")
	if strays {
		w = new(database.Where)
		w.Add("d.tenant IN (?, '')", tenant)
	}
	err = s.db.Read(ctx, func(t *database.Tx) (err error) {
		letters, next, err = readLetters(t, w, page)
		return err
	})
	return letters, next, err
}

func readLetters(t *database.Tx, w *database.Where, page database.Page) ([]DeadLetter, string, error) {
	rest, err := w.Page(page, "at", "id")
	if err != nil {
		return nil, "", database.Refuse(err)
	}
	var p database.Pager
	var l DeadLetter
	letters := []DeadLetter{}
	err = t.Each([]any{&p.At, &p.ID, &l.Event, &l.Source, &l.Reason, &l.Bytes, &l.Excerpt}, func() {
		if l.ID, l.At = p.ID, database.Moment(p.At); p.Fits(page.Limit) {
			letters = append(letters, l)
		}
	}, "SELECT at, id, event, source, reason, size, excerpt FROM dead_letters d"+rest, w.Args...)
	return letters, p.Next, err
}
