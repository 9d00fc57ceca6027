package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/routing"
)

const (
	day  = 24 * time.Hour
	noon = 12 * time.Hour
)

var (
	week = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday}

	// The ways in which people write a range, a list and some days and times, each with its plain form.
	spanSpellings = []struct {
		typed *regexp.Regexp
		plain string
	}{
		{regexp.MustCompile(`[\s\p{Z}]+`), " "},
		{regexp.MustCompile(` ?[\p{Pd}−] ?| (to|through|thru|until) `), "-"},
		{regexp.MustCompile(` ?([,&/+]|\band\b) ?`), ","},
		{regexp.MustCompile(`\b(daily|every ?day)\b`), "mon-sun"},
		{regexp.MustCompile(`\bweekdays?\b`), "mon-fri"},
		{regexp.MustCompile(`\bweekends?\b`), "sat-sun"},
		{regexp.MustCompile(`\ball day\b`), "00:00-24:00"},
		{regexp.MustCompile(`\b(12 ?)?(noon|midday)\b`), "12pm"},
		{regexp.MustCompile(`\b(12 ?)?midnight\b`), "12am"},
	}
	clockShape = regexp.MustCompile(`^(\d\d?)(?:[:.h]?([0-5]\d)(?::([0-5]\d))?)? ?(?:([ap])\.?(?:m\.?)?)?$`)

	errSpan = errors.New(`write days and then times, such as "mon-fri 09:00-17:30"`)
)

// ParseSpans reads texts such as "mon-fri 09:00-17:30" and "Saturday, Sunday 9am – 1pm".
// One text may hold several ranges of time, and several sets of days between semicolons.
func ParseSpans(texts []string) (all []routing.Span, err error) {
	for _, text := range texts {
		parsed, err := parseSpanText(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", show(text), err)
		}
		all = append(all, parsed...)
	}
	return all, nil
}

func parseSpanText(text string) (all []routing.Span, err error) {
	if len(text) > maxSoundLength {
		return nil, fmt.Errorf("it is longer than %d bytes", maxSoundLength)
	}
	for _, part := range strings.FieldsFunc(strings.ToLower(strings.TrimSpace(text)), func(c rune) bool { return c == ';' || c == '\n' }) {
		for _, s := range spanSpellings {
			part = s.typed.ReplaceAllString(part, s.plain)
		}
		at := strings.IndexAny(part, "0123456789")
		if at < 0 {
			return nil, errSpan
		}
		days, err := parseDays(part[:at])
		if err != nil {
			return nil, err
		}
		for times := range strings.SplitSeq(part[at:], ",") {
			span := routing.Span{Days: days}
			if span.From, span.To, err = parseTimes(times); err != nil {
				return nil, err
			}
			all = append(all, span)
		}
	}
	if len(all) == 0 {
		return nil, errSpan
	}
	return all, nil
}

// parseDays returns each day once, from Monday. A range may run over the weekend.
func parseDays(text string) ([]time.Weekday, error) {
	var chosen [7]bool
	for _, word := range strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' || c == ':' }) {
		first, last, ranged := strings.Cut(word, "-")
		if !ranged {
			last = first
		}
		from, to := dayIndex(first), dayIndex(last)
		if from < 0 || to < 0 {
			return nil, fmt.Errorf("%s is not a day or a range of days, such as sat, mon-fri or daily", show(word))
		}
		for i := range (to-from+7)%7 + 1 {
			chosen[week[(from+i)%7]] = true
		}
	}
	days := slices.DeleteFunc(slices.Clone(week), func(d time.Weekday) bool { return !chosen[d] })
	if len(days) == 0 {
		return nil, errSpan
	}
	return days, nil
}

// dayIndex takes two or more letters of a day's name, or its plural.
func dayIndex(word string) int {
	word = strings.TrimSuffix(strings.TrimSuffix(word, "."), "s")
	return slices.IndexFunc(week, func(d time.Weekday) bool {
		return len(word) > 1 && strings.HasPrefix(strings.ToLower(d.String()), word)
	})
}

// A clock is a time of day as it was typed.
type clock struct {
	time.Duration
	// half is "a" or "p", if given. Without one, a time such as 5:30 is vague, where 05:30 and 17:30 are not.
	half  string
	vague bool
}

func parseClock(text string) (c clock, err error) {
	m := clockShape.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return c, fmt.Errorf("%s is not a time, such as 09:00, 17:30 or 5:30pm", show(text))
	}
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		n, _ := strconv.Atoi(m[i+1]) // A part that is left out is zero.
		c.Duration += time.Duration(n) * unit
	}
	onDial := c.Duration >= time.Hour && c.Duration < noon+time.Hour
	if c.half = m[4]; c.Duration > day || c.half != "" && !onDial {
		return c, fmt.Errorf("%s is not a time of day", show(text))
	}
	c.vague = c.half == "" && onDial && m[1][0] != '0'
	if c.half != "" {
		c.Duration %= noon
	}
	if c.half == "p" {
		c.Duration += noon
	}
	return c, nil
}

func parseTimes(text string) (from, to time.Duration, err error) {
	first, last, ranged := strings.Cut(text, "-")
	if !ranged {
		return 0, 0, errSpan
	}
	begin, err := parseClock(first)
	if err != nil {
		return 0, 0, err
	}
	end, err := parseClock(last)
	from, to = begin.Duration, end.Duration
	switch {
	case err != nil:
	case from == day:
		err = errors.New("a span cannot begin at 24:00; write 00:00 on the next day")
	case begin.vague && end.half == "p" && from+noon < to: // 1-5pm
		from += noon
	case end.vague && to < 10*time.Hour && to <= from && from < noon+time.Hour, // 9-5 is seldom a night shift.
		begin.vague && end.half == "a" && to <= from,
		end.vague && begin.half == "p" && to <= from && to+noon > from:
		err = fmt.Errorf("%s could be read two ways; add am and pm, or write both times as HH:MM on the 24-hour clock", show(text))
	}
	return from, to, err
}

// FormatSpans writes each span as ParseSpans reads it.
func FormatSpans(all []routing.Span) (texts []string) {
	for _, span := range all {
		texts = append(texts, formatDays(span.Days)+" "+formatClock(span.From)+"-"+formatClock(span.To))
	}
	return texts
}

func formatDays(days []time.Weekday) string {
	short := func(i int) string { return strings.ToLower(week[i].String()[:3]) }
	var runs []string
	for i := 0; i < len(week); i++ {
		if !slices.Contains(days, week[i]) {
			continue
		}
		first := i
		for i+1 < len(week) && slices.Contains(days, week[i+1]) {
			i++
		}
		switch i - first {
		case 0:
			runs = append(runs, short(i))
		case 1:
			runs = append(runs, short(first), short(i))
		case len(week) - 1:
			return "daily"
		default:
			runs = append(runs, short(first)+"-"+short(i))
		}
	}
	return strings.Join(runs, ",")
}

func formatClock(d time.Duration) string {
	return strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d", d/time.Hour, d%time.Hour/time.Minute, d%time.Minute/time.Second), ":00")
}
