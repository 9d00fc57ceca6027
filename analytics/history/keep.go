package history

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
)

const (
	// consumerName is history's among the readers of events.
	consumerName = "history"
	// tidyInterval is how soon a change of retention, or a recording that is to go, is seen to.
	tidyInterval = 10 * time.Second
	// erasureLife is how long the store remembers an erasure. It is far above how long Kafka's partitions differ in what they keep.
	erasureLife = 400 * 24 * time.Hour
)

// storedErasures keeps, in the shared store, when each customer was last erased. Kafka drops old events
// by partition, so a rebuild could meet a customer's calls without the event that erased them, or long before it.
var storedErasures = acd.Table[time.Time]{Name: "erasure", Limit: 100_000}

// Publish has routing forget a customer, and tells every reader of events, now and later, to do the same.
func Publish(ctx context.Context, t *acd.Tenant, id string) (at time.Time, err error) {
	customer := CustomerOf(t.Name(), id)
	err = t.Transact(ctx, func(tx *acd.Tx) error {
		if err := tx.EraseCustomer(spelling(id), customer); err != nil {
			return err
		}
		at = tx.Events[len(tx.Events)-1].Time
		return storedErasures.PutUntil(tx, customer, at, at.Add(erasureLife))
	})
	return at, err
}

// Keep records the service's events and applies each tenant's retention, until ctx ends.
// Processes take turns at it. It waits out a database that is down, and returns no error for one.
func (db *DB) Keep(ctx context.Context, service *acd.Service) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return service.Feed(ctx, consumerName, &keeper{DB: db, service: service}) })
	group.Go(func() error {
		service.EachTenant(ctx, func(t *acd.Tenant) {
			t.InTurn(ctx, "retention", func(ctx context.Context) { db.tidy(ctx, t) })
		})
		return nil
	})
	return group.Wait()
}

// A keeper gives a database the store's erasures before its first event.
type keeper struct {
	*DB
	service *acd.Service
	told    bool
}

func (k *keeper) Marks(ctx context.Context) (map[string]string, error) {
	marks, err := k.DB.Marks(ctx)
	if err == nil && (!k.told || len(marks) == 0) {
		err = k.tell(ctx)
	}
	k.told = err == nil // A database that comes back may have come from a backup.
	return marks, err
}

func (k *keeper) tell(ctx context.Context) error {
	names, err := k.service.Store.Tenants(ctx, acd.DefaultTenant)
	if err != nil {
		return err
	}
	for _, name := range names {
		t, err := k.service.Open(ctx, name)
		if err != nil {
			return err
		}
		rows, err := t.Rows(ctx)
		if err != nil {
			return err
		}
		n := newNews()
		for customer, at := range storedErasures.All(rows, "") {
			n.erasures[customer] = micro(at)
		}
		err = k.write(ctx, func(t *tx) error {
			_, err := k.apply(t, name, n)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) tidy(ctx context.Context, t *acd.Tenant) {
	var done, swept time.Time
	for said := ""; ; {
		var err error
		if config := t.Config(); config != nil && config.Site.Retention > 0 {
			// The horizon moves a block at a time. A rebuild can bring old events at any time.
			if before := t.Now().Add(-config.Site.Retention).Truncate(time.Duration(block) * time.Microsecond); !before.Equal(done) || t.Now().Sub(swept) > time.Hour {
				if err = db.Expire(ctx, t.Name(), before); err == nil {
					done, swept = before, t.Now()
				}
			}
		}
		if err = errors.Join(err, db.emptyDiscards(ctx, t.Name()), db.Database.Flush(ctx)); err == nil {
			said = ""
		} else if err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			db.Log.Warn("old or erased history is yet to be deleted", zap.String("tenant", t.Name()), zap.Error(err))
		}
		select {
		case <-time.After(tidyInterval):
		case <-ctx.Done():
			return
		}
	}
}
