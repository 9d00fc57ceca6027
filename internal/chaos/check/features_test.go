package check

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// oneCall is a clean run in which a talks to the caller from 11 s to 14 s. Only b and c serve the queue "other".
func oneCall() *History {
	both := Agent{Tenant: "t", Queues: []string{"q", "other"}}
	h := &History{WithEvents: true, Agents: map[string]Agent{"a": {Tenant: "t", Queues: []string{"q"}}, "b": both, "c": both}}
	h.serve("x", 1*sec, 10*sec)
	return h
}

func (h *History) ring(agent string, began, answered, ended time.Duration, by Side, heard ...Heard) *Ring {
	r := &Ring{Agent: agent, Shown: "x", Answered: answered, Leg: Leg{ID: agent, Began: began, Ended: ended, EndedBy: by, Heard: heard}}
	h.Rings = append(h.Rings, r)
	return r
}

// tell adds a step before the event with the given id, or with "" at the end.
func (h *History) tell(before string, visit int, step, agent string, at time.Duration) {
	i := slices.IndexFunc(h.Events, func(e Event) bool { return e.ID == before })
	if i < 0 {
		i = len(h.Events)
	}
	h.Events = slices.Insert(h.Events, i, Event{ID: fmt.Sprint(visit, step, agent), Step: step, Tenant: "t", Caller: "x", Visit: visit, Agent: agent, Offer: agent, At: at})
}

// secondVisit has b rung at 20 s, and done at 24 s.
func (h *History) secondVisit() {
	h.tell("", 1, "arrived", "", 14*sec)
	h.tell("", 1, "offered", "b", 20*sec)
	h.tell("", 1, "answered", "b", 21*sec)
	h.tell("", 1, "ended", "b", 24*sec)
}

func ringAll() *History {
	h := oneCall()
	h.Calls[0].RingAll = true
	h.ring("b", 10*sec, 11*sec, 11*sec+slack, BySwitch)
	h.tell("xanswered", 0, "offered", "b", 10*sec)
	h.tell("xended", 0, "missed", "b", 11*sec)
	return h
}

func blind() *History {
	h := oneCall()
	call := h.Calls[0]
	call.Transfer = &Transfer{Queue: "other", Asked: 13 * sec, Accepted: 14 * sec}
	call.Ended, call.Heard = 24*sec, append(call.Heard, Heard{14 * sec, Music, nil}, Heard{21 * sec, Voice, "b"})
	h.Rings[0].EndedBy = BySwitch
	h.ring("b", 20*sec, 21*sec, 24*sec, ByPhone, Heard{21 * sec, Voice, "x"})
	h.secondVisit()
	return h
}

func handedOver() *History {
	h := oneCall()
	call, a := h.Calls[0], h.Rings[0]
	call.Transfer = &Transfer{Queue: "other", Attended: true, Asked: 12 * sec, Completed: 17 * sec, Accepted: 17 * sec}
	call.Ended, call.Heard = 24*sec, append(call.Heard, Heard{13 * sec, Music, nil}, Heard{18 * sec, Voice, "b"})
	a.Ended, a.EndedBy, a.Heard = 18*sec, BySwitch, append(a.Heard, Heard{15 * sec, Voice, "b"})
	h.ring("b", 14*sec, 15*sec, 24*sec, ByPhone, Heard{15 * sec, Voice, a.ID}, Heard{18 * sec, Voice, "x"})
	h.tell("xended", 0, "offered", "b", 13*sec)
	h.tell("xended", 0, "joined", "b", 15*sec)
	h.event("xended").At = 24 * sec
	return h
}

func takenBack() *History {
	h := handedOver()
	call, a, b := h.Calls[0], h.Rings[0], h.Rings[1]
	call.Transfer.Completed, call.Transfer.Cancelled, call.Heard[3].Far = 0, 17*sec, a.ID
	a.Ended, a.EndedBy, a.Heard = 24*sec, ByPhone, append(a.Heard, b.Heard[1])
	b.Ended, b.EndedBy, b.Heard = 18*sec, BySwitch, b.Heard[:1]
	return h
}

