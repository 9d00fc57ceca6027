package history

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

// A where is the conditions of a query.
type where struct {
	conditions []string
	args       []any
}

func (w *where) add(condition string, args ...any) {
	w.conditions, w.args = append(w.conditions, condition), append(w.args, args...)
}

// page returns the rest of a query, from WHERE on. It asks for one row more than fits, to learn if there is a next page.
func (w *where) page(p Page, at, id string) (string, error) {
	before, beforeID := int64(math.MaxInt64), ""
	if p.Cursor != "" {
		text, rest, found := strings.Cut(p.Cursor, ".")
		var err error
		if before, err = strconv.ParseInt(text, 10, 64); err != nil || !found {
			return "", ErrCursor
		}
		beforeID = name(rest)
	}
	if !p.To.IsZero() && micro(p.To) <= before {
		before, beforeID = micro(p.To), ""
	}
	w.add(at+" >= ? AND "+at+" <= ? AND ("+at+" < ? OR "+id+" < ?)", micro(p.From), before, before, beforeID)
	return " WHERE " + strings.Join(w.conditions, " AND ") + " ORDER BY " + at + " DESC, " + id + " DESC LIMIT " + strconv.Itoa(p.Limit+1), nil
}

// A pager follows the rows of such a query.
type pager struct {
	at         int64
	id         string
	rows       int
	last, next string
}

// fits reports whether the row just scanned is on the page.
func (p *pager) fits(limit int) bool {
	if p.rows++; p.rows > limit {
		p.next = p.last
		return false
	}
	p.last = strconv.FormatInt(p.at, 10) + "." + p.id
	return true
}
