package check

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const sec = time.Second

// twoCalls is a clean run. Both callers hold; the agent talks to the older from 10 s to 14 s, and to the younger from 20 s to 24 s.
func twoCalls() *History {
	h := &History{WithEvents: true, Agents: map[string]Agent{
		"a": {Tenant: "t", Queues: []string{"q"}}, "b": {Tenant: "t", Queues: []string{"q"}},
	}}
	h.serve("older", 1*sec, 10*sec)
	h.serve("younger", 3*sec, 20*sec)
	return h
}

func (h *History) serve(number string, dials, rings time.Duration) {
	leg, talks, ends := "leg of "+number, rings+sec, rings+4*sec
	h.Calls = append(h.Calls, &Call{Number: number, Tenant: "t", Queue: "q", Chose: dials, Leg: Leg{
		ID: number, Began: dials, Up: ends, Ended: ends, EndedBy: BySwitch, Heard: []Heard{{dials + sec/10, Music, nil}, {talks, Voice, leg}},
	}})
	h.Rings = append(h.Rings, &Ring{Agent: "a", Shown: number, Answered: talks, Leg: Leg{
		ID: leg, Began: rings, Ended: ends, EndedBy: ByPhone, Heard: []Heard{{talks, Voice, number}},
	}})
	for i, step := range []string{"arrived", "queued", "offered", "answered", "ended"} {
		at := []time.Duration{dials, dials, rings, talks, ends}[i]
		h.Events = append(h.Events, Event{ID: number + step, Step: step, Tenant: "t", At: at, Seen: at, Caller: number, Agent: "a"})
	}
	h.event(number + "ended").Outcome = "completed"
}

func (h *History) event(id string) *Event {
	return &h.Events[slices.IndexFunc(h.Events, func(e Event) bool { return e.ID == id })]
}

func (h *History) lose(id string) {
	h.Events = slices.DeleteFunc(h.Events, func(e Event) bool { return e.ID == id })
}

func (h *History) overtake() {
	h.Calls, h.Rings, h.Events = nil, nil, nil
	h.serve("younger", 3*sec, 10*sec)
	h.serve("older", 1*sec, 20*sec)
}

func (h *History) fork(from, marked time.Duration) {
	h.Faults = []*Fault{{Kind: &Kind{MayFork: true, Forks: true}, Start: from, End: from + sec, Settled: from + 3*sec}}
	if marked > 0 {
		h.Events = append(h.Events, Event{ID: "gap", Step: "gap", Tenant: "t", At: marked})
	}
}

