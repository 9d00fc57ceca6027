package series

import (
	"time"

	"holdfast/analytics/database"
)

// ReadMinute reads one from the findings and from the points, in a test's own transaction, and counts the series.
func ReadMinute(tx *database.Tx, tenant string, start time.Time) (int, error) {
	p, left := &piece{starts: []int64{start.UnixMicro()}}, budget(MaxPoints)
	for _, source := range []source{fromFindings, fromPoints} {
		if err := (Selection{Tenant: tenant}).fill(tx, shelf{source, minute}, []*piece{p}, &left); err != nil {
			return 0, err
		}
	}
	return len(p.rows), nil
}
