package series

import (
	"cmp"
	"math"
	"strings"

	"holdfast/analytics/finding"
)

// A Key names a series. A label that a query does not group by is empty.
type Key struct{ Metric, Queue, Agent, Topic string }

// KeyOf names the series of one of a finding's values.
func KeyOf(metric string, l finding.Labels) Key { return Key{metric, l.Queue, l.Agent, l.Topic} }

func (k Key) compare(o Key) int {
	return cmp.Or(strings.Compare(k.Metric, o.Metric), strings.Compare(k.Queue, o.Queue), strings.Compare(k.Agent, o.Agent), strings.Compare(k.Topic, o.Topic))
}

// Sums is all that is kept of some samples. Those of two windows merge into those of both.
type Sums struct {
	Count                  int64
	Sum, Squares, Min, Max float64
}

// Merge returns the sums of both sets of samples.
func (s Sums) Merge(o Sums) Sums {
	switch {
	case s.Count == 0:
		return o
	case o.Count == 0:
		return s
	}
	return Sums{s.Count + o.Count, s.Sum + o.Sum, s.Squares + o.Squares, min(s.Min, o.Min), max(s.Max, o.Max)}
}

// Mean is nil if there is no sample.
func (s Sums) Mean() *float64 {
	if s.Count == 0 {
		return nil
	}
	return new(s.Sum / float64(s.Count))
}

// Spread is the samples' standard deviation.
func (s Sums) Spread() float64 {
	if s.Min == s.Max { // Rounding would leave a little.
		return 0
	}
	mean := s.Sum / float64(s.Count)
	return math.Sqrt(max(0, s.Squares/float64(s.Count)-mean*mean))
}

// A row is one series' part of a stretch of time.
type row struct {
	Key
	Sums
}
