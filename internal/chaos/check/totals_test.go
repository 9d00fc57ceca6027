package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// reported is twoCalls with true reports.
func reported() *History {
	h := twoCalls()
	h.Reports = &Reports{Totals: Tally{}, Records: map[string]Tally{"older": {}, "younger": {}}}
	for number := range h.Reports.Records {
		for _, f := range [][2]string{{"", Called}, {"q", Offered}, {"q", Answered}, {"a", Rung}, {"a", Handled}} {
			h.record(number, f[0], f[1], 1)
		}
	}
	return h
}

// record changes a call's record, and the totals with it.
func (h *History) record(number, of, name string, more int) {
	h.Reports.Records[number][Figure{"t", of, name}] += more
	h.Reports.Totals[Figure{"t", of, name}] += more
}

func (h *History) recordAsAbandoned() {
	h.record("older", "q", Answered, -1)
	h.record("older", "a", Handled, -1)
	h.record("older", "q", Abandoned, 1)
}

// hangUpAtTheBridge has the older caller go before either phone has heard the other.
func (h *History) hangUpAtTheBridge() {
	h.Calls[0].Heard, h.Calls[0].EndedBy, h.Rings[0].Heard = h.Calls[0].Heard[:1], ByPhone, nil
}

func TestReportsMayDifferFromThePhonesOnlyWhereThoseCannotKnow(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*History)
		want   Agreement
		fails  bool
	}{
		"true reports":            {change: func(*History) {}, want: Agreement{Exact: 2}},
		"a total is one too many": {change: func(h *History) { h.Reports.Totals[Figure{"t", "q", Offered}]++ }, fails: true},
		"a total has no calls":    {change: func(h *History) { h.Reports.Totals[Figure{"t", "other", Abandoned}]++ }, fails: true},
		"a call has no record":    {change: func(h *History) { delete(h.Reports.Records, "older") }, fails: true},
		"another agent is credited": {change: func(h *History) {
			h.record("older", "a", Handled, -1)
			h.record("older", "b", Handled, 1)
		}, fails: true},
		"a calm call has a ring that no phone had": {change: func(h *History) { h.record("older", "b", Rung, 1) }, fails: true},
		"a conversation counts as abandoned":       {change: (*History).recordAsAbandoned, fails: true},
		"a call that changed nodes has a ring that no phone had": {change: func(h *History) {
			h.Events = append(h.Events, Event{ID: "moved", Step: "resumed", Tenant: "t", Caller: "older"})
			h.record("older", "b", Rung, 1)
		}, want: Agreement{Exact: 2, Unrung: 1}},
		"a gap that cost the call no step excuses nothing": {change: func(h *History) {
			h.fork(10*sec, 12*sec)
			h.recordAsAbandoned()
		}, fails: true},
		"a gap took the answer": {change: func(h *History) {
			h.lose("olderanswered")
			h.fork(10*sec, 12*sec)
			h.recordAsAbandoned()
		}, want: Agreement{Exact: 1, Excused: 1}},
		"a hang-up at the bridge counts as answered": {change: (*History).hangUpAtTheBridge, want: Agreement{Exact: 1, Fleeting: 1}},
		"a hang-up at the bridge counts as abandoned": {change: func(h *History) {
			h.hangUpAtTheBridge()
			h.recordAsAbandoned()
		}, want: Agreement{Exact: 2}},
		"a call that reached no node counts for nothing": {change: func(h *History) {
			h.Calls = slices.Insert(h.Calls, 0, &Call{Number: "early", Tenant: "t", Queue: "q", Chose: 1, Leg: Leg{Began: 1, Ended: 2, EndedBy: ByPhone}})
		}, want: Agreement{Exact: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			h := reported()
			test.change(h)
			result := Check(h)
			require.Equal(t, test.fails, len(result.Failures[ReportsDiffer]) > 0, "%v", result.Failures)
			if result.Figures = 0; !test.fails {
				require.Equal(t, test.want, result.Agreement)
			}
		})
	}
}

func TestAColleagueWhoIsRungAfterTheAgentLeftCountsByTheQueuesThatTheyServe(t *testing.T) {
	for queues, visits := range map[string][]int{"other": {1}, "q": {2}, "q other": {1, 2}} {
		for recorded := range 4 {
			h := handedOver()
			h.Agents["b"] = Agent{Tenant: "t", Queues: strings.Fields(queues)}
			h.Rings[0].Ended = h.Rings[1].Began - slack
			h.Reports = &Reports{Totals: Tally{}, Records: map[string]Tally{"x": {}}}
			for _, f := range [][2]string{{"", Called}, {"a", Rung}, {"a", Handled}, {"b", Rung}, {"b", Handled}} {
				h.record("x", f[0], f[1], 1)
			}
			h.record("x", "q", Offered, recorded)
			h.record("x", "q", Answered, recorded)
			require.Equal(t, slices.Contains(visits, recorded), len(Check(h).Failures[ReportsDiffer]) == 0, "b serves %s, and %d visits are recorded", queues, recorded)
		}
	}
}
