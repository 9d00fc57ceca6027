package routing

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// historyLimit is how many earlier configurations are recognised as old.
const historyLimit = 200

// A Setup is the configuration in force, without its agents, who have records of their own.
type Setup struct {
	Config
	// File is the configuration that was applied last, which is how an edit made since is told from a change to the file.
	File      Config    `json:"file"`
	AppliedAt time.Time `json:"applied_at"`
	// History holds the digests of the files applied so far, File's last.
	History []string `json:"history"`
	// Closures holds what supervisors have closed, by queue. No file sets or undoes them.
	Closures map[string]Closure `json:"closures,omitempty"`
}

// Replaced reports whether the configuration was applied once, and another has been since.
func (s *Setup) Replaced(config Config) bool {
	digest := config.digest()
	return s != nil && slices.Contains(s.History, digest) && s.History[len(s.History)-1] != digest
}

func (c Config) digest() string {
	sum := sha256.Sum256(canonical(c))
	return hex.EncodeToString(sum[:12])
}

func canonical(v any) []byte {
	text, _ := json.Marshal(v) // A configuration holds only strings and integers.
	return text
}

// A Difference is one thing that applying a configuration does, or cannot do.
type Difference struct {
	Action string `json:"action" enum:"add,change,remove,conflict"`
	Kind   string `json:"kind" enum:"queue,number,hours,class,site,agent,gateway,department,plugin,analytics,rule"`
	Name   string `json:"name"`
}

// Conflict is the action of something that was changed both in the file and
// through the API, or that the two together would leave wrong.
const Conflict = "conflict"

// Configure applies a file, and says what that changes. Whatever the file leaves
// as it was keeps any edit made through the API. With a conflict nothing is
// applied, unless force lets the file win. No live state changes.
func (c *Change) Configure(file Config, force bool) (differences []Difference, applied bool) {
	var last Setup
	if s := c.setup(); s != nil {
		last = *s
	}
	digest := file.digest()
	file.Gateways, file.Plugins = revealed(file.Gateways, &last.Config), revealedPlugins(file.Plugins, &last.Config)
	m, id := &merger{force: force}, func(p Profile) string { return p.ID }
	var agents []Profile
	for _, name := range union(byName(last.File.Agents, id), byName(file.Agents, id)) {
		if a, err := c.present(name); err == nil {
			agents = append(agents, a.Profile)
		}
	}
	next := Config{
		Queues:  merge(m, "queue", last.File.Queues, last.Queues, file.Queues, func(q Queue) string { return q.Name }),
		Numbers: merge(m, "number", last.File.Numbers, last.Numbers, file.Numbers, func(n Number) string { return n.Number }),
		Hours:   merge(m, "hours", last.File.Hours, last.Hours, file.Hours, func(h Hours) string { return h.Name }),
		Classes: merge(m, "class", last.File.Classes, last.Classes, file.Classes, func(c Class) string { return c.Name }),
		Site:    merge(m, "site", []Site{last.File.Site}, []Site{last.Site}, []Site{file.Site}, func(Site) string { return "site" })[0],
	}
	next.Gateways = merge(m, "gateway", last.File.Gateways, last.Gateways, file.Gateways, func(g Gateway) string { return g.Name })
	next.Departments = merge(m, "department", last.File.Departments, last.Departments, file.Departments, func(d Department) string { return d.Name })
	next.Plugins = merge(m, "plugin", last.File.Plugins, last.Plugins, file.Plugins, func(p Plugin) string { return p.Name })
	next.Analytics = mergeAnalytics(m, last.File.Analytics, last.Analytics, file.Analytics)
	profiles := byName(merge(m, "agent", last.File.Agents, agents, file.Agents, id), id)
	for _, fault := range next.Faults() {
		m.differences = append(m.differences, Difference{Conflict, fault.Kind, fault.Name})
	}
	if slices.ContainsFunc(m.differences, func(d Difference) bool { return d.Action == Conflict }) {
		return m.differences, false
	}
	for _, d := range m.differences {
		if p, kept := profiles[d.Name]; d.Kind == "agent" && kept {
			c.PutAgent(p)
		} else if d.Kind == "agent" {
			_ = c.RemoveAgent(d.Name) // merge has seen the agent.
		}
	}
	if len(last.History) == 0 || last.History[len(last.History)-1] != digest || len(m.differences) > 0 {
		history := append(slices.Clone(last.History[max(0, len(last.History)+1-historyLimit):]), digest)
		c.install(Setup{Config: next, File: file, History: history}, digest, len(m.differences))
	}
	return m.differences, true
}

