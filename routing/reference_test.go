package routing_test

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"holdfast/routing"
)

// A reference is matching as the documentation states it, by scans of plain
// records. It shares no code with the index.
type reference struct {
	config   routing.Config
	contacts []*routing.Contact
	agents   []*routing.Agent
}

func newReference(r routing.Records) (ref reference) {
	if r.Setup != nil {
		ref.config = r.Setup.Config
	}
	for _, ct := range r.Contacts {
		ref.contacts = append(ref.contacts, new(*ct))
	}
	for _, id := range sortedKeys(r.Agents) {
		ref.agents = append(ref.agents, new(*r.Agents[id]))
	}
	slices.SortFunc(ref.contacts, func(a, b *routing.Contact) int { return cmp.Or(a.Rank.Compare(b.Rank), cmp.Compare(a.Key, b.Key)) })
	return ref
}

// referenceMatches returns what a dispatch must offer, each as "contact>agent".
// Where the rules leave a choice to chance, it takes the one in got if that is allowed.
func referenceMatches(r routing.Records, now time.Time, limit int, got []string) (matches []string) {
	ref := newReference(r)
	for len(matches) < limit {
		i := slices.IndexFunc(ref.contacts, func(ct *routing.Contact) bool { return len(ref.able(ct)) > 0 })
		if i < 0 {
			break
		}
		ct, n := ref.contacts[i], len(matches)
		allowed := ref.choose(ct)
		chosen := allowed[0]
		for _, a := range allowed {
			if n < len(got) && got[n] == ct.Key+">"+a.ID {
				chosen = a
			}
		}
		chosen.Activity, chosen.OfferedAt = routing.BeingRung, now.Add(time.Duration(n)*time.Microsecond)
		ct.Offers = append(slices.Clip(ct.Offers), routing.Offer{At: chosen.OfferedAt})
		matches = append(matches, ct.Key+">"+chosen.ID)
	}
	return matches
}

// queueOf returns the queue in which a contact waits, if it does.
func (ref reference) queueOf(ct *routing.Contact) (routing.Queue, bool) {
	q, exists := ref.config.Queue(ct.Queue)
	return q, exists && inLine(ct)
}

// able lists the agents who may be offered a contact now.
func (ref reference) able(ct *routing.Contact) (able []*routing.Agent) {
	q, waits := ref.queueOf(ct)
	if !waits || !ref.wantsOffer(q, ct) {
		return nil
	}
	for _, a := range ref.agents {
		free := !a.Removed && a.State == routing.Ready && a.Activity == routing.Idle && a.Until.IsZero() && len(a.Direct) == 0
		inReach := a.Standby == nil || ct.Callback != nil || a.Standby.Switch == ct.Switch
		admitted := ref.tierOpen(q, ct, placeOf(a, q).Level)
		if kept(ct) {
			admitted = a.ID == ct.KeptFor
		}
		if free && inReach && admitted && has(a, needsOf(q, ct)) {
			able = append(able, a)
		}
	}
	return able
}

func kept(ct *routing.Contact) bool { return ct.AsOf.Before(ct.KeptUntil) }

func (ref reference) lapsed(ct *routing.Contact) bool {
	rules := ref.config.Site.Callback
	_, exists := ref.config.Queue(ct.Queue)
	return !exists || rules == nil || ct.AsOf.Sub(ct.ArrivedAt) >= rules.Expire
}

func (ref reference) wantsOffer(q routing.Queue, ct *routing.Contact) bool {
	ringing := len(ct.Offers)
	switch {
	case ct.Callback != nil:
		return ringing == 0 && !ref.lapsed(ct) && !ct.AsOf.Before(ct.Callback.NotBefore)
	case ct.Stranded, ringing >= routing.MaxRinging:
		return false
	case ringing > 0 && q.Strategy == routing.RingProgressively:
		return ct.AsOf.Sub(ct.Offers[ringing-1].At) >= q.RingStep
	}
	return ringing == 0 || q.Strategy == routing.RingAll
}

func needsOf(q routing.Queue, ct *routing.Contact) routing.Skills {
	needs := routing.Skills{}
	if kept(ct) && ct.KeptFor == ct.Agent {
		return needs
	}
	for _, asked := range []routing.Skills{q.Skills, q.Classes[ct.Class].Skills, ct.Skills} {
		for skill, level := range asked {
			needs[skill] = max(needs[skill], level)
		}
	}
	for _, w := range q.Widen {
		for skill, level := range w.Skills {
			if ct.AsOf.Sub(ct.JoinedAt) >= w.After {
				needs[skill] = min(needs[skill], level)
			}
		}
	}
	maps.DeleteFunc(needs, func(_ string, level int) bool { return level == 0 })
	return needs
}

func has(a *routing.Agent, needs routing.Skills) bool {
	for skill, level := range needs {
		if a.Skills[skill] < level {
			return false
		}
	}
	return true
}

func placeOf(a *routing.Agent, q routing.Queue) routing.Tier {
	if tier, placed := a.Tiers[q.Name]; placed {
		return tier
	}
	return routing.Tier{Level: 1, Position: 1}
}

