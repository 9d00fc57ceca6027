package calllog

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"holdfast/internal/sheet"
	"holdfast/internal/simulate"
)

var decimalMarks = map[string]byte{"": 0, "point": '.', "comma": ','}

var (
	// eitherWay is 1.234 or 1,234: a little over one, or over a thousand.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	spelt     = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][-+]?\d+)?$`),
		',': regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?([eE][-+]?\d+)?$`),
	}
	ungrouped = map[byte]*strings.Replacer{
		'.': strings.NewReplacer(",", "", " ", "", "'", "", "’", ""),
		',': strings.NewReplacer(".", "", " ", "", "'", "", "’", "", ",", "."),
	}
	stopwatch = regexp.MustCompile(`^(-?)(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)$`)
	unitWords = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s", "minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")

	errNoNumber  = errors.New("it must be a number of seconds, or a time such as 0:03:20")
	errEitherWay = errors.New("its mark could be for thousands or for decimals; give --decimal point or --decimal comma")
)

// numbers reads a file's numbers. Its mark is the decimal one, or 0 if nothing has shown which that is.
type numbers struct{ mark byte }

// surveyNumbers takes the decimal mark from the cells that can be read only one way.
func (r *reader) surveyNumbers(rows []sheet.Row, separator rune) numbers {
	if r.Decimal != "" {
		return numbers{decimalMarks[r.Decimal]}
	}
	shown := map[byte]bool{}
	for _, row := range rows {
		for _, role := range []string{arrival, talk, patience, priority} {
			if text := plain(r.cell(row, role)); strings.ContainsAny(text, ".,") && !strings.Contains(text, ":") {
				if point, comma := spelt['.'].MatchString(text), spelt[','].MatchString(text); point != comma {
					shown['.'], shown[','] = shown['.'] || point, shown[','] || comma
				} else if point && separator != ';' && strings.Contains(text, ".") {
					shown[0] = true // A spreadsheet that groups thousands by points separates cells by semicolons.
				}
			}
		}
	}
	switch {
	case shown[','] && !shown['.']:
		return numbers{','}
	case !shown[','] && (shown['.'] || shown[0]):
		return numbers{'.'}
	}
	return numbers{}
}

// plain writes full-width characters and the minus sign as ASCII does.
func plain(text string) string { return strings.ReplaceAll(width.Fold.String(text), "−", "-") }

func (n numbers) number(text string) (float64, error) {
	if whole, err := strconv.Atoi(text); err == nil {
		return float64(whole), nil
	}
	marks := []byte{'.', ','}
	if eitherWay.MatchString(text) {
		if marks = []byte{n.mark}; n.mark == 0 {
			return 0, errEitherWay
		}
	}
	for _, mark := range marks {
		if spelt[mark].MatchString(text) {
			if value, err := strconv.ParseFloat(ungrouped[mark].Replace(text), 64); err == nil {
				return value, nil
			}
		}
	}
	return 0, errNoNumber
}

// length reads a number of units, h:mm:ss, m:ss, or a time with its own units, as 3m20s.
func (n numbers) length(text string, unit time.Duration) (time.Duration, error) {
	text = plain(text)
	value, err := n.number(text)
	if !errors.Is(err, errNoNumber) {
		return scaled(value, unit), err
	}
	if parts := stopwatch.FindStringSubmatch(text); parts != nil {
		text = parts[1] + "0" + parts[2] + "h" + parts[3] + "m" + strings.Replace(parts[4], ",", ".", 1) + "s"
	}
	if d, err := time.ParseDuration(unitWords.Replace(strings.ToLower(text))); err == nil {
		return d, nil
	}
	return 0, errNoNumber
}

// scaled keeps an absurd value absurd, where it would overflow.
func scaled(value float64, unit time.Duration) time.Duration {
	limit := 10 * float64(simulate.MaxSpan)
	return time.Duration(math.Round(min(max(value*float64(unit), -limit), limit)))
}
