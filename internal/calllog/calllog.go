// Package calllog reads a log of calls, as spreadsheets and other systems save it.
//
// What one cell leaves open, such as whether 01/02 is in January, the rest of the
// file may settle. If nothing does, the file is refused with the flag that would.
package calllog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"holdfast/internal/sheet"
	"holdfast/internal/simulate"
	"holdfast/routing"
)

const (
	maxSize   = 128 << 20
	maxCells  = 20_000_000
	maxFaults = 20
)

// Options settle what a log leaves open.
type Options struct {
	sheet.Options
	// Columns gives a heading to any of Roles, in place of its usual ones.
	Columns map[string]string
	// Dates is one of DateStyles, and Decimal "point" or "comma". Either may be empty.
	Dates, Decimal string
	// Start is what arrivals without a date count from. Its zone is that of times which name none.
	Start time.Time
}

type reader struct {
	Options
	path    string
	header  sheet.Row
	columns map[string]int
	// units holds what each column's bare numbers count.
	units         map[string]time.Duration
	numbers       numbers
	notes, faults []string
}

// Read returns a log's calls in order of arrival, and notes on what it passed over. One bad row refuses the file.
func Read(path string, options Options) (calls []simulate.Call, notes []string, err error) {
	r := &reader{Options: options, path: path}
	if err := r.checkOptions(); err != nil {
		return nil, nil, err
	}
	form := sheet.Form{Plural: "call logs", NoHeader: headerAdvice, IsHeader: r.isHeader, MaxSize: maxSize, MaxCells: maxCells, Exact: true}
	table, err := sheet.Read(path, form, options.Options)
	if err != nil {
		return nil, nil, err
	}
	r.readHeader(table.Rows[0])
	if rows := slices.DeleteFunc(table.Rows[1:], r.isNoCall); len(r.faults) == 0 {
		r.numbers = r.surveyNumbers(rows, table.Separator)
		calls = r.readCalls(rows)
	}
	if len(r.faults) > 0 {
		return nil, nil, errors.New(strings.Join(r.faults, "\n"))
	}
	simulate.Sort(calls)
	if first, last := calls[0].Arrival, calls[len(calls)-1].Arrival; last.Sub(first) > simulate.MaxSpan {
		return nil, nil, fmt.Errorf("%s: the calls run from %s to %s, which is more than ten years; is a date wrong?", path, first.Format(time.DateOnly), last.Format(time.DateOnly))
	}
	return calls, r.notes, nil
}

func (r *reader) checkOptions() error {
	for role := range r.Columns {
		if !slices.Contains(Roles, role) {
			return fmt.Errorf("--column: %q is not one of %s", role, strings.Join(Roles, ", "))
		}
	}
	if r.Dates != "" && !slices.Contains(DateStyles, r.Dates) {
		return fmt.Errorf("--dates: %q is not one of %s", r.Dates, strings.Join(DateStyles, ", "))
	}
	if _, known := decimalMarks[r.Decimal]; !known {
		return fmt.Errorf("--decimal: %q is neither point nor comma", r.Decimal)
	}
	return nil
}

// isNoCall picks out totals, and the header of a second export that was joined on.
func (r *reader) isNoCall(row sheet.Row) bool {
	if first := r.cell(row, arrival); (first == "" || first[0] > '9') && slices.ContainsFunc(row.Cells, sheet.IsTotal) {
		r.notes = append(r.notes, r.locate(row, "this row of totals is not read"))
		return true
	}
	return slices.Equal(row.Cells, r.header.Cells)
}

func (r *reader) readCalls(rows []sheet.Row) []simulate.Call {
	if len(rows) == 0 {
		r.fault(r.header, "there are no calls below the header")
		return nil
	}
	calls := make([]simulate.Call, len(rows))
	for i, row := range rows {
		if err := row.Fits(r.header); err != nil {
			r.fault(row, "%v", err)
			continue
		}
		calls[i] = simulate.Call{
			Queue: r.text(row, queue), Caller: r.text(row, caller), Class: r.text(row, class),
			Talk:     r.length(row, talk, simulate.Unknown, 0, simulate.MaxLength),
			Patience: r.length(row, patience, simulate.Endless, 0, simulate.Endless),
			Priority: r.length(row, priority, 0, -routing.MaxPriority, routing.MaxPriority),
		}
		if calls[i].Patience > simulate.MaxLength {
			calls[i].Patience = simulate.Endless
		}
		if _, named := r.columns[queue]; named && calls[i].Queue == "" {
			r.check(row, queue, errEmpty)
		}
	}
	r.readArrivals(rows, calls)
	return calls
}

var (
	errEmpty = errors.New("it is empty")
	// missing is how R, pandas and databases write an empty cell.
	missing = regexp.MustCompile(`^(NA|(?i:nan)|\\N)$`)
)

// cell returns "" for a column that is missing. An apostrophe in front is how a spreadsheet is told that it is no formula.
func (r *reader) cell(row sheet.Row, role string) string {
	column, present := r.columns[role]
	if !present {
		return ""
	}
	return strings.TrimPrefix(row.Cell(column), "'")
}

func (r *reader) text(row sheet.Row, role string) string {
	text := r.cell(row, role)
	if sheet.Undecoded(text) {
		r.check(row, role, errors.New("it "+sheet.UndecodedAdvice))
	}
	return text
}

func (r *reader) length(row sheet.Row, role string, blank, least, most time.Duration) time.Duration {
	text := r.cell(row, role)
	if text == "" {
		return blank
	}
	d, err := r.numbers.length(text, r.units[role])
	switch {
	case err != nil && (sheet.IsPlaceholder(text) || missing.MatchString(text)):
		return blank
	case err != nil:
	case d < 0 && least == 0:
		err = errors.New("it is negative")
	case d < least || d > most:
		err = fmt.Errorf("it is more than %.0f hours", most.Hours())
	}
	r.check(row, role, err)
	return d
}

func (r *reader) check(row sheet.Row, role string, err error) {
	if err == nil {
		return
	}
	text := r.cell(row, role)
	if role == arrival {
		text = r.arrivalText(row)
	}
	r.fault(row, "%s %.80q: %v", r.header.Cells[r.columns[role]], text, err)
}

func (r *reader) locate(at sheet.Row, text string) string {
	return fmt.Sprintf("%s: row %d: %s", r.path, at.Number, text)
}

func (r *reader) fault(at sheet.Row, format string, args ...any) {
	if len(r.faults) < maxFaults {
		r.faults = append(r.faults, r.locate(at, fmt.Sprintf(format, args...)))
	} else if len(r.faults) == maxFaults {
		r.faults = append(r.faults, fmt.Sprintf("%s: there are more faults than these %d", r.path, maxFaults))
	}
}
