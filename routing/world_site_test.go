package routing_test

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

// What workers, supervisors, the clock and the store do.

var (
	queueNames  = []string{"q1", "q2", "q3"}
	agentIDs    = []string{"a1", "a2", "a3", "a4", "a5"}
	switchNames = []string{"s1", "s2"}
	// maxMisses stays the same for an agent, so that their misses are always below it while they are ready.
	maxMisses = map[string]*int{"a3": new(0), "a4": new(1)}
)

// drawSkills leaves each skill out, or gives it one of the levels.
func drawSkills(t *rapid.T, levels ...int) (skills routing.Skills) {
	for _, skill := range []string{"x", "y"} {
		if level := oneOf(t, skill, levels...); level > 0 {
			if skills == nil {
				skills = routing.Skills{}
			}
			skills[skill] = level
		}
	}
	return skills
}

func drawProfile(t *rapid.T, id string) routing.Profile {
	p := profile(id, drawSkills(t, 3, 2, 1, 0))
	p.MaxMisses = maxMisses[id]
	if oneOf(t, "placed", true, true, false) {
		p.Tiers = map[string]routing.Tier{}
		for _, name := range queueNames {
			p.Tiers[name] = routing.Tier{Level: oneOf(t, "level", 1, 1, 2, 3), Position: oneOf(t, "position", 1, 2, 3)}
		}
	}
	switch oneOf(t, "habit", "", "", "", "shifts", "on demand", "own delays") {
	case "shifts":
		p.Shifts = new(daily("UTC", 9*time.Hour, 9*time.Hour+oneOf(t, "shift", 30*time.Second, 4*time.Minute)))
	case "on demand":
		p.OnDemand = true
	case "own delays":
		p.WrapUp, p.RetryDelays = new(time.Second), map[routing.Ring]time.Duration{routing.Busy: 10 * time.Second}
	}
	return p
}

func drawQueue(t *rapid.T, name string) routing.Queue {
	q := queue(name, drawSkills(t, 0, 0, 1, 2, 3))
	q.WrapUp, q.RetryDelay = oneOf(t, "wrap-up", 0, 5*time.Second), oneOf(t, "retry", 0, 2*time.Second)
	q.Strategy, q.RingStep = rapid.SampledFrom(routing.Strategies).Draw(t, "strategy"), 3*time.Second
	q.Priority, q.CountMenuTime = oneOf(t, "priority", 0, 0, 7*time.Second), oneOf(t, "menu time", false, true)
	q.Tiers = routing.TierRules{
		Wait: oneOf(t, "tier wait", 0, 4*time.Second, 20*time.Second), Multiply: oneOf(t, "multiply", false, true),
		WaitWhenEmpty: oneOf(t, "wait when empty", false, true),
	}
	q.Widen = oneOf(t, "widen", nil, []routing.Widening{
		{After: 5 * time.Second, Skills: routing.Skills{"x": 1}}, {After: 15 * time.Second, Skills: routing.Skills{"x": 2, "y": 0}},
	})
	q.LastAgent, q.Resume = oneOf(t, "last agent", 0, 8*time.Second), oneOf(t, "resume", 0, time.Minute)
	q.Classes = oneOf(t, "classes", nil, map[string]routing.Destination{
		"vip": {Priority: 20 * time.Second, Skills: routing.Skills{"y": 2}}, routing.ReturningCustomer: {Priority: 3 * time.Second},
	})
	q.Record = oneOf(t, "record", "/calls/{leg}.wav", "")
	return q
}

func drawConfig(t *rapid.T) (config routing.Config) {
	for _, name := range queueNames {
		if oneOf(t, name, true, true, true, false) {
			config.Queues = append(config.Queues, drawQueue(t, name))
		}
	}
	config.Classes = []routing.Class{{Name: "vip", Numbers: []string{"+15550102"}}}
	config.Site.Callback = oneOf(t, "callbacks", callbackRules(), callbackRules(), callbackRules(), nil)
	for _, id := range agentIDs[:oneOf(t, "agents", 5, 4, 3, 2, 1)] {
		config.Agents = append(config.Agents, drawProfile(t, id))
	}
	return config
}

func (w *world) dispatch() {
	limit := oneOf(w.t, "limit", 64, 1, 2)
	w.expire(limit)
	c := w.floor.Dispatch(w.now, limit, w.newID)
	require.Equal(w.t, referenceMatches(w.records, w.now, limit, matchesIn(c)), matchesIn(c))
	for id := range c.Agents {
		w.checkPhoneFree(id)
	}
	w.commit(c)
}

func (w *world) passTime() {
	w.now = w.now.Add(oneOf(w.t, "time", time.Second, 2*time.Second, 5*time.Second, 30*time.Second, 3*time.Minute))
}

// draftInVain computes changes that lose their commit.
func (w *world) draftInVain() {
	w.floor.Expire(w.now.Add(time.Hour), 64)
	c := w.floor.Dispatch(w.now, 2, w.newID)
	for _, r := range w.owners {
		c.Observe(*r)
	}
	_ = c.ReleaseAgent(oneOf(w.t, "agent", agentIDs...))
	for _, key := range sortedKeys(w.records.Contacts) {
		_ = c.Consult(key, oneOf(w.t, "agent", agentIDs...), "", w.newID())
		_ = c.EndConsult(key, true)
	}
	c.Configure(drawConfig(w.t), true)
}

