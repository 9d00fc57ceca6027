package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"time"

	"holdfast/internal/simulate"
	"holdfast/routing"
)

const day = 24 * time.Hour

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

type card struct {
	Name, ServiceLevel, Lost, MeanWait, Agents string
}

type section struct {
	Title  string
	Charts []*chart
}

// HTML writes the page, which has no script and loads nothing.
func (r Report) HTML(w io.Writer) error {
	var cards []card
	for _, run := range r.Runs {
		meanWait := none
		if run.Answered > 0 {
			meanWait = seconds(run.MeanWait)
		}
		cards = append(cards, card{run.Config, serviceLevel(run.Figures), percent(unanswered(run.Figures) / 100), meanWait, count(run.Agents)})
	}
	tables := r.tables()
	tables[slices.IndexFunc(tables, func(t table) bool { return t.Title == totalsTitle })].Chart = r.waits()
	return pageTemplate.Execute(w, map[string]any{
		"Summary": r.summary(), "Definition": r.definition(), "Cards": cards, "Tables": tables, "Sections": r.sections(),
	})
}

func (r Report) sections() []section {
	calls := r.Runs[0].Calls
	first, last := r.wall(calls[0].Arrival), r.wall(calls[len(calls)-1].Arrival)
	sections := []section{r.overTime(first, last)}
	if last.Sub(first) > day {
		hours := axis{every: 3}
		for hour := range 24 {
			hours.names = append(hours.names, fmt.Sprintf("%02d:00", hour))
		}
		sections = append(sections, r.section("By hour of the day", hours, func(c simulate.Call) int { return r.wall(c.Arrival).Hour() }))
	}
	return sections
}

// wall returns what the site's clocks show, as if in UTC, so that every day has 24 hours.
func (r Report) wall(at time.Time) time.Time {
	_, offset := at.In(r.Zone).Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

func (r Report) overTime(first, last time.Time) section {
	width, title, layout := 91*day, "By 13 weeks", "Jan 2006"
	for _, choice := range []struct {
		width         time.Duration
		title, layout string
	}{
		{7 * day, "By week", "2 Jan"}, {day, "By day", "2 Jan"}, {3 * time.Hour, "By three hours", "Mon 15:04"}, {time.Hour, "By hour", "15:04"},
		{30 * time.Minute, "By half-hour", "15:04"}, {15 * time.Minute, "By quarter-hour", "15:04"}, {5 * time.Minute, "By five minutes", "15:04"},
	} {
		if last.Sub(first) < 64*choice.width {
			width, title, layout = choice.width, choice.title, choice.layout
		}
	}
	from := first.Truncate(width)
	var a axis
	for at := from; len(a.names) == 0 || !at.After(last); at = at.Add(width) {
		a.names = append(a.names, at.Format(layout))
	}
	a.every = (len(a.names) + 6) / 7
	// An hour that the clocks repeat can fall outside the first and last.
	return r.section(title, a, func(c simulate.Call) int { return min(max(int(r.wall(c.Arrival).Sub(from)/width), 0), len(a.names)-1) })
}

func (r Report) section(title string, a axis, groupOf func(simulate.Call) int) section {
	var split [][]simulate.Figures
	for _, run := range r.Runs {
		split = append(split, run.Split(len(a.names), groupOf))
	}
	series := func(value func(simulate.Figures) float64) [][]float64 {
		all := make([][]float64, len(split))
		for i, groups := range split {
			for _, f := range groups {
				all[i] = append(all[i], value(f))
			}
		}
		return all
	}
	return section{title, []*chart{
		barChart("Calls offered", a, series(func(f simulate.Figures) float64 { return float64(f.Offered) })[0]),
		r.lineChart("Service level", a, series(func(f simulate.Figures) float64 {
			if f.ServiceLevel == nil {
				return math.NaN()
			}
			return 100 * *f.ServiceLevel
		}), 100, "%"),
		r.lineChart("Not answered", a, series(unanswered), 5, "%"),
		r.lineChart("Mean wait", a, series(func(f simulate.Figures) float64 {
			if f.Answered == 0 {
				return math.NaN()
			}
			return f.MeanWait
		}), 5, " s"),
	}}
}

// unanswered is in percent, and NaN if nothing was offered.
func unanswered(f simulate.Figures) float64 {
	return 100 * float64(f.Offered-f.Answered) / float64(f.Offered)
}

// waits shows the share of all calls that are answered within each time.
func (r Report) waits() *chart {
	const points = 61
	longest := 0.0
	for _, run := range r.Runs {
		longest = max(longest, min(run.LongestWait, 3*run.P90Wait))
	}
	step, a := roundUp(longest/(points-1)), axis{every: 10}
	for i := range points {
		a.names = append(a.names, count(i*int(step))+" s")
	}
	var series [][]float64
	for _, run := range r.Runs {
		shares := make([]float64, points)
		for _, fate := range run.Fates {
			if i := int(math.Ceil(fate.Wait.Seconds() / step)); fate.Outcome == routing.Completed && i < points {
				shares[i]++
			}
		}
		answered := 0.0
		for i, n := range shares {
			answered += n
			shares[i] = 100 * answered / float64(run.Offered)
		}
		series = append(series, shares)
	}
	return r.lineChart("Answered within", a, series, 100, "%")
}
