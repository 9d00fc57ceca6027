package seriestest

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
)

// Store puts ready-made findings in a database, in one transaction. The first copy of an id wins.
func Store(t testing.TB, db *database.DB, findings ...finding.Finding) {
	t.Helper()
	require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
		var rows [][]any
		byTenant := map[string][]finding.Finding{}
		for _, f := range findings {
			values := map[string]float64{}
			maps.Copy(values, f.Values)
			vals, err := json.Marshal(values)
			require.NoError(t, err)
			terms, err := json.Marshal(append([]string{}, f.Terms...))
			require.NoError(t, err)
			rows = append(rows, []any{
				f.Tenant, f.ID, f.Kind, f.Type, database.Micro(f.At), database.Micro(f.Due), map[bool]int{true: 1}[f.Late],
				f.Queue, f.Agent, f.Topic, f.Contact, f.From, string(vals), string(terms), f.Text,
			})
			byTenant[f.Tenant] = append(byTenant[f.Tenant], f)
		}
		err := tx.Insert("findings (tenant, id, kind, type, at, due, late, queue, agent, topic, contact, sender, vals, terms, text)", rows, "DO NOTHING")
		for tenant, theirs := range byTenant {
			if err == nil {
				err = series.Added(tx, tenant, theirs)
			}
		}
		return err
	}))
}
