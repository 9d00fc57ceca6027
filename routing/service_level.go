package routing

import (
	"cmp"
	"time"
)

// A Definition says which callers a service level counts, since vendors differ.
type Definition string

// The definitions of service level.
const (
	// OfAnswered is answered in time / answered.
	OfAnswered Definition = "of-answered"
	// OfQueued is answered or abandoned in time / queued.
	OfQueued Definition = "of-queued"
	// WithAbandons is answered in time / (answered + abandoned).
	WithAbandons Definition = "with-abandons"
	// WithoutShortAbandons is WithAbandons, leaving out those who hung up at once.
	WithoutShortAbandons Definition = "without-short-abandons"
)

// Definitions lists them all.
var Definitions = []Definition{OfAnswered, OfQueued, WithAbandons, WithoutShortAbandons}

// A ServiceLevel says how a queue's speed is judged.
type ServiceLevel struct {
	Definition Definition `json:"definition"`
	// A wait of Target is still in time, and one of ShortAbandon is no longer short.
	Target       time.Duration `json:"target"`
	ShortAbandon time.Duration `json:"short_abandon"`
}

// DefaultServiceLevel is that of a site which names none.
func DefaultServiceLevel() ServiceLevel {
	return ServiceLevel{Definition: WithoutShortAbandons, Target: 20 * time.Second, ShortAbandon: 5 * time.Second}
}

// A Tally counts the visits to a queue. Offered also has those that ended in other ways.
type Tally struct {
	Offered, Answered, AnsweredInTime, Abandoned, AbandonedInTime, ShortAbandons int
}

// Count adds one visit.
func (s ServiceLevel) Count(t *Tally, answered, abandoned bool, wait time.Duration) {
	add := func(count *int, counts bool) {
		if counts {
			*count++
		}
	}
	t.Offered++
	add(&t.Answered, answered)
	add(&t.AnsweredInTime, answered && wait <= s.Target)
	add(&t.Abandoned, abandoned)
	add(&t.AbandonedInTime, abandoned && wait <= s.Target)
	add(&t.ShortAbandons, abandoned && wait < s.ShortAbandon)
}

// Of returns the service level as a fraction. It is not defined when no visit counts.
func (s ServiceLevel) Of(t Tally) (fraction float64, defined bool) {
	good, all := t.AnsweredInTime, t.Answered
	switch s.Definition {
	case OfQueued:
		good, all = good+t.AbandonedInTime, t.Offered
	case WithAbandons:
		all += t.Abandoned
	case WithoutShortAbandons:
		all += t.Abandoned - t.ShortAbandons
	}
	if all == 0 {
		return 0, false
	}
	return float64(good) / float64(all), true
}

// Thresholds say when a queue raises an alert. Zero raises none.
type Thresholds struct {
	Waiting     int           `json:"waiting,omitempty"`
	LongestWait time.Duration `json:"longest_wait,omitempty"`
	// ServiceLevel is the least, and Abandonment the most, in percent.
	ServiceLevel int `json:"service_level,omitempty"`
	Abandonment  int `json:"abandonment,omitempty"`
}

// ServiceLevelOf returns the site's service level with a queue's own target. The queue need not exist.
func (c *Config) ServiceLevelOf(queue string) ServiceLevel {
	level := DefaultServiceLevel()
	if c.Site.ServiceLevel != nil {
		level = *c.Site.ServiceLevel
	}
	q, _ := c.Queue(queue)
	level.Target = cmp.Or(q.ServiceTarget, level.Target)
	return level
}

// ThresholdsOf returns a queue's thresholds, with the site's for any that it does not set.
func (c *Config) ThresholdsOf(queue string) Thresholds {
	q, _ := c.Queue(queue)
	own, site := q.Alerts, c.Site.Alerts
	return Thresholds{
		Waiting: cmp.Or(own.Waiting, site.Waiting), LongestWait: cmp.Or(own.LongestWait, site.LongestWait),
		ServiceLevel: cmp.Or(own.ServiceLevel, site.ServiceLevel), Abandonment: cmp.Or(own.Abandonment, site.Abandonment),
	}
}
