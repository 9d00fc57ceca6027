package routing

import (
	"maps"
	"slices"
	"time"

	"github.com/google/btree"
)

// A demand is what a contact asks of an agent, as of its last step.
type demand struct {
	needs Skills
	tier  int
	// only names the one agent whom the contact waits for, if any.
	only     string
	onSwitch string
	// wants reports whether the contact would take another offer.
	wants bool
	// changesAt is when time alone next alters the demand, or zero.
	changesAt time.Time
}

func (x *index) demandOf(q *Queue, ct *Contact) (d demand) {
	waited := ct.AsOf.Sub(ct.JoinedAt)
	needs, nextSkills := q.needs(&ct.Call, waited)
	tier, nextTier := q.Tiers.open(waited)
	d = demand{needs: needs, tier: tier, wants: !ct.Stranded}
	if next := min(nextSkills, nextTier); next != never {
		d.changesAt = ct.JoinedAt.Add(next)
	}
	// reached reports whether a time has come, and otherwise sets a timer for it.
	reached := func(at time.Time) bool {
		if at.After(ct.AsOf) && (d.changesAt.IsZero() || at.Before(d.changesAt)) {
			d.changesAt = at
		}
		return !at.After(ct.AsOf)
	}
	if !reached(ct.KeptUntil) {
		d.only, d.tier = ct.KeptFor, MaxTier
		if ct.KeptFor == ct.Agent { // Whoever named the agent knows best.
			d.needs = nil
		}
	}
	if x.bySwitch && ct.Callback == nil {
		d.onSwitch = ct.Switch
	}
	switch n := len(ct.Offers); {
	case ct.Callback != nil:
		d.wants = n == 0 && !reached(ct.ArrivedAt.Add(x.callbackLife)) && reached(ct.Callback.NotBefore)
	case n == 0:
	case n >= MaxRinging:
		d.wants = false
	case q.Strategy == RingProgressively:
		d.wants = reached(ct.Offers[n-1].At.Add(q.RingStep)) && d.wants
	default:
		d.wants = d.wants && q.Strategy == RingAll
	}
	return d
}

// timerOf returns when the clock next has something to do for a contact, or zero.
func (x *index) timerOf(ct *Contact) time.Time {
	h := x.halls[ct.Queue]
	switch {
	case ct.Phase == Ended:
		return ct.ForgetAt
	case x.lapsed(ct, ct.AsOf):
		return ct.AsOf
	case h != nil && ct.inLine():
		return x.demandOf(h.queue, ct).changesAt
	}
	return time.Time{}
}

// lapsed reports whether a contact is a callback that will not be made.
func (x *index) lapsed(ct *Contact, now time.Time) bool {
	return ct.Callback != nil && ct.Phase == Waiting && (x.halls[ct.Queue] == nil || !now.Before(ct.ArrivedAt.Add(x.callbackLife)))
}

func (x *index) addContact(ct *Contact) {
	if at := x.timerOf(ct); !at.IsZero() {
		x.contactTimers.ReplaceOrInsert(timer{at, ct.Key})
	}
	if ct.Phase == Ended {
		return
	}
	if !ct.dormant() {
		file(x.byNode, ct.attendant(), ct.Key, ct)
	}
	if ct.Wished() {
		x.wished[ct.Key] = ct
	}
	for _, offer := range ct.Offers {
		file(x.byAgent, offer.Agent, ct.Key, ct)
	}
	h := x.halls[ct.Queue]
	if h == nil || !ct.inLine() {
		return
	}
	h.unanswered.ReplaceOrInsert(ct)
	if d := x.demandOf(h.queue, ct); d.wants {
		p := x.poolFor(h, d)
		if p.lines[d.tier] == nil {
			p.lines[d.tier] = &line{pool: p, tier: d.tier, waiting: btree.NewG(treeDegree, outranks)}
		}
		x.waiting++
		p.lines[d.tier].waiting.ReplaceOrInsert(ct)
		x.refile(p.lines[d.tier])
	}
}

func (x *index) removeContact(ct *Contact) {
	x.contactTimers.Delete(timer{x.timerOf(ct), ct.Key})
	if ct.Phase == Ended {
		return
	}
	unfile(x.byNode, ct.attendant(), ct.Key)
	delete(x.wished, ct.Key)
	for _, offer := range ct.Offers {
		unfile(x.byAgent, offer.Agent, ct.Key)
	}
	h := x.halls[ct.Queue]
	if h == nil || !ct.inLine() {
		return
	}
	h.unanswered.Delete(ct)
	if d := x.demandOf(h.queue, ct); d.wants {
		p := x.poolFor(h, d)
		l := p.lines[d.tier]
		x.waiting--
		l.waiting.Delete(ct)
		if x.refile(l); l.waiting.Len() == 0 {
			delete(p.lines, d.tier)
			x.retire(p)
		}
	}
}

func (x *index) addAgent(a *Agent) {
	x.agents[a.ID] = a
	file(x.holders, "", a.ID, a)
	if !a.Removed {
		file(x.byEndpoint, a.address(), a.ID, a)
	}
	for skill := range a.held() {
		file(x.holders, skill, a.ID, a)
	}
	if at := a.timer(); !at.IsZero() {
		x.agentTimers.ReplaceOrInsert(timer{at, a.ID})
	}
	if a.Standby != nil || len(a.Direct) > 0 {
		x.onLine[a.ID] = a
	}
	x.eachPool(a, func(p *pool) {
		if p == p.hall.base {
			x.count(p.hall, a, 1)
		}
		if a.free() && p.reaches(a) {
			p.free.ReplaceOrInsert(x.slotOf(p, a))
			x.refilePools(p)
		}
	})
}

func (x *index) removeAgent(a *Agent) {
	delete(x.agents, a.ID)
	delete(x.onLine, a.ID)
	unfile(x.holders, "", a.ID)
	unfile(x.byEndpoint, a.address(), a.ID)
	for skill := range a.held() {
		unfile(x.holders, skill, a.ID)
	}
	x.agentTimers.Delete(timer{a.timer(), a.ID})
	x.eachPool(a, func(p *pool) {
		if p == p.hall.base {
			x.count(p.hall, a, -1)
		}
		if a.free() && p.reaches(a) {
			p.free.Delete(x.slotOf(p, a))
			x.refilePools(p)
		}
	})
}

// count adds an agent to a queue's staff, or with -1 takes them off.
func (x *index) count(h *hall, a *Agent, sign int) {
	if h.queue.Strategy == RoundRobin && !a.OfferedAt.IsZero() && !a.Removed {
		if h.offered.Delete(a); sign > 0 {
			h.offered.ReplaceOrInsert(a)
		}
	}
	if !a.Removed {
		bump(h.states, a.State, sign)
	}
	if doing := a.Doing(); !a.Removed && (doing != Idle || a.State == Ready) {
		bump(h.activities, doing, sign)
	}
	if !a.atWork() {
		return
	}
	h.rate += int64(sign) * int64(rateUnit/a.handleTime())
	tier := a.TierIn(h.queue.Name).Level
	if h.staff[tier] += sign; h.staff[tier] == 0 {
		delete(h.staff, tier)
	} else if sign < 0 || h.staff[tier] > 1 {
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

// bump changes a count, and keeps no zero.
func bump[K comparable](counts map[K]int, key K, by int) {
	if counts[key] += by; counts[key] == 0 {
		delete(counts, key)
	}
}
