package rules

import (
	"math"
	"slices"
	"time"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

// A RuleEvent is a value of a rule's On, with the facts that such a rule may name.
type RuleEvent struct {
	Name  string   `json:"name"`
	Facts []string `json:"facts" nullable:"false"`
	// Type is a finding's, and From its speaker, if that matters.
	Type string `json:"-"`
	From string `json:"-"`
}

// Events lists what a rule can be on.
func Events() []RuleEvent {
	labels := []string{"queue", "agent", "topic"}
	message := slices.Concat(labels, []string{"from", "text", "sentiment", "courtesy", "forbidden"})
	step := slices.Clip(slices.Concat(labels, []string{"chat", "class", "menu"}))
	return []RuleEvent{
		{"message", message, routing.ChatMessage, ""},
		{"customer_message", message, routing.ChatMessage, string(routing.FromCustomer)},
		{"agent_message", message, routing.ChatMessage, string(routing.FromAgent)},
		{"queued", step, routing.ContactQueued, ""},
		{"missed", append(step, "cause"), routing.ContactMissed, ""},
		{"answered", append(step, "wait_seconds"), routing.ContactAnswered, ""},
		{"ended", append(step, "outcome", "wait_seconds", "handle_seconds"), routing.ContactEnded, ""},
		{"coded", append(labels, "chat", "code"), routing.ContactCoded, ""},
		{"rating", append(labels, "rating", "text", "sentiment"), routing.ChatRated, ""},
		{"order", append(labels, "amount", "hours_since_chat", "earlier_orders", "days_since_order"), finding.Order, ""},
	}
}

// EventOf finds what a rule is on.
func EventOf(on string) (RuleEvent, bool) {
	all := Events()
	if i := slices.IndexFunc(all, func(e RuleEvent) bool { return e.Name == on }); i >= 0 {
		return all[i], true
	}
	return RuleEvent{}, false
}

// Covers reports whether a finding is of this event.
func (e RuleEvent) Covers(f *finding.Finding) bool {
	return f.Type == e.Type && (e.From == "" || f.From == e.From)
}

// facts is a finding as a rule sees it.
type facts struct {
	Queue          string   `expr:"queue"`
	Agent          string   `expr:"agent"`
	Topic          string   `expr:"topic"`
	From           string   `expr:"from"`
	Text           string   `expr:"text"`
	Sentiment      float64  `expr:"sentiment"`
	Courtesy       []string `expr:"courtesy"`
	Forbidden      []string `expr:"forbidden"`
	Chat           bool     `expr:"chat"`
	Class          string   `expr:"class"`
	Menu           string   `expr:"menu"`
	Cause          string   `expr:"cause"`
	Outcome        string   `expr:"outcome"`
	Code           string   `expr:"code"`
	WaitSeconds    float64  `expr:"wait_seconds"`
	HandleSeconds  float64  `expr:"handle_seconds"`
	Rating         int      `expr:"rating"`
	Amount         float64  `expr:"amount"`
	HoursSinceChat float64  `expr:"hours_since_chat"`
	EarlierOrders  int      `expr:"earlier_orders"`
	DaysSinceOrder float64  `expr:"days_since_order"`
}

func factsOf(f *finding.Finding) facts {
	// What never happened is infinitely long ago, so that "< 24" needs no second test.
	hoursSince := func(then time.Time) float64 {
		if then.IsZero() {
			return math.Inf(1)
		}
		return f.At.Sub(then).Hours()
	}
	k := &f.Facts
	return facts{
		Queue: f.Queue, Agent: f.Agent, Topic: f.Topic, From: f.From, Text: f.Text, Sentiment: k.Sentiment,
		Courtesy: k.Courtesy[:min(len(k.Courtesy), phrasesFound)], Forbidden: k.Forbidden[:min(len(k.Forbidden), phrasesFound)],
		Chat: k.Chat, Class: k.Class, Menu: k.Menu, Cause: k.Cause, Outcome: k.Outcome, Code: k.Code,
		WaitSeconds: k.WaitSeconds, HandleSeconds: k.HandleSeconds, Rating: k.Rating,
		Amount: k.Amount, HoursSinceChat: hoursSince(k.Past.ChatAt), EarlierOrders: k.Past.Orders, DaysSinceOrder: hoursSince(k.Past.LastOrderAt) / 24,
	}
}
