package database

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// ErrCursor means that a cursor is not one that a list gave.
var ErrCursor = errors.New("the cursor is not one that a list gave")

// A Page picks part of a list that runs from the newest to the oldest.
type Page struct {
	// From and To bound the list where they are not zero.
	From, To time.Time
	Cursor   string
	Limit    int
}

// A Where is the conditions of a query.
type Where struct {
	conditions []string
	Args       []any
}

// Add adds a condition, with its values.
func (w *Where) Add(condition string, args ...any) {
	w.conditions, w.Args = append(w.conditions, condition), append(w.Args, args...)
}

// Page returns the rest of a query, from WHERE on. It asks for one row more than fits, to learn if there is a next page.
func (w *Where) Page(p Page, at, id string) (string, error) {
	before, beforeID := int64(math.MaxInt64), ""
	if p.Cursor != "" {
		text, rest, found := strings.Cut(p.Cursor, ".")
		var err error
		if before, err = strconv.ParseInt(text, 10, 64); err != nil || !found {
			return "", ErrCursor
		}
		beforeID = Name(rest)
	}
	if !p.To.IsZero() && Micro(p.To) <= before {
		before, beforeID = Micro(p.To), ""
	}
	w.Add(at+" >= ? AND "+at+" <= ? AND ("+at+" < ? OR "+id+" < ?)", Micro(p.From), before, before, beforeID)
	return " WHERE " + strings.Join(w.conditions, " AND ") + " ORDER BY " + at + " DESC, " + id + " DESC LIMIT " + strconv.Itoa(p.Limit+1), nil
}

// A Pager follows the rows of such a query.
type Pager struct {
	// At and ID are where each row's are scanned to.
	At int64
	ID string
	// Next is the next page's cursor, if there is one.
	Next string

	rows int
	last string
}

// Fits reports whether the row just scanned is on the page.
func (p *Pager) Fits(limit int) bool {
	if p.rows++; p.rows > limit {
		p.Next = p.last
		return false
	}
	p.last = strconv.FormatInt(p.At, 10) + "." + p.ID
	return true
}
