package rules

import (
	"cmp"
	"context"
	"slices"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

const maxExamples = 20

// A Trial tells what a rule would have made of some findings.
type Trial struct {
	Tried     int     `json:"tried" doc:"How many events it looked at."`
	Met       int     `json:"met"`
	MetBefore int     `json:"met_before" doc:"How many of those tried met a rule of this name when they came."`
	Sum       float64 `json:"sum" doc:"Of its values."`
	Failed    int     `json:"failed" doc:"How many it could not be worked out for."`
	Failure   string  `json:"failure,omitempty" doc:"The first of those failures."`
	// Findings are the first that met it, as the rules with this one among them would have left them.
	Findings []finding.Finding `json:"-"`
}

// Try judges findings as if a rule, which must pass Check, had been among a tenant's own. It alters
// none of them. Once ctx ends it stops, with what it has found so far.
func Try(ctx context.Context, rule routing.Rule, own []routing.Rule, past []finding.Finding) (t Trial) {
	rule.Disabled = false
	event, _ := EventOf(rule.On)
	candidate, _ := compile(rule)
	all, _ := New(append(slices.Clip(own), rule))
	var r run
	for _, f := range past {
		if ctx.Err() != nil {
			break
		}
		if !event.Covers(&f) {
			continue
		}
		if t.Tried++; slices.Contains(f.Rules, rule.Name) {
			t.MetBefore++
		}
		r.facts = factsOf(&f)
		switch value, met, err := r.evaluate(&candidate); {
		case err != nil:
			t.Failed, t.Failure = t.Failed+1, cmp.Or(t.Failure, err.Error())
		case met:
			if t.Met, t.Sum = t.Met+1, t.Sum+value; len(t.Findings) < maxExamples {
				f.Late = false // Or it would show no values.
				all.Judge(&f)
				t.Findings = append(t.Findings, f)
			}
		}
	}
	return t
}
