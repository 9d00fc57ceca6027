package config

import (
	"slices"
	"strconv"
	"strings"

	"holdfast/routing"
)

// A definition is a named item, such as a queue.
type definition struct{ kind, name string }

// A mention is a place where one item names another.
type mention struct {
	definition
	Position
}

// identity is the key that names an item. It comes first in a table, so that the item's mentions are filed under it.
func identity(kind, key string, value *string, f form[string]) field {
	return required(key, value, form[string]{write: f.write, read: func(r *reader, n *node, what string) string {
		r.item = definition{kind, f.read(r, n, what)}
		return r.item.name
	}})
}

// unique is the rule that no two items of a kind share a name.
func unique[V any](o object, _ *V) {
	if first, taken := o.defined[o.item]; taken {
		o.fault(o.Position, "%s %s is already defined on line %d", o.item.kind, show(o.item.name), first.Line)
	} else if o.item.name != "" {
		o.defined[o.item] = o.Position
	}
	o.item = definition{}
}

// nameOf is the name of another item.
func nameOf(kind string) form[string] {
	return form[string]{write: name.write, read: func(r *reader, n *node, what string) string {
		text := name.read(r, n, what)
		if checkName(text) != "" {
			return "" // One mistake is one fault.
		}
		r.mentions[r.item] = append(r.mentions[r.item], mention{definition{kind, text}, n.Position})
		return text
	}}
}

// resolveNames reports the faults that lie between items: where the wrong name stands, or else at the item.
func (r *reader) resolveNames(c *routing.Config) {
	seen := map[routing.ConfigFault]bool{}
	for _, f := range c.Faults() {
		if seen[*f] || r.report.More || f.Name == "" {
			continue
		}
		seen[*f] = true
		item, placed := definition{f.Kind, f.Name}, false
		for _, m := range r.mentions[item] {
			if strings.HasSuffix(f.Problem, m.kind+" "+strconv.Quote(m.name)) {
				r.fault(m.Position, "%v%s", f, r.suggest(m.name, r.namesOf(m.kind)))
				placed = true
			}
		}
		if !placed {
			r.fault(r.defined[item], "%v", f)
		}
	}
}

func (r *reader) namesOf(kind string) (names []string) {
	if r.report.More {
		return nil
	}
	for d := range r.defined {
		if d.kind == kind {
			names = append(names, d.name)
		}
	}
	slices.Sort(names)
	return names
}
