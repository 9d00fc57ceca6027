package history

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// MaxPeriod lets a report cover a year and the month before it.
	MaxPeriod = 400 * 24 * time.Hour
	// MaxIntervals holds three months in quarters of an hour, or a year in hours.
	MaxIntervals = 10_000

	quarterHour = 15 * time.Minute
)

// ErrPeriod means that a period cannot be read, or is too long.
var ErrPeriod = errors.New("the period")

// A Period runs from From up to, and not including, To. Both are in the site's time zone.
type Period struct{ From, To time.Time }

// Day returns the site's day that holds a time.
func Day(at time.Time, zone *time.Location) Period {
	at = at.In(zone)
	return Period{startOfDay(at.Year(), at.Month(), at.Day(), zone), startOfDay(at.Year(), at.Month(), at.Day()+1, zone)}
}

// startOfDay walks back from noon, since clocks that change at midnight skip it or have it twice.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 12, 0, 0, 0, zone).Truncate(quarterHour)
	for start.Add(-quarterHour).Day() == start.Day() {
		start = start.Add(-quarterHour)
	}
	return start
}

// ParseTime reads a date or a time, in the site's zone unless it has an offset. A date
// means its start, or as the end of a range its end. An empty text gives the zero time.
func ParseTime(text string, zone *time.Location, end bool) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	exact := text
	if n := len(time.DateOnly); len(text) > n { // A space for the T is usual, and one for a plus is what a query makes of it.
		exact = text[:n] + "T" + strings.ReplaceAll(strings.ToUpper(text[n+1:]), " ", "+")
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, exact, zone); err == nil && sensible(micro(at)) {
			return at.In(zone), nil
		}
	}
	date, err := time.Parse("2006-1-2", text)
	if err != nil || !sensible(micro(date)) {
		return time.Time{}, fmt.Errorf("%w has %.40q, which is not a date such as 2026-03-29 or a time such as 2026-03-29T09:00, from the year 2000 on", ErrPeriod, text)
	}
	if end {
		date = date.AddDate(0, 0, 1)
	}
	return startOfDay(date.Year(), date.Month(), date.Day(), zone), nil
}

// ParsePeriod reads a report's period, and widens it to quarters of an hour.
func ParsePeriod(from, to string, zone *time.Location, now time.Time) (Period, error) {
	p, err := ParseExactPeriod(from, to, zone, now)
	return Period{p.From.Truncate(quarterHour), p.To.Add(quarterHour - 1).Truncate(quarterHour)}, err
}

// ParseExactPeriod reads a period. With no end it runs to the end of its first day,
// and with no start from that of its last. With neither it is today.
func ParseExactPeriod(from, to string, zone *time.Location, now time.Time) (p Period, err error) {
	if p.From, err = ParseTime(from, zone, false); err != nil {
		return p, err
	}
	if p.To, err = ParseTime(to, zone, true); err != nil {
		return p, err
	}
	switch {
	case p.From.IsZero() && p.To.IsZero():
		p = Day(now, zone)
	case p.To.IsZero():
		p.To = Day(p.From, zone).To
	case p.From.IsZero():
		p.From = Day(p.To.Add(-1), zone).From
	}
	switch {
	case !p.From.Before(p.To):
		return p, fmt.Errorf("%w must end after it starts", ErrPeriod)
	case p.To.Sub(p.From) > MaxPeriod:
		return p, fmt.Errorf("%w is longer than %d days", ErrPeriod, MaxPeriod/(24*time.Hour))
	}
	return p, nil
}

func (p Period) local(at int64) time.Time { return time.UnixMicro(at).In(p.From.Location()) }

func (p Period) whole() []int64 { return []int64{micro(p.From), micro(p.To)} }

// edges cuts the period where the site's clocks show a whole number of intervals. So an
// hour that the clocks repeat is two intervals, and a day can have 23 or 25 hours.
func (p Period) edges(interval time.Duration) ([]int64, error) {
	edges := []int64{micro(p.From)}
	for at := p.From.Add(quarterHour); at.Before(p.To); at = at.Add(quarterHour) {
		newDay := at.Day() != at.Add(-quarterHour).Day()
		if newDay || interval <= time.Hour && time.Duration(at.Minute())*time.Minute%interval == 0 {
			edges = append(edges, micro(at))
		}
	}
	if len(edges) > MaxIntervals {
		return nil, fmt.Errorf("%w has more than %d intervals; take a shorter one, or longer intervals", ErrPeriod, MaxIntervals)
	}
	return append(edges, micro(p.To)), nil
}
