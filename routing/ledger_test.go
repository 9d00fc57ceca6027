package routing_test

import (
	"fmt"
	"slices"

	"holdfast/routing"
)

type visit struct {
	key    string
	number int
}

// A ledger is what a consumer knows of each contact from its events alone.
type ledger map[string]entry

type entry struct {
	routing.ContactData
	phase routing.Phase
}

// steps gives the phases in which each event may come, and the phase that it leads to.
var steps = map[string]struct {
	from []routing.Phase
	to   routing.Phase
}{
	routing.ContactArrived:  {[]routing.Phase{"", routing.Ended}, routing.InMenu},
	routing.ContactQueued:   {[]routing.Phase{routing.InMenu}, routing.Waiting},
	routing.ContactOffered:  {[]routing.Phase{routing.Waiting}, routing.Ringing},
	routing.ContactMissed:   {[]routing.Phase{routing.Ringing}, routing.Waiting},
	routing.ContactAnswered: {[]routing.Phase{routing.Ringing}, routing.Talking},
	routing.ContactResumed:  {livePhases, ""},
	routing.ContactEnded:    {livePhases, routing.Ended},
}

var livePhases = []routing.Phase{routing.InMenu, routing.Waiting, routing.Ringing, routing.Talking}

// add takes the next event, or says why it cannot come next.
func (l ledger) add(e routing.Event, data routing.ContactData) error {
	last, step := l[e.Subject], steps[e.Type]
	var fault string
	switch {
	case !slices.Contains(step.from, last.phase):
		fault = "is out of order"
	case e.Type == routing.ContactArrived && data.Visit <= last.Visit:
		fault = "starts a visit again"
	case e.Type != routing.ContactArrived && data.Visit != last.Visit:
		fault = "belongs to another visit"
	case (last.phase == routing.Ringing || last.phase == routing.Talking) && (data.Offer != last.Offer || data.Agent != last.Agent):
		fault = "names an agent who was not offered"
	case e.Type != routing.ContactArrived && last.Queue != "" && (data.Queue != last.Queue || !data.JoinedAt.Equal(last.JoinedAt)):
		fault = "changes the rank"
	case (e.Type == routing.ContactEnded) != (data.Outcome != ""):
		fault = "must have an outcome only if it ends the visit"
	}
	if fault != "" {
		return fmt.Errorf("%s %s: %+v after %+v", e.Type, fault, data, last)
	}
	if step.to != "" {
		last.phase = step.to
	}
	l[e.Subject] = entry{data, last.phase}
	return nil
}
