package check

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// chat adds one in which the agent answers a question. It lasts four seconds.
func (h *History) chat(customer string, at time.Duration) {
	question, answer := Line{"customer", "1", "hello?"}, Line{"agent", "1", "hello"}
	h.Chats = append(h.Chats, &Chat{
		Customer: customer, Tenant: "t", Began: at, Ended: at + 4*sec, Opened: true,
		Sent:       []*Message{{question, at, at + sec}, {answer, at + 2*sec, at + 3*sec}, {Line: Line{"agent", "2", "too late"}, Sent: at + 4*sec}},
		Transcript: []Line{question, answer}, Past: []Line{question, answer}, Analysed: []Line{answer, question},
	})
	for _, e := range []Event{
		{Step: "arrived", At: at}, {Step: "offered", At: at, Agent: "a"}, {Step: "message", Line: question}, {Step: "message", Line: answer}, {Step: "ended", At: at + 4*sec},
	} {
		e.ID, e.Caller, e.Chat, e.Visit = customer+e.Step+e.Line.From, customer, true, 1
		h.Events = append(h.Events, e)
	}
}

func TestEachFailureOfAChatShowsInItsColumn(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*History, *Chat)
		want  []Column
	}{
		"clean":                    {func(*History, *Chat) {}, nil},
		"repeated events":          {func(h *History, _ *Chat) { h.Events = append(h.Events, h.Events...) }, nil},
		"cut":                      {func(_ *History, c *Chat) { c.Cut = true }, []Column{Dropped}},
		"a message lost":           {func(_ *History, c *Chat) { c.Transcript = c.Transcript[1:] }, []Column{Dropped}},
		"a message lost in a fork": {func(h *History, c *Chat) { h.fork(sec, 2*sec); c.Transcript = nil }, []Column{Dropped}},
		"a message twice":          {func(_ *History, c *Chat) { c.Transcript = append(c.Transcript, c.Transcript[1]) }, []Column{Crossed}},
		"a message altered":        {func(_ *History, c *Chat) { c.Transcript[0].Text = "" }, []Column{Crossed, Dropped}},
		"out of order":             {func(_ *History, c *Chat) { slices.Reverse(c.Transcript) }, []Column{Reordered}},
		"an event lost":            {func(h *History, _ *Chat) { h.lose("firstmessageagent") }, []Column{EventsMissing}},
		"an event lost in a fork":  {func(h *History, _ *Chat) { h.fork(sec, 2*sec); h.lose("firstmessageagent") }, nil},
		"events out of order":      {func(h *History, _ *Chat) { h.Events[2], h.Events[3] = h.Events[3], h.Events[2] }, []Column{EventsMissing}},
		"no ending":                {func(h *History, _ *Chat) { h.lose("firstended") }, []Column{EventsMissing}},
		"history short":            {func(_ *History, c *Chat) { c.Past = nil }, []Column{ReportsDiffer}},
		"a finding lost":           {func(_ *History, c *Chat) { c.Analysed = c.Analysed[1:] }, []Column{ReportsDiffer}},
		"a finding twice":          {func(_ *History, c *Chat) { c.Analysed = append(c.Analysed, c.Analysed[0]) }, []Column{ReportsDiffer}},
		"over capacity":            {func(h *History, _ *Chat) { h.chat("third", 3*sec) }, []Column{DoubleBooked}},
		"a place used again":       {func(h *History, _ *Chat) { h.chat("third", 5*sec) }, nil},
	} {
		h := &History{WithEvents: true, Agents: map[string]Agent{"a": {Tenant: "t", Chats: 2}}}
		h.chat("first", sec)
		h.chat("second", 2*sec)
		c.spoil(h, h.Chats[0])
		require.ElementsMatch(t, c.want, slices.Collect(maps.Keys(Check(h).Failures)), name)
	}
}
