package history

import (
	"cmp"
	"maps"
	"slices"

	"holdfast/analytics/database"
	"holdfast/routing"
)

// An agentStep is what an agent was doing from one event until their next.
type agentStep struct {
	// Steps are in the order of sequence. An event can be dated before the one that it follows, as when
	// a caller hangs up just before they are offered, so since is the latest at so far.
	sequence, at, since int64
	state               routing.State
	reason              string
	activity            routing.Activity
}

const stepColumns = "sequence, at, since, state, reason, activity"

func (s *agentStep) fields() []any {
	return []any{&s.sequence, &s.at, &s.since, &s.state, &s.reason, &s.activity}
}

func (s agentStep) row(tenant, agent string) []any {
	return []any{tenant, agent, s.sequence, s.at, s.since, string(s.state), s.reason, string(s.activity)}
}

func bySequence(a, b agentStep) int { return cmp.Compare(a.sequence, b.sequence) }

// recordAgents puts new steps among each agent's stored ones, and counts the stretches that change.
func (w *writer) recordAgents(news map[string][]agentStep) error {
	var agent string
	var s agentStep
	agents, last := slices.Sorted(maps.Keys(news)), map[string][]agentStep{}
	err := w.EachIn(append(s.fields(), &agent), func() { last[agent] = []agentStep{s} },
		"SELECT "+stepColumns+", agent FROM agents WHERE tenant = ? AND agent IN", agents, w.tenant)
	if err != nil {
		return err
	}
	var stepRows, lastRows [][]any
	for _, agent := range agents {
		fresh, stored := news[agent], last[agent]
		slices.SortStableFunc(fresh, bySequence)
		if len(stored) > 0 && fresh[0].sequence <= stored[0].sequence {
			if fresh, stored, err = w.overlap(agent, fresh); err != nil {
				return err
			}
		}
		if len(fresh) == 0 {
			continue
		}
		steps := slices.Concat(stored, fresh)
		slices.SortStableFunc(steps, bySequence)
		steps = slices.CompactFunc(steps, func(a, b agentStep) bool { return a.sequence == b.sequence })
		var since int64
		for i := range steps {
			if since = max(since, steps[i].at, steps[i].since); steps[i].since != since {
				steps[i].since = since
				stepRows = append(stepRows, steps[i].row(w.tenant, agent))
			}
		}
		lastRows = append(lastRows, steps[len(steps)-1].row(w.tenant, agent))
		w.ledger.countSteps(agent, stored, -1)
		w.ledger.countSteps(agent, steps, 1)
	}
	if err := w.postLongStretches(); err != nil {
		return err
	}
	if err := w.Insert("agent_steps (tenant, agent, "+stepColumns+")", stepRows, database.Replacing("tenant, agent, sequence", "since")); err != nil {
		return err
	}
	return w.Insert("agents (tenant, agent, "+stepColumns+")", lastRows, database.Replacing("tenant, agent", "sequence", "at", "since", "state", "reason", "activity"))
}

// overlap drops the steps that are stored already, and loads the stored ones from just before the first that is left.
func (w *writer) overlap(agent string, steps []agentStep) (fresh, stored []agentStep, err error) {
	var s agentStep
	known := map[int64]bool{}
	err = w.Each([]any{&s.sequence}, func() { known[s.sequence] = true },
		"SELECT sequence FROM agent_steps WHERE tenant = ? AND agent = ? AND sequence BETWEEN ? AND ?", w.tenant, agent, steps[0].sequence, steps[len(steps)-1].sequence)
	if fresh = slices.DeleteFunc(steps, func(s agentStep) bool { return known[s.sequence] }); err != nil || len(fresh) == 0 {
		return nil, nil, err
	}
	err = w.Each(s.fields(), func() { stored = append(stored, s) },
		"SELECT "+stepColumns+` FROM agent_steps WHERE tenant = ? AND agent = ? AND sequence >=
			(SELECT coalesce(max(sequence), 0) FROM agent_steps WHERE tenant = ? AND agent = ? AND sequence < ?) ORDER BY sequence`,
		w.tenant, agent, w.tenant, agent, fresh[0].sequence)
	return fresh, stored, err
}
