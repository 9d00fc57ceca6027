package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"time"

	"holdfast/routing"
)

// Matcher times each kind of crowd with that many agents, and with a tenth of them.
func Matcher(ctx context.Context, out io.Writer, agents int) error {
	const row = "%-32s %8v %9v %9v %9v %10v %7v %8v\n"
	_, err := fmt.Fprintf(out, row, "", "agents", "deciding", "filing", "total", "a second", "growth", "heap")
	for _, crowd := range []crowd{
		{strategy: routing.LongestIdle}, {strategy: routing.MostSkilled}, {strategy: routing.SpecialistsLast}, {strategy: routing.LongestIdle, unmatchable: true},
	} {
		name, growth := string(crowd.strategy), ""
		if crowd.unmatchable {
			name = "the oldest half match nobody"
		}
		var small matcherSpeed
		for _, crowd.agents = range []int{agents / 10, agents} {
			if err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			s := measureMatcher(crowd, 2*agents)
			if small.total() > 0 {
				growth = fmt.Sprintf("%.2f", float64(s.total())/float64(small.total()))
			}
			small = s
			_, err = fmt.Fprintf(out, row, name, crowd.agents, s.deciding, s.filing, s.total(), int(time.Second/s.total()), growth, fmt.Sprint(s.heap/1e6, " MB"))
		}
	}
	return err
}

// matcherSpeed is what one assignment costs on one core, garbage collection included.
type matcherSpeed struct {
	// deciding chooses the contact and the agent, and makes their records and events. filing takes those into the index.
	deciding, filing time.Duration
	// heap is the bytes that the floor occupies.
	heap uint64
}

func (s matcherSpeed) total() time.Duration { return s.deciding + s.filing }

// measureMatcher times at least that many assignments, from the end of one garbage collection to the end of
// another. Between rounds, untimed, calls end and new ones join, so the floor keeps its size.
func measureMatcher(crowd crowd, assignments int) matcherSpeed {
	before := liveHeap()
	m := newMatcher(crowd)
	heap := liveHeap() - before

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m.time(1)
	speed := m.time(assignments)
	speed.heap = heap
	return speed
}

func (m *matcher) time(atLeast int) (speed matcherSpeed) {
	made := 0
	for made < atLeast {
		for cycle := collections(); collections() == cycle; {
			m.turn()
			began := time.Now()
			change := m.decide()
			decided := time.Now()
			m.floor.Apply(change.Records)
			speed.deciding, speed.filing = speed.deciding+decided.Sub(began), speed.filing+time.Since(decided)
			made += m.note(change)
		}
	}
	return matcherSpeed{deciding: speed.deciding / time.Duration(made), filing: speed.filing / time.Duration(made)}
}

func collections() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
