package routing

import (
	"cmp"
	"iter"
	"maps"
	"time"
)

// Records is a set of a tenant's records. A nil contact or agent is a deletion;
// a nil Setup leaves the setup alone.
type Records struct {
	Setup    *Setup
	Contacts map[string]*Contact
	Agents   map[string]*Agent
}

// NewRecords returns an empty set.
func NewRecords() Records {
	return Records{Contacts: map[string]*Contact{}, Agents: map[string]*Agent{}}
}

// A Floor is all of one tenant's records, indexed for matching. It is not safe
// for concurrent use, and what it returns must not be altered.
type Floor struct {
	records Records
	index   *index
}

// NewFloor returns a floor with nothing on it.
func NewFloor() *Floor {
	return &Floor{records: NewRecords(), index: newIndex(nil)}
}

// Apply makes the records the floor's own.
func (f *Floor) Apply(r Records) {
	for key, ct := range r.Contacts {
		replace(f.records.Contacts, key, ct, f.index.removeContact, f.index.addContact)
	}
	for id, a := range r.Agents {
		replace(f.records.Agents, id, a, f.index.removeAgent, f.index.addAgent)
		if a == nil {
			delete(f.index.seats, id)
		}
	}
	if r.Setup != nil {
		f.records.Setup, f.index = r.Setup, newIndex(r.Setup.Queues)
		for _, ct := range f.records.Contacts {
			f.index.addContact(ct)
		}
		for _, a := range f.records.Agents {
			f.index.addAgent(a)
		}
	}
}

func replace[T any](records map[string]*T, key string, next *T, remove, add func(*T)) {
	if old := records[key]; old != nil {
		remove(old)
	}
	if next == nil {
		delete(records, key)
		return
	}
	records[key] = next
	add(next)
}

// Setup returns the applied configuration, or nil.
func (f *Floor) Setup() *Setup { return f.records.Setup }

// Contact returns a contact, which may be a tombstone, or nil.
func (f *Floor) Contact(key string) *Contact { return f.records.Contacts[key] }

// Agent returns an agent, or nil.
func (f *Floor) Agent(id string) *Agent {
	if a := f.records.Agents[id]; a != nil && !a.Removed {
		return a
	}
	return nil
}

// Contacts yields the live contacts, in no order.
func (f *Floor) Contacts() iter.Seq[*Contact] {
	return func(yield func(*Contact) bool) {
		for node := range f.index.byNode {
			for ct := range f.ContactsOf(node) {
				if !yield(ct) {
					return
				}
			}
		}
	}
}

// Nodes yields every node that has live contacts, and "" if some have no owner attending.
func (f *Floor) Nodes() iter.Seq[string] { return maps.Keys(f.index.byNode) }

// ContactsOf yields the live contacts that a node attends to, or with "" those that none does.
func (f *Floor) ContactsOf(node string) iter.Seq[*Contact] { return maps.Values(f.index.byNode[node]) }

// Headcount returns how many agents have a record, including the lately removed.
func (f *Floor) Headcount() int { return len(f.records.Agents) }

// Agents yields the agents, in no order.
func (f *Floor) Agents() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) {
		for _, a := range f.records.Agents {
			if !a.Removed && !yield(a) {
				return
			}
		}
	}
}

// A Change collects what transitions do to a floor at one instant.
// Later transitions see the results of earlier ones.
type Change struct {
	Records
	Events []Event

	floor *Floor
	now   time.Time
}

// Begin starts a change. The floor must stay as it is while transitions run.
func (f *Floor) Begin(now time.Time) *Change {
	return &Change{Records: NewRecords(), floor: f, now: now}
}

// Floor returns the floor as it stood before the change.
func (c *Change) Floor() *Floor { return c.floor }

// Empty reports whether nothing has changed.
func (c *Change) Empty() bool {
	return c.Setup == nil && len(c.Contacts)+len(c.Agents)+len(c.Events) == 0
}

func (c *Change) setup() *Setup { return cmp.Or(c.Setup, c.floor.records.Setup) }

func (c *Change) contact(key string) (Contact, bool) {
	return latest(c.Contacts, c.floor.records.Contacts, key)
}

func (c *Change) agent(id string) (Agent, bool) {
	return latest(c.Agents, c.floor.records.Agents, id)
}

func latest[T any](changed, stored map[string]*T, key string) (value T, known bool) {
	record, touched := changed[key]
	if !touched {
		record = stored[key]
	}
	if record == nil {
		return value, false
	}
	return *record, true
}
