//go:build real

package testbrowser

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// An Element says how to find something. It is looked for afresh at each use, and must then match exactly one node.
type Element struct {
	b     *Browser
	steps []step
}

type step struct {
	roles []string
	// name is the whole accessible name, and text a part of what is shown. Either may be empty.
	name, text string
}

// fieldRoles are Chromium's roles for what a form can hold.
var fieldRoles = []string{"textbox", "searchbox", "combobox", "listbox", "spinbutton", "checkbox", "radio", "Date", "DateTime", "InputTime"}

func (e Element) then(s step) Element { return Element{e.b, append(slices.Clip(e.steps), s)} }

// Role finds a descendant by its ARIA role and its accessible name. An empty name matches any.
func (e Element) Role(role, name string) Element {
	return e.then(step{roles: []string{role}, name: name})
}

// Button finds a button by its name.
func (e Element) Button(name string) Element { return e.Role("button", name) }

// Link finds a link by its name.
func (e Element) Link(name string) Element { return e.Role("link", name) }

// Region finds a named section.
func (e Element) Region(name string) Element { return e.Role("region", name) }

// Dialog finds the open dialog.
func (e Element) Dialog() Element { return e.Role("dialog", "") }

// Field finds a form's control by its label.
func (e Element) Field(label string) Element { return e.then(step{roles: fieldRoles, name: label}) }

// Row finds the row of a table that shows some text.
func (e Element) Row(text string) Element { return e.then(step{roles: []string{"row"}, text: text}) }

func (e Element) String() string {
	parts := []string{"the page"}
	for _, s := range e.steps {
		parts = append(parts, fmt.Sprintf("%s %q", s.roles[0], s.name+s.text))
	}
	return strings.Join(parts, " > ")
}

var errAbsent = errors.New("there is none")

func (e Element) find() (runtime.RemoteObjectID, error) {
	root, err := call(e.b, runtime.Evaluate, runtime.EvaluateParams{Expression: "document.documentElement"})
	if err != nil {
		return "", err
	}
	object := root.Result.ObjectID
	for _, s := range e.steps {
		matches, err := s.within(e.b, object)
		switch {
		case err != nil:
			return "", err
		case len(matches) == 0:
			return "", errAbsent
		case len(matches) > 1:
			return "", fmt.Errorf("%d match %s %q", len(matches), s.roles[0], s.name+s.text)
		}
		object = matches[0]
	}
	return object, nil
}

func (s step) within(b *Browser, parent runtime.RemoteObjectID) (matches []runtime.RemoteObjectID, err error) {
	query := accessibility.QueryAXTreeParams{ObjectID: parent, AccessibleName: s.name}
	if len(s.roles) == 1 {
		query.Role = s.roles[0]
	}
	tree, err := call(b, accessibility.QueryAXTree, query)
	if err != nil {
		return nil, err
	}
	for _, node := range tree.Nodes {
		if node.Ignored || !slices.Contains(s.roles, textOf(node.Role)) {
			continue
		}
		resolved, err := call(b, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.BackendDOMNodeID})
		if err != nil {
			return nil, err
		}
		shown, err := apply[string](b, resolved.Object.ObjectID, shownText)
		if err != nil {
			return nil, err
		}
		if strings.Contains(shown, s.text) {
			matches = append(matches, resolved.Object.ObjectID)
		}
	}
	return matches, nil
}

func textOf(v *accessibility.Value) (text string) {
	if v != nil {
		_ = json.Unmarshal(v.Value, &text) // What is not a string has no text.
	}
	return text
}

// shownText has one space for each run of white space, so a row reads as its cells in order.
const shownText = `(e) => (e.innerText ?? "").replace(/\s+/g, " ").trim()`

// apply calls a JavaScript function with the object and the arguments.
func apply[T any](b *Browser, object runtime.RemoteObjectID, function string, arguments ...any) (value T, err error) {
	params := runtime.CallFunctionOnParams{
		ObjectID: object, FunctionDeclaration: "function(...rest) { return (" + function + ")(this, ...rest) }",
		ReturnByValue: new(true), AwaitPromise: new(true),
	}
	for _, argument := range arguments {
		text, err := json.Marshal(argument)
		if err != nil {
			return value, err
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: text})
	}
	answer, err := call(b, runtime.CallFunctionOn, params)
	switch {
	case err != nil:
	case answer.ExceptionDetails != nil:
		err = errors.New(describe(answer.ExceptionDetails))
	case len(answer.Result.Value) > 0:
		err = json.Unmarshal(answer.Result.Value, &value)
	}
	return value, err
}

func try[T any](e Element, function string, arguments ...any) (value T, err error) {
	object, err := e.find()
	if err != nil {
		return value, err
	}
	return apply[T](e.b, object, function, arguments...)
}

// Eval calls a JavaScript function with the element and the arguments, again and again until it does not throw.
func Eval[T any](e Element, function string, arguments ...any) (value T) {
	e.b.t.Helper()
	e.b.Until(e.String()+" is ready", func() (err error) {
		value, err = try[T](e, function, arguments...)
		return err
	})
	return value
}