func calledBack() *History {
	h := oneCall()
	call := h.Calls[0]
	call.Pressed, call.Ended, call.Heard[1] = 2*sec, 3*sec, Heard{2 * sec, Confirmation, nil}
	call.Returns = []*Ring{{Answered: 22 * sec, Leg: Leg{ID: "home", Began: 21 * sec, Ended: 24 * sec, EndedBy: BySwitch, Heard: []Heard{{22 * sec, Voice, "b"}}}}}
	h.Rings = nil
	h.ring("b", 20*sec, 21*sec, 24*sec, ByPhone, Heard{22 * sec, Voice, "home"})
	h.lose("xoffered")
	h.lose("xanswered")
	h.secondVisit()
	return h
}

func TestEachFailureOfAFeatureShowsInItsColumnAndNoOther(t *testing.T) {
	for name, test := range map[string]struct {
		run    func() *History
		change func(*History)
		want   Column
	}{
		"ring-all has two winners":    {ringAll, func(h *History) { h.Rings[1].Heard = []Heard{{11 * sec, Voice, "x"}} }, Crossed},
		"a loser rings on":            {ringAll, func(h *History) { h.Rings[1].Ended = 14 * sec }, Stuck},
		"a ring begins after the win": {ringAll, func(h *History) { h.Rings[1].Began, h.Rings[1].Ended = 13*sec+slack, 14*sec }, DoubleBooked},
		"a miss names no offer":       {ringAll, func(h *History) { h.event("0missedb").Offer = "c" }, EventsMissing},
		"the first to pick up is hung up on": {ringAll, func(h *History) {
			h.Rings[1].Answered, h.Rings[1].Ended = 10*sec+slack, 10*sec+2*slack
		}, Dropped},

		"a transferred caller is cut off":   {blind, func(h *History) { h.Rings[1].EndedBy = BySwitch }, Dropped},
		"and later sent back to the music":  {blind, func(h *History) { h.Calls[0].Heard = append(h.Calls[0].Heard, Heard{23 * sec, Music, nil}) }, Dropped},
		"a transfer reaches another queue":  {blind, func(h *History) { h.Agents["b"] = h.Agents["a"] }, Crossed},
		"the next agent hears a stranger":   {blind, func(h *History) { h.Rings[1].Heard = slices.Insert(h.Rings[1].Heard, 0, Heard{21 * sec, Voice, "y"}) }, Crossed},
		"the first agent is never let go":   {blind, func(h *History) { h.Rings[0].Ended = 21 * sec }, DoubleBooked},
		"the next agent's leg never ends":   {blind, func(h *History) { h.Calls[0].EndedBy, h.Rings[1].EndedBy = ByPhone, Nobody }, Stuck},
		"a transfer is not carried out":     {blind, func(h *History) { h.Calls[0].Transfer.GaveUp = 22 * sec }, Stuck},
		"the first visit has no ending":     {blind, func(h *History) { h.lose("xended"); h.fork(10*sec, 12*sec) }, EventsMissing},
		"the second visit has two endings":  {blind, func(h *History) { h.tell("", 1, "ended", "c", 24*sec) }, EventsMissing},
		"the second visit has no arrival":   {blind, func(h *History) { h.lose("1arrived") }, EventsMissing},
		"the second visit has no offer":     {blind, func(h *History) { h.lose("1offeredb") }, EventsMissing},
		"the second visit has no answer":    {blind, func(h *History) { h.lose("1answeredb") }, EventsMissing},
		"the second visit ends too soon":    {blind, func(h *History) { h.event("1endedb").At = 21 * sec }, EventsMissing},
		"a visit is lost without any crash": {blind, func(h *History) { h.event("1endedb").Outcome = "lost" }, EventsMissing},

		"a held caller goes with their agent": {handedOver, func(h *History) {
			h.Calls[0].Heard, h.Calls[0].Ended, h.Rings[0].EndedBy = h.Calls[0].Heard[:3], 18*sec, ByPhone
			h.Rings[1].Heard, h.Rings[1].Ended, h.Rings[1].EndedBy = h.Rings[1].Heard[:1], 18*sec, BySwitch
		}, Dropped},
		"a cancelled consultation hands over": {handedOver, func(h *History) { h.Calls[0].Transfer.Cancelled = 17 * sec }, Crossed},
		"a colleague is hung up on unasked":   {takenBack, func(h *History) { h.Calls[0].Transfer.Cancelled = 0 }, Dropped},
		"two colleagues are rung": {takenBack, func(h *History) {
			h.WithEvents = false
			h.ring("c", 15*sec, 0, 16*sec, BySwitch)
		}, DoubleBooked},

		"a promise is not kept": {calledBack, func(h *History) { h.Calls[0].Returns, h.Rings = nil, nil }, Dropped},
		"a customer is not tried again": {calledBack, func(h *History) {
			h.Calls[0].Returns[0].Answered, h.Calls[0].Returns[0].Heard, h.Rings[0].Heard = 0, nil, nil
		}, Dropped},
		"the key hangs up, with no promise": {calledBack, func(h *History) { h.Calls[0].Heard = h.Calls[0].Heard[:1] }, Dropped},
		"a customer is cut off":             {calledBack, func(h *History) { h.Rings[0].EndedBy = BySwitch }, Dropped},
		"the customer is rung first":        {calledBack, func(h *History) { h.Calls[0].Returns[0].Began = 20 * sec }, Crossed},
		"the customer hears a stranger":     {calledBack, func(h *History) { h.Calls[0].Returns[0].Heard[0].Far = "y" }, Crossed},
		"the wrong agent calls back":        {calledBack, func(h *History) { h.Agents["b"] = Agent{Tenant: "t"} }, Crossed},
		"a callback has no ending":          {calledBack, func(h *History) { h.lose("1endedb") }, EventsMissing},
		"a customer is called twice": {calledBack, func(h *History) {
			h.Calls[0].Returns = append(h.Calls[0].Returns, &Ring{Leg: Leg{Began: 25 * sec, Ended: 26 * sec, EndedBy: ByPhone}})
		}, DoubleBooked},
		"an agent is rung once it is made": {calledBack, func(h *History) {
			h.WithEvents = false
			h.ring("c", 25*sec, 0, 26*sec, BySwitch)
		}, DoubleBooked},
		"an agent picks up, and nobody is rung": {calledBack, func(h *History) {
			h.WithEvents = false
			h.ring("c", 10*sec, 11*sec, 12*sec, BySwitch)
			slices.Reverse(h.Rings)
		}, Dropped},
	} {
		t.Run(name, func(t *testing.T) {
			h := test.run()
			test.change(h)
			result := Check(h)
			for _, column := range Columns {
				require.Equal(t, column == test.want, len(result.Failures[column]) > 0, "%s: %v", column, result.Failures[column])
			}
		})
	}
}

