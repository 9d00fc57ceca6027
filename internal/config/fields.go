package config

import (
	"maps"
	"reflect"
	"slices"
)

// A form is how one type of value is read and written. what is how messages call the value.
type form[V any] struct {
	read  func(r *reader, n *node, what string) V
	write func(V) *node
}

// A field ties a key to a variable, so that one table serves both reading and writing.
type field struct {
	key   string
	read  func(*reader, *node)
	write func() *node
	empty func() bool
	// A required key must be in a file. It is always written, as is one that is spelt out.
	required, speltOut bool
}

// optional leaves the variable alone if the key is absent, and is written only if it is set.
func optional[V any](key string, value *V, f form[V]) field {
	return field{
		key:   key,
		read:  func(r *reader, n *node) { *value = f.read(r, n, key) },
		write: func() *node { return f.write(*value) },
		empty: func() bool {
			v := reflect.ValueOf(value).Elem()
			return v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
		},
	}
}

func required[V any](key string, value *V, f form[V]) field {
	bound := optional(key, value, f)
	bound.required = true
	return bound
}

// defaulted is for a key whose default is worth seeing in an export, or is not zero.
func defaulted[V any](key string, value *V, f form[V]) field {
	bound := optional(key, value, f)
	bound.speltOut = true
	return bound
}

// fill reads a mapping into the fields' variables, in the table's order.
func (r *reader) fill(n *node, what string, fields []field) object {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	o := r.object(n, what, keys...)
	for _, f := range fields {
		if value := o.fields[f.key]; value != nil {
			f.read(r, value)
		} else if f.required {
			o.require(f.key)
		}
	}
	return o
}

func describe(fields []field) *node {
	n := &node{kind: mapping}
	for _, f := range fields {
		if f.required || f.speltOut || !f.empty() {
			n.put(f.key, f.write())
		}
	}
	return n
}

func (n *node) put(key string, value *node) {
	n.pairs = append(n.pairs, pair{key: textNode(key), value: value})
}

func textNode(text string) *node    { return &node{kind: scalar, text: text} }
func literalNode(text string) *node { return &node{kind: scalar, text: text, literal: true} }

// record is a mapping with known keys. Its rules judge the keys together.
func record[V any](what string, defaults V, fields func(*V) []field, rules ...func(object, *V)) form[V] {
	return form[V]{
		read: func(r *reader, n *node, _ string) V {
			value := defaults
			o := r.fill(n, what, fields(&value))
			for _, rule := range rules {
				rule(o, &value)
			}
			return value
		},
		write: func(value V) *node { return describe(fields(&value)) },
	}
}

// converted is a form for a type that a file spells as another.
func converted[V, W any](f form[W], read func(W) V, write func(V) W) form[V] {
	return form[V]{
		read:  func(r *reader, n *node, what string) V { return read(f.read(r, n, what)) },
		write: func(value V) *node { return f.write(write(value)) },
	}
}

func pointer[V any](f form[V]) form[*V] {
	return converted(f, func(value V) *V { return &value }, func(value *V) V { return *value })
}

func listOf[V any](item form[V], least, most int) form[[]V] {
	return form[[]V]{
		read: func(r *reader, n *node, what string) (values []V) {
			switch {
			case n.kind != list:
				r.fault(n.Position, `%s must be a list, each item starting with "- "`, what)
			case len(n.items) < least:
				r.fault(n.Position, "%s must not be empty", what)
			case len(n.items) > most:
				r.fault(n.Position, "there are %d %s, and the limit is %d", len(n.items), what, most)
			default:
				for _, each := range n.items {
					values = append(values, item.read(r, each, what))
				}
			}
			return values
		},
		write: func(values []V) *node {
			n := &node{kind: list}
			for _, value := range values {
				n.items = append(n.items, item.write(value))
			}
			return n
		},
	}
}

// mapOf is a mapping whose keys the file chooses. Messages call each key by noun.
func mapOf[K ~string, V any](noun string, check func(string) string, item form[V], most int) form[map[K]V] {
	return form[map[K]V]{
		read: func(r *reader, n *node, what string) map[K]V {
			pairs := r.entries(n, what)
			if len(pairs) > most {
				r.fault(n.Position, "there are %d %s, and the limit is %d", len(pairs), what, most)
			}
			if len(pairs) == 0 {
				return nil
			}
			values := make(map[K]V, len(pairs))
			for _, p := range pairs {
				entry := noun + " " + show(p.key.text)
				if cause := check(p.key.text); cause != "" {
					r.fault(p.key.Position, "%s: %s", entry, cause)
				}
				if p.value.kind == blank {
					r.fault(p.key.Position, "%s has no value", entry)
					continue
				}
				values[K(p.key.text)] = item.read(r, p.value, entry)
			}
			return values
		},
		write: func(values map[K]V) *node {
			n := &node{kind: mapping}
			for _, key := range slices.Sorted(maps.Keys(values)) {
				n.put(string(key), item.write(values[key]))
			}
			return n
		},
	}
}
