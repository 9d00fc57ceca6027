package bench

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func eventsOfACall(agent string) (events []acd.Message) {
	add := func(kind, subject, data string) {
		events = append(events, acd.Message{Value: fmt.Appendf(nil, `{"id":"%d","type":"holdfast.%s","subject":%q,"data":{%s}}`, len(events), kind, subject, data)})
	}
	key, caller := callerOf(0)+":uuid", fmt.Sprintf(`"caller":%q`, callerOf(0))
	served := fmt.Sprintf(`%s,"agent":%q`, caller, agent)
	add("contact.arrived", key, caller)
	add("contact.queued", key, caller)
	add("contact.offered", key, served)
	add("contact.answered", key, served)
	add("contact.ended", key, served+`,"outcome":"completed"`)
	add("agent.activity_changed", agent, fmt.Sprintf(`"activity":"ringing","contact":%q`, key))
	add("agent.activity_changed", agent, fmt.Sprintf(`"activity":"talking","contact":%q`, key))
	add("agent.activity_changed", agent, `"activity":"idle"`)
	return events
}

func TestTheEventsMustTellWhatThePhonesSaw(t *testing.T) {
	whole, events := &call{rung: []string{"agent-1001"}, talked: true}, eventsOfACall("agent-1001")
	judge := func(c *call, events []acd.Message) error {
		j := newJournal()
		j.take(acd.Stretch{Messages: events})
		return j.disagrees([]*call{c})
	}
	require.NoError(t, judge(whole, events))
	require.NoError(t, judge(whole, slices.Concat(events[:3], events)), "repeats are allowed")
	require.NoError(t, judge(&call{}, nil))

	for i := range events {
		require.Error(t, judge(whole, slices.Concat(events[:i], events[i+1:])), "without %s", events[i].Value)
	}
	require.Error(t, judge(whole, slices.Concat(events[1:2], events)), "out of order")
	require.Error(t, judge(whole, eventsOfACall("agent-1002")))
	require.Error(t, judge(whole, append(events, acd.Message{Value: []byte(`{"id":"g","type":"holdfast.gap"}`)})))
	require.Error(t, judge(&call{}, events[:2]), "a refused call was queued")
}

func TestAPercentileIsTheLowestBucketThatHoldsIt(t *testing.T) {
	f := figures{`h_count`: 1000, `h_bucket{le="0.002"}`: 500, `h_bucket{le="0.01"}`: 989, `h_bucket{le="0.02"}`: 990, `h_bucket{le="+Inf"}`: 1000}
	require.Equal(t, []float64{0.002, 0.02, math.Inf(1)}, []float64{f.within("h", 0.5), f.within("h", 0.99), f.within("h", 1)})
}
