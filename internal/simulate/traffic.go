package simulate

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Limits on one run.
const (
	MaxCalls = 5_000_000
	// MaxSpan is from the first arrival to the last.
	MaxSpan = 3660 * 24 * time.Hour
	// MaxLength bounds a talk, a patience, and the mean of either.
	MaxLength = 7 * 24 * time.Hour
)

const (
	// Endless is the patience of a caller who never gives up.
	Endless = time.Duration(math.MaxInt64)
	// Unknown is the talk time of a call that nobody answered, until Complete draws one.
	Unknown = time.Duration(-1)
)

// A Call is one caller's demand.
type Call struct {
	Arrival time.Time
	Queue   string
	// Patience counts from the arrival, through every queue.
	Talk, Patience, Priority time.Duration
	// The rest is optional. Key must be unique.
	Caller, Class, Dialled, Key string
}

func byArrival(a, b Call) int { return a.Arrival.Compare(b.Arrival) }

// Sort puts calls in order of arrival. Those of one instant keep their order.
func Sort(calls []Call) {
	if !slices.IsSortedFunc(calls, byArrival) {
		slices.SortStableFunc(calls, byArrival)
	}
}

// A Stream describes one queue's callers.
type Stream struct {
	Queue   string
	PerHour float64
	// Talk and Patience are the means of exponential times, or zero for none.
	Talk, Patience time.Duration
}

// chance gives each queue and purpose its own random numbers, so that changing one leaves the others' draws alone.
func chance(seed uint64, purpose, queue string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(purpose + "/" + queue)) // A hash takes any bytes.
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

func exponential(r *rand.Rand, mean time.Duration) time.Duration {
	return time.Duration(r.ExpFloat64() * float64(mean)).Round(time.Microsecond)
}

// Poisson generates the arrivals of a length of time. Complete gives them their talk and patience.
func Poisson(streams []Stream, start time.Time, length time.Duration, seed uint64) ([]Call, error) {
	expected := 0.0
	for _, s := range streams {
		expected += s.PerHour * length.Hours()
	}
	if expected > MaxCalls || length > MaxSpan {
		return nil, fmt.Errorf("that is about %.0f calls in %.0f days, and the limits are %d calls and %d days", expected, length.Hours()/24, MaxCalls, MaxSpan/time.Hour/24)
	}
	calls := make([]Call, 0, int(expected*1.01))
	for _, s := range streams {
		r := chance(seed, "arrival", s.Queue)
		for hours := r.ExpFloat64() / s.PerHour; hours < length.Hours(); hours += r.ExpFloat64() / s.PerHour {
			at := start.Add(time.Duration(hours * float64(time.Hour)).Round(time.Microsecond))
			calls = append(calls, Call{Arrival: at, Queue: s.Queue, Talk: Unknown, Patience: Endless})
		}
	}
	Sort(calls)
	return calls, nil
}

// Complete draws what calls lack from their queue's stream. Where that has no talk time, a call
// borrows one from another of its queue, or of any. It returns how many borrowed.
func Complete(calls []Call, streamOf func(queue string) Stream, seed uint64) (borrowed int, err error) {
	type source struct {
		Stream
		talk, patience *rand.Rand
		known          []time.Duration
	}
	sources := map[string]*source{}
	var all []time.Duration
	for _, c := range calls {
		if sources[c.Queue] == nil {
			sources[c.Queue] = &source{Stream: streamOf(c.Queue), talk: chance(seed, "talk", c.Queue), patience: chance(seed, "patience", c.Queue)}
		}
		if c.Talk != Unknown {
			sources[c.Queue].known, all = append(sources[c.Queue].known, c.Talk), append(all, c.Talk)
		}
	}
	for i := range calls {
		c := &calls[i]
		s := sources[c.Queue]
		if c.Patience == Endless && s.Patience > 0 {
			c.Patience = exponential(s.patience, s.Patience)
		}
		if len(s.known) == 0 {
			s.known = all
		}
		switch {
		case c.Talk != Unknown:
		case s.Talk > 0:
			c.Talk = exponential(s.talk, s.Talk)
		case len(s.known) > 0:
			c.Talk = s.known[s.talk.IntN(len(s.known))]
			borrowed++
		default:
			return 0, fmt.Errorf("the calls of queue %q have no talk time; give its mean, as in --talk 3m", c.Queue)
		}
	}
	return borrowed, nil
}
