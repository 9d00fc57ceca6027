package series

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"holdfast/analytics/database"
)

// maxAsking bounds the memory of queries, and leaves some of the database's connections to alerts and reports.
const maxAsking, maxWait = 3, 30 * time.Second

// Options says where series are kept.
type Options struct {
	DB *database.DB
	// Victoria is nil unless a stream job writes series there.
	Victoria *Victoria
	Log      *zap.Logger
}

// A Store answers queries, and rolls windows up. Any number of processes may use one database.
type Store struct {
	Options
	cache *cache
	watch watch
	// asking has a place for each query that is being answered.
	asking chan struct{}
}

// New does not wait for the database.
func New(o Options) *Store {
	if o.Log == nil {
		o.Log = zap.NewNop()
	}
	return &Store{Options: o, cache: newCache(), asking: make(chan struct{}, maxAsking)}
}

// admit waits for a place, and returns what frees it.
func (s *Store) admit(ctx context.Context) (leave func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	select {
	case s.asking <- struct{}{}:
		return func() { <-s.asking }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", database.ErrUnavailable, ctx.Err())
	}
}

// A budget is how many more rows a reading may hold.
type budget int

// A reading is the sums of each series in each of a run of intervals.
type reading struct {
	edges     []int64
	intervals []map[Key]Sums
	// victoria is set if any came from there.
	victoria bool
}

func (r *reading) add(p plan) {
	r.intervals = make([]map[Key]Sums, len(r.edges)-1)
	for from, pieces := range p {
		r.victoria = r.victoria || from.source == fromVictoria
		for _, p := range pieces {
			if r.intervals[p.interval] == nil {
				r.intervals[p.interval] = make(map[Key]Sums, len(p.rows))
			}
			for _, row := range p.rows {
				r.intervals[p.interval][row.Key] = r.intervals[p.interval][row.Key].Merge(row.Sums)
			}
		}
	}
}

// read adds up the intervals between some times. The database has all that VictoriaMetrics has, so it answers alone while that cannot.
func (s *Store) read(ctx context.Context, sel Selection, edges []time.Time, step time.Duration) (reading, error) {
	if err := sel.check(); err != nil {
		return reading{}, err
	}
	leave, err := s.admit(ctx)
	if err != nil {
		return reading{}, err
	}
	defer leave()
	sel = sel.storable()
	r, err := s.readWith(ctx, sel, edges, step, s.progress(ctx))
	if errors.Is(err, errVictoria) && ctx.Err() == nil {
		return s.readWith(ctx, sel, edges, step, s.note(progress{}, err))
	}
	return r, err
}

func (s *Store) readWith(ctx context.Context, sel Selection, edges []time.Time, step time.Duration, sent progress) (r reading, err error) {
	var whole plan
	missing, digest, left := plan{}, sel.digest(), budget(MaxPoints)
	err = s.snapshot(ctx, sel.Tenant, func(p planner) (err error) {
		if r.edges, err = p.kept.fit(edges, step); err != nil {
			return database.Refuse(err)
		}
		p.sent = sent
		if whole, err = p.cover(r.edges); err != nil {
			return err
		}
		for from, pieces := range whole {
			for _, piece := range pieces {
				var cached bool
				if piece.rows, cached = s.cache.get(cacheKey{digest, from, piece.stamp}); !cached {
					missing[from] = append(missing[from], piece)
				}
				if left -= budget(len(piece.rows)); left < 0 {
					return database.Refuse(errTooManyPoints)
				}
			}
			if from.source != fromVictoria {
				if err := sel.fill(p.tx, from, missing[from], &left); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	for from, pieces := range missing {
		if from.source == fromVictoria { // No connection to the database is held meanwhile.
			if err := s.Victoria.fill(ctx, sel, from.span, pieces, &left); err != nil {
				return r, err
			}
		}
		if from.source != fromFindings { // Those are open, and would crowd out the rest.
			for _, piece := range pieces {
				s.cache.put(cacheKey{digest, from, piece.stamp}, piece.rows)
			}
		}
	}
	r.add(whole)
	return r, nil
}

// snapshot gives work a planner, on one view of the database.
func (s *Store) snapshot(ctx context.Context, tenant string, work func(planner) error) error {
	return s.DB.Read(ctx, func(tx *database.Tx) error {
		if tx.Postgres { // It takes each JSON text for a hundred rows, and would spend seconds compiling a query of milliseconds.
			if err := tx.Exec("SET LOCAL jit = off"); err != nil {
				return err
			}
		}
		p := planner{tx: tx, tenant: tenant}
		err := tx.Each([]any{&p.kept.minutes, &p.kept.hours}, func() {}, "SELECT minutes, hours FROM series_horizons WHERE tenant = ?", tenant)
		if err != nil {
			return err
		}
		return work(p)
	})
}
