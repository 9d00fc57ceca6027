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
	queueNames = []string{"q1", "q2", "q3"}
	agentIDs   = []string{"a1", "a2", "a3", "a4"}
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
	return profile(id, drawSkills(t, 3, 2, 1, 0))
}

func drawConfig(t *rapid.T) (config routing.Config) {
	for _, name := range queueNames {
		if oneOf(t, name, true, true, true, false) {
			q := queue(name, drawSkills(t, 0, 0, 1, 2, 3))
			q.WrapUp, q.RetryDelay = oneOf(t, "wrap-up", 0, 5*time.Second), oneOf(t, "retry", 0, 2*time.Second)
			config.Queues = append(config.Queues, q)
		}
	}
	for _, id := range agentIDs[:rapid.IntRange(1, len(agentIDs)).Draw(t, "agents")] {
		config.Agents = append(config.Agents, drawProfile(t, id))
	}
	return config
}

func (w *world) dispatch() {
	limit := oneOf(w.t, "limit", 64, 1, 2)
	w.expire(limit)
	c := w.floor.Dispatch(w.now, limit, w.newID)
	require.Equal(w.t, referenceMatches(w.records, limit), matchesIn(c))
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

func (w *world) configure() {
	w.do(func(c *routing.Change) {
		_, applied := c.Configure(drawConfig(w.t), w.chance(50, "force"))
		require.True(w.t, applied || c.Empty(), "a conflict applies nothing")
	})
}

func (w *world) releaseAgent() {
	id := oneOf(w.t, "agent", agentIDs...)
	w.overrule(func(c *routing.Change) { _ = c.ReleaseAgent(id) })
	if a := w.floor.Agent(id); a != nil {
		require.Equal(w.t, routing.Idle, a.Activity)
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
		if ct := c.Contacts[r.Key]; ct == nil || ct.Visit != r.Visit || !live(r) {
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
	return []any{a.Profile, a.State, a.Reason}
}
