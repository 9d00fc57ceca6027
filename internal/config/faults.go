package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

const (
	maxFaults = 50
	// maxShown is how many characters of a wrong value a message repeats.
	maxShown = 60
)

// A Position is a place in a file. Both numbers count from 1.
type Position struct{ Line, Column int }

var start = Position{1, 1}

func positionOf(t *token.Token) Position {
	if t == nil || t.Position == nil {
		return start
	}
	return Position{max(1, t.Position.Line), max(1, t.Position.Column)}
}

// A Fault is one thing wrong with a file.
type Fault struct {
	Position
	Cause string
}

// An Error lists what is wrong with a file, from top to bottom.
type Error struct {
	Name   string
	Faults []Fault
	// More is set when there were too many faults to list.
	More bool
}

// Error gives each fault a line, as FILE:LINE:COLUMN: cause.
func (e *Error) Error() string {
	var lines []string
	for _, f := range e.Faults {
		lines = append(lines, fmt.Sprintf("%s: %s", e.Locate(f), f.Cause))
	}
	if e.More {
		lines = append(lines, fmt.Sprintf("%s: there are more faults than these %d", e.Name, len(e.Faults)))
	}
	return strings.Join(lines, "\n")
}

// Locate returns FILE:LINE:COLUMN.
func (e *Error) Locate(f Fault) string { return fmt.Sprintf("%s:%d:%d", e.Name, f.Line, f.Column) }

func (e *Error) clean() bool { return len(e.Faults) == 0 }

func (e *Error) sort() {
	slices.SortStableFunc(e.Faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// A reader carries on after a fault, so that one run finds them all.
type reader struct {
	report *Error
	// text is the whole file, as positions count it.
	text string
	// defined holds where each named item first appeared.
	defined map[definition]Position
	// item is the one being read, and mentions holds the names that each has used.
	item     definition
	mentions map[definition][]mention
	// zone is the file's time zone, if it has one.
	zone string
	// copied is the size of the options that menus have taken for their defaults.
	copied int
	// noBreak is the first no-break space that stands where YAML needs a plain one, if any.
	// It is harmless in a comment, so it is named only when the file is wrong anyway.
	noBreak Position
}

func (r *reader) fault(at Position, format string, args ...any) {
	if r.report.More {
		return
	}
	switch f := (Fault{at, fmt.Sprintf(format, args...)}); {
	case slices.Contains(r.report.Faults, f): // Every use of an anchor repeats its faults.
	case len(r.report.Faults) == maxFaults:
		r.report.More = true
	default:
		r.report.Faults = append(r.report.Faults, f)
	}
}

// The parts of a URL that may be secret: its user, and its query.
var urlUser, urlQuery = regexp.MustCompile(`//[^/?]*@`), regexp.MustCompile(`(?s)(/.*?\?).+`)

// show quotes a value for a message, which may be logged.
func show(text string) string {
	if strings.Contains(text, "/") {
		text = urlQuery.ReplaceAllString(urlUser.ReplaceAllString(text, "//...@"), "$1...")
	}
	if utf8.RuneCountInString(text) > maxShown {
		return fmt.Sprintf("%.*q...", maxShown, text)
	}
	return fmt.Sprintf("%q", text)
}
