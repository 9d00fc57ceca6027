package results

import (
	"context"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
)

// An Outbox hands new findings on to a stream job.
type Outbox interface {
	// Closed returns the time before which the job takes no more. It holds until the transaction ends, and comes before any tenant's lock.
	Closed(*database.Tx) (time.Time, error)
	// Put keeps one or more findings with the transaction. Call send once that has been committed.
	Put(tx *database.Tx, fresh []finding.Finding) (send func(context.Context), err error)
}

// writeItems is the database's Write, for work that stores items. Those that turn out to be new go to the outbox, if there is one.
func (s *Store) writeItems(ctx context.Context, items []*item, work func(*database.Tx) error) error {
	if s.Outbox == nil {
		return s.db.Write(ctx, work)
	}
	send := func(context.Context) {}
	err := s.db.Write(ctx, func(t *database.Tx) error {
		closed, err := s.Outbox.Closed(t)
		if err != nil {
			return err
		}
		for _, it := range items {
			if it.Due.Before(closed) {
				it.Due = closed
			}
		}
		if err := work(t); err != nil {
			return err
		}
		var fresh []finding.Finding
		for _, it := range items {
			if it.result == stored {
				fresh = append(fresh, it.Finding)
			}
		}
		if len(fresh) > 0 {
			send, err = s.Outbox.Put(t, fresh)
		}
		return err
	})
	if err == nil {
		send(ctx)
	}
	return err
}

// noteAdded tells the series of new findings. With no outbox no stream job will have them, whenever one runs.
func (w *writer) noteAdded(fresh []finding.Finding) error {
	if w.store.Outbox == nil {
		return series.Replaced(w.Tx, w.tenant, fresh)
	}
	return series.Added(w.Tx, w.tenant, fresh)
}
