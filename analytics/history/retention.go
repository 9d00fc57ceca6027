package history

import (
	"context"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/database"
)

// expiredAtOnce keeps each of retention's transactions short, so that events wait little for it.
const expiredAtOnce = 250

// dropExpired keeps a replay from bringing back what retention has removed. An agent's
// old steps are let in, since the last of them says what they were doing at the horizon.
func (w *writer) dropExpired(n *news) {
	for id, entries := range n.contacts {
		n.contacts[id] = slices.DeleteFunc(entries, func(j journal) bool {
			expired := j.Visits[0].Steps[0].At < w.ledger.horizon
			if expired && j.Visits[0].find("ended").At != 0 {
				w.discarded = append(w.discarded, j.recordings()...)
			}
			return expired
		})
	}
	n.audit = slices.DeleteFunc(n.audit, func(e AuditEntry) bool { return micro(e.Time) < w.ledger.horizon })
	n.gaps = slices.DeleteFunc(n.gaps, func(g Gap) bool { return micro(g.To) < w.ledger.horizon })
}

// Expire removes all that is older than a time, less up to a block, since totals go a block at a time.
func (db *DB) Expire(ctx context.Context, tenant string, before time.Time) error {
	horizon := micro(before) - micro(before)%block
	expire := func(part func(*writer) (more bool, err error)) (err error) {
		for more := true; more && err == nil; {
			err = db.write(ctx, func(t *tx) error {
				w, err := db.lock(t, tenant)
				if err == nil && w.ledger.horizon < horizon {
					w.ledger.horizon, err = horizon, t.Exec("UPDATE tenants SET horizon = ? WHERE tenant = ?", horizon, tenant)
				}
				if err == nil {
					more, err = part(w)
				}
				return err
			})
		}
		return err
	}
	var agent string
	for _, part := range []func(*writer) (bool, error){
		(*writer).expireContacts, (*writer).expireAudit, (*writer).expireTotals,
		func(w *writer) (bool, error) { return w.expireSteps(&agent) },
	} {
		if err := expire(part); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) expireContacts() (more bool, err error) {
	var id string
	var text []byte
	journals, ids := map[string]*journal{}, []any{w.tenant}
	err = w.Each([]any{&id, &text}, func() { journals[id], ids = w.db.decodeJournal(text), append(ids, id) },
		"SELECT id, journal FROM contacts WHERE tenant = ? AND arrived < ? AND latest < ? ORDER BY arrived LIMIT ?", w.tenant, w.ledger.horizon, w.ledger.horizon, expiredAtOnce)
	if err != nil || len(journals) == 0 {
		return false, err
	}
	for id, j := range journals {
		if j == nil {
			continue
		}
		w.discarded = append(w.discarded, j.recordings()...)
		if err := w.untag(id, j.tags()); err != nil {
			return false, err
		}
	}
	if err := w.discard(); err != nil {
		return false, err
	}
	if err := w.deleteMessages(slices.Collect(maps.Keys(journals))); err != nil {
		return false, err
	}
	return true, w.Exec("DELETE FROM contacts WHERE tenant = ? AND id IN "+database.Placeholders(len(journals)), ids...)
}

func (w *writer) expireAudit() (more bool, err error) {
	var entries []AuditEntry
	err = w.eachEntry(func(e AuditEntry) { entries = append(entries, e) }, " WHERE tenant = ? AND at < ? LIMIT ?", w.tenant, w.ledger.horizon, expiredAtOnce)
	for _, e := range entries {
		if err == nil {
			err = w.untag(e.id, e.tags(w.tenant))
		}
		if err == nil {
			err = w.Exec("DELETE FROM audit WHERE tenant = ? AND at = ? AND id = ?", w.tenant, micro(e.Time), e.id)
		}
	}
	return len(entries) > 0, err
}

// expireTotals removes the oldest block of each sheet.
func (w *writer) expireTotals() (more bool, err error) {
	const these = " FROM totals WHERE tenant = ? AND sheet = ? AND span = ? AND start < ?"
	for _, s := range []sheet{byQueue, byAgent, allAgents} {
		for _, span := range []int64{quarter, block} {
			var oldest int64
			if err := w.Row("SELECT coalesce(min(start), 0)"+these, w.tenant, int64(s), span, w.ledger.horizon).Scan(&oldest); err != nil {
				return false, err
			}
			if oldest == 0 {
				continue
			}
			more = true
			if err := w.Exec("DELETE"+these, w.tenant, int64(s), span, min(oldest+block, w.ledger.horizon)); err != nil {
				return false, err
			}
		}
	}
	if err := w.Exec("DELETE FROM long_stretches WHERE tenant = ? AND until <= ?", w.tenant, w.ledger.horizon); err != nil {
		return false, err
	}
	return more, w.Exec("DELETE FROM gaps WHERE tenant = ? AND at < ?", w.tenant, w.ledger.horizon)
}

// expireSteps does the next agent after this one, and keeps their last step before the horizon.
// A sequence is never much before its event's time.
func (w *writer) expireSteps(agent *string) (more bool, err error) {
	err = w.Each([]any{agent}, func() { more = true }, "SELECT agent FROM agents WHERE tenant = ? AND agent > ? ORDER BY agent LIMIT 1", w.tenant, *agent)
	if err != nil || !more {
		return false, err
	}
	const theirs = " FROM agent_steps WHERE tenant = ? AND agent = ? AND sequence < "
	return true, w.Exec("DELETE"+theirs+"(SELECT max(sequence)"+theirs+"?)", w.tenant, *agent, w.tenant, *agent, w.ledger.horizon)
}
