package importer

import (
	"maps"
	"slices"
	"time"

	"holdfast/routing"
)

// A seat is a tier that has both its queue and its agent.
type seat struct {
	*entry
	routing.Tier
}

// addTiers admits each agent to their queues, by a skill of the queue's name, and gives them their place there.
func (c *callcenter) addTiers(queues *catalogue[routing.Queue], agents *catalogue[routing.Profile], ringTimeout time.Duration) {
	seats := map[string]map[string]*seat{}
	slices.Reverse(c.tiers) // Of two in a file, mod_callcenter keeps the later.
	for _, e := range listedFirst(c.tiers) {
		queue, agent := e.take("queue").text, e.take("agent").text
		if queues.byName[queue] == nil && e.listed && routing.CheckName(queue) == nil {
			c.notes.add(e.at, "no file defines queue %q, so it gets mod_callcenter's defaults", queue)
			queues.add(queue, c.queue(queue, newEntry(e.at), ringTimeout))
		}
		switch {
		case queues.byName[queue] == nil:
			c.notes.add(e.at, "this tier is left out: there is no queue %.200q", queue)
		case agents.byName[agent] == nil:
			c.notes.add(e.at, "this tier is left out: agent %.200q was not imported", agent)
		case seats[queue][agent] != nil:
			c.superseded(e, seats[queue][agent].entry, "tier")
		default:
			s := &seat{entry: e}
			s.Level, _ = c.number(e, "level", 1)
			s.Position, _ = c.number(e, "position", 1)
			c.leftOver(e, "a tier")
			if seats[queue] == nil {
				seats[queue] = map[string]*seat{}
			}
			seats[queue][agent] = s
		}
	}
	for _, queue := range queues.names {
		c.renumber(queue, seats[queue], "level", routing.MaxTier, func(s *seat) *int { return &s.Level })
		c.renumber(queue, seats[queue], "position", routing.MaxPosition, func(s *seat) *int { return &s.Position })
		for agent, s := range seats[queue] {
			p := agents.byName[agent]
			if p.Skills == nil {
				p.Skills, p.Tiers = routing.Skills{}, map[string]routing.Tier{}
			}
			if len(p.Skills) == routing.MaxSkills {
				c.notes.add(s.at, "this tier is left out: an agent can serve %d queues at most", routing.MaxSkills)
				continue
			}
			p.Skills[queue], p.Tiers[queue] = 1, s.Tier
		}
	}
}

// renumber counts a queue's levels or positions from 1, in the same order, if any is out of Holdfast's range.
func (c *callcenter) renumber(queue string, seats map[string]*seat, what string, most int, number func(*seat) *int) {
	used := map[int]bool{}
	for _, s := range seats {
		used[*number(s)] = true
	}
	order := slices.Sorted(maps.Keys(used))
	if len(order) == 0 || order[0] >= 1 && order[len(order)-1] <= most {
		return
	}
	for _, s := range seats {
		rank, _ := slices.BinarySearch(order, *number(s))
		if renumbered := min(rank+1, most); renumbered != *number(s) {
			*number(s) = renumbered
			c.notes.add(s.at, "a %s must be from 1 to %d, so those of queue %q are renumbered in the same order", what, most, queue)
		}
	}
}
