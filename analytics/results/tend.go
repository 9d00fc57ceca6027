package results

import (
	"cmp"
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/series"
	"holdfast/routing"
)

const (
	// watchInterval is how late an unanswered message's alert may be.
	watchInterval = 250 * time.Millisecond
	// tidyInterval is how soon a change of retention is seen to.
	tidyInterval = 10 * time.Second
	// stoppedAfter is how long no process may have tended a tenant before its readers are told.
	stoppedAfter = 6 * tidyInterval
)

// Tend raises the alerts of unanswered messages and applies retention, until ctx ends. Any number of processes may.
func (s *Store) Tend(ctx context.Context, service *acd.Service) error {
	var loops sync.WaitGroup
	loops.Go(func() {
		s.every(ctx, watchInterval, "unanswered messages are not being watched", func() error {
			if t := service.Tenant(acd.DefaultTenant); t != nil {
				return s.watch(ctx, t.Now())
			}
			return nil
		})
	})
	service.EachTenant(ctx, func(t *acd.Tenant) {
		var done series.Horizons
		s.every(ctx, tidyInterval, "old findings are yet to be deleted", func() error {
			return cmp.Or(s.tidy(ctx, t.Name(), t.Config(), t.Now(), &done), s.db.Flush(ctx))
		})
	})
	loops.Wait()
	return nil
}

// every logs an error once for as long as it lasts.
func (s *Store) every(ctx context.Context, interval time.Duration, failure string, work func() error) {
	for said := ""; ; {
		if err := work(); err == nil {
			said = ""
		} else if err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			s.Log.Warn(failure, zap.Error(err))
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}

// tidy deletes what retention has passed, an hour at a time. The site's retention bounds that of analytics.
// done is what the last call reached.
func (s *Store) tidy(ctx context.Context, tenant string, config *routing.Config, now time.Time, done *series.Horizons) error {
	configured := config != nil
	config = cmp.Or(config, &routing.Config{})
	kept := config.Analytics.WithDefaults().Retention
	before := func(life time.Duration) time.Time {
		return now.Add(-min(life, cmp.Or(config.Site.Retention, life))).Truncate(time.Hour)
	}
	horizon := database.Micro(before(kept.Findings))
	if !configured { // Its file may be about to ask for longer than the default, and a horizon never moves back.
		horizon = 0
	}
	err := s.db.Write(ctx, func(t *database.Tx) error {
		l, err := lock(t, tenant)
		if err != nil {
			return err
		}
		if horizon > l.horizon { // The database may be another than last time.
			*done = series.Horizons{}
		}
		horizon = max(horizon, l.horizon)
		return t.Exec("UPDATE analytics_tenants SET horizon = ?, tended = ? WHERE tenant = ?", horizon, database.Micro(s.now()), tenant)
	})
	horizons := series.Horizons{Findings: database.Moment(horizon), Minutes: before(kept.Minutes), Hours: before(kept.Hours)}
	if err != nil || !configured || horizons == *done {
		return err
	}
	if err := series.New(series.Options{DB: s.db}).Expire(ctx, tenant, horizons); err != nil {
		return err
	}
	for _, table := range []string{"alerts", "findings", "dead_letters"} {
		if err := s.expire(ctx, table, tenant, horizon); err != nil {
			return err
		}
	}
	err = s.db.Write(ctx, func(t *database.Tx) error {
		if _, err := lock(t, tenant); err != nil {
			return err
		}
		return t.Exec("DELETE FROM label_sets WHERE tenant = ? AND used < ?", tenant, database.Micro(now.Add(-labelLife)))
	})
	if err == nil {
		*done = horizons
	}
	return err
}

func (s *Store) expire(ctx context.Context, table, tenant string, horizon int64) error {
	for {
		var id string
		var ids []string
		err := s.db.Read(ctx, func(t *database.Tx) error {
			return t.Each([]any{&id}, func() { ids = append(ids, id) }, "SELECT id FROM "+table+" WHERE tenant = ? AND at < ? LIMIT ?", tenant, horizon, atOnce)
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		err = s.db.Write(ctx, func(t *database.Tx) error {
			if _, err := lock(t, tenant); err != nil {
				return err
			}
			return t.ExecIn("DELETE FROM "+table+" WHERE tenant = ? AND id IN", ids, tenant)
		})
		if err != nil {
			return err
		}
	}
}

// Stopped reports whether no process with the analytics role has looked after a tenant lately, so that silence means nothing.
func (s *Store) Stopped(ctx context.Context, tenant string) (stopped bool, err error) {
	err = s.db.Read(ctx, func(t *database.Tx) error {
		return t.Row("SELECT NOT EXISTS (SELECT 1 FROM analytics_tenants WHERE tenant = ? AND tended > ?)", tenant, database.Micro(s.now().Add(-stoppedAfter))).Scan(&stopped)
	})
	return stopped, err
}
