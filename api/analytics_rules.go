package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/analytics/pipeline"
	"holdfast/analytics/results"
	"holdfast/analytics/rules"
	"holdfast/routing"
)

// trialPeriod is how far a trial looks back unless it is told.
const trialPeriod = 7 * 24 * time.Hour

// A Rulebook is what analytics judges a tenant's events by.
type Rulebook struct {
	Rules  []RuleInForce        `json:"rules" nullable:"false"`
	Events []rules.RuleEvent    `json:"events" nullable:"false" doc:"What a rule can be on, and the facts that it may then name."`
	Models []pipeline.ModelFile `json:"models" nullable:"false" doc:"As the process that answers finds them."`
}

// A RuleInForce is one of the tenant's, or a built-in one.
type RuleInForce struct {
	routing.Rule
	BuiltIn  bool                  `json:"built_in" doc:"A rule of this name applies if the tenant has none."`
	Own      bool                  `json:"own" doc:"It is in the tenant's configuration."`
	Failures pipeline.RuleFailures `json:"failures,omitzero" doc:"In the process that answers, since the settings changed."`
}

// A RuleCheck is empty if the rule can be saved.
type RuleCheck struct {
	Faults []rules.RuleFault `json:"faults" nullable:"false"`
}

type ruleRequest struct {
	Scope
	Body routing.Rule
}

type trialRequest struct {
	Scope
	Span
	Queue string `query:"queue"`
	Limit int    `query:"limit" default:"5000" minimum:"1" maximum:"20000" doc:"How many of the newest events to try."`
	Body  routing.Rule
}

func (s *server) ruleRoutes() {
	route(s, watchers, "GET /v1/analytics/rules", "get-rulebook", "List the rules in force, what they may name, and the state of the models", s.getRulebook)
	route(s, supervisors, "POST /v1/analytics/rules/check", "check-rule", "Find a rule's faults, with their positions", s.checkRule)
	route(s, supervisors, "POST /v1/analytics/rules/try", "try-rule", "Try a rule on stored findings, by default the last week's, and change nothing", trials{s, make(chan struct{}, 1)}.tryRule)
}

func (s *server) getRulebook(ctx context.Context, in *Scope) (*reply[Rulebook], error) {
	var own []routing.Rule
	t, err := s.view(ctx, *in, func(f *routing.Floor) { own = inForce(f).Analytics.Rules })
	var status pipeline.Status
	if err == nil && s.Results != nil {
		status, err = s.Results.Pipeline.Status(ctx, t.Name())
	}
	book := Rulebook{Events: rules.Events(), Models: append([]pipeline.ModelFile{}, status.Models...)}
	for i, r := range rules.InForce(own) {
		book.Rules = append(book.Rules, RuleInForce{r, i < len(rules.BuiltIn()), slices.Contains(own, r), status.Failures[r.Name]})
	}
	return &reply[Rulebook]{book}, err
}

func (s *server) checkRule(ctx context.Context, in *ruleRequest) (*reply[RuleCheck], error) {
	unaudited(ctx) // An editor asks at each key.
	_, err := s.findTenant(ctx, in.Scope)
	return &reply[RuleCheck]{RuleCheck{append([]rules.RuleFault{}, rules.Check(in.Body)...)}}, err
}

// trials admits one at a time, since this process may be routing calls.
type trials struct {
	*server
	trying chan struct{}
}

func (s trials) tryRule(ctx context.Context, in *trialRequest) (*reply[results.RuleTrial], error) {
	unaudited(ctx) // Only the words that it shows are.
	scope, p, err := s.results(ctx, in.Scope, in.Queue)
	if err != nil {
		return nil, err
	}
	in.Body.Disabled = false
	var faults []error
	for _, f := range rules.Check(in.Body) {
		at := "body." + f.Key
		if f.Line > 0 {
			at += fmt.Sprintf(":%d:%d", f.Line, f.Column)
		}
		faults = append(faults, &huma.ErrorDetail{Location: at, Message: f.Cause})
	}
	if len(faults) > 0 {
		return nil, huma.Error422UnprocessableEntity("the rule has faults", faults...)
	}
	period, err := PastPaging{Span: in.Span, Limit: in.Limit}.page(p)
	if err != nil {
		return nil, err
	}
	period.To = cmp.Or(period.To, p.tenant.Now().Add(time.Hour)) // Another system's clock may be ahead.
	period.From = cmp.Or(period.From, period.To.Add(-trialPeriod))
	select {
	case s.trying <- struct{}{}:
		defer func() { <-s.trying }()
	case <-ctx.Done():
		return nil, tooSoon("another rule is being tried", time.Second)
	}
	trial, err := s.Results.Try(ctx, scope, period, in.Body, p.config.Analytics.Rules)
	if err != nil {
		return nil, err
	}
	return &reply[results.RuleTrial]{trial}, auditWords(ctx, s.server, trial.Examples, wordsFound)
}
