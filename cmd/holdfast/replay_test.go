package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAReplayMayStartSomeHoursOrDaysAgo(t *testing.T) {
	now := time.Date(2026, 3, 29, 9, 0, 0, 0, time.UTC)
	for from, want := range map[string]string{"90m": "2026-03-29T07:30:00Z", "7d": "2026-03-22T09:00:00Z", "2026-03-01": "2026-03-01", "d": "d"} {
		require.Equal(t, want, dated(from, now))
	}
}
