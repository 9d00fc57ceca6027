package series

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/database"
	"holdfast/analytics/history"
)

// The limits of a query.
const (
	// MaxSteps holds a week in minutes, or the longest period in hours.
	MaxSteps = 10_100
	// MaxPoints bounds an answer, and what is read to make it.
	MaxPoints = 200_000
	// MaxSlide is how many steps a sliding window may hold.
	MaxSlide = 60
	// MaxValues bounds each filter.
	MaxValues = 1000
)

// Day is the step that follows the site's calendar.
const Day = 24 * time.Hour

// ErrQuery means that a query is wrong, or asks for too much.
var ErrQuery = errors.New("the query")

var errTooManyPoints = fmt.Errorf("%w has more than %d points; take a shorter period, a longer step, or fewer metrics or labels", ErrQuery, MaxPoints)

// By says which labels keep series apart.
type By struct{ Queue, Agent, Topic bool }

// A Selection picks series. An empty list stands for all.
type Selection struct {
	Tenant                          string
	Metrics, Queues, Agents, Topics []string
	By                              By
}

func (s Selection) check() error {
	for _, l := range s.labels() {
		if len(l.only) > MaxValues {
			return fmt.Errorf("%w names more than %d %ss", ErrQuery, MaxValues, l.name)
		}
	}
	return nil
}

// storable spells each filter's values as a stored label is spelt.
func (s Selection) storable() Selection {
	for _, list := range []*[]string{&s.Metrics, &s.Queues, &s.Agents, &s.Topics} {
		*list = slices.Clone(*list)
		for i, value := range *list {
			(*list)[i] = database.Name(value)
		}
	}
	return s
}

// A Query asks for series over a period, which is widened to whole steps.
type Query struct {
	Selection
	// The zone of From is that of the days.
	history.Period
	// Step is Day, or whole minutes that divide an hour. If it is zero, the period is one window.
	Step time.Duration
	// Window, if longer than a step, slides: each point covers that much up to the end of its step.
	Window time.Duration
}

// SeriesSet answers a query.
type SeriesSet struct {
	From   time.Time    `json:"from" doc:"The start of the first step."`
	To     time.Time    `json:"to" doc:"The end of the last step."`
	Source string       `json:"source" enum:"database,victoriametrics" doc:"Where closed windows were read. The newest always come from the database."`
	Items  []TimeSeries `json:"items" nullable:"false"`
}

// A TimeSeries has only the labels that the query groups by, and not those that are empty.
type TimeSeries struct {
	Metric string        `json:"metric"`
	Queue  string        `json:"queue,omitempty"`
	Agent  string        `json:"agent,omitempty"`
	Topic  string        `json:"topic,omitempty"`
	Points []SeriesPoint `json:"points" nullable:"false" doc:"In order. A window with no sample has none."`
}

// A SeriesPoint describes the samples of one window.
type SeriesPoint struct {
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Count  int64     `json:"count"`
	Sum    float64   `json:"sum"`
	Mean   float64   `json:"mean"`
	Spread float64   `json:"spread" doc:"The standard deviation."`
	Min    float64   `json:"min"`
	Max    float64   `json:"max"`
}

// Query answers with all that the database had when it was asked.
func (s *Store) Query(ctx context.Context, q Query) (SeriesSet, error) {
	edges, lead, err := q.edges()
	if err != nil {
		return SeriesSet{}, err
	}
	r, err := s.read(ctx, q.Selection, edges, q.Step)
	if err != nil {
		return SeriesSet{}, err
	}
	return r.slide(lead, q.Period)
}

// slide makes a window of each step and the lead before it. With no lead, the windows are fixed.
func (r reading) slide(lead int, p history.Period) (SeriesSet, error) {
	edge := func(i int) time.Time { return time.UnixMicro(r.edges[i]).In(p.From.Location()) }
	set := SeriesSet{From: edge(lead), To: edge(len(r.intervals)), Source: "database", Items: []TimeSeries{}}
	if r.victoria {
		set.Source = "victoriametrics"
	}
	points, count := map[Key][]SeriesPoint{}, 0
	for i := lead; i < len(r.intervals); i++ {
		window := map[Key]Sums{}
		for _, step := range r.intervals[i-lead : i+1] {
			for key, sums := range step {
				window[key] = window[key].Merge(sums)
			}
		}
		if count += len(window); count > MaxPoints {
			return SeriesSet{}, errTooManyPoints
		}
		for key, s := range window {
			points[key] = append(points[key], SeriesPoint{edge(i - lead), edge(i + 1), s.Count, s.Sum, *s.Mean(), s.Spread(), s.Min, s.Max})
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(points), Key.compare) {
		set.Items = append(set.Items, TimeSeries{key.Metric, key.Queue, key.Agent, key.Topic, points[key]})
	}
	return set, nil
}

// edges cuts the period into steps, after a lead of those that only the first sliding windows need.
func (q Query) edges() (edges []time.Time, lead int, err error) {
	switch {
	case !q.From.Before(q.To) || q.To.Sub(q.From) > history.MaxPeriod+time.Hour:
		return nil, 0, fmt.Errorf("%w needs a period of up to %d days", ErrQuery, history.MaxPeriod/Day)
	case q.Step == 0 && q.Window == 0:
		return wholeMinutes(q.Period), 0, nil
	case q.Step <= 0 || q.Step != Day && (q.Step%time.Minute != 0 || time.Hour%q.Step != 0):
		return nil, 0, fmt.Errorf("%w needs a step of a day, or of whole minutes that divide an hour", ErrQuery)
	case q.Window < 0 || q.Window%q.Step != 0 || q.Window/q.Step > MaxSlide:
		return nil, 0, fmt.Errorf("%w needs a window of 1 to %d whole steps", ErrQuery, MaxSlide)
	case q.To.Sub(q.From)/q.Step > MaxSteps:
		return nil, 0, fmt.Errorf("%w has more than %d steps; take a shorter period, or a longer step", ErrQuery, MaxSteps)
	}
	stepOf := func(at time.Time) history.Period {
		if q.Step == Day {
			return history.Day(at, q.From.Location())
		}
		return history.Period{From: at.Truncate(q.Step), To: at.Truncate(q.Step).Add(q.Step)}
	}
	lead, at := max(0, int(q.Window/q.Step)-1), stepOf(q.From).From
	for range lead {
		at = stepOf(at.Add(-1)).From
	}
	for ; at.Before(q.To); at = stepOf(at).To {
		edges = append(edges, at)
	}
	return append(edges, at), lead, nil
}

func wholeMinutes(p history.Period) []time.Time {
	return []time.Time{p.From.Truncate(time.Minute), p.To.Add(time.Minute - 1).Truncate(time.Minute)}
}
