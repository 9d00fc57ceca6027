package routing_test

import (
	"cmp"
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
	// legs holds the offers that have not ended, by id.
	legs map[string]ledgerLeg
}

type ledgerLeg struct {
	agent    string
	answered bool
}

var (
	livePhases   = []routing.Phase{routing.InMenu, routing.Waiting, routing.Ringing, routing.Talking}
	whileTalking = []routing.Phase{routing.Talking}
)

// steps gives the phases in which each event may come, the phase that it leads to,
// and whether it is about a leg that is "ringing" or "answered".
var steps = map[string]struct {
	from []routing.Phase
	to   routing.Phase
	leg  string
}{
	routing.ContactArrived:          {[]routing.Phase{"", routing.Ended}, routing.InMenu, ""},
	routing.ContactQueued:           {[]routing.Phase{routing.InMenu}, routing.Waiting, ""},
	routing.ContactReranked:         {[]routing.Phase{routing.Waiting, routing.Ringing}, "", ""},
	routing.ContactOffered:          {[]routing.Phase{routing.Waiting, routing.Ringing, routing.Talking}, "", ""},
	routing.ContactMissed:           {[]routing.Phase{routing.Ringing, routing.Talking}, "", "ringing"},
	routing.ContactAnswered:         {[]routing.Phase{routing.Ringing}, routing.Talking, "ringing"},
	routing.ContactJoined:           {whileTalking, "", "ringing"},
	routing.ContactLeft:             {whileTalking, "", "answered"},
	routing.ContactHandedOver:       {whileTalking, "", "answered"},
	routing.ContactHeld:             {whileTalking, "", ""},
	routing.ContactRetrieved:        {whileTalking, "", ""},
	routing.ContactRecordingPaused:  {whileTalking, "", ""},
	routing.ContactRecordingResumed: {whileTalking, "", ""},
	routing.ContactResumed:          {livePhases, "", ""},
	routing.ContactEnded:            {livePhases, routing.Ended, ""},
}

// add takes the next event, or says why it cannot come next.
func (l ledger) add(e routing.Event, data routing.ContactData) error {
	last, step := l[e.Subject], steps[e.Type]
	leg, open := last.legs[data.Offer]
	queued := e.Type != routing.ContactArrived && last.Queue != ""
	var fault string
	switch {
	case !slices.Contains(step.from, last.phase):
		fault = "is out of order"
	case e.Type == routing.ContactArrived && data.Visit <= last.Visit:
		fault = "starts a visit again"
	case e.Type != routing.ContactArrived && data.Visit != last.Visit:
		fault = "belongs to another visit"
	case e.Type == routing.ContactOffered && open:
		fault = "makes an offer twice"
	case e.Type != routing.ContactOffered && (step.leg != "" || data.Offer != "") && (!open || leg.agent != data.Agent):
		fault = "names an agent who was not offered"
	case step.leg != "" && leg.answered != (step.leg == "answered"):
		fault = "needs a leg that is " + step.leg
	case (e.Type == routing.ContactAnswered || e.Type == routing.ContactHandedOver) && data.Role != "":
		fault = "gives the caller to someone who does not serve them"
	case queued && (data.Queue != last.Queue || !data.JoinedAt.Equal(last.JoinedAt)),
		queued && e.Type != routing.ContactReranked && data.PrioritySeconds != last.PrioritySeconds:
		fault = "changes the rank"
	case (e.Type == routing.ContactEnded) != (data.Outcome != ""):
		fault = "must have an outcome only if it ends the visit"
	}
	if fault != "" {
		return fmt.Errorf("%s %s: %+v after %+v", e.Type, fault, data, last)
	}
	last.ContactData, last.phase = data, cmp.Or(step.to, last.phase)
	last.followLegs(e.Type)
	l[e.Subject] = last
	return nil
}

func (e *entry) followLegs(kind string) {
	switch kind {
	case routing.ContactArrived, routing.ContactEnded:
		e.legs = map[string]ledgerLeg{}
	case routing.ContactOffered, routing.ContactAnswered, routing.ContactJoined:
		e.legs[e.Offer] = ledgerLeg{e.Agent, kind != routing.ContactOffered}
	case routing.ContactMissed, routing.ContactLeft:
		delete(e.legs, e.Offer)
	}
	if e.phase == routing.Waiting || e.phase == routing.Ringing {
		if e.phase = routing.Waiting; len(e.legs) > 0 {
			e.phase = routing.Ringing
		}
	}
}
