//go:build real

package parity

import (
	"testing"

	"holdfast/routing"
)

func TestAnAgentInBothSystemsIsNotRungWhileOnTheOthersCall(t *testing.T) {
	tr := trial{name: "both", params: inOrder, shared: true, rings: "C D A", ours: "A C"}
	s := newSite(t, []trial{tr})
	old, moved := newFloor(t, s, tr, theirs), newFloor(t, s, tr, ours)
	for _, f := range []*floor{old, moved} {
		f.set(routing.Ready, "C", "A", "D")
	}
	first, second := old.take(), moved.take()
	old.take()

	old.end(first)
	old.step()
	moved.take()
	moved.end(second)
	moved.step()
	old.take()
}
