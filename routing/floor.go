package routing

import (
	"cmp"
	"iter"
	"maps"
	"time"
)

// Records is a set of a tenant's records. A nil entry is a
// deletion; a nil Setup leaves the setup alone.
type Records struct {
	Setup     *Setup
	Contacts  map[string]*Contact
	Agents    map[string]*Agent
	Customers map[string]*Customer
	Messages  map[string]*Message
}

// NewRecords returns an empty set.
func NewRecords() Records {
	return Records{Contacts: map[string]*Contact{}, Agents: map[string]*Agent{}, Customers: map[string]*Customer{}, Messages: map[string]*Message{}}
}

// A Floor is all of one tenant's records, indexed for matching. It is not safe
// for concurrent use, and what it returns must not be altered.
type Floor struct {
	records        Records
	index          *index
	customerTimers *stamps
	// transcripts holds the messages, by chat and in order.
	transcripts map[string][]*Message
	// listed gives the class of each number that is on a list.
	listed map[string]string
}

// NewFloor returns a floor with nothing on it.
func NewFloor() *Floor {
	return &Floor{records: NewRecords(), index: newIndex(Records{}), customerTimers: newStamps(), transcripts: map[string][]*Message{}}
}

// Apply makes the records the floor's own.
func (f *Floor) Apply(r Records) {
	for key, ct := range r.Contacts {
		f.index.fileContact(key, replace(f.records.Contacts, key, ct), ct)
	}
	var revised []*Agent
	var offHook bool
	for id, a := range r.Agents {
		if old := replace(f.records.Agents, id, a); f.index.fileAgent(id, a) {
			revised = append(revised, without([]*Agent{old, a}, nil)...)
		}
		offHook = offHook || a != nil && a.Standby != nil
	}
	for number, customer := range r.Customers {
		retime(f.customerTimers, number, replace(f.records.Customers, number, customer).timer(), customer.timer())
	}
	for key, m := range r.Messages {
		f.fileMessage(key, m)
	}
	if r.Setup != nil {
		f.records.Setup, f.listed = r.Setup, listClasses(r.Setup.Classes)
	}
	if r.Setup != nil || f.index.worn(offHook) {
		f.index = newIndex(f.records)
	}
	f.index.reweigh(revised)
}

func replace[T any](records map[string]*T, key string, next *T) (old *T) {
	if old = records[key]; next == nil {
		delete(records, key)
	} else {
		records[key] = next
	}
	return old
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
	return where(f.records.Contacts, func(ct *Contact) bool { return ct.Phase != Ended })
}

// Nodes yields every node that has live contacts, and "" if some have no owner attending.
func (f *Floor) Nodes() iter.Seq[string] { return maps.Keys(f.index.byNode) }

// ContactsOf yields the live contacts that a node attends to, or with "" those
// that none does. A callback is among those only while it has an offer, and a chat never is.
func (f *Floor) ContactsOf(node string) iter.Seq[*Contact] {
	return func(yield func(*Contact) bool) {
		for key := range f.index.byNode[node] {
			if !yield(f.records.Contacts[key]) {
				return
			}
		}
	}
}

// Wished yields the conversations that an agent or a supervisor has asked something of.
func (f *Floor) Wished() iter.Seq[*Contact] { return maps.Values(f.index.wished) }

// OnLine yields the agents who are off-hook or on a direct call.
func (f *Floor) OnLine() iter.Seq[*Agent] { return maps.Values(f.index.onLine) }

// Headcount returns how many agents have a record, including the lately removed.
func (f *Floor) Headcount() int { return len(f.records.Agents) }

// Agents yields the agents, in no order.
func (f *Floor) Agents() iter.Seq[*Agent] {
	return where(f.records.Agents, func(a *Agent) bool { return !a.Removed })
}

func where[T any](records map[string]T, wanted func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, record := range records {
			if wanted(record) && !yield(record) {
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
	return c.Setup == nil && len(c.Contacts)+len(c.Agents)+len(c.Customers)+len(c.Messages)+len(c.Events) == 0
}

func (c *Change) setup() *Setup { return cmp.Or(c.Setup, c.floor.records.Setup) }

// queue returns a queue's settings, or the defaults if it has gone.
func (c *Change) queue(name string) *Queue {
	if h := c.floor.index.halls[name]; h != nil {
		return h.queue
	}
	return new(NewQueue(name))
}

func (c *Change) site() (site Site) {
	if s := c.setup(); s != nil {
		site = s.Site
	}
	return site
}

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
