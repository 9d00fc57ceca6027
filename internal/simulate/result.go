package simulate

import (
	"math"
	"slices"
	"time"

	"holdfast/routing"
)

// A Fate is how a call, or one visit of it, ended, and after what wait.
type Fate struct {
	Outcome routing.Outcome
	Wait    time.Duration
}

// Figures sum up calls, or a queue's visits. Offered is the sum of the five outcomes after it.
type Figures struct {
	Offered    int `json:"offered"`
	Answered   int `json:"answered"`
	Abandoned  int `json:"abandoned"`
	TimedOut   int `json:"timed_out"`
	Overflowed int `json:"overflowed"`
	Closed     int `json:"queue_closed"`
	// The waits are of the answered, and 0 if there are none.
	MeanWait    float64 `json:"mean_wait_seconds"`
	P90Wait     float64 `json:"p90_wait_seconds"`
	LongestWait float64 `json:"longest_wait_seconds"`
	// ServiceLevel is a fraction, or nil if its definition counts nobody.
	ServiceLevel *float64 `json:"service_level"`
}

// QueueFigures count a queue's visits, so a caller who overflows is in those of two queues.
type QueueFigures struct {
	Name string `json:"name"`
	Figures
	Target float64 `json:"service_target_seconds"`

	tally routing.Tally
}

// A Result is what became of the calls under one configuration. Its own Figures
// count each call once, with its whole wait, against the target of its first queue.
type Result struct {
	Figures
	Agents int `json:"agents"`
	// Occupancy is the share of agents' working time that they spend ringing, talking or wrapping up.
	Occupancy  float64            `json:"occupancy"`
	Definition routing.Definition `json:"service_level_definition"`
	Queues     []QueueFigures     `json:"queues"`

	Calls []Call `json:"-"`
	// Fates has one for each call.
	Fates []Fate `json:"-"`

	levels   map[string]routing.ServiceLevel
	mostBusy int
}

// Split sums up the calls in n groups.
func (r *Result) Split(n int, groupOf func(Call) int) []Figures {
	ledgers, figures := make([]ledger, n), make([]Figures, n)
	for i, call := range r.Calls {
		ledgers[groupOf(call)].add(r.levels[call.Queue], r.Fates[i])
	}
	for i := range ledgers {
		figures[i] = ledgers[i].sum(r.Definition)
	}
	return figures
}

func (r *run) conclude() *Result {
	result := r.result
	result.Definition, result.mostBusy = r.config.ServiceLevelOf("").Definition, r.effort.mostBusy
	result.Figures = result.Split(1, func(Call) int { return 0 })[0]
	if worked := r.effort.busySeconds + r.effort.idleSeconds; worked > 0 {
		result.Occupancy = rounded(r.effort.busySeconds / worked)
	}
	for _, q := range r.config.Queues {
		visits := r.queues[q.Name].visits
		result.Queues = append(result.Queues, QueueFigures{q.Name, visits.sum(result.Definition), result.levels[q.Name].Target.Seconds(), visits.tally})
	}
	return result
}

// A ledger collects fates.
type ledger struct {
	figures Figures
	tally   routing.Tally
	waits   []time.Duration
}

func (l *ledger) add(level routing.ServiceLevel, fate Fate) {
	level.Count(&l.tally, fate.Outcome == routing.Completed, fate.Outcome == routing.Abandoned, fate.Wait)
	switch fate.Outcome {
	case routing.Completed:
		l.waits = append(l.waits, fate.Wait)
	case routing.TimedOut:
		l.figures.TimedOut++
	case routing.Overflowed:
		l.figures.Overflowed++
	case routing.QueueClosed:
		l.figures.Closed++
	}
}

func (l *ledger) sum(definition routing.Definition) Figures {
	f := l.figures
	f.Offered, f.Answered, f.Abandoned = l.tally.Offered, l.tally.Answered, l.tally.Abandoned
	if level, defined := (routing.ServiceLevel{Definition: definition}).Of(l.tally); defined {
		f.ServiceLevel = new(rounded(level))
	}
	if n := len(l.waits); n > 0 {
		slices.Sort(l.waits)
		for _, wait := range l.waits {
			f.MeanWait += wait.Seconds()
		}
		f.MeanWait, f.P90Wait, f.LongestWait = rounded(f.MeanWait/float64(n)), rounded(l.waits[(9*n-1)/10].Seconds()), rounded(l.waits[n-1].Seconds())
	}
	return f
}

// rounded drops the last digits, in which processors differ.
func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }
