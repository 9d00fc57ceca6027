package api

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"holdfast/analytics/history"
)

// A cell is one value of a row, under its column's name.
type cell struct {
	column string
	value  any
}

var (
	// formula matches text that a spreadsheet would run, even one that trims it first.
	formula = regexp.MustCompile(`^[\s\p{Z}\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n']`)
	// laterFormula matches where a spreadsheet that splits on semicolons or tabs would start one.
	laterFormula = regexp.MustCompile(`([;\t\r\n])([\s"]*[=+\-@])`)
	// mangled matches a number whose zeros or last digits a spreadsheet would lose.
	mangled = regexp.MustCompile(`^(0\d+|\d{12,})$`)
)

// text returns the cell as a spreadsheet should show it. An apostrophe in front makes it take anything as text.
func (c cell) text() string {
	switch value := c.value.(type) {
	case string:
		if value = laterFormula.ReplaceAllString(value, "$1'$2"); formula.MatchString(value) || mangled.MatchString(value) {
			return "'" + value
		}
		return value
	case *float64:
		if value == nil {
			return ""
		}
		return cell{value: *value}.text()
	case float64:
		return strconv.FormatFloat(math.Round(value*1e4)/1e4+0, 'f', -1, 64)
	case time.Time:
		return value.Format("2006-01-02T15:04:05.999Z07:00")
	}
	return fmt.Sprint(c.value)
}

// rowTimeout is how long a client may take over each part of an export.
const rowTimeout = time.Minute

// streamCSV writes rows as they come. It waits for the first, so that a database that is down gives a problem.
func streamCSV[T any](name string, p history.Period, rows iter.Seq2[T, error], cells func(T) []cell) (*huma.StreamResponse, error) {
	next, stop := iter.Pull2(rows)
	row, err, more := next()
	if err != nil {
		stop()
		return nil, err
	}
	if first, last := p.From.Format(time.DateOnly), p.To.Add(-1).Format(time.DateOnly); first == last {
		name += "-" + first
	} else {
		name += "-" + first + "-to-" + last
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		defer stop()
		_, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="holdfast-`+name+`.csv"`)
		_, err := io.WriteString(w, "\uFEFF") // Without the mark, Excel does not take it for UTF-8.
		out := csv.NewWriter(w)
		write := func(row T, text func(cell) string) error {
			var record []string
			for _, c := range cells(row) {
				record = append(record, text(c))
			}
			return out.Write(record)
		}
		if err == nil {
			err = write(row, func(c cell) string { return cell{value: c.column}.text() })
		}
		for n := 0; more && err == nil; n++ {
			if n%1000 == 0 {
				_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(rowTimeout)) // Otherwise the server's own holds.
			}
			if err = write(row, cell.text); err == nil {
				row, err, more = next()
			}
		}
		if out.Flush(); err != nil { // A short file must not pass for a whole one.
			panic(http.ErrAbortHandler)
		}
	}}, nil
}

func rowsOf[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
