package series

import (
	"holdfast/analytics/database"
)

// A source is where a window is read from.
type source int

const (
	fromPoints source = iota
	fromFindings
	fromVictoria
)

// A shelf is the windows of one span that have one source.
type shelf struct {
	source source
	span   int64
}

// A piece is the part of one interval of a query that is on one shelf.
type piece struct {
	interval int
	starts   []int64
	// stamp is the sum of its windows' versions, so any change to one of them changes it.
	stamp int64
	rows  []row
}

// A plan has every window that a query reads, once.
type plan map[shelf][]*piece

func (p plan) add(s shelf, interval int, start, version int64) {
	if pieces := p[s]; len(pieces) == 0 || pieces[len(pieces)-1].interval != interval {
		p[s] = append(pieces, &piece{interval: interval})
	}
	last := p[s][len(p[s])-1]
	last.starts, last.stamp = append(last.starts, start), last.stamp+version
}

// A gap is a part of an interval that the plan has yet to cover.
type gap struct {
	interval int
	from, to int64
}

// A planner covers intervals with the longest windows that can be read whole.
type planner struct {
	tx     *database.Tx
	tenant string
	kept   horizons
	sent   progress
}

// cover takes the intervals between edges, which are whole minutes, or whole hours where minutes are not kept.
func (p planner) cover(edges []int64) (plan, error) {
	covered := plan{}
	var gaps []gap
	for i, to := range edges[1:] {
		gaps = append(gaps, gap{i, max(edges[i], p.kept.hours), to})
	}
	for _, span := range spans {
		states, err := p.load(span, gaps)
		if err != nil {
			return nil, err
		}
		var left []gap
		for _, g := range gaps {
			from, to := ceil(g.from, span), floor(g.to, span)
			if from >= to {
				left = append(left, g)
				continue
			}
			left = append(left, gap{g.interval, g.from, from})
			for ; len(states) > 0 && states[0].start < to; states = states[1:] {
				w := states[0]
				if source, whole := p.sourceOf(w); whole {
					covered.add(shelf{source, span}, g.interval, w.start, w.version)
				} else {
					left = append(left, gap{g.interval, w.start, w.start + span})
				}
			}
			left = append(left, gap{g.interval, to, g.to})
		}
		gaps = left
	}
	return covered, nil
}

// A state is a window's row.
type state struct {
	window
	version, rolled, due int64
}

// sourceOf says where a window is, unless it is better read as shorter ones.
func (p planner) sourceOf(w state) (s source, whole bool) {
	switch {
	case p.sent.has(w) && (w.span < day || w.rolled == 0): // VictoriaMetrics would add a whole day up from its minutes.
		return fromVictoria, true
	case w.rolled == 1:
		return fromPoints, true
	}
	return fromFindings, w.span == minute || w.span == hour && w.start < p.kept.minutes
}

// load returns, in order, the windows that have findings and lie wholly within one of the gaps.
func (p planner) load(span int64, gaps []gap) (states []state, err error) {
	var runs []gap
	for _, g := range gaps {
		from, to := ceil(g.from, span), floor(g.to, span)
		if last := len(runs) - 1; from < to && last >= 0 && runs[last].to == from {
			runs[last].to = to
		} else if from < to {
			runs = append(runs, gap{from: from, to: to})
		}
	}
	w := state{window: window{span: span}}
	for _, run := range runs {
		err := p.tx.Each([]any{&w.start, &w.version, &w.rolled, &w.due}, func() { states = append(states, w) },
			"SELECT start, version, rolled, due FROM series_windows WHERE tenant = ? AND span = ? AND start >= ? AND start < ? ORDER BY start", p.tenant, span, run.from, run.to)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}
