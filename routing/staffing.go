package routing

import (
	"maps"
	"slices"
	"time"
)

var (
	states     = [...]State{Offline, Ready, Paused}
	activities = [...]Activity{Idle, BeingRung, OnCall, WrappingUp}
)

// A seat is an agent's latest record, and the pools whose skills they have.
type seat struct {
	*Agent
	pools []*pool
}

// fileAgent follows an agent from one record to the next. Either may be nil.
// It reports whether their profile has changed, which is rare and costs more.
func (x *index) fileAgent(id string, next *Agent) (revised bool) {
	s := x.seats[id]
	if s != nil && next != nil && s.RevisedAt.Equal(next.RevisedAt) && s.Removed == next.Removed {
		old := s.Agent
		s.Agent = next
		x.restate(id, s.pools, old, next)
		return false
	}
	if s != nil {
		x.unseat(s)
	}
	if next != nil {
		x.seat(next)
	}
	return true
}

func (x *index) seat(a *Agent) {
	s := &seat{Agent: a}
	x.seats[a.ID] = s
	file(x.holders, "", a.ID, s)
	if !a.Removed {
		file(x.byEndpoint, a.address(), a.ID, s)
	}
	for skill := range a.held() {
		file(x.holders, skill, a.ID, s)
	}
	try := func(pools []*pool) {
		for _, p := range pools {
			if a.Skills.Meet(p.needs) {
				s.pools = append(s.pools, p)
			}
		}
	}
	try(x.kept[a.ID])
	try(x.bySkill[""])
	for skill := range a.Skills {
		try(x.bySkill[skill])
	}
	x.restate(a.ID, s.pools, nil, a)
}

func (x *index) unseat(s *seat) {
	delete(x.seats, s.ID)
	unfile(x.holders, "", s.ID)
	unfile(x.byEndpoint, s.address(), s.ID)
	for skill := range s.held() {
		unfile(x.holders, skill, s.ID)
	}
	x.restate(s.ID, s.pools, s.Agent, nil)
}

// restate follows an agent's live state through the timers, their pools and their queues' counts.
func (x *index) restate(id string, pools []*pool, old, next *Agent) {
	wasForCalls, isForCalls := x.shareOf(old, false), x.shareOf(next, false)
	retime(x.agentTimers, id, wasForCalls.timer, isForCalls.timer)
	if isForCalls.onLine {
		x.onLine[id] = next
	} else if wasForCalls.onLine {
		delete(x.onLine, id)
	}
	for _, p := range pools {
		was, is := wasForCalls, isForCalls
		if p.chat {
			was, is = x.shareOf(old, true), x.shareOf(next, true)
		}
		if h := p.hall; p == h.base {
			h.count(was, -1)
			h.count(is, 1)
			h.rotate(old, next)
			if was.atWork && !is.atWork {
				x.restaff(h, old, -1)
			} else if is.atWork && !was.atWork {
				x.restaff(h, next, 1)
			}
		}
		if was.free && p.reaches(old) {
			p.free.Delete(x.slotOf(p, old))
		}
		if is.free && p.reaches(next) {
			p.free.ReplaceOrInsert(x.slotOf(p, next))
		}
		if was.free || is.free {
			x.refilePools(p)
		}
	}
}

// A share is what one record of an agent adds to the halls for calls, or for chats. That of no record adds nothing.
type share struct {
	timer                time.Time
	free, atWork, onLine bool
	// state and activity count from 1, in the order of states and activities.
	state, activity int
	rate            int64
}

func (x *index) shareOf(a *Agent, chat bool) (s share) {
	if a == nil {
		return s
	}
	s = share{timer: a.timer(), free: x.free(a, chat), atWork: x.atWork(a, chat), onLine: a.Standby != nil || len(a.Direct) > 0}
	if !a.Removed {
		s.state = 1 + slices.Index(states[:], a.State)
	}
	if doing := a.Doing(); !a.Removed && (doing != Idle || a.State == Ready) {
		s.activity = 1 + slices.Index(activities[:], doing)
	}
	if s.atWork && chat {
		s.rate = int64(rateUnit/usualChatTime) * int64(a.ChatCapacity(x.chat))
	} else if s.atWork {
		s.rate = int64(rateUnit / a.handleTime())
	}
	return s
}

func (h *hall) count(s share, sign int) {
	h.states[s.state] += sign
	h.activities[s.activity] += sign
	h.rate += int64(sign) * s.rate
}

// rotate keeps the order of the last offers, for RoundRobin.
func (h *hall) rotate(old, next *Agent) {
	if h.offered == nil {
		return
	}
	if old != nil {
		h.offered.Delete(old)
	}
	if next != nil && !next.OfferedAt.IsZero() && !next.Removed {
		h.offered.ReplaceOrInsert(next)
	}
}

// restaff counts an agent who has come to work, or left it, in their tier.
func (x *index) restaff(h *hall, a *Agent, by int) {
	tier := a.TierIn(h.queue.Name).Level
	if h.staff[tier] += by; h.staff[tier] == 0 {
		delete(h.staff, tier)
	} else if by < 0 || h.staff[tier] > 1 {
		return
	}
	h.firstTier = 0
	if len(h.staff) > 0 {
		h.firstTier = slices.Min(slices.Collect(maps.Keys(h.staff)))
	}
	if h.queue.Tiers.Wait > 0 {
		x.refilePools(h.pools...)
	}
}

// reweigh orders afresh the holders of each skill that these agents have made more or less scarce.
func (x *index) reweigh(revised []*Agent) {
	for _, a := range revised {
		for skill := range a.Skills {
			weight := scarcityOf(len(x.holders[skill]))
			if old, weighed := x.scarcity[skill]; !weighed || old == weight {
				continue
			}
			for id, s := range x.holders[skill] {
				x.restate(id, s.pools, s.Agent, nil)
			}
			x.scarcity[skill] = weight
			for id, s := range x.holders[skill] {
				x.restate(id, s.pools, nil, s.Agent)
			}
		}
	}
}
