package bench

import (
	"time"

	"holdfast/routing"
)

// round is how many agents are freed between dispatches: one commit's worth.
const round = 64

// A matcher is a floor on which every agent is busy, with ten contacts waiting for each.
type matcher struct {
	floor *routing.Floor
	now   time.Time
	draws draws
	// talking holds the keys of the assigned contacts, oldest first.
	talking []string
	ids     []string
}

// newMatcher fills a floor, and keeps it busy.
func newMatcher(crowd crowd) *matcher {
	m := &matcher{floor: routing.NewFloor(), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), draws: newDraws()}
	queues := crowd.queues()
	m.change(func(c *routing.Change) { c.Configure(routing.Config{Queues: queues}, true) })
	for i := range crowd.agents {
		m.change(func(c *routing.Change) {
			p := m.draws.profile(i, queues)
			c.PutAgent(p)
			_ = c.SetState(p.ID, routing.Ready, "") // The agent has just been added.
		})
	}
	for i := range (waitingPerAgent + 1) * crowd.agents {
		r := m.draws.report(queues[m.draws.IntN(len(queues))].Name, m.now)
		if crowd.unmatchable && i < waitingPerAgent*crowd.agents/2 {
			r.Skills = routing.Skills{r.Queue: topLevel + 1}
		}
		m.change(func(c *routing.Change) { c.Observe(r) })
	}
	for {
		m.mint()
		c := m.decide()
		if m.floor.Apply(c.Records); m.note(c) == 0 {
			return m
		}
	}
}

func (m *matcher) change(do func(*routing.Change)) {
	m.now = m.now.Add(time.Millisecond)
	c := m.floor.Begin(m.now)
	do(c)
	m.floor.Apply(c.Records)
}

// mint makes the next round's offer ids, which a worker's matcher is given too.
func (m *matcher) mint() {
	for len(m.ids) < round {
		m.ids = append(m.ids, m.draws.id())
	}
}

// turn ends a round of the oldest conversations, and lets a new contact join for each.
func (m *matcher) turn() {
	for _, key := range m.talking[:round] {
		ct := m.floor.Contact(key)
		r := ct.Report()
		r.Round, r.Outcome, r.EndedAt = ct.Round, routing.Completed, m.now
		r.Legs = []routing.Leg{{Offer: ct.Offers[0], Ring: routing.Answered, At: ct.Offers[0].At}}
		m.change(func(c *routing.Change) {
			c.Observe(r)
			c.Observe(m.draws.report(ct.Queue, m.now))
		})
	}
	m.talking = m.talking[round:]
	m.floor.Apply(m.floor.Expire(m.now, 2*round).Records)
	m.mint()
}

// decide dispatches a round.
func (m *matcher) decide() *routing.Change {
	return m.floor.Dispatch(m.now, round, func() (id string) {
		id, m.ids = m.ids[len(m.ids)-1], m.ids[:len(m.ids)-1]
		return id
	})
}

// note remembers a round's conversations, and counts them.
func (m *matcher) note(c *routing.Change) int {
	for _, e := range c.Events {
		if e.Type == routing.ContactOffered {
			m.talking = append(m.talking, e.Subject)
		}
	}
	return len(c.Contacts)
}
