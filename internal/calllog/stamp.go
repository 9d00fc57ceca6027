package calllog

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

var (
	clockPattern = regexp.MustCompile(`^(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9})\d*)?)?\s*(?:([ap])\.?m\b\.?)?\s*(z\b|utc|gmt)?\s*(?:([-+])(\d\d?):?([0-5]\d)?\b)?`)
	compact      = regexp.MustCompile(`^((?:19|20)\d{6})[t ]?(\d\d)(\d\d)(\d\d)`)
	// fillers may stand in a date without changing it.
	fillers = strings.Fields("t at of st nd rd th 年 月 日 日上午 日下午 上午 下午 mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday")

	errNoStamp = errors.New("it must be a number of seconds, or a time such as 2026-01-05 09:30:00")
)

// A stamp is a time as it was written, whose date may still be read in several orders.
type stamp struct {
	// fields are the date's, if it is dated.
	fields       [3]int
	dated, timed bool
	// order is set where the date can be written in only one.
	order string
	clock time.Duration
	// zone is nil if none is given.
	zone *time.Location
}

func parseStamp(text string) (s stamp, err error) {
	if text = strings.ToLower(text); !strings.Contains(text, ":") {
		text = compact.ReplaceAllString(text, "$1 $2:$3:$4")
	}
	if before, _, timed := strings.Cut(text, ":"); timed {
		before = strings.TrimRightFunc(before, unicode.IsDigit)
		m := clockPattern.FindStringSubmatch(text[len(before):])
		if m == nil {
			return s, errNoStamp
		}
		if err := s.readClock(m, before); err != nil {
			return s, err
		}
		text = before + " " + text[len(before)+len(m[0]):]
	}
	parts := dateParts(text)
	if len(parts) == 1 && (len(parts[0]) == 6 || len(parts[0]) == 8) && parts[0][0] <= '9' {
		digits, n := parts[0], len(parts[0])
		parts = []string{digits[:n-4], digits[n-4 : n-2], digits[n-2:]}
	}
	if len(parts) == 0 && s.timed && s.zone == nil {
		return s, nil
	}
	return s, s.readDate(parts)
}

// dateParts returns the numbers and the words that matter.
func dateParts(text string) (parts []string) {
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		kind := unicode.IsLetter
		if unicode.IsDigit(first) {
			kind = unicode.IsDigit
		}
		part := text[:len(text)-len(strings.TrimLeftFunc(text, kind))]
		if part != "" && (unicode.IsDigit(first) || !slices.Contains(fillers, part)) {
			parts = append(parts, part)
		}
		text = text[max(size, len(part)):]
	}
	return parts
}

// readClock takes a match of clockPattern, and the text before it.
func (s *stamp) readClock(m []string, before string) error {
	const hours, minutes, seconds, fraction, half, utc, sign, offsetHours, offsetMinutes = 1, 2, 3, 4, 5, 6, 7, 8, 9
	m[fraction] = (m[fraction] + "000000000")[:9]
	number := func(i int) int {
		n, _ := strconv.Atoi("0" + m[i]) // It is digits, or absent.
		return n
	}
	hour, morning, afternoon := number(hours), m[half] == "a" || strings.Contains(before, "上午"), m[half] == "p" || strings.Contains(before, "下午")
	if hour > 24 || morning && hour > 12 {
		return errNoStamp
	}
	if morning || afternoon {
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	s.timed, s.clock = true, time.Duration(hour*3600+number(minutes)*60+number(seconds))*time.Second+time.Duration(number(fraction))
	if offset := number(offsetHours)*3600 + number(offsetMinutes)*60; m[sign] == "-" {
		s.zone = time.FixedZone("", -offset)
	} else if m[utc] != "" || m[sign] != "" {
		s.zone = time.FixedZone("", offset)
	}
	return nil
}

func (s *stamp) readDate(parts []string) error {
	if i := slices.IndexFunc(parts, func(part string) bool { return part[0] > '9' && monthOf(part) == 0 }); i >= 0 && len(parts) >= 3 {
		return errors.New(strconv.Quote(parts[i]) + " is no English month; give a zone as an offset, such as +01:00, or by --zone")
	}
	if len(parts) != 3 {
		return errNoStamp
	}
	for i, part := range parts {
		var err error
		if month := monthOf(part); month > 0 && i < 2 {
			s.fields[i], s.order = month, []string{monthFirst, dayFirst}[i]
		} else if s.fields[i], err = strconv.Atoi(part); err != nil || len(part) == 3 || len(part) > 4 {
			return errNoStamp
		}
	}
	if s.dated = true; len(parts[0]) == 4 && parts[0][0] <= '9' {
		s.order = yearFirst
	}
	return nil
}

func monthOf(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// at reads the date in an order, unless it has its own, and reports whether there is such a day.
func (s stamp) at(order string, zone *time.Location) (time.Time, bool) {
	if s.order != "" {
		order = s.order
	}
	field := func(letter byte) int { return s.fields[strings.IndexByte(order, letter)] }
	year, month, day := field('y'), time.Month(field('m')), field('d')
	if year < 100 {
		year = 1970 + (year+30)%100
	}
	if s.zone != nil {
		zone = s.zone
	}
	if date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC); date.Month() != month || date.Day() != day || year < 1900 || year > 2200 {
		return time.Time{}, false
	}
	return time.Date(year, month, day, 0, 0, int(s.clock/time.Second), int(s.clock%time.Second), zone), true
}
