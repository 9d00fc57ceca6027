package history

import (
	"holdfast/analytics/database"
	"holdfast/routing"
)

// A stretch is a time in which nothing about an agent changed.
type stretch struct {
	agent        string
	since, until int64
	state        routing.State
	reason       string
	activity     routing.Activity
}

// counters returns the clocks that run during the stretch.
func (s stretch) counters() (running []counter) {
	switch s.state {
	case routing.Ready:
		running = append(running, counter{readyTime, ""})
	case routing.Paused:
		running = append(running, counter{pausedTime, s.reason})
	}
	if s.state == routing.Ready || s.activity != routing.Idle {
		running = append(running, counter{activityTime, string(s.activity)})
	}
	return running
}

// countSteps adds the stretches between an agent's steps, cut at each quarter's edge. A long one is
// kept whole, or logging out those who were left paused for a month would write millions of rows.
func (l *ledger) countSteps(agent string, steps []agentStep, sign int64) {
	for i := 1; i < len(steps); i++ {
		from := steps[i-1]
		s := stretch{agent, from.since, steps[i].since, from.state, from.reason, from.activity}
		counters := s.counters()
		if len(counters) == 0 || s.until <= l.horizon {
			continue
		}
		if s.until-s.since > block {
			l.long[s] += sign
			continue
		}
		for at := s.since; at < s.until; at += quarter - at%quarter {
			length := min(s.until-at, quarter-at%quarter)
			for _, c := range counters {
				l.add(byAgent, agent+apart, at, c, sign*length)
				l.add(allAgents, "", at, c, sign*length)
			}
		}
	}
}

func (w *writer) postLongStretches() error {
	var rows [][]any
	for s, change := range w.ledger.long {
		if change > 0 {
			rows = append(rows, []any{w.tenant, s.until, s.agent, s.since, string(s.state), s.reason, string(s.activity)})
		} else if change < 0 {
			if err := w.Exec("DELETE FROM long_stretches WHERE tenant = ? AND until = ? AND agent = ?", w.tenant, s.until, s.agent); err != nil {
				return err
			}
		}
	}
	return w.Insert("long_stretches (tenant, until, agent, since, state, reason, activity)", rows, database.Replacing("tenant, until, agent", "since", "state", "reason", "activity"))
}

// wholeStretches passes on the time that the totals lack, cut at the intervals' edges: the long stretches, and each agent's open one.
func (t *tx) wholeStretches(tenant string, edges []int64, c Coverage, use func(interval int, agent string, running counter, length int64)) error {
	var s stretch
	from, to := edges[0], edges[len(edges)-1]
	return t.Each([]any{&s.agent, &s.since, &s.until, &s.state, &s.reason, &s.activity}, func() {
		if s.until == 0 {
			s.until = c.known
		}
		counters, since := s.counters(), max(s.since, c.horizon)
		for i := max(0, intervalOf(edges, since)); i < len(edges)-1 && max(since, edges[i]) < min(s.until, edges[i+1]); i++ {
			for _, running := range counters {
				use(i, s.agent, running, min(s.until, edges[i+1])-max(since, edges[i]))
			}
		}
	}, `SELECT agent, since, until, state, reason, activity FROM long_stretches WHERE tenant = ? AND until > ? AND since < ?
		UNION ALL SELECT agent, since, 0, state, reason, activity FROM agents WHERE tenant = ? AND since < ?`, tenant, from, to, tenant, to)
}
