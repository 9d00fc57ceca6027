package ticket

import (
	"fmt"
	"math"

	"holdfast/acd"
)

// A Brief is what a ticket is found by, and what decides who may reach it.
type Brief struct {
	ID, Department, Assignee, Queue, RaisedBy, Digest string
	Status                                            Status
	// Rank orders tickets from the newest to the oldest.
	Rank string
}

func (r record) brief() Brief {
	return Brief{r.ID, r.Department, r.Assignee, r.Queue, r.RaisedBy, r.Digest, r.Status, fmt.Sprintf("%016x%s", math.MaxInt64-r.CreatedAt.UnixNano(), r.ID)}
}

// A Register lists tickets without reading each one again.
type Register struct{ mirror acd.Mirror[record, *Brief] }

// NewRegister returns one for every tenant.
func NewRegister() *Register {
	return &Register{acd.Mirror[record, *Brief]{Table: tickets, Derive: func(r record) *Brief { return new(r.brief()) }}}
}

// Find returns the tickets that a filter lets through, in no order.
func (g *Register) Find(tenant string, rows acd.Rows, wanted Filter) (found []*Brief) {
	for _, b := range g.mirror.Of(tenant, rows) {
		if wanted(*b) {
			found = append(found, b)
		}
	}
	return found
}
