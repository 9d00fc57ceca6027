package routing

import (
	"slices"
	"time"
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
	if x.bySwitch && ct.Callback == nil && ct.Chat == nil {
		d.onSwitch = ct.Switch
	}
	switch n := len(ct.Offers); {
	case ct.Callback != nil:
		d.wants = n == 0 && !reached(ct.ArrivedAt.Add(x.callbackLife)) && reached(ct.Callback.NotBefore)
	case n == 0:
	case n >= MaxRinging || ct.Chat != nil:
		d.wants = false
	case q.Strategy == RingProgressively:
		d.wants = reached(ct.Offers[n-1].At.Add(q.RingStep)) && d.wants
	default:
		d.wants = d.wants && q.Strategy == RingAll
	}
	return d
}

// lapsed reports whether a contact is a callback that will not be made.
func (x *index) lapsed(ct *Contact, now time.Time) bool {
	return ct.Callback != nil && ct.Phase == Waiting && (x.halls[ct.Queue] == nil || !now.Before(ct.ArrivedAt.Add(x.callbackLife)))
}

// A filing is everywhere that the index has a contact. A new record changes only what differs.
type filing struct {
	// timer is when the clock next has something to do for it, or zero.
	timer time.Time
	// node attends to it, if it is attended.
	node             string
	attended, wished bool
	openChat         bool
	offers           []Offer
	// hall has it at its rank while it is unanswered, and pool while it wants an offer.
	hall *hall
	rank time.Time
	pool *pool
	tier int
}

func (x *index) filingOf(ct *Contact) (f filing) {
	if ct == nil {
		return f
	}
	if ct.Phase == Ended {
		return filing{timer: ct.ForgetAt}
	}
	if f.openChat = ct.Chat != nil; !f.openChat {
		f = filing{node: ct.attendant(), attended: !ct.dormant(), wished: ct.Wished(), offers: ct.Offers}
	}
	if h := x.hallOf(ct); h != nil && ct.inLine() {
		d := x.demandOf(h.queue, ct)
		if f.hall, f.rank, f.timer = h, ct.Rank, d.changesAt; d.wants {
			f.pool, f.tier = x.poolFor(h, d), d.tier
		}
	}
	if x.lapsed(ct, ct.AsOf) {
		f.timer = ct.AsOf
	} else if f.openChat {
		f.timer = sooner(f.timer, x.chatTimer(ct))
	}
	return f
}

// sooner returns the earlier of two timers. The zero time is none.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// fileContact follows a contact from one record to the next. Either may be nil.
func (x *index) fileContact(key string, old, next *Contact) {
	was, is := x.filingOf(old), x.filingOf(next)
	retime(x.contactTimers, key, was.timer, is.timer)
	if was.node != is.node || was.attended != is.attended {
		if unfile(x.byNode, was.node, key); is.attended {
			file(x.byNode, is.node, key, struct{}{})
		}
	}
	if old == nil && next != nil && next.Chat != nil {
		x.chats[next.Channel] = key
	} else if next == nil && old != nil && old.Chat != nil {
		delete(x.chats, old.Channel)
	}
	if is.openChat && !was.openChat {
		x.openChats++
	} else if was.openChat && !is.openChat {
		x.openChats--
	}
	if is.wished {
		x.wished[key] = next
	} else if was.wished {
		delete(x.wished, key)
	}
	if !slices.EqualFunc(was.offers, is.offers, func(a, b Offer) bool { return a.Agent == b.Agent }) {
		for _, offer := range was.offers {
			unlist(x.byAgent, offer.Agent, key)
		}
		for _, offer := range is.offers {
			x.byAgent[offer.Agent] = append(x.byAgent[offer.Agent], key)
		}
	}
	from, to, reranked := stamp{was.rank, key}, stamp{is.rank, key}, !was.rank.Equal(is.rank)
	if reranked || was.hall != is.hall {
		if was.hall != nil {
			was.hall.unanswered.Delete(from)
		}
		if is.hall != nil {
			is.hall.unanswered.ReplaceOrInsert(to)
		}
	}
	if reranked || was.pool != is.pool || was.tier != is.tier {
		if was.pool != nil {
			x.leaveLine(was.pool, was.tier, from)
		}
		if is.pool != nil {
			x.joinLine(is.pool, is.tier, to)
		}
		if was.pool != nil {
			x.retire(was.pool)
		}
	}
}

func (x *index) joinLine(p *pool, tier int, contact stamp) {
	l := p.line(tier)
	if l == nil {
		l = &line{pool: p, tier: tier, waiting: newStamps()}
		p.lines = append(p.lines, l)
	}
	x.waiting++
	l.waiting.ReplaceOrInsert(contact)
	x.refile(l)
}

func (x *index) leaveLine(p *pool, tier int, contact stamp) {
	l := p.line(tier)
	x.waiting--
	l.waiting.Delete(contact)
	if x.refile(l); l.waiting.Len() == 0 {
		p.lines = without(p.lines, l)
	}
}
