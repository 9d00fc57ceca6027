package routing

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // A host may have no zones installed.
)

// Hours is a named schedule, for queues to open by.
type Hours struct {
	Name string `json:"name"`
	Schedule
}

// A Schedule is a weekly pattern on the wall clock of a time zone.
type Schedule struct {
	// Zone is an IANA name, such as Europe/London.
	Zone  string `json:"zone"`
	Spans []Span `json:"spans"`
	// Holidays are days, as 2026-12-25, or 12-25 for every year, on which no span begins.
	Holidays []string `json:"holidays,omitempty"`
}

// A Span runs From one time of day To another, on each of its days. If To is not later, it ends on the next day.
type Span struct {
	Days []time.Weekday `json:"days"`
	From time.Duration  `json:"from"`
	To   time.Duration  `json:"to"`
}

const day = 24 * time.Hour

// zones spares each call the parsing of its zone's rules.
var zones sync.Map

func (s *Schedule) location() *time.Location {
	if known, found := zones.Load(s.Zone); found {
		return known.(*time.Location)
	}
	zone, err := time.LoadLocation(s.Zone)
	if err != nil { // Check refuses such a schedule.
		return time.UTC
	}
	zones.Store(s.Zone, zone)
	return zone
}

// Open reports whether the zone's clock is within a span at that instant. So a
// span is an hour shorter, or longer, on a night when the clocks change.
func (s *Schedule) Open(at time.Time) bool {
	local := at.In(s.location())
	hour, minute, second := local.Clock()
	clock := time.Duration(hour*3600+minute*60+second) * time.Second
	today := time.Date(local.Year(), local.Month(), local.Day(), 0, 0, 0, 0, time.UTC)
	return slices.ContainsFunc(s.Spans, func(span Span) bool {
		overnight := span.To <= span.From
		return clock >= span.From && (overnight || clock < span.To) && s.begins(span, today) ||
			overnight && clock < span.To && s.begins(span, today.Add(-day))
	})
}

func (s *Schedule) begins(span Span, date time.Time) bool {
	return slices.Contains(span.Days, date.Weekday()) &&
		!slices.Contains(s.Holidays, date.Format(time.DateOnly)) && !slices.Contains(s.Holidays, date.Format("01-02"))
}

// NextClose returns the first instant after a time at which the schedule goes
// from open to closed, or zero if that does not happen within five weeks.
func (s *Schedule) NextClose(after time.Time) time.Time { return s.next(after, false) }

// NextOpen is the same for going from closed to open.
func (s *Schedule) NextOpen(after time.Time) time.Time { return s.next(after, true) }

func (s *Schedule) next(after time.Time, open bool) time.Time {
	// It can change only where a span begins or ends, or the zone's offset changes.
	for from, last := after, after.Add(35*day); from.Before(last); {
		local := from.In(s.location())
		_, offset := local.Zone()
		clock := time.Duration(from.Unix()+int64(offset)) * time.Second % day
		step := day
		for _, span := range s.Spans {
			step = min(step, (span.From-clock+day-1)%day+1, (span.To-clock+day-1)%day+1)
		}
		next := from.Truncate(time.Second).Add(step)
		// On the last day of a leap year, ZoneBounds can give an end that has passed.
		if _, change := local.ZoneBounds(); change.After(from) && change.Before(next) {
			next = change
		}
		if s.Open(next) == open && s.Open(next.Add(-time.Second)) != open {
			return next.UTC()
		}
		from = next
	}
	return time.Time{}
}
