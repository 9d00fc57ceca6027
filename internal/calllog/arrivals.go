package calllog

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"holdfast/internal/sheet"
	"holdfast/internal/simulate"
)

// The ways in which a column of arrivals is written.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"
	// serialDays are a spreadsheet's dates, with their format lost.
	serialDays = "days"
	elapsed    = "seconds"
)

// DateStyles lists them all.
var DateStyles = []string{dayFirst, monthFirst, yearFirst, serialDays, elapsed}

const (
	// Numbers from unixSeconds up count from 1970, and from unixMilliseconds up in milliseconds.
	unixSeconds      = 5e8
	unixMilliseconds = 5e11
	maxUnixSeconds   = 8e9
	// As a spreadsheet's days, these are the years 1990 and 2100.
	firstSerial, lastSerial = 32874, 73051
)

var errSomeDated = errors.New("some arrivals have a date and some do not")

// A written is one arrival as its cell has it: a number, or else a stamp.
type written struct {
	stamp
	number   float64
	isNumber bool
	err      error
}

// arrivalText joins the date to the time, where each has its column.
func (r *reader) arrivalText(row sheet.Row) string {
	text := plain(r.cell(row, arrival))
	if day := r.cell(row, date); day != "" && strings.Contains(text, ":") {
		if s, err := parseStamp(text); err != nil || !s.dated {
			return strings.TrimSuffix(plain(day), " 00:00:00.000") + " " + text
		}
	}
	return text
}

// readArrivals sets the calls' arrivals, in the one style that suits every row.
func (r *reader) readArrivals(rows []sheet.Row, calls []simulate.Call) {
	cells := make([]written, len(rows))
	for i, row := range rows {
		cells[i] = r.parseArrival(r.arrivalText(row))
	}
	style, witness, err := r.styleOf(cells)
	if r.check(rows[witness], arrival, err); err != nil {
		return
	}
	var allDated *bool
	for i, cell := range cells {
		at, dated, err := r.resolve(cell, style)
		if err == nil {
			if allDated = cmp.Or(allDated, &dated); *allDated != dated {
				err = errSomeDated
			}
		}
		calls[i].Arrival = at.UTC()
		r.check(rows[i], arrival, err)
	}
}

func (r *reader) parseArrival(text string) (w written) {
	if text == "" {
		return written{err: errEmpty}
	}
	if !strings.Contains(text, ":") && !compact.MatchString(text) {
		if w.number, w.err = r.numbers.number(text); !errors.Is(w.err, errNoNumber) {
			w.isNumber = true
			return w
		}
	}
	if w.stamp, w.err = parseStamp(text); w.err != nil && strings.Count(text, ":") == 1 && stopwatch.MatchString(text) {
		w.err = errors.New("it has only minutes and seconds; show the whole time in the spreadsheet before saving it")
	} else if w.err != nil {
		if d, err := r.numbers.length(text, time.Second); err == nil && d >= 0 { // It counts on past a day, or has units.
			return written{stamp: stamp{timed: true, clock: d}}
		}
	}
	return w
}

// styleOf says how to read the cells that could be read in several ways, or which shows that it cannot tell.
func (r *reader) styleOf(cells []written) (style string, witness int, err error) {
	var open []stamp
	timed, fine, least, most := false, false, math.Inf(1), math.Inf(-1)
	for i, cell := range cells {
		switch timed = timed || cell.timed || cell.isNumber || cell.err != nil; {
		case cell.err != nil:
		case cell.isNumber:
			thousandths := cell.number * 1000
			fine, least, most = fine || math.Abs(thousandths-math.Round(thousandths)) > 1e-3, min(least, cell.number), max(most, cell.number)
		case cell.dated && cell.order == "":
			if open = append(open, cell.stamp); len(open) == 1 {
				witness = i
			}
		}
	}
	switch {
	case !timed:
		err = errors.New("no arrival has a time of day; show the times in the spreadsheet before saving it")
	case r.Dates != "":
		style = r.Dates
	case fine && least >= firstSerial && most < min(lastSerial, least+400):
		err = errors.New("this looks like a spreadsheet's count of days; give --dates days, or --dates seconds if it is not")
	case len(open) > 0:
		style, err = orderOf(open)
	}
	return style, witness, err
}

// orderOf returns the order that makes the most of the dates real. The rest are then reported one by one.
func orderOf(stamps []stamp) (string, error) {
	type reading struct {
		order       string
		days        int
		first, last time.Time
	}
	readings := []reading{{order: dayFirst}, {order: monthFirst}, {order: yearFirst}}
	for i := range readings {
		r := &readings[i]
		for _, s := range stamps {
			if at, exists := s.at(r.order, time.UTC); exists {
				if r.days++; r.days == 1 || at.Before(r.first) {
					r.first = at
				}
				if at.After(r.last) {
					r.last = at
				}
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b reading) int { return b.days - a.days })
	best := readings[0]
	for _, rival := range readings[1:] {
		// Few write a short year first, so that is in doubt only if it brings the calls closer together.
		differs := slices.ContainsFunc(stamps, func(s stamp) bool { return s.fields[0] != s.fields[1] })
		if rival.order == yearFirst {
			differs = rival.last.Sub(rival.first) < best.last.Sub(best.first)
		}
		if rival.days == best.days && best.days > 0 && differs {
			return "", errors.New("no row shows which number is the day; give --dates " + best.order + " or --dates " + rival.order)
		}
	}
	return best.order, nil
}

func (r *reader) resolve(w written, style string) (at time.Time, dated bool, err error) {
	switch {
	case w.err != nil:
		return at, false, w.err
	case w.isNumber:
		return r.count(w.number, style)
	case !w.dated:
		return r.Start.Add(w.clock), false, nil
	case w.order == "" && (style == serialDays || style == elapsed):
		return at, false, errors.New("it is a date, and not a number of " + style)
	}
	at, exists := w.at(style, r.Start.Location())
	if !exists {
		return at, false, errors.New("there is no such day, or the dates are not all in one order")
	}
	return at, true, nil
}

// count reads an arrival that is a bare number.
func (r *reader) count(value float64, style string) (at time.Time, dated bool, err error) {
	switch {
	case value < 0:
		return at, false, errors.New("it is negative")
	case style == serialDays && value < lastSerial:
		wall := sheet.DayZero.Add(sheet.Days(value))
		return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), r.Start.Location()), true, nil
	case style == serialDays:
	case value < unixSeconds:
		return r.Start.Add(scaled(value, r.units[arrival])), false, nil
	case value < maxUnixSeconds:
		return time.UnixMicro(int64(math.Round(value * 1e6))), true, nil
	case value >= unixMilliseconds && value < 1000*maxUnixSeconds:
		return time.UnixMicro(int64(math.Round(value * 1e3))), true, nil
	}
	return at, false, errNoStamp
}
