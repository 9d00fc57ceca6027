package routing

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Closure shuts a queue on a supervisor's word, whatever its hours.
type Closure struct {
	// To is where callers go. With neither a queue nor a transfer, they hear its sound and then go where they would outside hours.
	To Destination `json:"to,omitzero"`
	// Clear sends away those who are waiting too.
	Clear bool `json:"clear,omitempty"`
	// Until is when the queue opens again by itself, or zero.
	Until time.Time `json:"until,omitzero"`
	Note  string    `json:"note,omitempty"`
	By    string    `json:"by,omitempty"`
	Since time.Time `json:"since"`
}

// ClosureData is the data of the events of a queue's closing and reopening.
type ClosureData struct {
	Queue string    `json:"queue"`
	Clear bool      `json:"clear,omitempty"`
	Until time.Time `json:"until,omitzero"`
	Note  string    `json:"note,omitempty"`
}

// ClosureOf returns the closure that a queue is under at a time.
func (s *Setup) ClosureOf(queue string, at time.Time) (Closure, bool) {
	if s == nil {
		return Closure{}, false
	}
	closure, found := s.Closures[queue]
	return closure, found && (closure.Until.IsZero() || at.Before(closure.Until))
}

func (c Closure) destination(q *Queue) Destination {
	to := c.To
	if to.Queue == "" && to.Transfer == "" {
		to = q.Closed
		to.Sound = cmp.Or(c.To.Sound, to.Sound)
	}
	return to
}

// Closed says where a queue's newcomers go, while a closure or its hours keep them out.
func (s *Setup) Closed(q *Queue, now time.Time) (Destination, bool) {
	if closure, found := s.ClosureOf(q.Name, now); found {
		return closure.destination(q), true
	}
	hours, has := find(s.Hours, func(h Hours) bool { return h.Name == q.Hours })
	return q.Closed, has && !hours.Open(now)
}

// Open reports whether a queue takes new callers.
func (f *Floor) Open(queue string, now time.Time) bool {
	h := f.index.halls[queue]
	if h == nil {
		return false
	}
	_, closed := f.Setup().Closed(h.queue, now)
	return !closed
}

// Clears says where a waiting caller goes, if a closure is emptying their queue. One who was sent to an agent stays for them.
func (f *Floor) Clears(call *Call, now time.Time) (Destination, bool) {
	return f.index.clears(call, now)
}

func (x *index) clears(call *Call, now time.Time) (Destination, bool) {
	closure, found := x.setup.ClosureOf(call.Queue, now)
	if !found || !closure.Clear || call.Agent != "" {
		return Destination{}, false
	}
	return closure.destination(x.halls[call.Queue].queue), true
}

// Close shuts a queue from now, in place of any closure that it had. A destination
// that is missing, or leads back to the queue, is a [*ConfigFault].
func (c *Change) Close(queue string, closure Closure) error {
	if c.floor.index.halls[queue] == nil {
		return ErrNoQueue
	}
	next := *c.setup()
	next.Closures = next.closuresBut(queue, c.now)
	old, was := c.setup().ClosureOf(queue, c.now)
	if closure.Since = c.now; was {
		closure.Since = old.Since
	}
	next.Closures[queue] = closure
	if fault := next.closureFault(); fault != nil {
		return fault
	}
	c.saveClosures(next, QueueShut, ClosureData{Queue: queue, Clear: closure.Clear, Until: closure.Until, Note: closure.Note})
	return nil
}

// Reopen ends a queue's closure, if it has one.
func (c *Change) Reopen(queue string) error {
	if c.floor.index.halls[queue] == nil {
		return ErrNoQueue
	}
	next := *c.setup()
	if _, closed := next.ClosureOf(queue, c.now); closed {
		next.Closures = next.closuresBut(queue, c.now)
		c.saveClosures(next, QueueReopened, ClosureData{Queue: queue})
	}
	return nil
}

func (c *Change) saveClosures(s Setup, kind string, data ClosureData) {
	if s.AppliedAt, c.Setup = c.now, &s; len(s.Closures) == 0 {
		s.Closures = nil
	}
	c.Events = append(c.Events, Event{Type: kind, Subject: data.Queue, Time: c.now, Data: data})
}

// closuresBut returns a copy of the closures in force, without one queue's.
func (s *Setup) closuresBut(queue string, now time.Time) map[string]Closure {
	closures := map[string]Closure{}
	for name := range s.Closures {
		if closure, inForce := s.ClosureOf(name, now); inForce && name != queue {
			closures[name] = closure
		}
	}
	return closures
}

// closureFault judges each closure as one more way out of its queue.
func (s *Setup) closureFault() *ConfigFault {
	config := s.Config
	config.Queues = slices.Clone(config.Queues)
	for i, q := range config.Queues {
		if closure, found := s.Closures[q.Name]; found {
			config.Queues[i].Overflow = append(slices.Clip(q.Overflow), Overflow{To: closure.To})
		}
	}
	if faults := config.Faults(); len(faults) > 0 {
		return faults[0]
	}
	return nil
}

// inherit keeps closed the queues that a new configuration still has. A closure whose
// destination has gone, or would now pass callers round for ever, keeps only its sound.
func (s *Setup) inherit(last *Setup, now time.Time) {
	if s.Closures = nil; last == nil {
		return
	}
	closures := last.closuresBut("", now)
	for _, name := range slices.Sorted(maps.Keys(closures)) {
		if _, exists := s.Queue(name); !exists {
			continue
		}
		if s.Closures == nil {
			s.Closures = map[string]Closure{}
		}
		closure := closures[name]
		if s.Closures[name] = closure; s.closureFault() != nil {
			closure.To = Destination{Sound: closure.To.Sound}
			s.Closures[name] = closure
		}
	}
}

// Exits lists the sounds and the transfers with which the configuration already sees callers off, and its own numbers.
// Whoever may not name a path or an extension on the switch can still choose among these. It leaves out the
// queues that are not one's own, and the numbers that can lead to them.
func (c *Config) Exits(own func(queue string) bool) (sounds, transfers []string) {
	var all []Destination
	for _, n := range c.Numbers {
		if n.Action == "" && !slices.ContainsFunc(n.withMenus(), func(to Destination) bool { return to.Queue != "" && !own(to.Queue) }) {
			all = append(append(all, n.withMenus()...), Destination{Transfer: n.Number})
		}
	}
	for _, q := range c.Queues {
		if own(q.Name) {
			all = append(append(append(all, q.diversions()...), inOrder(q.Keys)...), q.AtMaxWait())
		}
	}
	for _, to := range all {
		sounds, transfers = append(sounds, to.Sound), append(transfers, to.Transfer)
	}
	distinct := func(texts []string) []string {
		slices.Sort(texts)
		return without(slices.Compact(texts), "")
	}
	return distinct(sounds), distinct(transfers)
}
