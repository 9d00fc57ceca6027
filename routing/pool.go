package routing

import (
	"fmt"
	"maps"

	"github.com/google/btree"
)

type poolKey struct {
	queue, needs, only, onSwitch string
	chat                         bool
}

// A pool is the free agents who may take one kind of caller.
type pool struct {
	poolKey
	hall  *hall
	needs Skills
	free  *btree.BTreeG[slot]
	// lines holds the pool's callers by the highest tier that their wait has opened.
	lines []*line
}

type line struct {
	pool    *pool
	tier    int
	waiting *stamps
	// head is the contact under which the line is filed in index.open. Its key is empty if it is not there.
	head stamp
}

// A turn is a line under one of its contacts.
type turn struct {
	contact stamp
	line    *line
}

func (t turn) before(o turn) bool { return t.contact.before(o.contact) }

// poolFor returns the pool that meets a demand, which it fills if it is new.
func (x *index) poolFor(h *hall, d demand) *pool {
	key := poolKey{queue: h.queue.Name, only: d.only, onSwitch: d.onSwitch, chat: h.chat}
	if !maps.Equal(d.needs, h.queue.Skills) {
		key.needs = fmt.Sprintf("%#v", d.needs) // Maps print in the order of their keys.
	} else if h.base != nil && key == h.base.poolKey {
		return h.base
	}
	if p := x.pools[key]; p != nil {
		return p
	}
	p := &pool{poolKey: key, hall: h, needs: d.needs, free: btree.NewG(treeDegree, slot.before)}
	x.pools[key] = p
	candidates := map[string]*seat{}
	if d.only == "" {
		skill := ""
		for needed, level := range d.needs {
			if level > 0 {
				skill = max(skill, needed)
			}
		}
		h.pools, x.bySkill[skill], candidates = append(h.pools, p), append(x.bySkill[skill], p), x.holders[skill]
	} else if x.kept[d.only] = append(x.kept[d.only], p); x.seats[d.only] != nil {
		candidates[d.only] = x.seats[d.only]
	}
	for _, s := range candidates {
		if !s.Skills.Meet(p.needs) {
			continue
		}
		if s.pools = append(s.pools, p); x.free(s.Agent, h.chat) && p.reaches(s.Agent) {
			p.free.ReplaceOrInsert(x.slotOf(p, s.Agent))
		}
	}
	return p
}

// retire drops one agent's pool when its last caller has gone. Any other is dear to fill, so it stays until the index is worn.
func (x *index) retire(p *pool) {
	if p.only == "" || len(p.lines) > 0 {
		return
	}
	delete(x.pools, p.poolKey)
	unlist(x.kept, p.only, p)
	if s := x.seats[p.only]; s != nil {
		s.pools = without(s.pools, p)
	}
}

// reaches reports whether the pool's callers can be connected to the agent.
// A callback is on no switch, and is placed on the agent's.
func (p *pool) reaches(a *Agent) bool {
	return a.Standby == nil || p.onSwitch == "" || a.Standby.Switch == p.onSwitch
}

func (p *pool) line(tier int) *line {
	l, _ := find(p.lines, func(l *line) bool { return l.tier == tier })
	return l
}

// limit returns the highest tier whose agents may take the line's callers.
func (l *line) limit() int {
	if h := l.pool.hall; !h.queue.Tiers.WaitWhenEmpty {
		return max(l.tier, h.firstTier)
	}
	return l.tier
}

func (x *index) refile(l *line) {
	var head stamp
	if best, found := l.pool.free.Min(); found && best.tier <= l.limit() {
		head, _ = l.waiting.Min()
	}
	if head == l.head {
		return
	}
	if l.head.key != "" {
		x.open.Delete(turn{l.head, l})
	}
	if l.head = head; head.key != "" {
		x.open.ReplaceOrInsert(turn{head, l})
	}
}

func (x *index) refilePools(pools ...*pool) {
	for _, p := range pools {
		for _, l := range p.lines {
			x.refile(l)
		}
	}
}
