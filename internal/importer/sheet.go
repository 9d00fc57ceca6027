package importer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
)

const (
	// maxTitleRows is how far down a header is looked for, not counting empty rows.
	maxTitleRows = 50
	maxCells     = 5_000_000
	maxUnzipped  = 256 << 20
	separators   = ",;\t|"
	headerAdvice = "no row names both an id column (id, agent, login or name) and an endpoint or extension column"
)

var (
	zipMagic      = []byte("PK\x03\x04")
	oldExcelMagic = []byte("\xd0\xcf\x11\xe0")
	errTooLarge   = fmt.Errorf("it has more than %d cells", maxCells)
)

// A row is numbered as a spreadsheet shows it.
type row struct {
	number int
	cells  []string
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// A sheet is the rows that have something in them, from the header on.
type sheet struct {
	rows           []row
	titles, filled int
}

// add reports whether the sheet may still be a roster.
func (s *sheet) add(number int, cells []string) (bool, error) {
	for i, cell := range cells {
		cells[i] = tidy(cell)
	}
	switch {
	case strings.Join(cells, "") == "":
	case len(s.rows) == 0 && !isHeader(cells):
		s.titles++
	default:
		s.rows = append(s.rows, row{number, cells})
	}
	if s.filled += len(cells); s.filled > maxCells {
		return false, errTooLarge
	}
	return s.titles <= maxTitleRows, nil
}

// tidy removes what a spreadsheet does not show: spaces around a value, characters of
// no width, and the marks that keep 0044 from becoming a number.
func tidy(cell string) string {
	cell = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff", r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, cell))
	if inner, marked := strings.CutPrefix(cell, `="`); marked && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	if inner, marked := strings.CutPrefix(cell, "'"); marked && strings.Trim(inner, "+0123456789") == "" {
		return inner
	}
	return cell
}

// readSheet returns a roster's header and the rows below it.
func readSheet(raw []byte, options RosterOptions) ([]row, error) {
	switch {
	case bytes.HasPrefix(raw, zipMagic):
		return readWorkbook(raw, options.Sheet)
	case bytes.HasPrefix(raw, oldExcelMagic):
		return nil, errors.New("this is an old or password-protected Excel file; save it as .xlsx or CSV")
	}
	text, err := decode(raw, options.Encoding)
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("this is not text; if it is UTF-16 with no byte order mark, give --encoding utf-16le")
	}
	// The separator is the one under which there is a header.
	for _, separator := range separators {
		if rows, err := readSeparated(text, separator); len(rows) > 0 {
			return rows, err
		}
	}
	return nil, errors.New(headerAdvice)
}

func readSeparated(text string, separator rune) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var s sheet
	for folded := 0; ; { // folded counts the line ends inside cells, which start no row.
		cells, err := reader.Read()
		fault, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return s.rows, nil
		case malformed && len(s.rows) == 0:
			continue // A title follows no rules.
		case malformed:
			return s.rows, fmt.Errorf(`row %d: a quote is not closed, or is not doubled as in "a ""b"" c"`, fault.StartLine-folded)
		case err != nil:
			return s.rows, err
		}
		line, _ := reader.FieldPos(0)
		number := line - folded
		folded += strings.Count(strings.Join(cells, ""), "\n")
		if more, err := s.add(number, cells); !more {
			return s.rows, err
		}
	}
}

func readWorkbook(raw []byte, wanted string) ([]row, error) {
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
	var found []row
	var foundIn string
	for _, name := range names {
		rows, err := readWorksheet(book, name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		case len(rows) > 0 && found != nil:
			return nil, fmt.Errorf("the sheets %q and %q are both rosters; choose one with --sheet", foundIn, name)
		case len(rows) > 0:
			found, foundIn = rows, name
		}
	}
	if found == nil {
		return nil, errors.New(headerAdvice)
	}
	return found, nil
}

func readWorksheet(book *excelize.File, name string) ([]row, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Nothing was written.
	var s sheet
	for number := 1; rows.Next() && number <= excelize.TotalRows; number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, err
		}
		if more, err := s.add(number, cells); !more {
			return s.rows, err
		}
	}
	return s.rows, rows.Error()
}