// staff lists the agents who have a queue's own skills, and whom its callers can expect.
func (ref reference) staff(q routing.Queue) (staff []*routing.Agent) {
	for _, a := range ref.agents {
		if has(a, q.Skills) && (a.State == routing.Ready || a.State == routing.Paused && a.Reason == routing.AwaitingDemand) {
			staff = append(staff, a)
		}
	}
	return staff
}

func (ref reference) tierOpen(q routing.Queue, ct *routing.Contact, level int) bool {
	wait := q.Tiers.Wait
	if q.Tiers.Multiply {
		wait *= time.Duration(level)
	}
	if level == 1 || wait == 0 || ct.AsOf.Sub(ct.JoinedAt) >= wait {
		return true
	}
	staff := ref.staff(q)
	return !q.Tiers.WaitWhenEmpty && len(staff) > 0 && !slices.ContainsFunc(staff, func(a *routing.Agent) bool { return placeOf(a, q).Level < level })
}

func only[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// choose returns the agent whom the strategy picks, or all those whom chance may.
func (ref reference) choose(ct *routing.Contact) []*routing.Agent {
	q, _ := ref.queueOf(ct)
	able := ref.able(ct)
	fresh := only(able, func(a *routing.Agent) bool { return !slices.Contains(ct.Tried, a.ID) })
	if len(fresh) == 0 {
		return []*routing.Agent{slices.MinFunc(able, func(a, b *routing.Agent) int { return slices.Index(ct.Tried, a.ID) - slices.Index(ct.Tried, b.ID) })}
	}
	if next := only(fresh, func(a *routing.Agent) bool { return ref.comesNext(q, ct, placeOf(a, q)) }); len(next) > 0 {
		fresh = next
	}
	best := slices.MinFunc(fresh, func(a, b *routing.Agent) int {
		return cmp.Or(placeOf(a, q).Level-placeOf(b, q).Level, ref.prefer(q, ct, a, b), cmp.Compare(a.ID, b.ID))
	})
	return only(fresh, func(a *routing.Agent) bool {
		return a == best || q.Strategy == routing.Random && placeOf(a, q).Level == placeOf(best, q).Level
	})
}

// comesNext reports whether a place lies beyond the one at which a walk down the list stopped.
func (ref reference) comesNext(q routing.Queue, ct *routing.Contact, place routing.Tier) bool {
	var last *routing.Agent
	for _, a := range ref.agents {
		switch q.Strategy {
		case routing.TopDown:
			if len(ct.Tried) > 0 && a.ID == ct.Tried[len(ct.Tried)-1] {
				last = a
			}
		case routing.RoundRobin:
			if has(a, q.Skills) && !a.Removed && !a.OfferedAt.IsZero() && (last == nil || !a.OfferedAt.Before(last.OfferedAt)) {
				last = a
			}
		}
	}
	if last == nil {
		return false
	}
	stop := placeOf(last, q)
	return place.Level == stop.Level && place.Position > stop.Position || q.Strategy == routing.TopDown && place.Level > stop.Level
}

// prefer is negative if, within a tier, the strategy puts a before b.
func (ref reference) prefer(q routing.Queue, ct *routing.Contact, a, b *routing.Agent) int {
	position, idle := placeOf(a, q).Position-placeOf(b, q).Position, a.IdleSince.Compare(b.IdleSince)
	switch q.Strategy {
	case routing.LongestIdle, routing.Random:
		return cmp.Or(idle, position)
	case routing.LeastTalkTime:
		return cmp.Or(cmp.Compare(a.TalkTime, b.TalkTime), position)
	case routing.FewestCalls:
		return cmp.Or(a.Calls-b.Calls, position)
	case routing.MostSkilled:
		lead := 0
		for skill := range needsOf(q, ct) {
			lead += a.Skills[skill] - b.Skills[skill]
		}
		return cmp.Or(-lead, idle)
	case routing.SpecialistsLast:
		return cmp.Or(cmp.Compare(ref.rarity(a), ref.rarity(b)), idle)
	}
	return cmp.Or(position, a.OfferedAt.Compare(b.OfferedAt))
}

// rarity gives each of an agent's skills that some queue needs a weight, which halves as its holders double.
func (ref reference) rarity(a *routing.Agent) (sum float64) {
	for skill := range a.Skills {
		if !slices.ContainsFunc(ref.config.Queues, func(q routing.Queue) bool { return q.Skills[skill] > 0 }) {
			continue
		}
		weight := 1.0
		for n := len(only(ref.agents, func(o *routing.Agent) bool { return !o.Removed && o.Skills[skill] > 0 })); n > 1; n /= 2 {
			weight /= 2
		}
		sum += weight
	}
	return sum
}

// matchesIn lists a change's offers in the reference's notation.
func matchesIn(c *routing.Change) (matches []string) {
	for _, e := range c.Events {
		if e.Type == routing.ContactOffered {
			matches = append(matches, e.Subject+">"+e.Data.(routing.ContactData).Agent)
		}
	}
	return matches
}
