package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"holdfast/analytics/finding"
	"holdfast/routing"
)

// Limits on a tenant's rules, and on each expression.
const (
	MaxRules  = 100
	MaxWeight = 100
	MaxLength = 4000
)

var nameShape = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// A RuleFault is one thing wrong with a rule.
type RuleFault struct {
	Key    string `json:"key" enum:"name,on,when,value,weight"`
	Line   int    `json:"line,omitempty" doc:"Within the expression, from 1."`
	Column int    `json:"column,omitempty" doc:"In characters, from 1."`
	Cause  string `json:"cause"`
	// Offset counts the expression's characters before the fault.
	Offset int `json:"-"`
}

func (f *RuleFault) Error() string {
	if f.Line == 0 {
		return f.Key + ": " + f.Cause
	}
	return fmt.Sprintf("%s, at %d:%d: %s", f.Key, f.Line, f.Column, f.Cause)
}

// Check lists what is wrong with a rule.
func Check(r routing.Rule) []RuleFault {
	_, faults := compile(r)
	return faults
}

// A compiled rule has no program for an expression that it leaves out.
type compiled struct {
	routing.Rule
	event       RuleEvent
	when, value *vm.Program
}

func compile(r routing.Rule) (c compiled, faults []RuleFault) {
	c.Rule = r
	if !nameShape.MatchString(r.Name) {
		faults = append(faults, RuleFault{Key: "name", Cause: "it names a metric, so it is up to 40 of a-z, 0-9 and _, and starts with a letter"})
	} else if slices.Contains(finding.Metrics(), r.Name) || r.Name == finding.Unanswered {
		faults = append(faults, RuleFault{Key: "name", Cause: "that is a built-in metric or alert"})
	}
	if r.Weight < -MaxWeight || r.Weight > MaxWeight {
		faults = append(faults, RuleFault{Key: "weight", Cause: fmt.Sprintf("it must be from %d to %d", -MaxWeight, MaxWeight)})
	}
	if r == (routing.Rule{Name: r.Name, Disabled: true}) { // That is enough to turn a built-in rule off.
		return c, faults
	}
	var known bool
	if c.event, known = EventOf(r.On); !known {
		var names []string
		for _, e := range Events() {
			names = append(names, e.Name)
		}
		return c, append(faults, RuleFault{Key: "on", Cause: "it must be one of " + strings.Join(names, ", ")})
	}
	g := &guard{event: c.event}
	build := func(key, source string, result expr.Option) *vm.Program {
		if strings.TrimSpace(source) == "" {
			return nil
		}
		program, err := g.program(source, result)
		if err == nil {
			return program
		}
		located, ok := errors.AsType[*file.Error](err)
		if !ok {
			located = &file.Error{Message: err.Error()}
		}
		_ = located.Bind(file.NewSource(source)) // It returns itself.
		faults = append(faults, RuleFault{Key: key, Line: located.Line, Column: located.Column + 1, Offset: located.From, Cause: located.Message})
		return nil
	}
	if c.when = build("when", r.When, expr.AsBool()); g.steps <= maxSteps { // One mistake is one fault.
		c.value = build("value", r.Value, expr.AsFloat64())
	}
	return c, faults
}

func (g *guard) program(source string, result expr.Option) (*vm.Program, error) {
	if utf8.RuneCountInString(source) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d characters", MaxLength)
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	if err := firstFault(tree.Node, g.refuses); err != nil { // Before compiling, which would work out a constant of any size.
		return nil, err
	}
	program, err := expr.Compile(source, expr.Env(&facts{}), result)
	if err != nil {
		return nil, err
	}
	return program, firstFault(program.Node(), joinsTexts)
}