// editAgent does one thing to an agent, who may not exist.
func (w *world) editAgent() {
	id := oneOf(w.t, "agent", agentIDs...)
	w.do(func(c *routing.Change) {
		switch edit := oneOf(w.t, "edit", "add", "ready", "paused", "profile", "remove", "offline"); edit {
		case "add":
			c.PutAgent(drawProfile(w.t, id))
			require.NoError(w.t, c.SetState(id, routing.Ready, ""))
		case "profile":
			c.PutAgent(drawProfile(w.t, id))
		case "remove":
			require.Equal(w.t, w.floor.Agent(id) != nil, c.RemoveAgent(id) == nil)
		default:
			require.Equal(w.t, w.floor.Agent(id) != nil, c.SetState(id, routing.State(edit), "lunch") == nil)
		}
	})
}

// useLine opens or ends one of an agent's own lines.
func (w *world) useLine() {
	id, line := oneOf(w.t, "agent", agentIDs...), routing.Line{Switch: oneOf(w.t, "switch", switchNames...), Channel: "line"}
	w.do(func(c *routing.Change) {
		switch oneOf(w.t, "use", "end", "off-hook", "direct", "end") {
		case "off-hook":
			_ = c.GoOffHook(id, line) // The agent may not exist.
		case "direct":
			c.BeginDirect(id, line)
		default:
			c.EndLine(id, line)
		}
	})
}

func (w *world) setWrapUp() {
	id, left := oneOf(w.t, "agent", agentIDs...), oneOf(w.t, "left", 0, 10*time.Second)
	a := w.floor.Agent(id)
	w.do(func(c *routing.Change) {
		require.Equal(w.t, a != nil && a.Activity == routing.WrappingUp, c.SetWrapUp(id, left) == nil)
	})
}

func (w *world) someContact(fit func(*routing.Contact) bool) *routing.Contact {
	return w.floor.Contact(oneOf(w.t, "contact", only(sortedKeys(w.records.Contacts), func(key string) bool { return fit(w.floor.Contact(key)) })...))
}

func unanswered(ct *routing.Contact) bool {
	return ct.Phase == routing.Waiting || ct.Phase == routing.Ringing
}

func (w *world) prioritise() {
	key, priority := w.someContact(inLine).Key, oneOf(w.t, "priority", time.Hour, 0, -time.Hour)
	w.do(func(c *routing.Change) { require.NoError(w.t, c.Prioritise(key, priority)) })
}

func (w *world) strand() {
	ct := w.someContact(unanswered)
	w.do(func(c *routing.Change) { c.Strand(ct.Key, ct.Owner) })
}

func (w *world) configure() {
	w.do(func(c *routing.Change) {
		_, applied := c.Configure(drawConfig(w.t), w.chance(50, "force"))
		require.True(w.t, applied || c.Empty(), "a conflict applies nothing")
	})
}

func (w *world) releaseAgent() {
	id := oneOf(w.t, "agent", agentIDs...)
	w.overrule(func(c *routing.Change) { _ = c.ReleaseAgent(id) })
	a := w.floor.Agent(id)
	if a == nil {
		return
	}
	require.Equal(w.t, routing.Idle, a.Doing())
	for _, r := range slices.Clone(w.calls) { // The supervisor is right, even about an answer that the store has yet to hear of.
		if slices.ContainsFunc(legsUp(r), func(o routing.Offer) bool { return o.Agent == id }) {
			w.end(r)
		}
	}
}

func (w *world) lose() {
	key := oneOf(w.t, "contact", sortedKeys(w.records.Contacts)...)
	w.overrule(func(c *routing.Change) { _ = c.Lose(key, w.chance(50, "may go on")) })
}

// overrule ends contacts without their owners' word. Each call then ends, or rejoins at its rank.
func (w *world) overrule(fill func(*routing.Change)) {
	c := w.do(fill)
	for _, r := range slices.Clone(w.calls) {
		if ct := c.Contacts[r.Key]; ct == nil || ct.Phase != routing.Ended || ct.Visit != r.Visit || !live(r) {
			continue
		}
		if w.chance(50, "rejoins") {
			w.revisit(r.Call)
		} else {
			w.end(r)
		}
	}
}

// failOver loses the latest commits. Restoring and re-asserting race, and either may not happen.
func (w *world) failOver() {
	before, records := w.floor, w.records
	lost := min(oneOf(w.t, "lost", 8, 16, 4, 40, 2, 1, 1000), len(w.log)-w.durable)
	w.forked = w.forked || lost > 0
	w.replay(w.log[:len(w.log)-lost])
	restore := func(c *routing.Change) { c.Restore(before) }
	when := oneOf(w.t, "restore", "first", "last", "never")
	if when == "first" {
		w.do(restore)
		require.Equal(w.t, records.Setup, w.floor.Setup())
		for id, old := range records.Agents {
			require.Equal(w.t, choicesOf(before.Agent(id)), choicesOf(w.floor.Agent(id)), "restoring %+v", old)
		}
	}
	if !w.hasty {
		w.reassert()
	}
	if when == "last" {
		w.do(restore)
	}
}

func choicesOf(a *routing.Agent) []any {
	if a == nil {
		return nil
	}
	return []any{a.Profile, a.State, a.Reason, a.Standby}
}
