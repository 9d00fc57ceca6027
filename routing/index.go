package routing

import (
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
	seats map[string]*seat
	halls map[string]*hall
	pools map[poolKey]*pool
	// bySkill files each pool under one skill that it needs, or under "" if it needs none.
	bySkill map[string][]*pool
	// kept holds, by agent, the pools of callers who wait for that agent alone.
	kept map[string][]*pool
	// holders lists the agents who have each skill, and under "" all of them.
	holders map[string]map[string]*seat
	// scarcity weighs the skills that queues need, if any queue uses SpecialistsLast.
	scarcity map[string]int64
	// bySwitch is set once an agent is off-hook, and so can take only their own switch's callers.
	bySwitch bool
	// remembers is set if any queue has a use for earlier conversations.
	remembers bool
	// waiting counts the contacts who stand in lines.
	waiting int
	// open holds the lines with both a contact and an agent, best contact first.
	open *btree.BTreeG[turn]

	agentTimers, contactTimers *stamps
	callbackLife               time.Duration
	// byNode files the keys of live contacts under their attendant, and byAgent under their offers' agents.
	byNode  map[string]map[string]struct{}
	byAgent map[string][]string
	// wished holds the conversations that an agent or a supervisor has asked something of.
	wished map[string]*Contact
	// chats gives the key of each chat by its id, and openChats counts those that have not ended.
	chats     map[string]string
	openChats int
	chat      ChatRules
	// setup is read for its closures.
	setup *Setup
	// byEndpoint files agents under their dial string, without its settings.
	byEndpoint map[string]map[string]*seat
	// onLine holds the agents who are off-hook or on a direct call.
	onLine map[string]*Agent
}

// A hall is everything about one queue's calls, or about its chats.
type hall struct {
	queue    *Queue
	strategy Strategy
	chat     bool
	// chats is the same queue's hall for chats, once it has had one.
	chats *hall
	// base is the pool of those who have the queue's own skills.
	base       *pool
	pools      []*pool
	unanswered *stamps
	// staff counts the base pool's agents who are at work, by tier, and rate sums their contacts per thousand hours.
	staff map[int]int
	rate  int64
	// states and activities count the base pool's agents, for a summary.
	states     [1 + len(states)]int
	activities [1 + len(activities)]int
	// firstTier is the lowest that has staff, or 0.
	firstTier int
	// offered orders the base pool's agents by their last offer. Only RoundRobin has it.
	offered *btree.BTreeG[*Agent]
}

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

// A stamp orders a record by a time: its rank, or its timer. It does not point at
// the record, so comparing touches no other memory, and a new record needs no new stamp.
type stamp struct {
	at  time.Time
	key string
}

func (s stamp) before(o stamp) bool {
	order := s.at.Compare(o.at)
	return order < 0 || order == 0 && s.key < o.key
}

type stamps = btree.BTreeG[stamp]

func newStamps() *stamps { return btree.NewG(treeDegree, stamp.before) }

// retime moves a record's timer. The zero time is none.
func retime(timers *stamps, key string, from, to time.Time) {
	if from.Equal(to) {
		return
	}
	if !from.IsZero() {
		timers.Delete(stamp{from, key})
	}
	if !to.IsZero() {
		timers.ReplaceOrInsert(stamp{to, key})
	}
}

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

func unlist[T comparable](in map[string][]T, name string, gone T) {
	if rest := without(in[name], gone); rest != nil {
		in[name] = rest
	} else {
		delete(in, name)
	}
}

func offeredBefore(a, b *Agent) bool {
	return stamp{a.OfferedAt, a.ID}.before(stamp{b.OfferedAt, b.ID})
}

func newIndex(r Records) *index {
	x := &index{
		seats: map[string]*seat{}, halls: map[string]*hall{}, pools: map[poolKey]*pool{}, bySkill: map[string][]*pool{},
		kept: map[string][]*pool{}, holders: map[string]map[string]*seat{}, scarcity: map[string]int64{},
		byNode: map[string]map[string]struct{}{}, byAgent: map[string][]string{}, wished: map[string]*Contact{}, onLine: map[string]*Agent{},
		byEndpoint: map[string]map[string]*seat{}, chats: map[string]string{}, chat: DefaultChatRules(),
		open:        btree.NewG(treeDegree, turn.before),
		agentTimers: newStamps(), contactTimers: newStamps(),
	}
	for _, a := range r.Agents {
		x.bySwitch = x.bySwitch || a.Standby != nil
	}
	if r.Setup != nil {
		x.chat, x.setup = r.Setup.Site.ChatRules(), r.Setup
		x.configure(&r.Setup.Config, r.Agents)
	}
	for _, a := range r.Agents {
		x.seat(a)
	}
	for key, ct := range r.Contacts {
		x.fileContact(key, nil, ct)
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
		h := &hall{queue: q, strategy: q.Strategy, staff: map[int]int{}, unanswered: newStamps()}
		if q.Strategy == RoundRobin {
			h.offered = btree.NewG(treeDegree, offeredBefore)
		}
		x.halls[q.Name], h.base = h, x.poolFor(h, demand{needs: q.Skills})
	}
}

// chatHall returns a queue's hall for chats, or nil. It is made on first use, so that a site without chats pays nothing for them.
func (x *index) chatHall(queue string) *hall {
	calls := x.halls[queue]
	if calls == nil {
		return nil
	}
	if calls.chats == nil {
		h := &hall{queue: calls.queue, strategy: leastLoaded, chat: true, staff: map[int]int{}, unanswered: newStamps()}
		calls.chats, h.base = h, x.poolFor(h, demand{needs: h.queue.Skills})
		for _, s := range x.seats {
			if share := x.shareOf(s.Agent, true); slices.Contains(s.pools, h.base) {
				if h.count(share, 1); share.atWork {
					x.restaff(h, s.Agent, 1)
				}
			}
		}
	}
	return calls.chats
}

// hallOf returns the hall in which a contact waits, or nil.
func (x *index) hallOf(ct *Contact) *hall {
	if ct.Chat != nil {
		return x.chatHall(ct.Queue)
	}
	return x.halls[ct.Queue]
}

// worn reports whether the index should be built afresh, as it must when the first agent goes off-hook.
func (x *index) worn(offHook bool) bool {
	return offHook && !x.bySwitch || len(x.pools) > sparePools+2*(len(x.halls)+x.waiting)
}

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
