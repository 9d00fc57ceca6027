//go:build real

package chaos

import (
	"slices"
	"strings"
	"time"

	"holdfast/internal/chaos/check"
)

// settling is the calm after each scene. It is past the two-second goals, so that a miss shows.
const settling = 2200 * time.Millisecond

// A scene is faults that begin in order, last together for a time, and end in reverse.
type scene struct {
	length time.Duration
	faults []*fault
}

func lasting(seconds float64, faults ...*fault) scene {
	return scene{time.Duration(seconds * float64(time.Second)), faults}
}

func (s *site) play(scenes ...scene) {
	for _, sc := range scenes {
		var names []string
		var ends []func()
		first := len(s.faults)
		s.callersOn("")
		for _, kind := range sc.faults {
			f := &check.Fault{Kind: &kind.Kind, Start: s.now()}
			names, ends, s.faults = append(names, kind.Name), append(ends, kind.begin(s, f)), append(s.faults, f)
		}
		time.Sleep(sc.length)
		for i, end := range slices.Backward(ends) {
			if end(); s.faults[first+i].End == 0 {
				s.faults[first+i].End = s.now()
			}
		}
		time.Sleep(settling)
		s.awaitRings()
		for _, f := range s.faults[first:] {
			f.Settled = s.now()
		}
		s.Logf("%4.0fs %6d calls, machine up to %.2fs late: %s",
			s.faults[first].Start.Seconds(), s.placed(), time.Duration(s.stall.Swap(0)).Seconds(), strings.Join(names, " + "))
	}
}

// awaitRings gives a slow machine time to route again, so that it does not pile one scene on another.
func (s *site) awaitRings() {
	for since := s.now() - settling/2; s.now()-since < s.patience; time.Sleep(50 * time.Millisecond) {
		s.mu.Lock()
		routing := len(s.rings) > 0 && s.rings[len(s.rings)-1].Began > since
		s.mu.Unlock()
		if routing {
			return
		}
	}
}
