package routing

import (
	"cmp"
	"slices"
	"time"
)

const (
	// lateAfter is how far into a shift an agent may still be logging in.
	lateAfter = 5 * time.Minute
	// overloadFactor is how many service targets a newcomer's wait must exceed.
	overloadFactor = 3
	// leastSample keeps the day's first calls from raising an alert about a percentage.
	leastSample = 10
	// CalmFor is how long a queue must stay within a limit before its alert is cleared.
	CalmFor = 15 * time.Second
)

// Absent reports whether the agent is logged out, well into one of their shifts.
func (a *Agent) Absent(now time.Time) bool {
	return a.State == Offline && a.Shifts != nil && a.Shifts.Open(now) && a.Shifts.Open(now.Add(-lateAfter))
}

// An AlertKind is what is wrong with a queue.
type AlertKind string

// The kinds of alert. The first four are a queue's [Thresholds], and the others need no setting.
const (
	ManyWaiting     AlertKind = "waiting"
	LongWait        AlertKind = "longest_wait"
	LowServiceLevel AlertKind = "service_level"
	HighAbandonment AlertKind = "abandonment"
	// Overloaded is a queue that has missed its service target for a caller who still waits, and in which a newcomer would wait far longer.
	Overloaded AlertKind = "overloaded"
	// Unstaffed is a queue in which a caller is on the line or a chat waits, with nobody at work who takes such.
	Unstaffed AlertKind = "unstaffed"
)

// A Reading is one of a queue's figures beside its limit: callers, seconds or percent.
type Reading struct {
	Queue     string    `json:"queue"`
	Kind      AlertKind `json:"kind"`
	Value     float64   `json:"value"`
	Threshold float64   `json:"threshold"`
	Breached  bool      `json:"-"`
}

// ID names the limit that the reading is of.
func (r Reading) ID() string { return string(r.Kind) + "/" + r.Queue }

// ServiceLevel returns how the queue's speed is judged at a site.
func (q *Queue) ServiceLevel(site Site) ServiceLevel { return q.alone(site).ServiceLevelOf(q.Name) }

// Thresholds returns the queue's limits at a site.
func (q *Queue) Thresholds(site Site) Thresholds { return q.alone(site).ThresholdsOf(q.Name) }

// alone spares a search of every queue.
func (q *Queue) alone(site Site) *Config { return &Config{Site: site, Queues: []Queue{*q}} }

// Abandonment returns the share of the visits whose callers hung up. It is not defined without any.
func (t Tally) Abandonment() (fraction float64, defined bool) {
	return float64(t.Abandoned) / float64(max(1, t.Offered)), t.Offered > 0
}

// Add counts another tally's visits too.
func (t *Tally) Add(o Tally) {
	t.Offered, t.Answered, t.AnsweredInTime = t.Offered+o.Offered, t.Answered+o.Answered, t.AnsweredInTime+o.AnsweredInTime
	t.Abandoned, t.AbandonedInTime, t.ShortAbandons = t.Abandoned+o.Abandoned, t.AbandonedInTime+o.AbandonedInTime, t.ShortAbandons+o.ShortAbandons
}

// Readings measures a queue against each limit that it has.
func (s *QueueSummary) Readings(site Site, today Tally, now time.Time) (readings []Reading) {
	read := func(kind AlertKind, value, threshold float64, breached bool) {
		if threshold > 0 {
			readings = append(readings, Reading{Queue: s.Name, Kind: kind, Value: value, Threshold: threshold, Breached: breached})
		}
	}
	limits, level, longest := s.Thresholds(site), s.ServiceLevel(site), s.LongestWait(now)
	read(ManyWaiting, float64(s.Waiting), float64(limits.Waiting), s.Waiting >= limits.Waiting)
	read(LongWait, longest.Seconds(), limits.LongestWait.Seconds(), longest >= limits.LongestWait)

	met, defined := level.Of(today)
	lost, _ := today.Abandonment()
	enough := today.Offered >= leastSample
	read(LowServiceLevel, 100*met, float64(limits.ServiceLevel), enough && defined && met < float64(limits.ServiceLevel)/100)
	read(HighAbandonment, 100*lost, float64(limits.Abandonment), enough && lost > float64(limits.Abandonment)/100)

	tooLong, calls, unstaffed := overloadFactor*level.Target, s.Waiting-s.ChatsWaiting, 0
	read(Overloaded, s.Newcomer.Wait.Seconds(), tooLong.Seconds(), s.Newcomer.Staffed && calls > 1 && now.Sub(s.OldestCall) > level.Target && s.Newcomer.Wait > tooLong)
	if !s.Newcomer.Staffed {
		unstaffed += calls - s.Callbacks
	}
	if s.ChatsUnstaffed {
		unstaffed += s.ChatsWaiting
	}
	read(Unstaffed, float64(unstaffed), 1, unstaffed > 0)
	return readings
}

// An Alert is a limit that a queue has breached, with the reading that raised it.
type Alert struct {
	Reading
	Since time.Time `json:"since"`
}

// A Lookout raises an alert at the first breach, and clears it after CalmFor without one.
// It remembers only when it saw each calm begin, so a new one just clears a little later.
type Lookout struct{ calmSince map[string]time.Time }

// Review returns the alerts that stand after a set of readings, oldest first, and the events of any change.
func (l *Lookout) Review(raised []Alert, readings []Reading, now time.Time) (standing []Alert, events []Event) {
	unseen, calm := byName(raised, Alert.ID), map[string]time.Time{}
	tell := func(kind string, a Alert) {
		events = append(events, Event{Type: kind, Subject: a.Queue, Time: now, Identity: kind + "/" + a.ID() + "/" + a.Since.Format(time.RFC3339Nano), Data: a})
	}
	for _, r := range readings {
		alert, up := unseen[r.ID()]
		delete(unseen, r.ID())
		if up && !r.Breached {
			calm[r.ID()] = cmp.Or(l.calmSince[r.ID()], now)
		}
		switch {
		case !up && r.Breached:
			alert = Alert{r, now}
			tell(AlertRaised, alert)
		case !up:
			continue
		case !r.Breached && now.Sub(calm[r.ID()]) >= CalmFor:
			tell(AlertCleared, Alert{r, alert.Since})
			continue
		}
		standing = append(standing, alert)
	}
	for _, alert := range raised {
		if _, unlimited := unseen[alert.ID()]; unlimited { // The limit or the queue has been removed.
			tell(AlertCleared, alert)
		}
	}
	l.calmSince = calm
	slices.SortFunc(standing, func(a, b Alert) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID(), b.ID())) })
	return standing, events
}
