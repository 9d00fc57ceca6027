// Package banktest gives tests the public data in ../shared, and skips them where that is absent.
package banktest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// Read returns a file of shared/data/calls, which lies beside the repository.
func Read(t testing.TB, name string) []byte {
	data, err := os.ReadFile(testserver.PublicData(t, "calls/"+name))
	require.NoError(t, err)
	return data
}

// Log returns the Technion's "Anonymous Bank" calls of January 1999 as a call log.
// With plain it has only those that were served, and no priorities.
func Log(t testing.TB, plain bool) string {
	const priority, service, date, arrival, waited, outcome, talked = 3, 4, 5, 7, 11, 12, 15
	var log strings.Builder
	log.WriteString("arrival,queue,talk_seconds,patience_seconds,priority\n")
	for line := range strings.Lines(string(Read(t, "bank_1999_01.tsv"))) {
		cells, talk, patience, credit := strings.Split(line, "\t"), "", "", 0
		switch {
		case cells[outcome] == "AGENT":
			talk = cells[talked]
		case cells[outcome] == "HANG" && !plain:
			patience = cells[waited]
		default:
			continue
		}
		if cells[priority] == "2" && !plain {
			credit = 90
		}
		fmt.Fprintf(&log, "19%s %s,%s,%s,%s,%d\n", cells[date], cells[arrival], cells[service], talk, patience, credit)
	}
	return log.String()
}
