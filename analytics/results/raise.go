package results

import (
	"cmp"
	"context"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/routing"
)

// freshness is how long after an alert falls due it is still raised. Nobody can step into last week's log.
const freshness = time.Hour

// answers is the condition that the finding r ends a customer's wait. The end of a visit does not, if another follows.
const answers = "(r.sender IN ('agent', 'bot') OR r.type = '" + routing.ContactEnded + "' AND NOT EXISTS (" +
	"SELECT 1 FROM findings q WHERE q.tenant = r.tenant AND q.contact = r.contact AND q.at >= r.at AND q.type = '" + routing.ContactQueued + "'))"

func alertRow(it *item, rule string, at time.Time) []any {
	return []any{it.Tenant, database.Digest(it.ID, rule), it.ID, rule, it.Contact, database.Name(it.Queue), database.Name(it.Agent), database.Micro(it.At), database.Micro(at)}
}

func (l *locked) putAlerts(rows [][]any) error {
	return l.Insert("alerts (tenant, id, event, rule, contact, queue, agent, since, at)", rows, "DO NOTHING")
}

// raise stores the alerts of new findings, and notes customers' messages for watch to come back to.
func (w *writer) raise(fresh []*item) error {
	var alerts, waits [][]any
	for _, it := range fresh {
		age := w.now.Sub(it.At)
		for _, rule := range it.Alerts {
			if age < freshness {
				alerts = append(alerts, alertRow(it, rule, it.At))
			}
		}
		if it.From == string(routing.FromCustomer) && age < freshness+w.settings.Unanswered {
			waits = append(waits, []any{w.tenant, database.Micro(it.At), it.Contact})
		}
	}
	if err := w.putAlerts(alerts); err != nil {
		return err
	}
	return w.Insert("waits (tenant, at, contact)", waits, "DO NOTHING")
}

// watch raises an alert for the first message of each wait that has lasted too long.
func (s *Store) watch(ctx context.Context, now time.Time) error {
	var tenant string
	var at int64
	oldest := map[string]int64{}
	err := s.db.Read(ctx, func(t *database.Tx) error {
		return t.Each([]any{&tenant, &at}, func() { oldest[tenant] = at },
			"SELECT tenant, coalesce((SELECT min(at) FROM waits w WHERE w.tenant = t.tenant), 0) FROM analytics_tenants t")
	})
	for tenant, at := range oldest {
		if at == 0 {
			continue
		}
		settings, failed := s.settings(ctx, tenant)
		if due := now.Add(-settings.Unanswered); failed == nil && at <= database.Micro(due) {
			failed = s.db.Write(ctx, func(t *database.Tx) error {
				l, err := lock(t, tenant)
				if err != nil {
					return err
				}
				return l.raiseUnanswered(due, settings.Unanswered)
			})
		}
		err = cmp.Or(err, failed)
	}
	return err
}

func (l *locked) raiseUnanswered(due time.Time, patience time.Duration) error {
	var contact string
	var contacts []string
	err := l.Each([]any{&contact}, func() { contacts = append(contacts, contact) },
		"SELECT DISTINCT contact FROM waits w WHERE tenant = ? AND at <= ? AND NOT EXISTS (SELECT 1 FROM findings r WHERE r.tenant = w.tenant AND r.contact = w.contact AND r.at >= w.at AND "+answers+")",
		l.tenant, database.Micro(due))
	if err != nil {
		return err
	}
	conversations, err := loadConversations(l.Tx, Scope{Tenant: l.tenant}, contacts)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, items := range conversations {
		if first := firstUnanswered(items); first != nil {
			waiting, now := *first, summarize(items)
			waiting.Queue, waiting.Agent = now.Queue, now.Agent
			rows = append(rows, alertRow(&waiting, finding.Unanswered, first.At.Add(patience)))
		}
	}
	if err := l.putAlerts(rows); err != nil {
		return err
	}
	return l.Exec("DELETE FROM waits WHERE tenant = ? AND at <= ?", l.tenant, database.Micro(due))
}
