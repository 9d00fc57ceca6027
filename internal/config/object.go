package config

import (
	"slices"
	"strings"
)

// entries returns a mapping's pairs, each key once.
func (r *reader) entries(n *node, what string) []pair {
	if n.kind != mapping {
		r.fault(n.Position, "%s must be a mapping, written as key: value", what)
		return nil
	}
	seen := make(map[string]*node, len(n.pairs))
	pairs := make([]pair, 0, len(n.pairs))
	for _, p := range n.pairs {
		if first := seen[p.key.text]; first == nil {
			seen[p.key.text], pairs = p.key, append(pairs, p)
		} else if !p.merged {
			r.fault(p.key.Position, "the key %s is already on line %d", show(p.key.text), first.Line)
		}
	}
	return pairs
}

// An object is a mapping with known keys. A key with a blank value counts as absent.
type object struct {
	*reader
	*node
	what   string
	fields map[string]*node
	// misspelt is set when a fault already explains why a key may be missing.
	misspelt bool
}

func (r *reader) object(n *node, what string, keys ...string) object {
	o := object{reader: r, node: n, what: what, fields: map[string]*node{}, misspelt: n.kind != mapping}
	for _, p := range r.entries(n, what) {
		switch key := p.key.text; {
		case slices.Contains(keys, key):
			if p.value.kind != blank {
				o.fields[key] = p.value
			}
		case what == wholeFile && strings.HasPrefix(key, "x-"): // A place for anchors.
		default:
			hint := r.suggest(key, keys)
			if o.misspelt = o.misspelt || hint != ""; hint == "" {
				hint = "; the keys are " + strings.Join(keys, ", ")
			}
			r.fault(p.key.Position, "unknown key %s in %s%s", show(key), what, hint)
		}
	}
	return o
}

func (o object) require(keys ...string) {
	for _, key := range keys {
		if o.fields[key] == nil && !o.misspelt {
			o.fault(o.Position, "%s needs %q", o.what, key)
		}
	}
}

// given returns those of the keys that have a value.
func (o object) given(keys ...string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return o.fields[key] == nil })
}
