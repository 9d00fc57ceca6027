package api

import (
	"context"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// A StreamMessage is the data of a snapshot, which has all that the viewer may see, or of an update, which has what changed.
type StreamMessage struct {
	Time       time.Time   `json:"time" doc:"The cluster's. Durations in the message are as of then."`
	Stale      bool        `json:"stale" doc:"The node has lost its store, and shows what it saw last."`
	Site       *Site       `json:"site,omitempty" doc:"Only in a snapshot."`
	Today      *Today      `json:"today,omitempty" doc:"The calls of all the queues in sight. In every message, unless history is unavailable or this is a desk."`
	ChatsToday *Today      `json:"chats_today,omitempty" doc:"Their chats, once there has been one today."`
	Agents     []LiveAgent `json:"agents,omitempty" nullable:"false"`
	Contacts   []Contact   `json:"contacts,omitempty" nullable:"false"`
	Queues     []LiveQueue `json:"queues,omitempty" nullable:"false"`
	Alerts     []Alert     `json:"alerts,omitempty" nullable:"false"`
	Removed    Removed     `json:"removed,omitzero"`
}

// Removed names what has ended, or gone out of the viewer's sight.
type Removed struct {
	Agents   []string `json:"agents,omitempty" nullable:"false"`
	Contacts []string `json:"contacts,omitempty" nullable:"false"`
	Alerts   []string `json:"alerts,omitempty" nullable:"false"`
}

// A Site is what every desk needs of the configuration.
type Site struct {
	TimeZone     string   `json:"time_zone"`
	PauseReasons []string `json:"pause_reasons" nullable:"false"`
	Queues       []string `json:"queues" nullable:"false" doc:"Those that the viewer may transfer to."`
	Extensions   []string `json:"extensions" nullable:"false" doc:"Those that anyone may transfer to."`
	CanCall      bool     `json:"can_call" doc:"The site has the settings that click-to-call needs."`
}

// A LiveAgent is an agent on a wallboard.
type LiveAgent struct {
	Agent
	Queues      []string `json:"queues" nullable:"false" doc:"Those whose skills they have."`
	Absent      bool     `json:"absent" doc:"They are offline, more than 5 minutes into a shift."`
	WrapUpCodes []string `json:"wrap_up_codes,omitempty" nullable:"false" doc:"What last_contact may be filed under."`
}

// A LiveQueue is a queue on a wallboard.
type LiveQueue struct {
	Queue
	Overloaded bool       `json:"overloaded" doc:"It has an overloaded or an unstaffed alert."`
	Thresholds Thresholds `json:"thresholds"`
	Today      *Today     `json:"today,omitempty" doc:"Its calls."`
	ChatsToday *Today     `json:"chats_today,omitempty" doc:"Its chats, once it has had one today."`
}

// Thresholds are the limits that raise a queue's alerts.
type Thresholds struct {
	Waiting            int     `json:"waiting,omitempty"`
	LongestWaitSeconds float64 `json:"longest_wait_seconds,omitempty"`
	ServiceLevel       int     `json:"service_level,omitempty" doc:"The least, in percent."`
	Abandonment        int     `json:"abandonment,omitempty" doc:"The most, in percent."`
}

// Today is what history has counted since the site's midnight.
type Today struct {
	Offered       int      `json:"offered"`
	Answered      int      `json:"answered"`
	Abandoned     int      `json:"abandoned"`
	ServiceLevel  *float64 `json:"service_level,omitempty" doc:"From 0 to 1. Absent, like the next two, when there is nothing to divide by."`
	Abandonment   *float64 `json:"abandonment,omitempty" doc:"From 0 to 1."`
	AnswerSeconds *float64 `json:"answer_seconds,omitempty" doc:"The mean wait of the answered."`
}

func presentDay(day acd.Day, level routing.ServiceLevel) (calls, chats *Today) {
	if day.Chats != (acd.Visits{}) {
		chats = presentVisits(day.Chats, level)
	}
	return presentVisits(day.Calls, level), chats
}

func presentVisits(day acd.Visits, level routing.ServiceLevel) *Today {
	ifDefined := func(value float64, defined bool) *float64 {
		if !defined {
			return nil
		}
		return &value
	}
	return &Today{
		Offered: day.Offered, Answered: day.Answered, Abandoned: day.Abandoned,
		ServiceLevel: ifDefined(level.Of(day.Tally)), Abandonment: ifDefined(day.Abandonment()),
		AnswerSeconds: ifDefined(day.AnswerWait.Seconds()/float64(day.Answered), day.Answered > 0),
	}
}

func presentSite(c routing.Config) Site {
	site := Site{
		TimeZone: c.Site.Location().String(), PauseReasons: append([]string{}, c.Site.PauseReasons...),
		Queues: []string{}, Extensions: extensions(c), CanCall: c.Site.Callback != nil,
	}
	for _, q := range c.Queues {
		site.Queues = append(site.Queues, q.Name)
	}
	return site
}

func (p Principal) site(site Site) Site {
	site.Queues = p.ownQueues(site.Queues)
	return site
}

func (p Principal) ownQueues(names []string) []string {
	if len(p.Queues) == 0 {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !p.seesQueue(name) })
}

func (s *server) getSite(ctx context.Context, in *Scope) (*reply[Site], error) {
	var config routing.Config
	if _, err := s.view(ctx, *in, func(f *routing.Floor) { config = inForce(f) }); err != nil {
		return nil, err
	}
	return &reply[Site]{principalOf(ctx).site(presentSite(config))}, nil
}
