package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// String returns the tables.
func (r Result) String() string {
	totals := [][]any{
		{"placed", "answered", "abandoned", "lost in a crash"},
		{r.Placed, r.Answered, r.Abandoned, r.Crashed},
	}
	for _, column := range Columns {
		totals[0], totals[1] = append(totals[0], column), append(totals[1], len(r.Failures[column]))
	}
	faults, count := [][]any{{"fault", "count"}}, 0
	for _, phase := range Phases {
		faults[0] = append(faults[0], phase)
	}
	faults[0] = append(faults[0], "timed", "control", "freed", "dispatch")
	for _, row := range slices.SortedFunc(slices.Values(r.Rows), func(a, b *Row) int { return cmp.Compare(a.Kind.Name, b.Kind.Name) }) {
		cells, goals := []any{row.Kind.Name, row.Count}, row.Kind.Goals
		for _, callers := range row.Callers {
			cells = append(cells, callers)
		}
		faults, count = append(faults, append(cells, row.Timed,
			against(row.Worst.Control, goals.Control), against(row.Worst.Freed, goals.Freed), against(row.Worst.Dispatch, goals.Dispatch))), count+row.Count
	}
	return strings.Join([]string{table(totals), table([][]any{
		{"faults", count},
		{"rings", r.Rings},
		{"pairs of callers checked for order", r.Contested},
		{"gap events", r.Gaps},
		{"calls with steps lost in a marked gap", r.InGap},
		{"calls that ended before reaching a node, with no events", r.Unreached},
		{"agents who picked up while every node was down, in vain", r.InVain},
	}), table(r.Traffic.rows()), table(r.Chatter.rows()), table(r.Agreement.rows()), table(faults)}, "\n")
}

func against(took, goal time.Duration) string {
	text := fmt.Sprintf("%.2fs", took.Seconds())
	switch {
	case took == 0:
		return "-"
	case goal == 0:
		return text
	case took > goal:
		return fmt.Sprintf("%s (MISSED %s)", text, goal)
	}
	return fmt.Sprintf("%s (goal %s)", text, goal)
}

func table(rows [][]any) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = fmt.Sprint(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // A Builder cannot fail.
	}
	_ = w.Flush()
	return text.String()
}

// Explain tells a finding with all that is known of its call, in order of time.
func (h *History) Explain(f Finding) string {
	var lines [][]any
	add := func(at time.Duration, format string, args ...any) {
		if at > 0 {
			lines = append(lines, []any{at.Round(time.Millisecond), fmt.Sprintf(format, args...)})
		}
	}
	from, to := f.At, f.At
	for _, c := range h.Calls {
		if c.Number == f.Caller {
			from, to = c.Began, max(to, c.Ended)
			add(c.Began, "dials %s of %s on switch %d", c.Queue, c.Tenant, c.Switch)
			for _, heard := range c.Heard {
				add(heard.At, "hears %s", [...]string{"silence", "the prompt", "music", "a tone", "a voice", "the confirmation"}[heard.Sound])
			}
			c.explainFeatures(add)
			add(c.Ended, "ends, by %q", c.EndedBy)
		}
	}
	for _, c := range h.Chats {
		if c.Customer == f.Caller {
			from = c.Began
			for _, m := range c.Sent {
				add(m.Sent, "the %s sends %s", m.From, m.ID)
				add(m.Acknowledged, "%s is acknowledged", m.ID)
			}
		}
	}
	for _, r := range h.Rings {
		if r.Shown == f.Caller {
			add(r.Began, "%s rings", r.Agent)
			add(r.Answered, "%s picks up", r.Agent)
			add(r.Ended, "%s's leg ends, by %q", r.Agent, r.EndedBy)
		}
	}
	for _, e := range h.Events {
		if e.Caller == f.Caller && f.Caller != "" {
			add(e.At, "event: %s %s %s (seen at %s)", e.Step, e.Agent, e.Outcome+e.Line.ID, e.Seen.Round(time.Millisecond))
		}
	}
	for _, fault := range h.Faults {
		if fault.Start <= to && from <= fault.Settled {
			add(fault.Start, "FAULT: %s", fault.Kind.Name)
			add(fault.End, "FAULT OVER: %s", fault.Kind.Name)
		}
	}
	add(f.At, "FINDING")
	slices.SortStableFunc(lines, func(a, b []any) int { return cmp.Compare(a[0].(time.Duration), b[0].(time.Duration)) })
	return fmt.Sprintf("%s %s\n%s", f.Caller, f.What, table(lines))
}
