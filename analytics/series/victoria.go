package series

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"holdfast/analytics/database"
)

// maxHole is how many windows that are not wanted a request may span.
const maxHole = 60

// Query answers from VictoriaMetrics alone, and so without the windows that are still open.
func (v *Victoria) Query(ctx context.Context, q Query) (SeriesSet, error) {
	edges, lead, err := q.edges()
	if err != nil {
		return SeriesSet{}, err
	}
	r, whole, left := reading{}, plan{}, budget(MaxPoints)
	r.edges, _ = horizons{}.fit(edges, q.Step) // With no horizon, all fit.
	from := shelf{fromVictoria, minute}
	for i, to := range r.edges[1:] {
		for start := r.edges[i]; start < to; start += minute {
			whole.add(from, i, start, 0)
		}
	}
	if err := v.fill(ctx, q.Selection, minute, whole[from], &left); err != nil {
		return SeriesSet{}, err
	}
	r.add(whole)
	return r.slide(lead, q.Period)
}

// A part is one of a point's five numbers, with how it adds up over time and over series.
type part struct {
	name, merge string
	set         func(*Sums, float64)
}

var parts = []part{
	{"count", "sum", func(s *Sums, v float64) { s.Count = int64(v + 0.5) }},
	{"sum", "sum", func(s *Sums, v float64) { s.Sum = v }},
	{"squares", "sum", func(s *Sums, v float64) { s.Squares = v }},
	{"min", "min", func(s *Sums, v float64) { s.Min = v }},
	{"max", "max", func(s *Sums, v float64) { s.Max = v }},
}

// metricsQL asks, at the end of each window, for its parts. A range takes its end and not its start, hence the offset.
func (s Selection) metricsQL(span int64) string {
	filters, groups := []string{"tenant=" + strconv.Quote(s.Tenant)}, []string{}
	for _, l := range s.labels() {
		if l.grouped {
			groups = append(groups, l.name)
		}
		var literals []string
		for _, value := range l.only {
			literals = append(literals, regexp.QuoteMeta(value))
		}
		if len(literals) > 0 {
			filters = append(filters, l.name+"=~"+strconv.Quote(strings.Join(literals, "|")))
		}
	}
	var each []string
	for _, p := range parts {
		each = append(each, fmt.Sprintf(`label_set(%[2]s(%[2]s_over_time(holdfast_%[1]s{%[3]s}[%[4]dm] offset 1ms)) by (%[5]s), "part", "%[1]s")`,
			p.name, p.merge, strings.Join(filters, ","), span/minute, strings.Join(groups, ",")))
	}
	return "union(" + strings.Join(each, ",") + ")"
}

// fill reads pieces whose windows have one span, and takes their rows from a budget.
func (v *Victoria) fill(ctx context.Context, sel Selection, span int64, pieces []*piece, left *budget) error {
	var starts []int64
	merged := map[*piece]map[Key]Sums{}
	owners := map[int64]*piece{}
	for _, p := range pieces {
		starts, merged[p] = append(starts, p.starts...), map[Key]Sums{}
		for _, start := range p.starts {
			owners[start] = p
		}
	}
	for len(starts) > 0 {
		n := 1
		for n < len(starts) && starts[n]-starts[n-1] <= maxHole*span && starts[n]-starts[0] < MaxSteps*span {
			n++
		}
		windows, err := v.windows(ctx, sel, span, starts[0], starts[n-1])
		if err != nil {
			return err
		}
		for at, sums := range windows {
			if p := owners[at.start]; p != nil {
				merged[p][at.Key] = merged[p][at.Key].Merge(*sums)
			}
		}
		starts = starts[n:]
	}
	for p, all := range merged {
		for key, sums := range all {
			if sums.Count > 0 {
				p.rows = append(p.rows, row{key, sums})
			}
		}
		if *left -= budget(len(p.rows)); *left < 0 {
			return errTooManyPoints
		}
	}
	return nil
}

type place struct {
	Key
	start int64
}

func (v *Victoria) windows(ctx context.Context, sel Selection, span, first, last int64) (map[place]*Sums, error) {
	seconds := func(at int64) []string { return []string{strconv.FormatInt(database.Moment(at).Unix(), 10)} }
	found, err := v.ask(ctx, "query_range", url.Values{"query": {sel.metricsQL(span)}, "start": seconds(first + span), "end": seconds(last + span), "step": seconds(span)})
	windows := map[place]*Sums{}
	for _, s := range found {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == s.Metric["part"] })
		for _, sample := range s.Values {
			at := place{Key{s.Metric["metric"], s.Metric["queue"], s.Metric["agent"], s.Metric["topic"]}, int64(sample.number(0))*1e6 - span}
			if windows[at] == nil {
				windows[at] = &Sums{}
			}
			if i >= 0 {
				parts[i].set(windows[at], sample.number(1))
			}
		}
	}
	return windows, err
}
