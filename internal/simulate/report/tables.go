package report

import (
	"fmt"
	"slices"
	"strconv"

	"holdfast/internal/simulate"
)

// A table has columns of labels, and then columns of figures.
type table struct {
	Title, Note      string
	Labels, Headings []string
	Rows             []row
	// Chart, if set, stands beside it on the page.
	Chart *chart
}

const totalsTitle = "All calls"

type row struct{ Labels, Cells []string }

type measure struct {
	name string
	of   func(simulate.Figures) string
	// happened, if set, leaves the measure out where it never did.
	happened func(simulate.Figures) bool
}

func outcome(name string, rare bool, n func(simulate.Figures) int) measure {
	m := measure{name: name, of: func(f simulate.Figures) string {
		if n(f) == 0 {
			return "0"
		}
		return fmt.Sprintf("%s (%s)", count(n(f)), percent(float64(n(f))/float64(f.Offered)))
	}}
	if rare {
		m.happened = func(f simulate.Figures) bool { return n(f) > 0 }
	}
	return m
}

func wait(name string, of func(simulate.Figures) float64) measure {
	return measure{name: name, of: func(f simulate.Figures) string {
		if f.Answered == 0 {
			return none
		}
		return seconds(of(f))
	}}
}

var measures = []measure{
	{name: "Offered", of: func(f simulate.Figures) string { return count(f.Offered) }},
	outcome("Answered", false, func(f simulate.Figures) int { return f.Answered }),
	outcome("Abandoned", false, func(f simulate.Figures) int { return f.Abandoned }),
	outcome("Timed out", true, func(f simulate.Figures) int { return f.TimedOut }),
	outcome("Overflowed", true, func(f simulate.Figures) int { return f.Overflowed }),
	outcome("Queue closed", true, func(f simulate.Figures) int { return f.Closed }),
	{name: "Service level", of: serviceLevel},
	wait("Mean wait", func(f simulate.Figures) float64 { return f.MeanWait }),
	wait("90% within", func(f simulate.Figures) float64 { return f.P90Wait }),
	wait("Longest wait", func(f simulate.Figures) float64 { return f.LongestWait }),
}

func measuresFor(figures []simulate.Figures) []measure {
	return slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return m.happened != nil && !slices.ContainsFunc(figures, m.happened) })
}

func (r Report) tables() (tables []table) {
	if r.Runs[0].Staffing != nil {
		tables = append(tables, r.staffing())
	}
	tables = append(tables, r.totals())
	if slices.ContainsFunc(r.Runs, func(run Run) bool { return len(run.Queues) > 1 }) {
		tables = append(tables, r.queues())
	}
	return tables
}

func (r Report) totals() table {
	t := table{Title: totalsTitle, Note: "Each call counts once, with its whole wait.", Labels: []string{""}}
	var figures []simulate.Figures
	for _, run := range r.Runs {
		t.Headings, figures = append(t.Headings, run.Config), append(figures, run.Figures)
	}
	add := func(name string, of func(Run) string) {
		line := row{Labels: []string{name}}
		for _, run := range r.Runs {
			line.Cells = append(line.Cells, of(run))
		}
		t.Rows = append(t.Rows, line)
	}
	add("Agents", func(run Run) string { return count(run.Agents) })
	for _, m := range measuresFor(figures) {
		add(m.name, func(run Run) string { return m.of(run.Figures) })
	}
	add("Occupancy", func(run Run) string { return percent(run.Occupancy) })
	return t
}

// labels adds a column for the configuration, where there are several.
func (r Report) labels(first, config string) []string {
	return []string{first, config}[:min(len(r.Runs), 2)]
}

func (r Report) queues() table {
	t := table{Title: "By queue", Note: "A caller who overflows counts in each queue that they joined.", Labels: r.labels("Queue", "Configuration")}
	var names []string
	var figures []simulate.Figures
	type entry struct {
		config string
		simulate.Figures
	}
	entries := map[string][]entry{}
	for _, run := range r.Runs {
		for _, q := range run.Queues {
			if entries[q.Name] == nil {
				names = append(names, q.Name)
			}
			entries[q.Name], figures = append(entries[q.Name], entry{run.Config, q.Figures}), append(figures, q.Figures)
		}
	}
	shown := measuresFor(figures)
	for _, m := range shown {
		t.Headings = append(t.Headings, m.name)
	}
	for _, name := range names {
		for _, e := range entries[name] {
			line := row{Labels: r.labels(name, e.config)}
			for _, m := range shown {
				line.Cells = append(line.Cells, m.of(e.Figures))
			}
			t.Rows = append(t.Rows, line)
		}
	}
	return t
}

func (r Report) staffing() table {
	goal := fmt.Sprintf("%.4g%%", 100*r.Runs[0].Staffing.Goal)
	t := table{
		Title: "Fewest agents for " + goal + " in every queue", Note: "The other figures are with this staff.",
		Labels: r.labels("Team", "Configuration"), Headings: []string{"Now", "Needed"},
	}
	for _, run := range r.Runs {
		for _, team := range run.Staffing.Teams {
			t.Rows = append(t.Rows, row{r.labels(describe(team), run.Config), []string{count(team.Now), count(team.Needed)}})
		}
	}
	return t
}

const none = "-"

func count(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

func serviceLevel(f simulate.Figures) string {
	if f.ServiceLevel == nil {
		return none
	}
	return percent(*f.ServiceLevel)
}

func seconds(s float64) string {
	if s < 99.95 {
		return fmt.Sprintf("%.1f s", s)
	}
	return count(int(s+0.5)) + " s"
}
