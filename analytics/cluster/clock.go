package cluster

import (
	"context"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/routing"
)

// slack is how long an event may take to reach the database, past its allowance, and still be due when it happened.
const slack = 10 * time.Second

// closable returns the whole minute before which no tenant's allowance is open, by the store's clock, or zero while that is unknown.
func closable(service *acd.Service) time.Time {
	home := service.Tenant(acd.DefaultTenant)
	if home == nil {
		return time.Time{}
	}
	var longest time.Duration
	for _, t := range service.Tenants() {
		var settings routing.Analytics
		if c := t.Config(); c != nil {
			settings = c.Analytics
		}
		longest = max(longest, settings.WithDefaults().Allowance)
	}
	return home.Now().Add(-longest - slack).Truncate(time.Minute)
}

// keepClosing closes each minute as it becomes closable, until ctx ends.
func (n *Node) keepClosing(ctx context.Context, closable func() time.Time) {
	look := time.NewTicker(time.Second)
	defer look.Stop()
	var closed, warned time.Time
	for {
		if next := closable(); next.After(closed) {
			if err := n.CloseUpTo(ctx, next); err == nil {
				closed = next
			} else if ctx.Err() == nil && !warned.Equal(next) {
				warned = next
				n.Log.Warn("Flink's windows wait to be closed", zap.Error(err))
			}
		}
		select {
		case <-look.C:
		case <-ctx.Done():
			return
		}
	}
}

// CloseUpTo has Flink close every window before a whole minute.
func (n *Node) CloseUpTo(ctx context.Context, minute time.Time) error {
	err := n.DB.Write(ctx, func(tx *database.Tx) error {
		if closed, err := readClock(tx, "closed"); err != nil || !closed.Before(minute) {
			return err
		}
		if tx.Postgres { // This waits for the writers that have read the old time.
			if err := tx.Exec("SELECT pg_advisory_xact_lock(?)", clockLock); err != nil {
				return err
			}
		}
		return advanceClock(tx, "closed", minute)
	})
	if err != nil {
		return err
	}
	if err := n.sweep(ctx, minute); err != nil {
		return err
	}
	message, err := Encode(tick(minute))
	if err == nil {
		err = n.Bus.PublishTick(ctx, message)
	}
	if err == nil {
		n.ticked.Set(float64(minute.Unix()))
	}
	return err
}
