package routing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/btree"
)

const (
	treeDegree = 16
	// sparePools is how many pools may outlive their callers before the index is built afresh.
	sparePools = 1024
)

// An index finds the next match, and the next timer, without a scan.
//
// Callers who need the same thing stand in one line, and the agents who can
// give it are in that line's pool. A match is the head of the best line whose pool has someone free.
type index struct {
	agents map[string]*Agent
	halls  map[string]*hall
	pools  map[poolKey]*pool
	// bySkill files each pool under one skill that it needs, or under "" if it needs none.
	bySkill map[string][]*pool
	// kept holds, by agent, the pools of callers who wait for that agent alone.
	kept map[string][]*pool
	// holders lists the agents who have each skill, and under "" all of them.
	holders map[string]map[string]*Agent
	// scarcity weighs the skills that queues need, if any queue uses SpecialistsLast.
	scarcity map[string]int64
	// bySwitch is set once an agent is off-hook, and so can take only their own switch's callers.
	bySwitch bool
	// remembers is set if any queue has a use for earlier conversations.
	remembers bool
	// waiting counts the contacts who stand in lines.
	waiting int
	// open holds the lines with both a contact and an agent, best contact first.
	open *btree.BTreeG[*line]

	agentTimers, contactTimers *btree.BTreeG[timer]
	callbackLife               time.Duration
	// byNode files live contacts under their attendant, and byAgent under their offers' agents.
	byNode, byAgent groups
	// wished holds the conversations that an agent or a supervisor has asked something of.
	wished map[string]*Contact
	// byEndpoint files agents under their dial string, without its settings.
	byEndpoint map[string]map[string]*Agent
	// onLine holds the agents who are off-hook or on a direct call.
	onLine map[string]*Agent
}

// A hall is everything about one queue.
type hall struct {
	queue *Queue
	// base is the pool of those who have the queue's own skills.
	base       *pool
	pools      []*pool
	unanswered *btree.BTreeG[*Contact]
	// staff counts the base pool's agents who are at work, by tier, and rate sums their contacts per thousand hours.
	staff map[int]int
	rate  int64
	// states and activities count the base pool's agents, for a summary.
	states     map[State]int
	activities map[Activity]int
	// firstTier is the lowest that has staff, or 0.
	firstTier int
	// offered orders the base pool's agents by their last offer, for RoundRobin.
	offered *btree.BTreeG[*Agent]
}

type poolKey struct{ queue, needs, only, onSwitch string }

// A pool is the free agents who may take one kind of caller.
type pool struct {
	poolKey
	hall  *hall
	needs Skills
	free  *btree.BTreeG[slot]
	// lines holds the pool's callers by the highest tier that their wait has opened.
	lines map[int]*line
}

type line struct {
	pool    *pool
	tier    int
	waiting *btree.BTreeG[*Contact]
	// head is the contact under which the line is filed in index.open, or nil.
	head *Contact
}

type timer struct {
	at  time.Time
	key string
}

// groups holds contacts by a name and then by key. No group is empty.
type groups map[string]map[string]*Contact

func file[T any](in map[string]map[string]T, name, key string, value T) {
	if in[name] == nil {
		in[name] = map[string]T{}
	}
	in[name][key] = value
}

func unfile[T any](in map[string]map[string]T, name, key string) {
	if delete(in[name], key); len(in[name]) == 0 {
		delete(in, name)
	}
}

func earlier(a, b time.Time, aID, bID string) bool {
	return cmp.Or(a.Compare(b), cmp.Compare(aID, bID)) < 0
}

func outranks(a, b *Contact) bool { return earlier(a.Rank, b.Rank, a.Key, b.Key) }

func newTimers() *btree.BTreeG[timer] {
	return btree.NewG(treeDegree, func(a, b timer) bool { return earlier(a.at, b.at, a.key, b.key) })
}

func newIndex(r Records) *index {
	x := &index{
		agents: map[string]*Agent{}, halls: map[string]*hall{}, pools: map[poolKey]*pool{}, bySkill: map[string][]*pool{},
		kept: map[string][]*pool{}, holders: map[string]map[string]*Agent{}, scarcity: map[string]int64{},
		byNode: groups{}, byAgent: groups{}, wished: map[string]*Contact{}, onLine: map[string]*Agent{},
		byEndpoint:  map[string]map[string]*Agent{},
		open:        btree.NewG(treeDegree, func(a, b *line) bool { return outranks(a.head, b.head) }),
		agentTimers: newTimers(), contactTimers: newTimers(),
	}
	for _, a := range r.Agents {
		x.bySwitch = x.bySwitch || a.Standby != nil
	}
	if r.Setup != nil {
		x.configure(&r.Setup.Config, r.Agents)
	}
	for _, a := range r.Agents {
		x.addAgent(a)
	}
	for _, ct := range r.Contacts {
		x.addContact(ct)
	}
	return x
}

