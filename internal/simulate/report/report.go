// Package report presents simulations side by side, as text, JSON or a page that needs no other file.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"holdfast/internal/simulate"
)

// MaxRuns is as many as the charts have colours for.
const MaxRuns = 6

// A Run is one configuration's result.
type Run struct {
	Config string `json:"config"`
	*simulate.Result
	// Staffing is set if the result is that of the fewest agents, rather than of those configured.
	Staffing *simulate.Staffing `json:"fewest_agents,omitempty"`
}

// A Report holds runs on the same calls.
type Report struct {
	// Source says where the calls came from.
	Source string
	Zone   *time.Location
	Runs   []Run
}

// JSON writes a lone run as it is, and several under "runs".
func (r Report) JSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	if len(r.Runs) == 1 {
		return encoder.Encode(r.Runs[0])
	}
	return encoder.Encode(map[string][]Run{"runs": r.Runs})
}

// Text writes the tables.
func (r Report) Text(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n", r.summary(), r.definition())
	for _, t := range r.tables() {
		fmt.Fprintf(&text, "\n%s\n", t.Title)
		rows := append([]row{{Labels: t.Labels, Cells: t.Headings}}, t.Rows...)
		widths := make([]int, len(t.Headings))
		for _, row := range rows {
			for i, cell := range row.Cells {
				widths[i] = max(widths[i], len([]rune(cell)))
			}
		}
		for _, row := range rows {
			text.WriteString(strings.Join(row.Labels, "\t") + "\t")
			for i, cell := range row.Cells {
				fmt.Fprintf(&text, "%*s", widths[i]+min(2*i, 2), cell)
			}
			text.WriteString("\n")
		}
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(aligned, text.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

func (r Report) summary() string {
	calls := r.Runs[0].Calls
	const layout = "Mon 2 Jan 2006 15:04"
	noun := "calls"
	if len(calls) == 1 {
		noun = "call"
	}
	return fmt.Sprintf("%s %s from %s, %s to %s (%s)", count(len(calls)), noun, r.Source,
		calls[0].Arrival.In(r.Zone).Format(layout), calls[len(calls)-1].Arrival.In(r.Zone).Format(layout), r.Zone)
}

// definition says what service level means in each run, and once where they agree.
func (r Report) definition() string {
	var meanings []string
	for _, run := range r.Runs {
		target := "each queue's target"
		if first := run.Queues[0].Target; !slices.ContainsFunc(run.Queues, func(q simulate.QueueFigures) bool { return q.Target != first }) {
			target = fmt.Sprintf("%g s", first)
		}
		meanings = append(meanings, fmt.Sprintf("within %s (%s)", target, run.Definition))
	}
	if len(slices.Compact(slices.Clone(meanings))) == 1 {
		return "Service level is " + meanings[0] + ". Waits are those of answered calls."
	}
	for i, run := range r.Runs {
		meanings[i] += " in " + run.Config
	}
	return "Service level is " + strings.Join(meanings, ", ") + ". Waits are those of answered calls."
}

func describe(t simulate.Team) string {
	var skills []string
	for _, skill := range slices.Sorted(maps.Keys(t.Skills)) {
		skills = append(skills, fmt.Sprintf("%s:%d", skill, t.Skills[skill]))
	}
	name := "like " + t.Like
	if t.Like == "" {
		name = "new"
	}
	if len(skills) > 0 {
		name += " (" + strings.Join(skills, ", ") + ")"
	}
	return name
}
