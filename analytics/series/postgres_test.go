//go:build real

package series_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testserver"
)

func init() {
	databases["postgres"] = func(t testing.TB) func() string { return testserver.StartPostgres(t).NewDatabase }
}

func TestPostgreSQLReadsOnlyTheRowsOfAWindowWhateverItsStatistics(t *testing.T) {
	t.Parallel()
	r := (&rig{t: t, newURL: testserver.StartPostgres(t, "autovacuum=off").NewDatabase}).empty()
	findings := seriestest.Generate(1, monday, 5*h, 10_000)
	r.add(findings...)
	for _, statistics := range []string{"SELECT 1", "ANALYZE"} {
		r.exec(statistics)
		require.NoError(t, r.DB.Write(t.Context(), func(tx *database.Tx) error {
			read := func() (rows int) {
				require.NoError(t, tx.Row("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'findings'").Scan(&rows))
				return rows
			}
			before := read()
			require.Positive(t, must(series.ReadMinute(tx, tenant, monday.Add(h))))
			require.NoError(t, series.Added(tx, tenant, findings[5000:5075]))
			require.InDelta(t, 250, read()-before, 249, statistics)
			return nil
		}))
	}
}
