package history

import (
	"cmp"
	"slices"
	"time"

	"holdfast/routing"
)

// A PastContact is one call, callback, click-to-call or chat, with all of its visits. It may still be going on.
type PastContact struct {
	Key        string    `json:"key" doc:"A callback's has @ and its visit after the live key."`
	Caller     string    `json:"caller"`
	CallerName string    `json:"caller_name"`
	Dialled    string    `json:"dialled"`
	Medium     Medium    `json:"medium" enum:"call,chat"`
	Direction  string    `json:"direction" enum:"inbound,callback,outbound"`
	Erased     bool      `json:"erased" doc:"The customer's name, number, recordings and messages have been removed."`
	ArrivedAt  time.Time `json:"arrived_at"`
	EndedAt    time.Time `json:"ended_at,omitzero"`

	Queue       string          `json:"queue" doc:"The last that it was in."`
	Agent       string          `json:"agent" doc:"The last who had the caller."`
	Outcome     routing.Outcome `json:"outcome" doc:"Of the last visit. Empty until that has ended."`
	WaitSeconds float64         `json:"wait_seconds" doc:"Over all its visits."`
	TalkSeconds float64         `json:"talk_seconds" doc:"From each answer to the visit's end, holds included."`

	Visits   []PastVisit `json:"visits" nullable:"false"`
	Timeline []Step      `json:"timeline,omitempty" nullable:"false" doc:"Not in lists."`

	ChatID   string    `json:"chat_id,omitempty"`
	Gateway  string    `json:"gateway,omitempty"`
	Rating   int       `json:"rating,omitempty" doc:"The customer's, from 1 to 5."`
	Comment  string    `json:"comment,omitempty" doc:"What came with the rating. Not in lists."`
	Messages []Message `json:"messages,omitempty" nullable:"false" doc:"A chat's transcript. Not in lists, nor for read-only users."`
}

// A Medium tells calls from chats.
type Medium string

// The media.
const (
	OfCalls Medium = "call"
	OfChats Medium = "chat"
)

// A PastVisit is a contact's time in one queue, or in the menu if it reached none.
type PastVisit struct {
	Visit       int             `json:"visit"`
	Queue       string          `json:"queue"`
	Class       string          `json:"class"`
	JoinedAt    time.Time       `json:"joined_at,omitzero"`
	AnsweredAt  time.Time       `json:"answered_at,omitzero"`
	EndedAt     time.Time       `json:"ended_at,omitzero"`
	Outcome     routing.Outcome `json:"outcome"`
	WaitSeconds float64         `json:"wait_seconds"`
	TalkSeconds float64         `json:"talk_seconds" doc:"From the answer to the end, holds included."`
	Recorded    bool            `json:"recorded"`
	Rounds      []Round         `json:"rounds" nullable:"false"`
}

// A Round is one ring of one agent, and what came of it.
type Round struct {
	Round         int          `json:"round"`
	Agent         string       `json:"agent"`
	Role          routing.Role `json:"role" doc:"consult, listen, whisper or barge; empty for an agent who was to serve the caller."`
	OfferedAt     time.Time    `json:"offered_at"`
	Result        routing.Ring `json:"result" doc:"answered, or why not. Empty while it rings."`
	TalkSeconds   float64      `json:"talk_seconds" doc:"Without holds."`
	HoldSeconds   float64      `json:"hold_seconds"`
	WrapUpSeconds float64      `json:"wrap_up_seconds"`
	Code          string       `json:"code"`
}

// A Step is one event in a contact's timeline.
type Step struct {
	Time    time.Time    `json:"time"`
	Visit   int          `json:"visit"`
	Type    string       `json:"type" doc:"The event's type after holdfast.contact., wrapped_up or rated."`
	Queue   string       `json:"queue"`
	Agent   string       `json:"agent,omitempty"`
	Round   int          `json:"round,omitempty"`
	Role    routing.Role `json:"role,omitempty"`
	Detail  string       `json:"detail,omitempty" doc:"The cause of missed, the outcome of ended, the code of coded, the rating of rated, or the class of queued and reranked."`
	Seconds float64      `json:"seconds,omitempty" doc:"The priority of queued and reranked, or the length of wrapped_up."`
}

