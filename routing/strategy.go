package routing

import (
	"hash/fnv"
	"math/bits"
	"slices"
	"strconv"
)

// A Strategy chooses among the free agents of the lowest open tier.
type Strategy string

// The strategies.
const (
	LongestIdle   Strategy = "longest-idle"
	LeastTalkTime Strategy = "least-talk-time"
	FewestCalls   Strategy = "fewest-calls"
	// InOrder always starts at the first position.
	InOrder Strategy = "in-order"
	// TopDown has each caller walk down the positions and the tiers, and then start again.
	TopDown Strategy = "top-down"
	// RoundRobin goes on from the position of the agent who was offered a contact last.
	RoundRobin        Strategy = "round-robin"
	Random            Strategy = "random"
	RingAll           Strategy = "ring-all"
	RingProgressively Strategy = "ring-progressively"
	// MostSkilled prefers the highest sum of levels in the skills that the caller needs.
	MostSkilled Strategy = "most-skilled"
	// SpecialistsLast prefers the agent whose skills the most colleagues also have.
	SpecialistsLast Strategy = "specialists-last"
)

// leastLoaded chooses for every chat, whatever the queue's strategy for calls.
const leastLoaded Strategy = "least-loaded"

// Strategies lists them all.
var Strategies = []Strategy{
	LongestIdle, LeastTalkTime, FewestCalls, InOrder, TopDown, RoundRobin, Random, RingAll, RingProgressively, MostSkilled, SpecialistsLast,
}

const (
	// MaxRinging is how many phones ring for one caller at once.
	MaxRinging = 32
	// randomAmong is how many of the longest-idle agents Random draws from.
	randomAmong = 64
)

// A slot is an agent's place in a pool. The lowest goes first.
type slot struct {
	tier          int
	first, second int64
	agent         *Agent
}

func (s slot) before(o slot) bool {
	switch {
	case s.tier != o.tier:
		return s.tier < o.tier
	case s.first != o.first:
		return s.first < o.first
	case s.second != o.second:
		return s.second < o.second
	}
	return s.agent.ID < o.agent.ID
}

// after returns a slot that stands behind everyone at a tier and position, in a pool ordered by position.
func after(t Tier) slot {
	return slot{tier: t.Level, first: int64(t.Position + 1), second: -1 << 63, agent: &Agent{}}
}

func (x *index) slotOf(p *pool, a *Agent) slot {
	tier := a.TierIn(p.hall.queue.Name)
	position, idle := int64(tier.Position), a.IdleSince.UnixMicro()
	s := slot{tier: tier.Level, agent: a}
	switch p.hall.strategy {
	case leastLoaded:
		s.first, s.second = x.load(a), a.Chats.OfferedAt.UnixMicro()
	case LeastTalkTime:
		s.first, s.second = int64(a.TalkTime), position
	case FewestCalls:
		s.first, s.second = int64(a.Calls), position
	case InOrder, TopDown, RoundRobin, RingAll, RingProgressively:
		s.first, s.second = position, a.OfferedAt.UnixMicro()
	case MostSkilled:
		for skill := range p.needs {
			s.first -= int64(a.Skills[skill])
		}
		s.second = idle
	case SpecialistsLast:
		for skill := range a.Skills {
			s.first += x.scarcity[skill]
		}
		s.second = idle
	default:
		s.first, s.second = idle, position
	}
	return s
}

// scarcityOf halves each time that a skill's holders double. It is that coarse
// so that agents seldom need ordering afresh.
func scarcityOf(holders int) int64 { return 1 << 32 >> bits.Len(uint(holders)) }

// pick chooses among a line's agents, but for those whom this change has taken and left with no room. Those who have not
// missed the contact go first, in the strategy's order, and then the one who missed it longest ago.
func (x *index) pick(l *line, ct *Contact, taken map[string]*Agent) *Agent {
	// loaded holds those whom this change has moved back in a pool for chats.
	var untried, loaded []slot
	var fallback *Agent
	limit, oldestTry := l.limit(), len(ct.Tried)
	wanted := 1
	if l.pool.hall.strategy == Random {
		wanted = randomAmong
	}
	consider := func(s slot) bool {
		if s.tier > limit || len(untried) > 0 && s.tier > untried[0].tier {
			return false
		}
		switch a, try := taken[s.agent.ID], slices.Index(ct.Tried, s.agent.ID); {
		case a != nil && !x.free(a, l.pool.chat):
		case try < 0 && a != nil && l.pool.chat:
			loaded = append(loaded, x.slotOf(l.pool, a))
		case try < 0:
			untried = append(untried, s)
		case try < oldestTry:
			fallback, oldestTry = s.agent, try
		}
		return len(untried) < wanted
	}
	switch queue := l.pool.hall.queue; l.pool.hall.strategy {
	case TopDown:
		if n := len(ct.Tried); n > 0 && x.seats[ct.Tried[n-1]] != nil {
			l.pool.free.AscendGreaterOrEqual(after(x.seats[ct.Tried[n-1]].TierIn(queue.Name)), consider)
		}
	case RoundRobin:
		if last := l.pool.hall.lastOffered(taken); last != nil {
			tier := last.TierIn(queue.Name)
			l.pool.free.AscendRange(after(tier), after(Tier{Level: tier.Level + 1, Position: -1}), consider)
		}
	}
	if len(untried) == 0 {
		l.pool.free.Ascend(consider)
	}
	for _, s := range loaded {
		if len(untried) == 0 || s.before(untried[0]) {
			untried = []slot{s}
		}
	}
	if len(untried) == 0 {
		return fallback
	}
	if len(untried) == 1 {
		return untried[0].agent
	}
	return untried[draw(ct)%uint32(len(untried))].agent
}

// lastOffered returns the queue's agent who was offered a contact last, or nil.
func (h *hall) lastOffered(taken map[string]*Agent) (last *Agent) {
	h.offered.Descend(func(a *Agent) bool {
		if taken[a.ID] == nil {
			last = a
		}
		return last == nil
	})
	for _, a := range taken {
		if a != nil && !a.OfferedAt.IsZero() && a.Skills.Meet(h.base.needs) && (last == nil || offeredBefore(last, a)) {
			last = a
		}
	}
	return last
}

// draw is a random number that the same records always give.
func draw(ct *Contact) uint32 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strconv.Itoa(ct.Round) + ct.Key)) // A hash takes any bytes.
	return uint32(hash.Sum64() * 0x9e3779b97f4a7c15 >> 32)
}
