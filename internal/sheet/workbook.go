package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnzipped = 256 << 20
	// firstDate is the least number of days that is taken for a date, rather than a length of time.
	firstDate = 3660
)

// shownAsTime matches how a format shows a date or a time, and no amount.
var shownAsTime = regexp.MustCompile(`\d:\d|\d[-/ .年]\s*\pL*\d*[-/ .,月]+\d{1,4}(\D|$)|\pL{3}[- ]\d|\d-\pL{3}`)

func readWorkbook(raw []byte, form Form, wanted string) (*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(raw), excelize.Options{UnzipSizeLimit: maxUnzipped})
	if err != nil {
		return nil, fmt.Errorf("this cannot be read as .xlsx; save it as that, or as CSV: %w", err)
	}
	defer func() { _ = book.Close() }() // Nothing was written.
	names := book.GetSheetList()
	if len(names) == 0 {
		return nil, errors.New("this is not an .xlsx workbook; save it as that, or as CSV")
	}
	if wanted != "" {
		if !slices.Contains(names, wanted) {
			return nil, fmt.Errorf("there is no sheet %q among %q", wanted, names)
		}
		names = []string{wanted}
	}
	var found *Table
	var foundIn string
	for _, name := range names {
		table := &Table{form: form}
		switch err := table.readWorksheet(book, name); {
		case err != nil:
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		case len(table.Rows) > 0 && found != nil:
			return nil, fmt.Errorf("the sheets %q and %q are both %s; choose one with --sheet", foundIn, name, form.Plural)
		case len(table.Rows) > 0:
			found, foundIn = table, name
		}
	}
	if found == nil {
		return nil, errors.New(form.NoHeader)
	}
	return found, nil
}

func (t *Table) readWorksheet(book *excelize.File, name string) error {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	// A row can be read only once, so the stored values need a pass of their own.
	var shown, stored *excelize.Rows
	for _, pass := range []**excelize.Rows{&shown, &stored} {
		if *pass, err = book.Rows(name); err != nil {
			return err
		}
		defer func() { _ = (*pass).Close() }() // Nothing was written.
	}
	for number := 1; shown.Next() && number <= excelize.TotalRows; number++ {
		cells, err := shown.Columns()
		if err == nil && t.form.Exact && stored.Next() {
			var values []string
			values, err = stored.Columns(excelize.Options{RawCellValue: true})
			for i := range min(len(cells), len(values)) {
				cells[i] = exact(cells[i], values[i], properties.Date1904 != nil && *properties.Date1904)
			}
		}
		if err != nil {
			return err
		}
		if more, err := t.add(number, cells); !more {
			return err
		}
	}
	return shown.Error()
}

// exact writes a cell in full: a date as 2026-01-05 09:30:00.250, a time as 9:30:00.250, and a number plainly.
func exact(shown, stored string, from1904 bool) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || shown == stored:
		return shown
	case !shownAsTime.MatchString(shown) || value < 0 || value > 1e5:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case value < firstDate:
		d := Days(value)
		return fmt.Sprintf("%d:%02d:%06.3f", d/time.Hour, d/time.Minute%60, (d % time.Minute).Seconds())
	case from1904:
		value += 1462
	}
	return DayZero.Add(Days(value)).Format("2006-01-02 15:04:05.000")
}

// DayZero is what a spreadsheet counts its dates from.
var DayZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// Days converts a spreadsheet's number of days, up to 100,000, to the millisecond.
func Days(days float64) time.Duration {
	return time.Duration(days * float64(24*time.Hour)).Round(time.Millisecond)
}