func TestEachFailureShowsInItsColumnAndNoOther(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*History)
		want   Column
	}{
		"a clean run":     {func(*History) {}, ""},
		"repeated events": {func(h *History) { h.Events = append(h.Events, h.Events...) }, ""},

		"the switch ends a conversation": {func(h *History) { h.Rings[0].EndedBy = BySwitch }, Dropped},
		"a talker is sent back to the music": {func(h *History) {
			h.Calls[0].Heard = append(h.Calls[0].Heard, Heard{12 * sec, Music, nil})
		}, Dropped},
		"an agent picks up in vain": {func(h *History) {
			h.WithEvents = false
			h.Rings = slices.Insert(h.Rings, 0, &Ring{Agent: "b", Shown: "older", Answered: 5 * sec, Leg: Leg{Began: 4 * sec, Ended: 8 * sec, EndedBy: BySwitch}})
		}, Dropped},
		"a call is lost with no crash": {func(h *History) { h.WithEvents, h.Calls[0].EndedBy = false, ByCrash }, Dropped},
		"a call is lost in its switch's crash": {func(h *History) {
			h.Calls[0].EndedBy, h.event("olderended").Outcome = ByCrash, "lost"
			h.Faults = []*Fault{{Kind: &Kind{Crash: true}, Start: 14 * sec, End: 15 * sec}}
		}, ""},

		"an agent hears another caller": {func(h *History) { h.Rings[0].Heard[0].Far = "younger" }, Crossed},
		"an agent lacks the skill":      {func(h *History) { h.Agents["a"] = Agent{Tenant: "t"} }, Crossed},
		"an agent is another tenant's":  {func(h *History) { h.Agents["a"] = Agent{Tenant: "u", Queues: []string{"q"}} }, Crossed},

		"a phone rings during a call": {func(h *History) { h.Rings[0].Ended = 21 * sec }, DoubleBooked},
		"two phones ring for one caller": {func(h *History) {
			h.WithEvents = false
			h.Rings = slices.Insert(h.Rings, 0, &Ring{Agent: "b", Shown: "older", Leg: Leg{Began: 9 * sec, Ended: 11 * sec, EndedBy: BySwitch}})
		}, DoubleBooked},

		"a younger caller goes first": {(*History).overtake, Reordered},
		"a younger caller goes first, by the phones alone": {func(h *History) {
			h.overtake()
			h.WithEvents, h.Events = false, nil
		}, Reordered},
		"the older caller had been offered": {func(h *History) {
			h.overtake()
			h.event("olderoffered").At = 9 * sec
		}, ""},

		"a caller is never served": {func(h *History) { h.Calls[0].EndedBy = Nobody }, Stuck},
		"a caller hears nothing":   {func(h *History) { h.Calls[1].Heard = h.Calls[1].Heard[1:] }, Stuck},
		"REST shows a leftover":    {func(h *History) { h.Leftovers = []string{"a is talking"} }, Stuck},

		"a step is missing":       {func(h *History) { h.lose("olderanswered") }, EventsMissing},
		"steps are out of order":  {func(h *History) { h.Events[0], h.Events[1] = h.Events[1], h.Events[0] }, EventsMissing},
		"the ending is wrong":     {func(h *History) { h.event("olderended").Outcome = "abandoned" }, EventsMissing},
		"the ending is early":     {func(h *History) { h.event("olderended").At = 11 * sec }, EventsMissing},
		"there are two endings":   {func(h *History) { h.event("olderqueued").Step = "ended" }, EventsMissing},
		"lost commits are silent": {func(h *History) { h.fork(10*sec, 0) }, EventsMissing},
		"a gap marks a lost step": {func(h *History) { h.lose("olderanswered"); h.fork(10*sec, 12*sec) }, ""},
		"a gap comes at another time": {func(h *History) {
			h.lose("olderanswered")
			h.fork(16*sec, 18*sec)
		}, EventsMissing},
		"a gap names an unwitnessed call": {func(h *History) {
			h.lose("olderanswered")
			h.event("olderended").Outcome = "abandoned"
			h.Faults = []*Fault{{Kind: &Kind{}, Start: 11 * sec, End: 12 * sec}}
			h.Events = append(h.Events, Event{ID: "gap", Step: "gap", Unwitnessed: []string{"older"}})
		}, ""},
		"a gap excuses no ending": {func(h *History) { h.lose("olderended"); h.fork(10*sec, 12*sec) }, EventsMissing},
	} {
		t.Run(name, func(t *testing.T) {
			h := twoCalls()
			test.change(h)
			result := Check(h)
			for _, column := range Columns {
				require.Equal(t, column == test.want, len(result.Failures[column]) > 0, "%s: %v", column, result.Failures[column])
			}
		})
	}
}

func TestARowTellsWhomAFaultHitAndHowLongTheyWaited(t *testing.T) {
	h := twoCalls()
	kind := &Kind{Name: "node killed", Goals: Recovery{Control: sec, Freed: 10 * sec}}
	h.Faults = []*Fault{{Kind: kind, Start: 12 * sec, End: 13 * sec, Settled: 30 * sec, Victims: map[string]bool{"older": true, "younger": true}}}
	h.Events = slices.Insert(h.Events, 7, Event{ID: "resumed", Step: "resumed", Tenant: "t", Caller: "younger", At: 15 * sec})
	result := Check(h)
	require.Empty(t, result.Failures)
	require.Equal(t, []*Row{{kind, 1, [...]int{0, 1, 0, 1}, 1, Recovery{Control: 3 * sec, Freed: 6 * sec}}}, result.Rows)
	require.Contains(t, fmt.Sprint(result), "3.00s (MISSED 1s)  6.00s (goal 10s)")
}
