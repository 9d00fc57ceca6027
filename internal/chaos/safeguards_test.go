//go:build real && load

package chaos

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
)

// tries allows for the safeguards that matter only when a fault wins a race.
const tries = 4

func TestSafeguards(t *testing.T) {
	for _, guard := range safeguards {
		t.Run("without "+guard.name, func(t *testing.T) {
			p := plan{seed: 1, agents: 130, lines: 3, binary: testcluster.Variant(t, guard.removal), patience: 5 * time.Second}
			if slices.Contains(guard.scenes[0].faults, clocksApart) {
				p.shifted = testcluster.Variant(t, guard.removal, testcluster.ShiftedClock(t))
			}
			for caught := false; !caught; p.seed++ {
				require.LessOrEqual(t, p.seed, uint64(tries), "nothing was %v", guard.columns)
				t.Run(fmt.Sprint("seed ", p.seed), func(t *testing.T) { caught = guard.isMissed(t, p) })
			}
		})
	}
}

// isMissed reports whether a run without the safeguard fails as it should.
func (guard safeguard) isMissed(t *testing.T, p plan) bool {
	s := startCluster(t, p)
	h, result := s.run(func() { s.play(guard.scenes...) })
	for _, column := range guard.columns {
		if findings := result.Failures[column]; len(findings) > 0 {
			t.Logf("%s: %s", column, h.Explain(findings[0]))
			return true
		}
	}
	return false
}
