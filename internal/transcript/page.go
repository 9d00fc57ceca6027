package transcript

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"time"
)

//go:embed page.html
var pageSource string

// WriteHTML writes a page that has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Option("missingkey=zero").Funcs(template.FuncMap{
		"first": func(n int, list reflect.Value) reflect.Value { return list.Slice(0, min(n, list.Len())) },
		"list":  func(items ...any) []any { return items },
		"mean": func(format string, s Sum) string {
			if s.Count == 0 {
				return "–"
			}
			return fmt.Sprintf(format, s.Total/float64(s.Count))
		},
		"when": func(at time.Time) string {
			if at.Year() == dayZero.Year() {
				return at.Format(time.TimeOnly)
			}
			return at.Format(time.DateTime)
		},
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