// Edit replaces all but the agents of the configuration in force, as an edit made through the API.
func (c *Change) Edit(next Config) error {
	if faults := next.Faults(); len(faults) > 0 {
		return faults[0]
	}
	var setup Setup
	if s := c.setup(); s != nil {
		setup = *s
	}
	if next.Agents = nil; next.digest() != setup.digest() {
		setup.Config = next
		c.install(setup, next.digest(), 1)
	}
	return nil
}

func (c *Change) install(s Setup, digest string, changes int) {
	s.inherit(c.setup(), c.now)
	s.AppliedAt, c.Setup = c.now, &s
	c.Events = append(c.Events, Event{Type: ConfigApplied, Subject: "config", Time: c.now, Data: map[string]any{"digest": digest, "changes": changes}})
}

type merger struct {
	force       bool
	differences []Difference
}

// merge compares items three ways: as the last file had them, as they are, and as the
// new file has them. It returns the result in the file's order, with the API's own additions after.
func merge[T any](m *merger, kind string, lastItems, liveItems, fileItems []T, name func(T) string) (merged []T) {
	last, live, file := byName(lastItems, name), byName(liveItems, name), byName(fileItems, name)
	same := func(a, b map[string]T, n string) bool {
		x, inA := a[n]
		y, inB := b[n]
		return inA == inB && bytes.Equal(canonical(x), canonical(y))
	}
	for _, n := range union(last, file) {
		_, was := live[n]
		item, is := file[n]
		action := actionFor(was, is)
		switch {
		case same(live, file, n), !m.force && same(last, file, n):
			continue
		case !m.force && !same(live, last, n):
			action = Conflict
		case is:
			live[n] = item
		default:
			delete(live, n)
		}
		m.differences = append(m.differences, Difference{action, kind, n})
	}
	for _, item := range slices.Concat(fileItems, liveItems) {
		if kept, found := live[name(item)]; found {
			merged = append(merged, kept)
			delete(live, name(item))
		}
	}
	return merged
}

func actionFor(was, is bool) string {
	switch {
	case !was:
		return "add"
	case !is:
		return "remove"
	}
	return "change"
}

func byName[T any](items []T, name func(T) string) map[string]T {
	named := make(map[string]T, len(items))
	for _, item := range items {
		named[name(item)] = item
	}
	return named
}

func union[T any](a, b map[string]T) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.Sorted(maps.Keys(all))
}

// Live returns the configuration in force, with the agents as they are now.
func (f *Floor) Live() Config {
	var config Config
	if s := f.Setup(); s != nil {
		config = s.Config
	}
	for a := range f.Agents() {
		config.Agents = append(config.Agents, a.Profile)
	}
	slices.SortFunc(config.Agents, func(a, b Profile) int { return strings.Compare(a.ID, b.ID) })
	return config
}

// Restore puts back what people had set on an earlier floor and a failover then
// lost: the configuration, and agents' profiles, states, desks, open lines and removals. Calls are their nodes' to re-assert.
func (c *Change) Restore(before *Floor) {
	if old, now := before.Setup(), c.setup(); old != nil && (now == nil || old.AppliedAt.After(now.AppliedAt)) {
		c.Setup = old
	}
	for _, id := range slices.Sorted(maps.Keys(before.records.Agents)) {
		old := before.records.Agents[id]
		if a, known := c.agent(id); !known || old.EditedAt.After(a.EditedAt) {
			c.restoreAgent(old)
		}
	}
}

func (c *Change) restoreAgent(old *Agent) {
	// Their chats are left to Reinstate, which knows what became of them.
	if a, err := c.present(old.ID); old.Removed && err == nil {
		c.remove(a)
	} else if !old.Removed {
		c.PutAgent(old.Profile)
		if a, _ := c.agent(old.ID); !reflect.DeepEqual(a.Standby, old.Standby) {
			a.Standby = old.Standby
			c.saveAgent(a, AgentLinesChanged, c.now)
		}
		a, _ = c.agent(old.ID)
		if a.State != old.State || a.Reason != old.Reason {
			c.setState(a, old.State, old.Reason)
		}
		if a, _ = c.agent(old.ID); a.Chats.Off != old.Chats.Off {
			a.Chats.Off, a.Chats.Misses = old.Chats.Off, old.Chats.Misses
			c.saveChats(a, a.Doing())
		}
	}
	// The edit keeps its own time, so that the latest wins whichever node restores first.
	a, known := c.agent(old.ID)
	if !known {
		a = Agent{Profile: old.Profile, State: Offline, Activity: Idle, Removed: true, Until: c.now.Add(tombstoneLife)}
	}
	a.EditedAt = old.EditedAt
	c.Agents[a.ID] = &a
	c.rebook(a.ID)
}
