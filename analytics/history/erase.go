package history

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"holdfast/analytics/database"
)

// maxSimilar bounds the numbers that an erasure points out.
const maxSimilar = 20

// An Erasure says what was removed.
type Erasure struct {
	Contacts          int      `json:"contacts" doc:"How many contacts lost the customer's name, id and transcript."`
	RecordingsDeleted int      `json:"recordings_deleted"`
	RecordingsLeft    []string `json:"recordings_left" nullable:"false" doc:"Paths on the switch that this process could not delete. Delete them there."`
	SimilarNumbers    []string `json:"similar_numbers" nullable:"false" doc:"Numbers that remain and end alike, as one with a country's code does. Erase those that are the same customer's."`
}

// Erase removes a customer from all that is recorded up to now. publish tells every other
// database, and returns the time of that. If it fails, nothing is erased.
func (db *DB) Erase(ctx context.Context, tenant, id string, publish func() (time.Time, error)) (Erasure, error) {
	done, customer := Erasure{RecordingsLeft: []string{}, SimilarNumbers: []string{}}, CustomerOf(tenant, id)
	var recordings []string
	err := db.write(ctx, func(t *tx) error {
		if _, err := db.lock(t, tenant); err != nil { // Or the feed could get there first, and the answer would be short.
			return err
		}
		at, err := publish()
		if err != nil {
			return database.Refuse(err)
		}
		n := newNews()
		n.erasures[customer] = micro(at)
		w, err := db.apply(t, tenant, n)
		if err != nil {
			return err
		}
		done.Contacts, recordings = w.erased, w.discarded
		condition, args := endingIn(id)
		var text []byte
		return t.Each([]any{&text}, func() {
			if j := db.decodeJournal(text); j != nil {
				done.SimilarNumbers = append(done.SimilarNumbers, j.Caller)
			}
		}, "SELECT min(journal) FROM contacts c WHERE c.tenant = ? AND "+condition+" GROUP BY c.backwards ORDER BY c.backwards LIMIT ?",
			slices.Concat([]any{tenant}, args, []any{maxSimilar})...)
	})
	if err != nil {
		return done, err
	}
	for _, path := range recordings {
		if db.Recordings.remove(tenant, path) == nil {
			done.RecordingsDeleted++
		} else {
			done.RecordingsLeft = append(done.RecordingsLeft, path)
		}
	}
	if err := errors.Join(db.emptyDiscards(ctx, tenant), db.Database.Flush(ctx)); err != nil {
		db.Log.Warn("an erasure is yet to be finished", zap.String("tenant", tenant), zap.Error(err))
	}
	return done, nil
}

// erasures returns when each of these customers was last erased, if they were.
func (w *writer) erasures(customers []string) (map[string]int64, error) {
	erased := map[string]int64{}
	var customer string
	var at int64
	slices.Sort(customers)
	return erased, w.EachIn([]any{&customer, &at}, func() { erased[customer] = at },
		"SELECT customer, at FROM erasures WHERE tenant = ? AND customer IN", slices.Compact(customers), w.tenant)
}

// recordErasures stores those that are new, and adds what they touch to the news, which erases it.
func (w *writer) recordErasures(n *news) error {
	known, err := w.erasures(slices.Collect(maps.Keys(n.erasures)))
	if err != nil {
		return err
	}
	var rows [][]any
	for customer, at := range n.erasures {
		if at <= known[customer] {
			continue
		}
		rows = append(rows, []any{w.tenant, customer, at})
		w.db.Database.Erased()
		if w.db.AlsoErase != nil {
			if err := w.db.AlsoErase(w.Tx, w.tenant, customer, moment(at)); err != nil {
				return err
			}
		}
		var id string
		err := w.Each([]any{&id}, func() { n.contacts[id] = slices.Clip(n.contacts[id]) }, "SELECT id FROM contacts WHERE tenant = ? AND customer = ?", w.tenant, customer)
		if err != nil {
			return err
		}
		const mentions = " FROM tags WHERE tenant = ? AND tag = ? AND at <= ?"
		err = w.eachEntry(func(e AuditEntry) { n.audit = append(n.audit, e) }, " WHERE tenant = ? AND (at, id) IN (SELECT at, id"+mentions+")", w.tenant, w.tenant, mentionTag(customer), at)
		if err != nil {
			return err
		}
		if err := w.Exec("DELETE"+mentions, w.tenant, mentionTag(customer), at); err != nil {
			return err
		}
	}
	return w.Insert("erasures (tenant, customer, at)", rows, database.Replacing("tenant, customer", "at"))
}
