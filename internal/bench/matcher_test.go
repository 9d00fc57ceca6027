package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestTheMatchersFloorKeepsItsSizeWhileItAssigns(t *testing.T) {
	for _, unmatchable := range []bool{false, true} {
		m := newMatcher(crowd{agents: 500, strategy: routing.SpecialistsLast, unmatchable: unmatchable})
		for range 20 {
			m.turn()
			change := m.decide()
			m.floor.Apply(change.Records)
			require.Equal(t, round, m.note(change))
		}
		phases, hopeless := map[routing.Phase]int{}, 0
		for ct := range m.floor.Contacts() {
			phases[ct.Phase]++
			hopeless += len(ct.Skills)
		}
		require.Equal(t, map[routing.Phase]int{routing.Ringing: 500, routing.Waiting: 5000}, phases)
		require.Equal(t, map[bool]int{true: 2500}[unmatchable], hopeless)
	}
}
