package api

import (
	"reflect"
	"slices"

	"holdfast/routing"
)

// A change is one thing as it was and as it is. Either may be nil.
type change[T any] struct {
	id      string
	was, is *T
}

func changes[T any](before, after map[string]*T, same func(a, b *T) bool) (all []change[T]) {
	for id, is := range after {
		if was := before[id]; was != is && (was == nil || same == nil || !same(was, is)) {
			all = append(all, change[T]{id, was, is})
		}
	}
	for id, was := range before {
		if after[id] == nil {
			all = append(all, change[T]{id, was, nil})
		}
	}
	return all
}

// A delta is what differs between two pictures. A snapshot is the delta from an empty one.
type delta struct {
	*picture
	agents   []change[seat]
	contacts []change[routing.Contact]
	queues   []change[LiveQueue]
	alerts   []change[Alert]
	// desks holds each agent's part, so that a desk costs nothing for the rest of the floor.
	desks map[string]*delta
}

func between(before, after *picture) *delta {
	d := &delta{
		picture: after, desks: map[string]*delta{},
		agents: changes(before.agents, after.agents, nil), contacts: changes(before.contacts, after.contacts, nil),
		queues: changes(before.queues, after.queues, sameQueue), alerts: changes(before.alerts, after.alerts, func(a, b *Alert) bool { return *a == *b }),
	}
	desk := func(agent string) *delta {
		if d.desks[agent] == nil {
			d.desks[agent] = &delta{picture: after}
		}
		return d.desks[agent]
	}
	for _, c := range d.agents {
		desk(c.id).agents = []change[seat]{c}
	}
	for _, c := range d.contacts {
		agents := slices.Concat(offered(c.was), offered(c.is))
		slices.Sort(agents)
		for _, agent := range slices.Compact(agents) {
			desk(agent).contacts = append(desk(agent).contacts, c)
		}
	}
	return d
}

// sameQueue overlooks what time alone changes.
func sameQueue(a, b *LiveQueue) bool {
	aged := *a
	aged.LongestWaitSeconds = b.LongestWaitSeconds
	return reflect.DeepEqual(&aged, b)
}

func offered(ct *routing.Contact) (agents []string) {
	if ct != nil {
		for _, offer := range ct.Offers {
			agents = append(agents, offer.Agent)
		}
	}
	return agents
}

// A viewpoint is what some viewers have in common: what they may see, and whose desk they ask for, if anyone's.
type viewpoint struct {
	Grant
	desk string
}

// message returns what is seen of the delta from a viewpoint, and whether that is anything.
func (d *delta) message(from viewpoint) (m StreamMessage, news bool) {
	m, p := StreamMessage{Time: d.time, Stale: d.stale}, Principal{Grant: from.Grant}
	if from.desk == "" {
		m.Today, m.ChatsToday = d.total(p)
	} else if d = d.desks[from.desk]; d == nil {
		return m, false
	}
	v := p.sight(d)
	m.Agents, m.Removed.Agents = sift(d.agents, func(s *seat) bool { return v.seesAgent(s.Agent) }, func(s *seat) LiveAgent { return d.presentSeat(s, v) })
	m.Contacts, m.Removed.Contacts = sift(d.contacts,
		func(ct *routing.Contact) bool {
			return v.seesContact(ct) && (from.desk == "" || slices.Contains(offered(ct), from.desk))
		},
		func(ct *routing.Contact) Contact { return presentContact(p.unwatched(ct), d.time) })
	m.Alerts, m.Removed.Alerts = sift(d.alerts, func(a *Alert) bool { return p.seesQueue(a.Queue) }, func(a *Alert) Alert { return *a })
	// A queue goes only with a new configuration, which brings a snapshot.
	m.Queues, _ = sift(d.queues, func(q *LiveQueue) bool { return p.seesQueue(q.Name) }, func(q *LiveQueue) LiveQueue {
		shown := *q
		shown.Queue = p.queue(q.Queue)
		return shown
	})
	return m, len(m.Agents)+len(m.Contacts)+len(m.Queues)+len(m.Alerts)+len(m.Removed.Agents)+len(m.Removed.Contacts)+len(m.Removed.Alerts) > 0
}

// sift presents what is in sight, and names what has gone out of it.
func sift[T, V any](all []change[T], visible func(*T) bool, present func(*T) V) (shown []V, removed []string) {
	for _, c := range all {
		if c.is != nil && visible(c.is) {
			shown = append(shown, present(c.is))
		} else if c.was != nil && visible(c.was) {
			removed = append(removed, c.id)
		}
	}
	return shown, removed
}
