package config

import (
	"maps"
	"slices"

	"holdfast/routing"
)

// Unserved names the queues whose skills no agent in the file has. That is no
// fault, since agents may also come through the API.
func (f File) Unserved() (queues []string) {
	holders := map[string][]routing.Profile{}
	for _, p := range f.Agents {
		for skill := range p.Skills {
			holders[skill] = append(holders[skill], p)
		}
	}
	for _, q := range f.Queues {
		candidates := f.Agents
		for skill := range q.Skills {
			if len(holders[skill]) < len(candidates) {
				candidates = holders[skill]
			}
		}
		if !slices.ContainsFunc(candidates, func(p routing.Profile) bool { return p.Skills.Meet(q.Skills) }) {
			queues = append(queues, q.Name)
		}
	}
	return queues
}

// StrayTiers names the queues in which an agent has a tier, and which the file
// lacks. That is no fault, since queues may also come through the API.
func (f File) StrayTiers() []string {
	stray := map[string]bool{}
	for _, p := range f.Agents {
		for queue := range p.Tiers {
			stray[queue] = true
		}
	}
	for _, q := range f.Queues {
		delete(stray, q.Name)
	}
	return slices.Sorted(maps.Keys(stray))
}