// talk is how long the caller was with an agent, once that is over.
func (v *visit) talk() int64 {
	if _, ended := v.ending(); v.Answered != 0 && ended != 0 {
		return max(0, ended-v.Answered)
	}
	return 0
}

// present shows the visits that are in scope, or nil if none is.
func (j *journal) present(s Scope, timeline bool) *PastContact {
	arrived, _ := j.span()
	c := &PastContact{Key: j.Key, Caller: j.Caller, CallerName: j.CallerName, Dialled: j.Visits[0].Dialled, Erased: j.Erased, Direction: "inbound", ArrivedAt: moment(arrived)}
	if c.Medium = OfCalls; j.Chat {
		c.Medium, c.Gateway = OfChats, j.Gateway
	}
	if j.Chat && !j.Erased {
		c.ChatID = j.chatID()
	}
	if j.Visits[0].Outbound {
		c.Direction = "outbound"
	} else if j.Visits[0].Callback {
		c.Direction = "callback"
	}
	var wait, talk int64
	for i := range j.Visits {
		v := &j.Visits[i]
		if !s.has(v.Queue) {
			continue
		}
		if s.Unmonitored {
			v.Steps = slices.DeleteFunc(v.Steps, func(s step) bool { return s.Role == routing.Listen })
		}
		out, agent := v.present()
		wait, talk, c.Rating = wait+v.wait(), talk+v.talk(), cmp.Or(c.Rating, v.find(rated).rating())
		c.Visits, c.Queue, c.Agent, c.Outcome, c.EndedAt = append(c.Visits, out), cmp.Or(v.Queue, c.Queue), cmp.Or(agent, c.Agent), out.Outcome, out.EndedAt
		for _, s := range v.Steps {
			if timeline && s.Kind != said {
				c.Timeline = append(c.Timeline, Step{moment(s.At), v.Number, s.Kind, v.Queue, s.Agent, s.Round, s.Role, s.Detail, s.Seconds})
			}
		}
	}
	if len(c.Visits) == 0 {
		return nil
	}
	slices.SortStableFunc(c.Timeline, func(a, b Step) int { return a.Time.Compare(b.Time) })
	c.WaitSeconds, c.TalkSeconds = seconds(wait), seconds(talk)
	return c
}

// present also returns the agent who had the caller last.
func (v *visit) present() (out PastVisit, agent string) {
	outcome, ended := v.ending()
	out = PastVisit{
		Visit: v.Number, Queue: v.Queue, Class: cmp.Or(v.find("reranked").Detail, v.find("queued").Detail), JoinedAt: moment(v.Joined),
		AnsweredAt: moment(v.Answered), EndedAt: moment(ended), Outcome: outcome, WaitSeconds: seconds(v.wait()), TalkSeconds: seconds(v.talk()),
		Recorded: v.Recording != "", Rounds: []Round{},
	}
	for _, l := range v.legs() {
		round := Round{Round: l.round, Agent: l.agent, Role: l.role, OfferedAt: moment(l.offered), Result: l.missed, Code: l.code}
		switch {
		case l.finished():
			round.TalkSeconds, round.HoldSeconds, round.WrapUpSeconds = seconds(l.talk()), seconds(l.hold), seconds(l.wrapUp)
			fallthrough
		case l.answered != 0:
			round.Result = routing.Answered
		case l.ended != 0:
			round.Result = cmp.Or(l.missed, routing.Cancelled)
		}
		if out.Rounds = append(out.Rounds, round); l.served != 0 {
			agent = l.agent
		}
	}
	return out, agent
}
