package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
)

const (
	// maxSteps bounds a rule's two expressions together.
	maxSteps = 1000
	// phrasesFound is the most courteous or forbidden phrases of one message that a rule sees.
	phrasesFound = 20
)

// functions are expr's that read no clock, and make nothing larger than they are given.
var functions = []string{"len", "lower", "upper", "trim", "hasPrefix", "hasSuffix", "indexOf", "abs", "min", "max", "round", "floor", "ceil", "int", "float", "any", "all", "none", "one", "count"}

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

// A guard refuses whatever could grow a value, and counts steps, each of which is at most one pass over a text.
type guard struct {
	event RuleEvent
	steps int
}

func (g *guard) refuses(n ast.Node) (cause string) {
	switch g.steps++; n := n.(type) {
	case *ast.IdentifierNode:
		if !slices.Contains(g.event.Facts, n.Value) {
			return fmt.Sprintf("unknown name %.60s; a rule on %s has %s", n.Value, g.event.Name, strings.Join(g.event.Facts, ", "))
		}
	case *ast.BuiltinNode:
		cause = g.refusesCall(n)
	case *ast.VariableDeclaratorNode:
		return "let is not allowed in a rule"
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			return "a range is not allowed in a rule; write 1 <= x <= 9"
		case "matches":
			cause = g.refusesPattern(n.Right)
		}
	}
	if cause == "" && g.steps > maxSteps {
		return fmt.Sprintf("the rule takes more than %d steps, with its loops and patterns written out", maxSteps)
	}
	return cause
}

func (g *guard) refusesCall(call *ast.BuiltinNode) string {
	if !slices.Contains(functions, call.Name) {
		return call.Name + " is not allowed in a rule; the functions are " + strings.Join(functions, ", ")
	}
	if len(call.Arguments) != 2 {
		return ""
	}
	test, loops := call.Arguments[1].(*ast.PredicateNode)
	if !loops {
		return ""
	}
	items := phrasesFound
	switch list := call.Arguments[0].(type) {
	case *ast.ArrayNode:
		items = len(list.Nodes)
	case *ast.IdentifierNode:
	default:
		return call.Name + " needs courtesy, forbidden, or a list in brackets"
	}
	if firstFault(test.Node, func(n ast.Node) string {
		if _, inner := n.(*ast.PredicateNode); inner {
			return "nested"
		}
		return ""
	}) != nil {
		return "a loop cannot hold another"
	}
	once := guard{event: g.event}
	_ = firstFault(test.Node, once.refuses) // The walk has been through it.
	g.steps += once.steps * max(items-1, 0)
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
	g.steps += len(program.Inst)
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
