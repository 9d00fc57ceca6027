package config

import (
	"errors"
	"fmt"
	"slices"

	"holdfast/analytics/rules"
	"holdfast/routing"
)

// Why a part cannot be read or changed.
var (
	ErrNoItem    = errors.New("the configuration has nothing of that name")
	ErrFull      = errors.New("the configuration is full")
	ErrLastQueue = errors.New("a configuration needs at least one queue")
)

// An Edit changes a configuration. It replaces whatever it changes, so the original may be shared.
type Edit func(*routing.Config) error

// A Part is a section of the file whose items can be read and written alone, in the file's syntax.
type Part struct {
	// Section is its key in the file.
	Section string
	// Get returns an item as JSON.
	Get func(c *routing.Config, name string) ([]byte, error)
	// Put parses an item, which need not repeat its name. Its error is an [*Error].
	Put func(name string, text []byte) (Edit, error)
	// Remove is nil for the site and for analytics, each of which is one item with no name.
	Remove func(name string) Edit
}

// Parts lists all that a configuration has, but for its agents.
func Parts() []Part {
	return []Part{
		listPart("queues", "name", queue, 1, MaxQueues, func(c *routing.Config) *[]routing.Queue { return &c.Queues }, func(q routing.Queue) string { return q.Name }),
		listPart("numbers", "number", number, 0, MaxNumbers, func(c *routing.Config) *[]routing.Number { return &c.Numbers }, func(n routing.Number) string { return n.Number }),
		listPart("hours", "name", hours, 0, MaxHours, func(c *routing.Config) *[]routing.Hours { return &c.Hours }, func(h routing.Hours) string { return h.Name }),
		listPart("classes", "name", class, 0, MaxClasses, func(c *routing.Config) *[]routing.Class { return &c.Classes }, func(c routing.Class) string { return c.Name }),
		listPart("rules", "name", analyticsRule, 0, rules.MaxRules, func(c *routing.Config) *[]routing.Rule { return &c.Analytics.Rules }, func(r routing.Rule) string { return r.Name }),
		wholePart("site", site, func(c *routing.Config) *routing.Site { return &c.Site }),
		wholePart("analytics", analytics, func(c *routing.Config) *routing.Analytics { return &c.Analytics }),
	}
}

func wholePart[V any](section string, f form[V], in func(*routing.Config) *V) Part {
	return Part{
		Section: section,
		Get:     func(c *routing.Config, _ string) ([]byte, error) { return f.write(*in(c)).json(), nil },
		Put: func(_ string, text []byte) (Edit, error) {
			next, err := parse("body", text, func(r *reader, root *node) V { return f.read(r, root, "") })
			return func(c *routing.Config) error { *in(c) = next; return nil }, err
		},
	}
}

func listPart[V any](section, key string, f form[V], least, most int, in func(*routing.Config) *[]V, nameOf func(V) string) Part {
	find := func(c *routing.Config, name string) int {
		return slices.IndexFunc(*in(c), func(item V) bool { return nameOf(item) == name })
	}
	return Part{
		Section: section,
		Get: func(c *routing.Config, name string) ([]byte, error) {
			if i := find(c, name); i >= 0 {
				return f.write((*in(c))[i]).json(), nil
			}
			return nil, ErrNoItem
		},
		Put: func(name string, text []byte) (Edit, error) {
			item, err := parse("body", text, func(r *reader, root *node) V { return f.read(r, r.named(root, key, name), "") })
			return func(c *routing.Config) error {
				items := slices.Clone(*in(c))
				if i := find(c, name); i >= 0 {
					items[i] = item
				} else if items = append(items, item); len(items) > most {
					return fmt.Errorf("%w: there are %d %s already", ErrFull, most, section)
				}
				*in(c) = items
				return nil
			}, err
		},
		Remove: func(name string) Edit {
			return func(c *routing.Config) error {
				switch i := find(c, name); {
				case i < 0:
					return ErrNoItem
				case len(*in(c)) == least:
					return ErrLastQueue
				default:
					*in(c) = slices.Delete(slices.Clone(*in(c)), i, i+1)
					return nil
				}
			}
		},
	}
}

// named gives an item the name that came with it, and refuses any other.
func (r *reader) named(item *node, key, name string) *node {
	for _, p := range item.pairs {
		if p.key.text == key && p.value.kind == scalar && p.value.text != name {
			r.fault(p.value.Position, "%s %s is not the path's, %s", key, show(p.value.text), show(name))
		}
	}
	given := func(text string) *node { return &node{Position: item.Position, kind: scalar, text: text} }
	item.pairs = append(item.pairs, pair{key: given(key), value: given(name), merged: true})
	return item
}
