// Package sheet reads a table as spreadsheets and people save it: in CSV with any
// usual separator, or in .xlsx, with titles above its header and empty rows anywhere.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxTitleRows is how far down a header is looked for, not counting empty rows.
	maxTitleRows = 50
	separators   = ",;\t|"
)

var (
	zipMagic      = []byte("PK\x03\x04")
	oldExcelMagic = []byte("\xd0\xcf\x11\xe0")
	headingAside  = regexp.MustCompile(`\s*[(\[].*[)\]]$`)
	placeholder   = regexp.MustCompile(`^(?i:[-–—]+|n/a|null|none)$`)
	totalLabel    = regexp.MustCompile(`^(?i:(grand |sub-?)?totals?|sum|average):?$`)
)

// A Form is a kind of table.
type Form struct {
	// Plural names the kind in messages, and NoHeader says what its header must have.
	Plural, NoHeader string
	IsHeader         func(cells []string) bool
	// MaxSize is in bytes.
	MaxSize, MaxCells int
	// Exact reads a workbook's numbers and times as they are stored, since a cell's format may round them.
	Exact bool
}

// Options settle what a file leaves open.
type Options struct {
	// Sheet chooses among a workbook's, and Encoding names that of text with no byte order mark.
	Sheet, Encoding string
}

// A Row is numbered as a spreadsheet shows it.
type Row struct {
	Number int
	Cells  []string
}

// Cell returns "" beyond the row's end.
func (r Row) Cell(i int) string {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

// Fits refuses a row with a cell beyond the last heading, which means that an unquoted separator has shifted it.
func (r Row) Fits(header Row) error {
	width := len(header.Cells)
	for width > 0 && header.Cells[width-1] == "" {
		width--
	}
	for _, cell := range r.Cells[min(width, len(r.Cells)):] {
		if cell != "" {
			return fmt.Errorf("%.80q is in a column with no heading; give it one, or put quotes round a cell that holds the separator", cell)
		}
	}
	return nil
}

// A Table is the rows that have something in them, from the header on.
type Table struct {
	Rows []Row
	// Separator is 0 for a workbook.
	Separator rune

	form           Form
	titles, filled int
}

// add reports whether the table may still be of its form.
func (t *Table) add(number int, cells []string) (bool, error) {
	empty := true
	for i, cell := range cells {
		cells[i] = tidy(cell)
		empty = empty && cells[i] == ""
	}
	switch {
	case empty:
	case len(t.Rows) == 0 && !t.form.IsHeader(cells):
		t.titles++
	default:
		t.Rows = append(t.Rows, Row{number, cells})
	}
	if t.filled += len(cells); t.filled > t.form.MaxCells {
		return false, fmt.Errorf("it has more than %d cells", t.form.MaxCells)
	}
	return t.titles <= maxTitleRows, nil
}

// Fold gives "Agent ID", "agent_id" and "Agent-Id (required)" one spelling.
func Fold(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, headingAside.ReplaceAllString(norm.NFKC.String(heading), ""))
}

// IsPlaceholder reports whether a cell only says that it is empty.
func IsPlaceholder(cell string) bool { return placeholder.MatchString(cell) }

// IsTotal reports whether a cell labels a row of totals.
func IsTotal(cell string) bool { return totalLabel.MatchString(cell) }

// tidy removes what a spreadsheet does not show: spaces around a value, characters of
// no width, and the marks that keep 0044 from becoming a number.
func tidy(cell string) string {
	cell = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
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

// Read returns a file's header and the rows below it. Its errors name the file.
func Read(path string, form Form, options Options) (*Table, error) {
	raw, err := ReadFile(path, form.MaxSize)
	if err != nil {
		return nil, err
	}
	table, err := parse(raw, form, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func parse(raw []byte, form Form, options Options) (*Table, error) {
	switch {
	case bytes.HasPrefix(raw, zipMagic):
		return readWorkbook(raw, form, options.Sheet)
	case bytes.HasPrefix(raw, oldExcelMagic):
		return nil, errors.New("this is an old or password-protected Excel file; save it as .xlsx or CSV")
	}
	text, err := Decode(raw, options.Encoding)
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("this is not text; if it is UTF-16 with no byte order mark, give --encoding utf-16le")
	}
	// The separator is the one under which there is a header.
	for _, separator := range separators {
		table := &Table{Separator: separator, form: form}
		if err := table.readSeparated(text); len(table.Rows) > 0 {
			return table, err
		}
	}
	return nil, errors.New(form.NoHeader)
}

func (t *Table) readSeparated(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = t.Separator, -1, t.Separator != '\t'
	for folded := 0; ; { // folded counts the line ends inside cells, which start no row.
		cells, err := reader.Read()
		fault, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case malformed && len(t.Rows) == 0:
			continue // A title follows no rules.
		case malformed:
			return fmt.Errorf(`row %d: a quote is not closed, or is not doubled as in "a ""b"" c"`, fault.StartLine-folded)
		case err != nil:
			return err
		}
		line, _ := reader.FieldPos(0)
		number := line - folded
		folded += strings.Count(strings.Join(cells, ""), "\n")
		if more, err := t.add(number, cells); !more {
			return err
		}
	}
}
