package acd

import (
	"context"
	"slices"
	"sync"
	"time"

	"holdfast/routing"
)

const (
	alertsLease   = "alerts"
	alertInterval = 500 * time.Millisecond
)

// standingAlerts has one row, so that two processes which both think that it is their turn conflict, and tell of a change once.
var standingAlerts = Table[[]routing.Alert]{Name: "alerts", Limit: 1}

// Alerts returns those that stand, oldest first, as last seen.
func (t *Tenant) Alerts() []routing.Alert {
	alerts, _ := standingAlerts.Get(t.PeekRows(), "all")
	return alerts
}

// Watch keeps today's figures at hand, and takes its turn at raising alerts, until ctx ends. Without history, read is nil.
func (s *Service) Watch(ctx context.Context, read DayReader) {
	s.EachTenant(ctx, func(t *Tenant) {
		var reading sync.WaitGroup
		defer reading.Wait()
		if read != nil {
			reading.Go(func() { t.keepToday(ctx, read) })
		}
		t.InTurn(ctx, alertsLease, func(ctx context.Context) {
			for lookout := (routing.Lookout{}); pause(ctx, alertInterval); {
				t.review(ctx, &lookout)
			}
		})
	})
}

func (t *Tenant) review(ctx context.Context, lookout *routing.Lookout) {
	readings, now := t.readings(), t.Now()
	if _, events := lookout.Review(t.Alerts(), readings, now); len(events) == 0 {
		return
	}
	_ = t.Transact(ctx, func(tx *Tx) error { // The tenant logs an outage, and the next review is the retry.
		raised, _ := standingAlerts.Get(tx.Rows, "all")
		if raised, tx.Events = lookout.Review(raised, readings, now); len(tx.Events) == 0 {
			return nil
		}
		return standingAlerts.Put(tx, "all", raised)
	})
}

func (t *Tenant) readings() (readings []routing.Reading) {
	var summaries []routing.QueueSummary
	var site routing.Site
	t.Peek(func(f *routing.Floor) {
		if summaries = f.Summary(); summaries != nil {
			site = f.Setup().Site
		}
	})
	byDay := func(limits routing.Thresholds) bool { return limits.ServiceLevel > 0 || limits.Abandonment > 0 }
	var today map[string]Day
	if byDay(site.Alerts) || slices.ContainsFunc(summaries, func(q routing.QueueSummary) bool { return byDay(q.Alerts) }) {
		today = t.Today()
	}
	for i, q := range summaries {
		readings = append(readings, summaries[i].Readings(site, today[q.Name].Calls.Tally, t.Now())...)
	}
	return readings
}
