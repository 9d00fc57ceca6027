package config

import (
	"reflect"
	"strings"
	"time"

	"holdfast/routing"
)

const (
	// menuKeys is in the order in which a menu's default is chosen.
	menuKeys = "1234567890*#"

	defaultMenuTimeout = 5 * time.Second
	defaultMenuRetries = 2
	maxMenuRetries     = 10
	maxMenuDepth       = 8
)

// A place is where a destination stands, which decides what it may be.
type place struct {
	menu, back, callback bool
	// depth counts the menus above it.
	depth int
}

var (
	queueName = nameOf("queue")
	action    = oneOf([]routing.PhoneAction{routing.LogIn, routing.Pause, routing.LogOut, routing.StandBy}, nil)
)

// only is a key that some places refuse, and with a better message than an unknown key gets.
func only(allowed bool, where string, f field) field {
	if !allowed {
		f.read = func(r *reader, n *node) { r.fault(n.Position, "%s is only for %s", f.key, where) }
	}
	return f
}

func destinationFields(to *routing.Destination, at place) []field {
	return []field{
		optional("queue", &to.Queue, queueName),
		only(at.menu, "a number or another menu", optional("menu", &to.Menu, menuBelow(at.depth))),
		only(at.back, "an option of a menu within a menu", optional("back", &to.Back, boolean)),
		optional("transfer", &to.Transfer, checked(filled(checkTransfer))),
		only(at.callback, "a queue's keys", optional("callback", &to.Callback, boolean)),
		optional("sound", &to.Sound, sound),
		optional("skills", &to.Skills, skills),
		optional("priority", &to.Priority, priority),
	}
}

func oneWay(o object, to *routing.Destination) {
	var ways []string
	for _, key := range o.given("queue", "menu", "back", "transfer", "callback") {
		if (key != "back" || to.Back) && (key != "callback" || to.Callback) {
			ways = append(ways, key)
		}
	}
	if len(ways) > 1 {
		o.fault(o.Position, "%s has both %q and %q; give it one", o.what, ways[0], ways[1])
	}
}

// destination is a queue's name, or a mapping.
func destination(at place) form[routing.Destination] {
	long := record("a destination", routing.Destination{}, func(to *routing.Destination) []field { return destinationFields(to, at) }, oneWay)
	return form[routing.Destination]{
		read: func(r *reader, n *node, what string) routing.Destination {
			switch n.kind {
			case scalar:
				return routing.Destination{Queue: queueName.read(r, n, what)}
			case mapping:
				return long.read(r, n, what)
			}
			r.fault(n.Position, "%s must be a queue's name, or a mapping such as {transfer: 9000}", what)
			return routing.Destination{}
		},
		write: func(to routing.Destination) *node {
			n := long.write(to)
			if len(n.pairs) == 1 && to.Queue != "" {
				return n.pairs[0].value
			}
			return n
		},
	}
}

func keypad(noun string, to form[routing.Destination]) form[map[string]routing.Destination] {
	return mapOf[string](noun, func(key string) string {
		if len(key) != 1 || !strings.Contains(menuKeys, key) {
			return `it must be one of 0 to 9, "*" and "#"`
		}
		return ""
	}, to, maxKeys)
}

var number = record("a number", routing.Number{}, func(n *routing.Number) []field {
	fields := append([]field{identity("number", "number", &n.Number, checked(checkNumber))}, destinationFields(&n.Destination, place{menu: true})...)
	return append(fields, optional("action", &n.Action, action))
}, unique, func(o object, n *routing.Number) {
	oneWay(o, &n.Destination)
	switch others := o.given("queue", "menu", "transfer", "sound", "skills", "priority"); {
	case o.fields["action"] != nil && len(others) > 0:
		o.fault(o.Position, "number %s is an agent's action, so it takes no %s", show(n.Number), others[0])
	case len(o.given("queue", "menu", "transfer", "action", "back", "callback")) == 0 && n.Sound == "" && !o.misspelt:
		o.fault(o.Position, "number %s leads nowhere; give it a queue, a menu, a transfer, a sound or an action", show(n.Number))
	}
})

// firstOption is where a menu with no default sends a caller who never chooses.
func firstOption(m *routing.Menu) (key string, found bool) {
	for _, c := range menuKeys {
		if to, offered := m.Options[string(c)]; offered && !to.Back {
			return string(c), true
		}
	}
	return "", false
}

// menuBelow is a menu that has this many above it.
func menuBelow(depth int) form[*routing.Menu] {
	fields := func(m *routing.Menu) []field {
		fallback := optional("default", &m.Default, destination(place{menu: true, depth: depth + 1}))
		fallback.empty = func() bool {
			key, found := firstOption(m)
			return found && reflect.DeepEqual(m.Options[key], m.Default)
		}
		return []field{
			required("prompt", &m.Prompt, checked(filled(checkSound))),
			required("options", &m.Options, keypad("menu key", destination(place{menu: true, back: depth > 0, depth: depth + 1}))),
			defaulted("timeout", &m.Timeout, duration(100*time.Millisecond, time.Minute)),
			defaulted("retries", &m.Retries, integer(0, maxMenuRetries)),
			fallback,
		}
	}
	return form[*routing.Menu]{
		write: func(m *routing.Menu) *node { return describe(fields(m)) },
		read: func(r *reader, n *node, _ string) *routing.Menu {
			if depth == maxMenuDepth {
				r.fault(n.Position, "menus nest at most %d deep", maxMenuDepth)
				return nil
			}
			m, copiedBefore := &routing.Menu{Timeout: defaultMenuTimeout, Retries: defaultMenuRetries}, r.copied
			o := r.fill(n, "a menu", fields(m))
			options := o.fields["options"]
			switch key, found := firstOption(m); {
			case options != nil && options.kind == mapping && len(options.pairs) == 0:
				r.fault(options.Position, "the menu leads nowhere: it has no options")
			case o.fields["default"] != nil:
			case found:
				// The copy is stored in full, so nested menus could double at each level.
				if m.Default = m.Options[key]; m.Default.Menu != nil {
					r.copied += options.size + r.copied - copiedBefore
				}
				if r.copied > MaxSize {
					r.fault(n.Position, "nested menus are too large to be each other's defaults; give this one a default")
					m.Default, r.copied = routing.Destination{}, 0
				}
			case len(m.Options) > 0 && r.report.clean():
				r.fault(n.Position, `a menu that only goes back needs "default"`)
			}
			return m
		},
	}
}
