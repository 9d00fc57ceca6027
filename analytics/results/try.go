package results

import (
	"context"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/rules"
	"holdfast/routing"
)

// judgingTime bounds a trial of costly rules on long texts.
const judgingTime = 5 * time.Second

// A RuleTrial tells what a rule would have made of the past.
type RuleTrial struct {
	rules.Trial
	Complete bool      `json:"complete" doc:"Whether every event of the period was tried, rather than only the newest."`
	Since    time.Time `json:"since,omitzero" doc:"The time of the oldest that was."`
	Examples []Found   `json:"examples" nullable:"false" doc:"The newest that met it, with the values and alerts that they would have had."`
}

// Try judges the newest findings that a rule is on, as if it were among the tenant's own. It stores nothing.
func (s *Store) Try(ctx context.Context, scope Scope, period database.Page, rule routing.Rule, own []routing.Rule) (RuleTrial, error) {
	event, _ := rules.EventOf(rule.On)
	w := scope.where("f")
	w.Add("type = ? AND erased = 0", event.Type)
	equal(w, "sender", event.From)
	rest, err := w.Page(period, "at", "id")
	if err != nil {
		return RuleTrial{}, err
	}
	var items []*item
	err = s.db.Read(ctx, func(t *database.Tx) (err error) {
		items, err = load(t, rest, w.Args...)
		return err
	})
	if err != nil {
		return RuleTrial{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, judgingTime)
	defer cancel()
	trial := RuleTrial{Trial: rules.Try(ctx, rule, own, plain(items[:min(len(items), period.Limit)]))}
	if trial.Complete = trial.Tried == len(items); trial.Tried > 0 {
		trial.Since = items[trial.Tried-1].At
	}
	var examples []*item
	for _, f := range trial.Findings {
		examples = append(examples, &item{Finding: f})
	}
	trial.Examples = scope.present(examples)
	return trial, nil
}
