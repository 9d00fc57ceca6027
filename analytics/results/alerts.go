package results

import (
	"context"
	"fmt"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// A QualityAlert asks for a supervisor's eye on a conversation.
type QualityAlert struct {
	ID             string    `json:"id"`
	Rule           string    `json:"rule" doc:"angry, forbidden, unanswered, or one of the site's own."`
	At             time.Time `json:"at" doc:"The time of its event, or when an unanswered message had waited too long."`
	Since          time.Time `json:"since" doc:"The time of its event."`
	Event          string    `json:"event"`
	Contact        string    `json:"contact,omitempty" doc:"The conversation's UUID. An order has none."`
	Queue          string    `json:"queue,omitempty"`
	Agent          string    `json:"agent,omitempty"`
	Text           string    `json:"text,omitempty" doc:"Masked. Absent for read_only."`
	Count          int       `json:"count" doc:"Among open alerts, how many of its rule and conversation it stands for. Otherwise 1."`
	AnsweredAt     time.Time `json:"answered_at,omitzero" doc:"For an unanswered message, when it got a reply or its chat ended. Absent while the customer waits."`
	AcknowledgedAt time.Time `json:"acknowledged_at,omitzero"`
	AcknowledgedBy string    `json:"acknowledged_by,omitempty"`
}

// An AlertSearch picks alerts.
type AlertSearch struct {
	Scope
	database.Page
	Rule, Agent string
	// Open picks those that nobody has acknowledged, and of one rule in one conversation only the newest.
	Open bool
}

// alike is the condition that o is an open alert of the same rule and conversation as a.
const alike = "o.tenant = a.tenant AND o.contact = a.contact AND o.rule = a.rule AND o.queue = a.queue AND o.acknowledged = 0 AND a.contact <> ''"

// Alerts lists them newest first.
func (s *Store) Alerts(ctx context.Context, search AlertSearch) (alerts []QualityAlert, next string, err error) {
	w := search.where("a")
	equal(w, "a.rule", search.Rule)
	equal(w, "a.agent", search.Agent)
	count := "1"
	if search.Open {
		w.Add("a.acknowledged = 0 AND NOT EXISTS (SELECT 1 FROM alerts o WHERE " + alike + " AND o.at >= a.at AND (o.at > a.at OR o.id > a.id) AND " + stands("o") + ")")
		count = "(SELECT count(*) FROM alerts o WHERE " + alike + " AND " + stands("o") + ")"
	}
	err = s.db.Read(ctx, func(t *database.Tx) (err error) {
		alerts, next, err = readAlerts(t, search.Scope, w, search.Page, "a.at", count)
		return err
	})
	return alerts, next, err
}

// answered is the query for when the message of an alert got its answer, or 0.
func answered(alert string) string {
	return fmt.Sprintf("CASE WHEN %[1]s.rule = '%[2]s' THEN coalesce((SELECT r.at FROM findings r WHERE r.tenant = %[1]s.tenant AND r.contact = %[1]s.contact AND r.at >= %[1]s.since AND %[3]s ORDER BY r.at LIMIT 1), 0) ELSE 0 END",
		alert, finding.Unanswered, answers)
}

// stands is false for an alert whose message was answered in time, by a reply that analytics had yet to hear of.
func stands(alert string) string { return answered(alert) + " NOT BETWEEN 1 AND " + alert + ".at" }

// few returns those of a condition that an index narrows down. Adding 0 keeps the planner from walking every alert, for the sake of their order.
func few(t *database.Tx, scope Scope, condition string, args ...any) ([]QualityAlert, error) {
	w := scope.where("a")
	w.Add(condition, args...)
	alerts, _, err := readAlerts(t, scope, w, database.Page{Limit: maxAlerts}, "a.at + 0", "1")
	return alerts, err
}

func readAlerts(t *database.Tx, scope Scope, w *database.Where, page database.Page, at, count string) ([]QualityAlert, string, error) {
	w.Add(stands("a"))
	rest, err := w.Page(page, at, "a.id")
	if err != nil {
		return nil, "", database.Refuse(err)
	}
	// A chat may have moved since its message, which is then not for the supervisors of its new queue.
	seen, args := scope.of("f")
	var p database.Pager
	var a QualityAlert
	var since, answeredAt, acknowledged int64
	alerts := []QualityAlert{}
	err = t.Each([]any{&p.At, &p.ID, &a.Rule, &a.Event, &a.Contact, &a.Queue, &a.Agent, &since, &acknowledged, &a.AcknowledgedBy, &answeredAt, &a.Count, &a.Text}, func() {
		a.ID, a.At, a.Since, a.AnsweredAt, a.AcknowledgedAt = p.ID, database.Moment(p.At), database.Moment(since), database.Moment(answeredAt), database.Moment(acknowledged)
		if a.Count = max(a.Count, 1); scope.Wordless {
			a.Text = ""
		}
		if p.Fits(page.Limit) {
			alerts = append(alerts, a)
		}
	}, "SELECT a.at, a.id, a.rule, a.event, a.contact, a.queue, a.agent, a.since, a.acknowledged, a.acknowledged_by, "+answered("a")+", "+count+
		", coalesce((SELECT f.text FROM findings f WHERE "+seen+" AND f.id = a.event), '') FROM alerts a"+rest, append(args, w.Args...)...)
	return alerts, p.Next, err
}

// Acknowledge closes an alert, and the earlier ones that it stands for. Doing it again changes nothing.
func (s *Store) Acknowledge(ctx context.Context, scope Scope, id, by string) (a QualityAlert, err error) {
	scope.Wordless = true
	find := func(t *database.Tx) error {
		found, err := few(t, scope, "a.id = ?", database.Name(id))
		if err == nil && len(found) == 0 {
			return database.Refuse(ErrNotFound)
		} else if err == nil {
			a = found[0]
		}
		return err
	}
	err = s.db.Write(ctx, func(t *database.Tx) error {
		if _, err := lock(t, scope.Tenant); err != nil {
			return err
		}
		if err := find(t); err != nil {
			return err
		}
		err := t.Exec("UPDATE alerts SET acknowledged = ?, acknowledged_by = ? WHERE tenant = ? AND contact = ? AND rule = ? AND at <= ? AND queue = ? AND acknowledged = 0 AND (id = ? OR contact <> '')",
			database.Micro(s.now()), database.Name(by), scope.Tenant, a.Contact, a.Rule, database.Micro(a.At), a.Queue, a.ID)
		if err != nil {
			return err
		}
		return find(t)
	})
	return a, err
}
