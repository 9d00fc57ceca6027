package config

import (
	"slices"
	"time"

	"holdfast/routing"
)

const maxMisses = 1000

var (
	endpoint = checked(causeOf(routing.CheckEndpoint))
	tiers    = mapOf[string]("queue", checkName, record("a tier", routing.Tier{Level: 1, Position: 1}, func(t *routing.Tier) []field {
		return []field{defaulted("level", &t.Level, integer(1, routing.MaxTier)), defaulted("position", &t.Position, integer(1, routing.MaxPosition))}
	}), routing.MaxSkills)
	retryDelays = mapOf[routing.Ring, time.Duration]("result", func(text string) string {
		if !slices.Contains([]routing.Ring{routing.NoAnswer, routing.Busy, routing.Rejected, routing.Unreachable}, routing.Ring(text)) {
			return "it must be one of no_answer, busy, rejected, unreachable"
		}
		return ""
	}, retryDelay, maxKeys)
	ownWrapUp   = pointer(wrapUp)
	ownMisses   = pointer(integer(0, maxMisses))
	ownHolidays = listOf(holiday, 0, maxHolidays)
)

var capacity = record("a capacity", routing.Capacity{}, func(c *routing.Capacity) []field {
	return []field{optional("call", &c.Call, pointer(integer(0, 1))), optional("chat", &c.Chat, pointer(integer(0, routing.MaxChatCapacity)))}
})

func agentFields(p *routing.Profile, shifts *routing.Schedule) []field {
	return []field{
		identity("agent", "id", &p.ID, name),
		optional("endpoint", &p.Endpoint, endpoint),
		optional("capacity", &p.Capacity, capacity),
		optional("skills", &p.Skills, skills),
		optional("tiers", &p.Tiers, tiers),
		optional("wrap_up", &p.WrapUp, ownWrapUp),
		optional("retry_delays", &p.RetryDelays, retryDelays),
		optional("max_misses", &p.MaxMisses, ownMisses),
		optional("on_demand", &p.OnDemand, boolean),
		optional("shifts", &shifts.Spans, spans),
		optional("time_zone", &shifts.Zone, zone),
		optional("holidays", &shifts.Holidays, ownHolidays),
	}
}

// agent has its schedule's keys among its own. Without shifts they mean nothing.
var agent = form[routing.Profile]{
	read: func(r *reader, n *node, _ string) (p routing.Profile) {
		var shifts routing.Schedule
		o := r.fill(n, "an agent", agentFields(&p, &shifts))
		if p.TakesCalls() && o.fields["endpoint"] == nil {
			o.require("endpoint")
		}
		if unique(o, &p); len(shifts.Spans) > 0 {
			o.settle(&shifts)
			p.Shifts = &shifts
		}
		return p
	},
	write: func(p routing.Profile) *node {
		if p.Shifts == nil {
			return describe(agentFields(&p, &routing.Schedule{}))
		}
		return describe(agentFields(&p, p.Shifts))
	},
}