func (x *index) configure(config *Config, agents map[string]*Agent) {
	if rules := config.Site.Callback; rules != nil {
		x.callbackLife = rules.Expire
	}
	holders := map[string]int{}
	if slices.ContainsFunc(config.Queues, func(q Queue) bool { return q.Strategy == SpecialistsLast }) {
		for _, a := range agents {
			for skill := range a.held() {
				holders[skill]++
			}
		}
		for _, q := range config.Queues {
			for skill := range q.Skills {
				x.scarcity[skill] = scarcityOf(holders[skill])
			}
		}
	}
	for i := range config.Queues {
		q := &config.Queues[i]
		x.remembers = x.remembers || q.usesHistory()
		h := &hall{
			queue: q, staff: map[int]int{}, states: map[State]int{}, activities: map[Activity]int{},
			unanswered: btree.NewG(treeDegree, outranks),
			offered:    btree.NewG(treeDegree, func(a, b *Agent) bool { return earlier(a.OfferedAt, b.OfferedAt, a.ID, b.ID) }),
		}
		x.halls[q.Name], h.base = h, x.poolFor(h, demand{needs: q.Skills})
	}
}

// worn reports whether the index should be built afresh, after these agents have changed.
func (x *index) worn(changed []*Agent) bool {
	return !x.bySwitch && slices.ContainsFunc(changed, func(a *Agent) bool { return a.Standby != nil }) ||
		len(x.pools) > sparePools+2*(len(x.halls)+x.waiting)
}

// reweigh orders afresh the holders of each skill that these agents have made more or less scarce.
func (x *index) reweigh(changed []*Agent) {
	for _, a := range changed {
		for skill := range a.Skills {
			weight := scarcityOf(len(x.holders[skill]))
			if old, weighed := x.scarcity[skill]; !weighed || old == weight {
				continue
			}
			holders := slices.Collect(maps.Values(x.holders[skill]))
			for _, holder := range holders {
				x.removeAgent(holder)
			}
			x.scarcity[skill] = weight
			for _, holder := range holders {
				x.addAgent(holder)
			}
		}
	}
}

// poolFor returns the pool that meets a demand, which it fills if it is new.
func (x *index) poolFor(h *hall, d demand) *pool {
	key := poolKey{queue: h.queue.Name, only: d.only, onSwitch: d.onSwitch}
	if !maps.Equal(d.needs, h.queue.Skills) {
		key.needs = fmt.Sprintf("%#v", d.needs) // Maps print in the order of their keys.
	}
	if p := x.pools[key]; p != nil {
		return p
	}
	p := &pool{poolKey: key, hall: h, needs: d.needs, free: btree.NewG(treeDegree, slot.before), lines: map[int]*line{}}
	x.pools[key] = p
	candidates := map[string]*Agent{}
	if d.only == "" {
		skill := ""
		for needed, level := range d.needs {
			if level > 0 {
				skill = max(skill, needed)
			}
		}
		h.pools, x.bySkill[skill], candidates = append(h.pools, p), append(x.bySkill[skill], p), x.holders[skill]
	} else if x.kept[d.only] = append(x.kept[d.only], p); x.agents[d.only] != nil {
		candidates[d.only] = x.agents[d.only]
	}
	for _, a := range candidates {
		if a.free() && a.Skills.Meet(p.needs) && p.reaches(a) {
			p.free.ReplaceOrInsert(x.slotOf(p, a))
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
	if x.kept[p.only] = without(x.kept[p.only], p); x.kept[p.only] == nil {
		delete(x.kept, p.only)
	}
}

// reaches reports whether the pool's callers can be connected to the agent.
// A callback is on no switch, and is placed on the agent's.
func (p *pool) reaches(a *Agent) bool {
	return a.Standby == nil || p.onSwitch == "" || a.Standby.Switch == p.onSwitch
}

// eachPool visits the pools whose skills an agent has.
func (x *index) eachPool(a *Agent, visit func(*pool)) {
	try := func(pools []*pool) {
		for _, p := range pools {
			if a.Skills.Meet(p.needs) {
				visit(p)
			}
		}
	}
	try(x.kept[a.ID])
	try(x.bySkill[""])
	for skill := range a.Skills {
		try(x.bySkill[skill])
	}
}

// limit returns the highest tier whose agents may take the line's callers.
func (l *line) limit() int {
	if h := l.pool.hall; !h.queue.Tiers.WaitWhenEmpty {
		return max(l.tier, h.firstTier)
	}
	return l.tier
}

func (x *index) refile(l *line) {
	var head *Contact
	if best, found := l.pool.free.Min(); found && best.tier <= l.limit() {
		head, _ = l.waiting.Min()
	}
	if head == l.head {
		return
	}
	if l.head != nil {
		x.open.Delete(l)
	}
	if l.head = head; head != nil {
		x.open.ReplaceOrInsert(l)
	}
}

func (x *index) refilePools(pools ...*pool) {
	for _, p := range pools {
		for _, l := range p.lines {
			x.refile(l)
		}
	}
}
