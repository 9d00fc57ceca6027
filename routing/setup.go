package routing

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// historyLimit is how many earlier configurations are recognised as old.
const historyLimit = 200

// A Setup is the configuration that was applied last. Its Agents are as that
// file had them, which is how an edit made since then is told from a change to the file.
type Setup struct {
	Config
	AppliedAt time.Time `json:"applied_at"`
	// History holds the digests of the configurations applied so far, this one last.
	History []string `json:"history"`
}

// Replaced reports whether the configuration was applied once, and another has been since.
func (s *Setup) Replaced(config Config) bool {
	return s != nil && slices.Contains(s.History, config.digest()) && s.digest() != config.digest()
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
	Kind   string `json:"kind" enum:"queue,number,agent"`
	Name   string `json:"name"`
}

// Conflict is the action of an agent who was changed both in the file and through the API.
const Conflict = "conflict"

// Configure applies a configuration, and says what that changes. An agent whom
// the file leaves as they were keeps any edit made through the API. With a
// conflict nothing is applied, unless force lets the file win. No live state changes.
func (c *Change) Configure(next Config, force bool) (differences []Difference, applied bool) {
	var last Setup
	if s := c.setup(); s != nil {
		last = *s
	}
	differences = slices.Concat(
		compare("queue", last.Queues, next.Queues, func(q Queue) string { return q.Name }),
		compare("number", last.Numbers, next.Numbers, func(n Number) string { return n.Number }),
	)
	profiles := byName(next.Agents, func(p Profile) string { return p.ID })
	agents := c.compareAgents(byName(last.Agents, func(p Profile) string { return p.ID }), profiles, force)
	differences = append(differences, agents...)
	if slices.ContainsFunc(agents, func(d Difference) bool { return d.Action == Conflict }) {
		return differences, false
	}
	for _, d := range agents {
		if p, kept := profiles[d.Name]; kept {
			c.PutAgent(p)
		} else {
			_ = c.RemoveAgent(d.Name) // compareAgents has seen the agent.
		}
	}
	if digest := next.digest(); last.History == nil || last.digest() != digest || len(differences) > 0 {
		history := append(slices.Clone(last.History[max(0, len(last.History)+1-historyLimit):]), digest)
		c.Setup = &Setup{Config: next, AppliedAt: c.now, History: history}
		c.Events = append(c.Events, Event{Type: ConfigApplied, Subject: "config", Time: c.now, Data: map[string]any{"digest": digest, "changes": len(differences)}})
	}
	return differences, true
}

func (c *Change) compareAgents(last, next map[string]Profile, force bool) (differences []Difference) {
	for _, id := range union(last, next) {
		var live Profile
		if a, known := c.agent(id); known && !a.Removed {
			live = a.Profile
		}
		action := actionFor(live.ID != "", next[id].ID != "")
		switch {
		case live.equal(next[id]), !force && last[id].equal(next[id]):
			continue
		case !force && !live.equal(last[id]):
			action = Conflict
		}
		differences = append(differences, Difference{action, "agent", id})
	}
	return differences
}

func compare[T any](kind string, before, after []T, name func(T) string) (differences []Difference) {
	last, next := byName(before, name), byName(after, name)
	for _, n := range union(last, next) {
		old, was := last[n]
		if item, is := next[n]; !bytes.Equal(canonical(old), canonical(item)) {
			differences = append(differences, Difference{actionFor(was, is), kind, n})
		}
	}
	return differences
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
		config.Queues, config.Numbers = s.Queues, s.Numbers
	}
	for a := range f.Agents() {
		config.Agents = append(config.Agents, a.Profile)
	}
	slices.SortFunc(config.Agents, func(a, b Profile) int { return strings.Compare(a.ID, b.ID) })
	return config
}

// Restore puts back what people had set on an earlier floor and a failover then
// lost: the configuration, and agents' profiles, states and removals. Calls are their nodes' to re-assert.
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
	// Both errors say only that the agent is gone.
	if old.Removed {
		_ = c.RemoveAgent(old.ID)
	} else {
		c.PutAgent(old.Profile)
		_ = c.SetState(old.ID, old.State, old.Reason)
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
