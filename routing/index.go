package routing

import (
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
