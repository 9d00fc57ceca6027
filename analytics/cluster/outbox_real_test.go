//go:build real

package cluster

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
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
