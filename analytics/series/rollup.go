package series

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
)

const (
	rollInterval = 5 * time.Second
	// grace lets most of a window's findings arrive, so that it is seldom rolled up twice.
	grace = 5 * time.Second
	// pointsAtOnce keeps each transaction short, so that findings and their alerts wait little for it.
	pointsAtOnce = 2000
	// maxFailures ends a pass. One window that fails holds up no other, and a database that is down fails them all.
	maxFailures = 10
)

// Keep rolls up each tenant's windows as they close, until ctx ends. Processes take turns at it.
func (s *Store) Keep(ctx context.Context, service *acd.Service) error {
	service.EachTenant(ctx, func(t *acd.Tenant) {
		t.InTurn(ctx, "series", func(ctx context.Context) {
			for said := ""; ; {
				began := time.Now()
				if err := s.RollUp(ctx, t.Name(), t.Now().Add(-grace)); err == nil {
					said = ""
				} else if err.Error() != said && ctx.Err() == nil {
					said = err.Error()
					s.Log.Warn("series are yet to be rolled up, so queries are slower", zap.String("tenant", t.Name()), zap.Error(err))
				}
				select { // A trickle of old events keeps a whole day stale, and must not keep a core busy.
				case <-time.After(rollInterval + min(4*time.Since(began), time.Minute)):
				case <-ctx.Done():
					return
				}
			}
		})
	})
	return nil
}

// RollUp works out the points of the stale windows that end by a time. One that changes meanwhile stays stale.
func (s *Store) RollUp(ctx context.Context, tenant string, by time.Time) error {
	stale, err := s.stale(ctx, tenant, by)
	if err != nil {
		return err
	}
	var failures []error
	for _, w := range stale {
		if err := s.roll(ctx, tenant, w); err != nil {
			if failures = append(failures, err); len(failures) == maxFailures {
				break
			}
		}
	}
	return cmp.Or(failures...)
}

// stale lists hours first, since after an import it is long queries that wait for them, and a day is made of them.
func (s *Store) stale(ctx context.Context, tenant string, by time.Time) (all []window, err error) {
	err = s.snapshot(ctx, tenant, func(p planner) error {
		for _, span := range []int64{hour, day, minute} {
			w := window{span: span}
			err := p.tx.Each([]any{&w.start}, func() { all = append(all, w) },
				"SELECT start FROM series_windows WHERE tenant = ? AND span = ? AND rolled = 0 AND start >= ? AND start <= ? ORDER BY start DESC",
				tenant, span, p.kept.of(span), database.Micro(by)-span)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return all, err
}

const thisWindow = " WHERE tenant = ? AND span = ? AND start = ?"

var errOvertaken = errors.New("the window has changed")

// roll reads a window as a query would, and stores that in several transactions. Each gives the window a new
// version, if it still has the one before: so a new finding or a rival ends the work, and the window stays stale.
func (s *Store) roll(ctx context.Context, tenant string, w window) error {
	version, sums, err := s.addUp(ctx, tenant, w)
	if err != nil || version == nil {
		return err
	}
	points := pointsOf(tenant, w, sums)
	for done := 0; err == nil && (done == 0 || done < len(points)); done += pointsAtOnce {
		err = s.DB.Write(ctx, func(tx *database.Tx) error {
			end, rolled, ours := done+pointsAtOnce, 0, false
			if end >= len(points) {
				end, rolled = len(points), 1
			}
			err := tx.Each([]any{version}, func() { ours = true }, "UPDATE series_windows SET version = ?, rolled = ?"+thisWindow+" AND version = ? RETURNING version",
				newVersion(), rolled, tenant, w.span, w.start, *version)
			if err != nil || !ours {
				return cmp.Or(err, database.Refuse(errOvertaken))
			}
			if done == 0 {
				if err := tx.Exec("DELETE FROM series_points"+thisWindow, tenant, w.span, w.start); err != nil {
					return err
				}
			}
			return tx.Insert("series_points (tenant, span, start, sheet, metric, queue, agent, topic, samples, total, squares, lowest, highest)", points[done:end], "DO NOTHING")
		})
	}
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// addUp returns no version for a window that is no longer stale, or no longer kept.
func (s *Store) addUp(ctx context.Context, tenant string, w window) (version *int64, sums map[Key]Sums, err error) {
	err = s.snapshot(ctx, tenant, func(p planner) error {
		err := p.tx.Each([]any{&version}, func() {}, "SELECT version FROM series_windows"+thisWindow+" AND rolled = 0 AND start >= ?", tenant, w.span, w.start, p.kept.of(w.span))
		if err != nil || version == nil {
			return err
		}
		r, left := reading{edges: []int64{w.start, w.start + w.span}}, budget(math.MaxInt32)
		whole, err := p.cover(r.edges)
		if err != nil {
			return err
		}
		for from, pieces := range whole {
			if err := (Selection{Tenant: tenant, By: By{true, true, true}}).fill(p.tx, from, pieces, &left); err != nil {
				return err
			}
		}
		r.add(whole)
		sums = r.intervals[0]
		return nil
	})
	return version, sums, err
}

// pointsOf makes the rows of every sheet, in the order of their index.
func pointsOf(tenant string, w window, sums map[Key]Sums) (points [][]any) {
	for sheet := range (withAgents | withTopics) + 1 {
		if sheet.in(w.span) != sheet {
			continue
		}
		merged := map[Key]Sums{}
		for key, s := range sums {
			if sheet&withAgents == 0 {
				key.Agent = ""
			}
			if sheet&withTopics == 0 {
				key.Topic = ""
			}
			merged[key] = merged[key].Merge(s)
		}
		for _, k := range slices.SortedFunc(maps.Keys(merged), Key.compare) {
			s := merged[k]
			points = append(points, []any{tenant, w.span, w.start, int64(sheet), k.Metric, k.Queue, k.Agent, k.Topic, s.Count, s.Sum, s.Squares, s.Min, s.Max})
		}
	}
	return points
}
