package routing

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/btree"
)

const treeDegree = 16

// A line is one queue's waiting contacts and the free agents who may take them.
type line struct {
	queue   Queue
	waiting *btree.BTreeG[*Contact]
	free    *btree.BTreeG[*Agent]
	// head is the contact under which the line is filed in index.open, or nil.
	head *Contact
}

// A seat remembers which lines an agent's skills qualify them for.
type seat struct {
	skills Skills
	lines  []*line
}

// An index finds the next match, and the next timer, without a scan.
type index struct {
	lines map[string]*line
	// bySkill files each line under one skill that it needs, or under "" if it needs none.
	bySkill map[string][]*line
	seats   map[string]seat
	// open holds the lines with both a contact and an agent, best contact first.
	open       *btree.BTreeG[*line]
	resting    *btree.BTreeG[*Agent]
	tombstones *btree.BTreeG[*Contact]
	// byNode files live contacts under their attendant, and byAgent under their offer's agent.
	byNode, byAgent groups
}

// groups holds contacts by a name and then by key. No group is empty.
type groups map[string]map[string]*Contact

func (g groups) add(name string, ct *Contact) {
	if g[name] == nil {
		g[name] = map[string]*Contact{}
	}
	g[name][ct.Key] = ct
}

func (g groups) remove(name string, ct *Contact) {
	if delete(g[name], ct.Key); len(g[name]) == 0 {
		delete(g, name)
	}
}

func earlier(a, b time.Time, aID, bID string) bool {
	if order := a.Compare(b); order != 0 {
		return order < 0
	}
	return cmp.Less(aID, bID)
}

func outranks(a, b *Contact) bool { return earlier(a.JoinedAt, b.JoinedAt, a.Key, b.Key) }
func idleLonger(a, b *Agent) bool { return earlier(a.IdleSince, b.IdleSince, a.ID, b.ID) }

func newIndex(queues []Queue) *index {
	x := &index{
		lines:      map[string]*line{},
		bySkill:    map[string][]*line{},
		seats:      map[string]seat{},
		byNode:     groups{},
		byAgent:    groups{},
		open:       btree.NewG(treeDegree, func(a, b *line) bool { return outranks(a.head, b.head) }),
		resting:    btree.NewG(treeDegree, func(a, b *Agent) bool { return earlier(a.Until, b.Until, a.ID, b.ID) }),
		tombstones: btree.NewG(treeDegree, func(a, b *Contact) bool { return earlier(a.ForgetAt, b.ForgetAt, a.Key, b.Key) }),
	}
	for _, q := range queues {
		l := &line{queue: q, waiting: btree.NewG(treeDegree, outranks), free: btree.NewG(treeDegree, idleLonger)}
		skill := ""
		for needed := range q.Skills {
			skill = max(skill, needed)
		}
		x.lines[q.Name], x.bySkill[skill] = l, append(x.bySkill[skill], l)
	}
	return x
}

func (x *index) linesOf(a *Agent) []*line {
	if s, seated := x.seats[a.ID]; seated && maps.Equal(s.skills, a.Skills) {
		return s.lines
	}
	lines := slices.Clone(x.bySkill[""])
	for skill := range a.Skills {
		for _, l := range x.bySkill[skill] {
			if a.Skills.Meet(l.queue.Skills) {
				lines = append(lines, l)
			}
		}
	}
	x.seats[a.ID] = seat{a.Skills, lines}
	return lines
}

func (x *index) refile(l *line) {
	var head *Contact
	if l.free.Len() > 0 {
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

func (x *index) addAgent(a *Agent) {
	lines := x.linesOf(a)
	if !a.Until.IsZero() {
		x.resting.ReplaceOrInsert(a)
	}
	if a.free() {
		for _, l := range lines {
			l.free.ReplaceOrInsert(a)
			x.refile(l)
		}
	}
}

func (x *index) removeAgent(a *Agent) {
	x.resting.Delete(a)
	if a.free() {
		for _, l := range x.linesOf(a) {
			l.free.Delete(a)
			x.refile(l)
		}
	}
}

func (c *Contact) attendant() string {
	if c.Owner.Grip != "" {
		return ""
	}
	return c.Owner.Node
}

func (x *index) addContact(ct *Contact) {
	if ct.Phase == Ended {
		x.tombstones.ReplaceOrInsert(ct)
		return
	}
	x.byNode.add(ct.attendant(), ct)
	if ct.Offer != nil {
		x.byAgent.add(ct.Offer.Agent, ct)
	}
	if l := x.lines[ct.Queue]; l != nil && ct.offerable() {
		l.waiting.ReplaceOrInsert(ct)
		x.refile(l)
	}
}

func (x *index) removeContact(ct *Contact) {
	if ct.Phase == Ended {
		x.tombstones.Delete(ct)
		return
	}
	x.byNode.remove(ct.attendant(), ct)
	if ct.Offer != nil {
		x.byAgent.remove(ct.Offer.Agent, ct)
	}
	if l := x.lines[ct.Queue]; l != nil && ct.offerable() {
		l.waiting.Delete(ct)
		x.refile(l)
	}
}
