package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

const (
	// BaseQuality is the score of a message that meets no weighted rule.
	BaseQuality = 80
	// MaxValue bounds a sample, so that no one event can overflow a sum of squares.
	MaxValue = 1e12
)

// BuiltIn returns the rules that apply unless a tenant has its own of the same names.
func BuiltIn() []routing.Rule {
	return []routing.Rule{
		{Name: finding.Angry, On: "customer_message", When: "sentiment <= -0.6", Alert: true},
		{Name: finding.Forbidden, On: "agent_message", When: "len(forbidden) > 0", Weight: -100, Alert: true},
		{Name: finding.Courteous, On: "agent_message", When: "len(courtesy) > 0", Weight: 20},
		{Name: finding.SalesAfterChat, On: "order", When: "hours_since_chat <= 24", Value: "amount"},
		{Name: finding.RepeatPurchases, On: "order", When: "earlier_orders > 0", Value: "amount"},
	}
}

// InForce returns the built-in rules as a tenant's own amend them, and then its others. Some may be disabled.
func InForce(own []routing.Rule) []routing.Rule {
	all := BuiltIn()
	for _, r := range own {
		if i := slices.IndexFunc(all, func(other routing.Rule) bool { return other.Name == r.Name }); i >= 0 {
			all[i] = r
		} else {
			all = append(all, r)
		}
	}
	return all
}

// A Failure is a rule that could not be compiled, or could not judge one finding.
type Failure struct {
	Rule string
	Err  error
}

// A Set is a tenant's rules, compiled. It is safe for concurrent use.
type Set struct {
	rules []compiled
	runs  sync.Pool
}

// A run is what judging one finding needs, and the next can use again.
type run struct {
	facts facts
	vm    vm.VM
}

// New compiles the rules in force. It leaves out any that is wrong, as one from a later release may be.
func New(own []routing.Rule) (s *Set, wrong []Failure) {
	s = &Set{runs: sync.Pool{New: func() any { return new(run) }}}
	for _, r := range InForce(own) {
		if c, faults := compile(r); len(faults) > 0 {
			wrong = append(wrong, Failure{r.Name, &faults[0]})
		} else if !r.Disabled {
			s.rules = append(s.rules, c)
		}
	}
	return s, wrong
}

// Judge replaces a finding's Values, Rules and Alerts. A rule that fails counts as not met, and the others still apply.
func (s *Set) Judge(f *finding.Finding) (failed []Failure) {
	f.Values, f.Rules, f.Alerts = measure(f), nil, nil
	r := s.runs.Get().(*run)
	defer s.runs.Put(r)
	r.facts = factsOf(f)
	quality, scored := BaseQuality, f.Kind == finding.Message && f.From == string(routing.FromAgent)
	for i := range s.rules {
		rule := &s.rules[i]
		if !rule.event.Covers(f) {
			continue
		}
		switch value, met, err := r.evaluate(rule); {
		case err != nil:
			failed = append(failed, Failure{rule.Name, err})
		case met:
			f.Values[rule.Name], f.Rules = value, append(f.Rules, rule.Name)
			if quality, scored = quality+rule.Weight, scored || rule.Weight != 0; rule.Alert {
				f.Alerts = append(f.Alerts, rule.Name)
			}
		}
	}
	if scored {
		f.Values[finding.Quality] = float64(min(max(quality, 0), 100))
	}
	if f.Late { // Its alerts stand, since the customer may still be there.
		f.Values = map[string]float64{finding.Late: 1}
	}
	return failed
}

func (r *run) evaluate(rule *compiled) (value float64, met bool, err error) {
	if rule.when != nil {
		if result, err := r.vm.Run(rule.when, &r.facts); err != nil || result != true {
			return 0, false, failure("when", err)
		}
	}
	if rule.value == nil {
		return 1, true, nil
	}
	result, err := r.vm.Run(rule.value, &r.facts)
	if err != nil {
		return 0, false, failure("value", err)
	}
	if value, ok := result.(float64); ok && math.Abs(value) <= MaxValue {
		return value, true, nil
	}
	return 0, false, fmt.Errorf("value: it is not a number between %g and %g", -MaxValue, MaxValue)
}

// failure says where an expression failed. It leaves out expr's reason, which can quote what a customer said.
func failure(key string, err error) error {
	if at, ok := errors.AsType[*file.Error](err); ok {
		return &RuleFault{Key: key, Line: at.Line, Column: at.Column + 1, Cause: "it cannot be worked out for this event"}
	}
	return err
}

// measure returns the built-in metrics that a finding counts towards, but for its quality.
func measure(f *finding.Finding) map[string]float64 {
	values, mentions := map[string]float64{}, false
	switch f.Type {
	case routing.ChatMessage:
		values[finding.Messages] = 1
		if mentions = f.From == string(routing.FromCustomer); mentions {
			values[finding.Sentiment] = f.Facts.Sentiment
		}
	case routing.ContactQueued:
		values[finding.Queued], mentions = 1, true
	case routing.ContactMissed:
		values[finding.Missed] = 1
	case routing.ContactAnswered:
		values[finding.Answered], values[finding.WaitSeconds] = 1, f.Facts.WaitSeconds
	case routing.ContactEnded:
		values[finding.Ended], mentions = 1, f.Queue == "" // A choice that led to no queue has not been counted.
		if f.Facts.Outcome == string(routing.Abandoned) && f.Queue != "" {
			values[finding.Abandoned] = 1
		}
		if f.Facts.HandleSeconds > 0 {
			values[finding.HandleSeconds] = f.Facts.HandleSeconds
		}
	case routing.ContactCoded:
		mentions = true
	case routing.ChatRated:
		values[finding.Rating] = float64(f.Facts.Rating)
	case finding.Order:
		values[finding.Orders], values[finding.OrderAmount] = 1, f.Facts.Amount
	}
	if mentions && f.Topic != "" {
		values[finding.Mentions] = 1
	}
	return values
}
