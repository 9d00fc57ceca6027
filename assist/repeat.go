package assist

import (
	"context"

	"holdfast/acd"
)

// Repeat returns a job that has been asked for again, and meters the saving. What the job has yet to use is added as it does.
func (s *Service) Repeat(ctx context.Context, t *acd.Tenant, id string) (Job, error) {
	s.repeating.Lock()
	defer s.repeating.Unlock()
	var r record
	var saved entries
	zone := zoneOf(t)
	err := t.Transact(acd.WithoutRiders(ctx), func(tx *acd.Tx) error {
		var found bool
		if r, found = jobs.Get(tx.Rows, id); !found {
			return ErrNoJob
		}
		r.Repeats, r.Saved = r.Repeats+1, r.Saved.plus(1, r.Usage)
		saved = entries{r.Kind: {Suppressed: 1, Saved: r.Usage}}
		if err := jobs.PutUntil(tx, id, r, r.Until); err != nil {
			return err
		}
		return saved.post(tx, zone)
	})
	if err == nil {
		s.metrics.count(t.Name(), saved)
	}
	return r.Job, err
}
