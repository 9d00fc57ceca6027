package api

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A List is one page of items.
type List[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor" doc:"The cursor of the next page, or empty on the last."`
}

// Paging is the part of a request that picks a page.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
}

type listRequest struct {
	Scope
	Paging
}

// page orders records by a unique rank, and presents those after the cursor. A
// cursor is a rank, so records that come and go between pages shift no others.
func page[R, T any](in Paging, records []R, rank func(R) string, present func(R) T) (*reply[List[T]], error) {
	cursor, err := base64.RawURLEncoding.DecodeString(in.Cursor)
	// The prefix keeps the cursor after an empty rank from reading as no cursor.
	after, marked := strings.CutPrefix(string(cursor), ">")
	if err != nil || in.Cursor != "" && !marked {
		return nil, huma.Error422UnprocessableEntity("the cursor is not one that a list gave")
	}
	type ranked struct {
		rank   string
		record R
	}
	var rest []ranked
	for _, record := range records {
		if r := rank(record); !marked || r > after {
			rest = append(rest, ranked{r, record})
		}
	}
	slices.SortFunc(rest, func(a, b ranked) int { return strings.Compare(a.rank, b.rank) })
	list := List[T]{Items: []T{}}
	if len(rest) > in.Limit {
		rest = rest[:in.Limit]
		list.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(">" + rest[in.Limit-1].rank))
	}
	for _, r := range rest {
		list.Items = append(list.Items, present(r.record))
	}
	return &reply[List[T]]{list}, nil
}