func TestCleanRunsOfEachFeatureAreCounted(t *testing.T) {
	for want, h := range map[Traffic]*History{
		{RingAll: 1, Raced: 1}:        ringAll(),
		{Transfers: 1, Blind: 1}:      blind(),
		{Transfers: 1, HandedOver: 1}: handedOver(),
		{Transfers: 1, TakenBack: 1}:  takenBack(),
		{Promised: 1, Reached: 1}:     calledBack(),
	} {
		result := Check(h)
		require.Empty(t, result.Failures)
		require.Equal(t, want, result.Traffic)
	}
}

func TestWhatIsNoFailureOfAFeature(t *testing.T) {
	h := blind() // Faults left no time for the transfer.
	h.Calls[0].Transfer.GaveUp = 22 * sec
	h.Faults = []*Fault{{Kind: &Kind{}, Start: 17 * sec, End: 19 * sec}}
	require.Empty(t, Check(h).Failures)

	h = calledBack() // A callback has a key of its own, so Kafka may give its events first.
	h.Rings = slices.Insert(h.Rings, 0, &Ring{Agent: "b", Shown: "x", Leg: Leg{Began: 1*sec + slack, Ended: 2 * sec, EndedBy: BySwitch}})
	h.tell("xended", 0, "offered", "b", 1*sec)
	h.Events = slices.Concat(h.Events[4:], h.Events[:4])
	require.Empty(t, Check(h).Failures)
}
