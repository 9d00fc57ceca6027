package rules

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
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
	maxNodes  = 500
	// maxPattern bounds the steps that regular expressions take for each character of a text.
	maxPattern = 500
)

var (
	nameShape = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	// functions are expr's that read no clock, and make nothing larger than they are given.
	functions = []string{"len", "lower", "upper", "trim", "hasPrefix", "hasSuffix", "indexOf", "abs", "min", "max", "round", "floor", "ceil", "int", "float", "any", "all", "none", "one", "count"}
)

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
	} else if slices.Contains(finding.Metrics(), r.Name) {
		faults = append(faults, RuleFault{Key: "name", Cause: "that is a built-in metric"})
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
	build := func(key, source string, result expr.Option) *vm.Program {
		if strings.TrimSpace(source) == "" {
			return nil
		}
		program, err := c.event.program(source, result)
		if err == nil {
			return program
		}
		located, ok := errors.AsType[*file.Error](err)
		if !ok {
			located = &file.Error{Message: err.Error()}
		}
		located.Bind(file.NewSource(source))
		faults = append(faults, RuleFault{Key: key, Line: located.Line, Column: located.Column + 1, Offset: located.From, Cause: located.Message})
		return nil
	}
	c.when, c.value = build("when", r.When, expr.AsBool()), build("value", r.Value, expr.AsFloat64())
	return c, faults
}

func (e RuleEvent) program(source string, result expr.Option) (*vm.Program, error) {
	if utf8.RuneCountInString(source) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d characters", MaxLength)
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	g := &guard{event: e}
	if err := firstFault(tree.Node, g.refuses); err != nil { // Before compiling, which would work out a constant of any size.
		return nil, err
	}
	program, err := expr.Compile(source, expr.Env(&facts{}), expr.MaxNodes(maxNodes), result)
	if err != nil {
		return nil, err
	}
	return program, firstFault(program.Node(), joinsTexts)
}

// A visitor is a function that walks a tree.
type visitor func(ast.Node)

func (v visitor) Visit(n *ast.Node) { v(*n) }

// firstFault returns the first cause that refuses gives for a node, at that node.
func firstFault(root ast.Node, refuses func(ast.Node) string) (err error) {
	ast.Walk(&root, visitor(func(n ast.Node) {
		if err != nil {
			return
		}
		if cause := refuses(n); cause != "" {
			err = &file.Error{Location: n.Location(), Message: cause}
		}
	}))
	return err
}

// A guard keeps an expression's work within its length times the text's.
type guard struct {
	event RuleEvent
	// pattern is the size of the regular expressions so far.
	pattern int
}

func (g *guard) refuses(n ast.Node) string {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		if !slices.Contains(g.event.Facts, n.Value) {
			return fmt.Sprintf("unknown name %.60s; a rule on %s has %s", n.Value, g.event.Name, strings.Join(g.event.Facts, ", "))
		}
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			return n.Name + " is not allowed in a rule; the functions are " + strings.Join(functions, ", ")
		}
	case *ast.VariableDeclaratorNode:
		return "let is not allowed in a rule"
	case *ast.PredicateNode:
		if firstFault(n.Node, repeats) != nil {
			return "a test of each item in a list cannot hold another, or matches"
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			return "a range is not allowed in a rule; write 1 <= x <= 9"
		case "matches":
			return g.refusesPattern(n.Right)
		}
	}
	return ""
}

func repeats(n ast.Node) string {
	_, loop := n.(*ast.PredicateNode)
	if binary, ok := n.(*ast.BinaryNode); loop || ok && binary.Operator == "matches" {
		return "it repeats"
	}
	return ""
}

func (g *guard) refusesPattern(n ast.Node) string {
	pattern, literal := n.(*ast.StringNode)
	if !literal {
		return "matches needs its pattern in quotes"
	}
	parsed, err := syntax.Parse(pattern.Value, syntax.Perl)
	if err != nil {
		return err.Error()
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return err.Error()
	}
	if g.pattern += len(program.Inst); g.pattern > maxPattern {
		return fmt.Sprintf("the patterns are longer than %d steps, with repeats written out", maxPattern)
	}
	return ""
}

// joinsTexts needs the types that compiling finds.
func joinsTexts(n ast.Node) string {
	if sum, ok := n.(*ast.BinaryNode); ok && sum.Operator == "+" {
		if kind := cmp.Or(sum.Type(), reflect.TypeFor[any]()).Kind(); kind != reflect.Int && kind != reflect.Float64 {
			return "in a rule, + adds only numbers"
		}
	}
	return ""
}
