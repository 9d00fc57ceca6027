package series

import (
	"math"
	"math/rand/v2"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/finding"
)

// The spans of windows, in microseconds. Days are kept only so that a long period reads few rows.
const (
	minute = int64(time.Minute / time.Microsecond)
	hour   = 60 * minute
	day    = 24 * hour
)

// spans runs from the longest.
var spans = []int64{day, hour, minute}

// never is the due of a window that no stream job will ever have as the database does.
const never = math.MaxInt64

type window struct{ span, start int64 }

func floor(at, span int64) int64 { return at - at%span }
func ceil(at, span int64) int64  { return floor(at+span-1, span) }

// newVersion is random, since a counter would repeat itself after a restore from a backup.
func newVersion() int64 { return rand.Int64() }

// Added notes findings that a transaction has just stored. It must hold their tenant's lock.
func Added(tx *database.Tx, tenant string, fresh []finding.Finding) error {
	return mark(tx, tenant, fresh, 0)
}

// Replaced is Added for findings that were overwritten or removed, and takes both the old and the new.
// A time-series database cannot follow that, so their windows are never read from one again.
func Replaced(tx *database.Tx, tenant string, oldAndNew []finding.Finding) error {
	return mark(tx, tenant, oldAndNew, never)
}

// mark makes stale the windows of some findings, and those of the replies that they bear on.
func mark(tx *database.Tx, tenant string, findings []finding.Finding, leastDue int64) error {
	dues := map[window]int64{}
	note := func(at, due int64) {
		for _, span := range spans {
			w := window{span, floor(at, span)}
			dues[w] = max(dues[w], due, leastDue)
		}
	}
	for _, f := range findings {
		note(database.Micro(f.At), database.Micro(f.Due))
	}
	if err := eachNextAnswer(tx, tenant, findings, func(at int64) { note(at, 0) }); err != nil {
		return err
	}
	var rows [][]any
	for w, due := range dues {
		rows = append(rows, []any{tenant, w.span, w.start, newVersion(), 0, due})
	}
	return tx.Insert("series_windows (tenant, span, start, version, rolled, due)", rows,
		database.Replacing("tenant, span, start", "version", "rolled")+", "+raising("series_windows", "due"))
}
