package calllog

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	clockPattern = regexp.MustCompile(`(上午|下午)?\s*(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9})\d*)?)?\s*(?:([ap])\.?m\b\.?)?\s*(z\b|utc|gmt)?\s*(?:([-+])(\d\d?):?([0-5]\d)?\b)?`)
	compact      = regexp.MustCompile(`^((?:19|20)\d{6})[t ]?(\d\d)(\d\d)(\d\d)`)
	datePart     = regexp.MustCompile(`\d+|\pL+`)
	// fillers may stand in a date without changing it.
	fillers = strings.Fields("t at of st nd rd th 年 月 日 mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday")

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
	if m := clockPattern.FindStringSubmatch(text); m != nil {
		if err := s.readClock(m); err != nil {
			return s, err
		}
		text = strings.Replace(text, m[0], " ", 1)
	}
	parts := slices.DeleteFunc(datePart.FindAllString(text, -1), func(part string) bool { return slices.Contains(fillers, part) })
	if len(parts) == 1 && (len(parts[0]) == 6 || len(parts[0]) == 8) && parts[0][0] <= '9' {
		digits, n := parts[0], len(parts[0])
		parts = []string{digits[:n-4], digits[n-4 : n-2], digits[n-2:]}
	}
	if len(parts) == 0 && s.timed && s.zone == nil {
		return s, nil
	}
	return s, s.readDate(parts)
}

func (s *stamp) readClock(m []string) error {
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // It is digits, or absent.
		return n
	}
	hour, morning, afternoon := number(2), m[1] == "上午" || m[6] == "a", m[1] == "下午" || m[6] == "p"
	if hour > 24 || morning && hour > 12 {
		return errNoStamp
	}
	if morning || afternoon {
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	m[5] = (m[5] + "000000000")[:9]
	s.timed, s.clock = true, time.Duration(hour*3600+number(3)*60+number(4))*time.Second+time.Duration(number(5))
	if offset := number(9)*3600 + number(10)*60; m[8] == "-" {
		s.zone = time.FixedZone("", -offset)
	} else if m[7] != "" || m[8] != "" {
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
