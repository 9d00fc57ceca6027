package series

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast/analytics/database"
)

// Horizons are the times before which nothing is kept. Findings is a whole hour.
type Horizons struct{ Findings, Minutes, Hours time.Time }

// horizons are those that a tenant's series have reached. They never move back.
type horizons struct{ minutes, hours int64 }

func (h horizons) of(span int64) int64 {
	if span == minute {
		return h.minutes
	}
	return h.hours
}

// fit moves the edges that are older than any minute to whole hours, or refuses a step that is finer than those.
func (h horizons) fit(edges []time.Time, step time.Duration) ([]int64, error) {
	fitted := make([]int64, len(edges))
	for i, edge := range edges {
		switch at := edge.UnixMicro(); {
		case at >= h.minutes:
			fitted[i] = at
		case step > 0 && step < time.Hour:
			return nil, fmt.Errorf("%w reaches back before %s, where only hours are kept; take a step of 1h or 1d", ErrQuery, database.Moment(h.minutes).Format(time.RFC3339))
		case i == 1 && step == 0 && floor(at, hour) == fitted[0]:
			fitted[i] = ceil(at, hour)
		default:
			fitted[i] = floor(at, hour)
		}
	}
	return fitted, nil
}

var errUnrolled = errors.New("some windows are yet to be rolled up, so their findings must stay")

// Expire removes old series, and rolls up all that needs the findings before their horizon.
// Those may go once it has succeeded, if none can be stored there any more.
func (s *Store) Expire(ctx context.Context, tenant string, h Horizons) error {
	kept := horizons{minutes: floor(database.Micro(h.Minutes), hour)}
	kept.hours = floor(min(kept.minutes, database.Micro(h.Hours)), day)
	err := s.DB.Write(ctx, func(tx *database.Tx) error {
		return tx.Insert("series_horizons (tenant, minutes, hours)", [][]any{{tenant, kept.minutes, kept.hours}},
			"(tenant) DO UPDATE SET "+raising("series_horizons", "minutes")+", "+raising("series_horizons", "hours"))
	})
	if err != nil {
		return err
	}
	if err := s.RollUp(ctx, tenant, h.Findings); err != nil {
		return err
	}
	stale, err := s.stale(ctx, tenant, h.Findings)
	if err != nil {
		return err
	} else if slices.ContainsFunc(stale, func(w window) bool { return w.span != day }) {
		return errUnrolled
	}
	for _, span := range spans {
		if err := s.expire(ctx, tenant, span, kept.of(span)); err != nil {
			return err
		}
	}
	return nil
}

// expire removes windows from the oldest, in transactions that are about as short as the roll-up's.
func (s *Store) expire(ctx context.Context, tenant string, span, before int64) (err error) {
	for more := true; more && err == nil; {
		err = s.DB.Write(ctx, func(tx *database.Tx) error {
			const these = " WHERE tenant = ? AND span = ? AND start < ?"
			// The cut is after the window that holds a transaction's last point.
			cut := before
			more = false
			err := tx.Each([]any{&cut}, func() { more = true }, "SELECT start + 1 FROM series_points"+these+" ORDER BY start LIMIT 1 OFFSET ?", tenant, span, before, pointsAtOnce)
			if err != nil {
				return err
			}
			if err := tx.Exec("DELETE FROM series_windows"+these, tenant, span, cut); err != nil {
				return err
			}
			return tx.Exec("DELETE FROM series_points"+these, tenant, span, cut)
		})
	}
	return err
}

// raising is the part of an upsert that keeps the greater value of a column.
func raising(table, column string) string {
	return fmt.Sprintf("%[2]s = CASE WHEN excluded.%[2]s > %[1]s.%[2]s THEN excluded.%[2]s ELSE %[1]s.%[2]s END", table, column)
}
