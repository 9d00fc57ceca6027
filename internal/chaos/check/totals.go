package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Figure is one number in a tenant's reports.
type Figure struct {
	// Of is a queue, an agent, or empty for the tenant's total.
	Tenant, Of, Name string
}

// The names of the figures. Offered, Answered and Abandoned are a queue's, and Rung and Handled an agent's.
const (
	Called    = "calls"
	Offered   = "offered"
	Answered  = "answered"
	Abandoned = "abandoned"
	Rung      = "rings"
	Handled   = "handled"
)

func (f Figure) String() string { return fmt.Sprintf("%s of %s", f.Name, cmp.Or(f.Of, f.Tenant)) }

// A Tally is some figures.
type Tally map[Figure]int

func (t Tally) differences(other Tally) (figures []Figure) {
	all := maps.Clone(t)
	maps.Copy(all, other)
	for f := range all {
		if t[f] != other[f] {
			figures = append(figures, f)
		}
	}
	slices.SortFunc(figures, func(a, b Figure) int { return cmp.Compare(a.String(), b.String()) })
	return figures
}

// Reports is what REST says of a run.
type Reports struct {
	Totals Tally
	// Records holds, by the caller's number, what each call's own record comes to.
	Records map[string]Tally
}

// Agreement counts the calls by how their records agree with the phones.
type Agreement struct {
	// Figures counts the totals that were compared.
	Figures int
	// Exact calls count as the phones saw them. The Fleeting had a step that came and
	// went too quickly for the phones to tell, and the Excused lost steps in a marked gap.
	Exact, Fleeting, Excused int
	// Unrung counts the rings in the reports that were given up before any phone rang.
	Unrung int
}

func (a Agreement) rows() [][]any {
	return [][]any{
		{"report totals compared", a.Figures},
		{"  calls counted just as the phones saw them", a.Exact},
		{"  calls with a step too brief for the phones", a.Fleeting},
		{"  calls counted otherwise, in a marked gap", a.Excused},
		{"  offers counted as rings, given up before a phone rang", a.Unrung},
	}
}

// checkReports adds up what the phones saw, and wants every total to be that
// exactly. Where they cannot know, the call's own record says what it counts for.
func (c *checker) checkReports() {
	want := Tally{}
	for _, s := range c.stories {
		r := c.read(s)
		maps.Copy(r.seen, c.settle(s, r))
		for f, count := range r.seen {
			want[f] += count
		}
	}
	for _, f := range want.differences(c.Reports.Totals) {
		c.fail(ReportsDiffer, 0, "", "the reports have %d %s, and the phones saw %d", c.Reports.Totals[f], f, want[f])
	}
	c.Figures = len(want)
	// A busy machine makes one or two such calls in a hundred. Many more would mean that the phones hear too little to judge by.
	if c.Fleeting > 5+len(c.stories)/10 {
		c.fail(ReportsDiffer, 0, "", "%d calls had a step that no phone saw", c.Fleeting)
	}
}

// settle returns the figures of a call's record that stand in place of the phones'.
func (c *checker) settle(s *story, r reading) Tally {
	record, stands := c.Reports.Records[s.Number], Tally{}
	var fleeting, excused bool
	for _, f := range r.seen.differences(record) {
		switch more := record[f] - r.seen[f]; {
		case f.Name == Rung && more > 0 && c.mayGoUnrung(s):
			c.Unrung += more
		case -r.less[f] <= more && more <= r.more[f]:
			fleeting = true
		case s.inGap:
			excused = true
		default:
			c.fail(ReportsDiffer, s.Ended, s.Number, "its record has %d %s, and the phones saw %d", record[f], f, r.seen[f])
			return nil
		}
		stands[f] = record[f]
	}
	switch {
	case excused:
		c.Excused++
	case fleeting:
		c.Fleeting++
	default:
		c.Exact++
	}
	return stands
}

// mayGoUnrung reports whether anything could come between an offer and its ring.
// A node that is short of processor time loses its callers to another, with no fault.
func (c *checker) mayGoUnrung(s *story) bool {
	return s.talk == nil || s.RingAll || !s.plain() || slices.ContainsFunc(s.events, func(e Event) bool { return e.Step == "resumed" }) ||
		c.during(s.Began-grace, s.Ended, func(f *Fault) bool { return !f.Kind.Harmless }) != nil
}
