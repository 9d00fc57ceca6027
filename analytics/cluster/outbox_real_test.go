//go:build real

package cluster

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/results"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testserver"
)

func TestClosingWaitsForAWriterThatHasReadTheOldTime(t *testing.T) {
	r, at := rigOn(t, testserver.StartPostgres(t).NewDatabase()), anHourAgo()
	closed := make(chan error, 1)
	require.NoError(t, r.DB.Write(t.Context(), func(tx *database.Tx) error {
		if _, err := r.Closed(tx); err != nil {
			return err
		}
		go func() { closed <- r.CloseUpTo(context.Background(), at.Add(time.Minute)) }()
		testserver.Until(t, "closing waits for the lock", func() error {
			var waiting int
			err := tx.Row("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").Scan(&waiting)
			if waiting == 0 {
				err = errors.Join(err, errors.New("nobody does"))
			}
			return err
		})
		_, err := r.Put(tx, []finding.Finding{{ID: "1", At: at, Due: at}}) // Its process then dies, before it sends.
		return err
	}))
	require.NoError(t, <-closed)
	require.Len(t, r.bus.sent, 2)
	require.Equal(t, []string{"1", "tick"}, []string{r.bus.sent[0].ID, r.bus.sent[1].ID})
}

func TestNodesInsertOneTenantsFindingsTogetherAndEachCountsOnce(t *testing.T) {
	r, at := rigOn(t, testserver.StartPostgres(t).NewDatabase()), anHourAgo()
	r.take("first", at) // Its labels now have their place.
	batch := func(ids ...string) (inputs []results.Input) {
		for _, id := range ids {
			inputs = append(inputs, results.Input{Raw: record(id, at), Source: results.FromImports, At: at})
		}
		return inputs
	}
	var rivals errgroup.Group
	require.NoError(t, r.DB.Write(t.Context(), func(tx *database.Tx) error {
		if err := tx.Exec("SELECT 1 FROM analytics_tenants FOR UPDATE"); err != nil {
			return err
		}
		for _, inputs := range [][]results.Input{batch("a", "b", "a", "first", "c"), batch("c", "d", "b")} {
			rivals.Go(func() error {
				_, err := r.store.Process(t.Context(), inputs)
				return err
			})
		}
		testserver.Until(t, "both insert while the tenant is locked", func() error {
			var inserting int
			err := tx.Row("SELECT count(*) FROM pg_locks WHERE relation = 'findings'::regclass AND mode = 'RowExclusiveLock'").Scan(&inserting)
			if inserting < 2 {
				err = errors.Join(err, errors.New("they do not"))
			}
			return err
		})
		return nil
	}))
	require.NoError(t, rivals.Wait())

	published := map[string]bool{}
	for _, p := range r.bus.sent {
		published[p.ID] = true
	}
	require.Len(t, r.bus.sent, 5)
	require.Len(t, published, 5)
	query := seriestest.Minutes(acd.DefaultTenant, at, at.Add(time.Minute))
	query.Metrics = []string{finding.Messages}
	require.Equal(t, int64(5), must(series.New(series.Options{DB: r.DB}).Query(t.Context(), query)).Items[0].Points[0].Count)
}
