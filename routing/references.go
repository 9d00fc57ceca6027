package routing

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A ConfigFault is something that one part of a configuration asks of the rest, and does not get.
type ConfigFault struct {
	// Kind is "queue", "number", "gateway", "department" or "plugin".
	Kind, Name, Problem string
}

func (f *ConfigFault) Error() string { return fmt.Sprintf("%s %q: %s", f.Kind, f.Name, f.Problem) }

// Faults lists the names that lead nowhere, and the loops that could pass a caller round for ever.
func (c *Config) Faults() (faults []*ConfigFault) {
	queues, hours := byName(c.Queues, func(q Queue) string { return q.Name }), byName(c.Hours, func(h Hours) string { return h.Name })
	numbers := byName(c.Numbers, func(n Number) string { return n.Number })
	var check func(kind, name string, to Destination)
	check = func(kind, name string, to Destination) {
		if _, exists := queues[to.Queue]; to.Queue != "" && !exists {
			faults = append(faults, &ConfigFault{kind, name, fmt.Sprintf("there is no queue %q", to.Queue)})
		}
		if to.Callback && c.Site.Callback == nil {
			faults = append(faults, &ConfigFault{kind, name, "it offers a callback, but the site has no callback settings"})
		}
		if to.Menu != nil {
			for _, option := range append(inOrder(to.Menu.Options), to.Menu.Default) {
				check(kind, name, option)
			}
		}
	}
	for _, n := range c.Numbers {
		check("number", n.Number, n.Destination)
		if returnsTo(n, numbers) {
			faults = append(faults, &ConfigFault{"number", n.Number, "its callers could go round for ever: its transfers lead back to it"})
		}
	}
	for _, q := range c.Queues {
		for _, to := range append(q.diversions(), inOrder(q.Keys)...) {
			check("queue", q.Name, to)
		}
		if _, exists := hours[q.Hours]; q.Hours != "" && !exists {
			faults = append(faults, &ConfigFault{"queue", q.Name, fmt.Sprintf("there are no hours %q", q.Hours)})
		}
	}
	for _, g := range c.Gateways {
		check("gateway", g.Name, Destination{Queue: g.Queue})
	}
	for _, d := range c.Departments {
		check("department", d.Name, Destination{Queue: d.Queue})
	}
	for _, p := range c.Plugins {
		for _, queue := range p.Queues {
			check("plugin", p.Name, Destination{Queue: queue})
		}
	}
	return append(faults, c.loops(queues, numbers)...)
}

func inOrder(destinations map[string]Destination) (ordered []Destination) {
	for _, key := range slices.Sorted(maps.Keys(destinations)) {
		ordered = append(ordered, destinations[key])
	}
	return ordered
}

// diversions lists where the queue may send a caller who has not asked to go.
func (q *Queue) diversions() []Destination {
	all := []Destination{q.Closed}
	for _, o := range q.Overflow {
		all = append(all, o.To)
	}
	for _, class := range slices.Sorted(maps.Keys(q.Classes)) {
		if to, diverted := q.Diverts(class); diverted {
			all = append(all, to)
		}
	}
	return all
}

// silently returns where the destination's menus leave a caller who presses nothing.
func (d Destination) silently() Destination {
	for d.Menu != nil {
		d = d.Menu.Default
	}
	return d
}

// returnsTo reports whether transfers alone bring a number's callers back to it.
// One that names a dialplan is how a number hands its callers to the site's own extension.
func returnsTo(start Number, numbers map[string]Number) bool {
	n := start
	for range len(numbers) {
		var ours bool
		if n, ours = numbers[n.silently().Transfer]; !ours || n.Number == start.Number {
			return ours
		}
	}
	return false
}

// loops follows diversions from queue to queue, also through a transfer to one of the tenant's own numbers.
func (c *Config) loops(queues map[string]Queue, numbers map[string]Number) (faults []*ConfigFault) {
	// leadsTo returns the queue that a silent caller reaches, if any.
	leadsTo := func(to Destination) string {
		for range len(numbers) + 1 {
			to = to.silently()
			extension, _, _ := strings.Cut(to.Transfer, " ")
			if to.Transfer == "" {
				return to.Queue
			}
			to = numbers[extension].Destination
		}
		return ""
	}
	done, onPath := map[string]bool{}, map[string]int{}
	var path []string
	var visit func(name string)
	visit = func(name string) {
		q, exists := queues[name]
		if i := onPath[name]; i > 0 {
			loop := strings.Join(append(slices.Clone(path[i-1:]), name), " → ")
			faults = append(faults, &ConfigFault{"queue", name, "its callers could go round for ever: " + loop})
			return
		}
		if !exists || done[name] {
			return
		}
		path = append(path, name)
		onPath[name], done[name] = len(path), true
		for _, to := range append(q.diversions(), Destination{Transfer: q.MaxWaitTransfer}) {
			visit(leadsTo(to))
		}
		path, onPath[name] = path[:len(path)-1], 0
	}
	for _, q := range c.Queues {
		visit(q.Name)
	}
	return faults
}
