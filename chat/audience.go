package chat

import (
	"slices"
	"strings"
	"sync"

	"holdfast/routing"
)

const (
	// maxWatchers bounds a process's streams of a tenant's chats, and apart from those its desks, so that visitors cannot crowd out agents.
	maxWatchers = 50_000
	// maxWatchersEach bounds those of one chat or one desk.
	maxWatchersEach = 32
)

// A subject is what a watcher follows: one chat, or all of one agent's.
type subject struct {
	kind string
	id   string
}

// The kinds of subject.
const (
	ofChat = "chat"
	ofDesk = "desk"
)

// An audience is a tenant's watchers, by subject, so that a commit wakes only those whom it concerns.
// Its lock is taken under the tenant's, and never the other way round.
type audience struct {
	mu       sync.Mutex
	watchers map[subject][]*Watcher
	counts   map[string]int
}

func (a *audience) join(w *Watcher) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts[w.kind] >= maxWatchers || len(a.watchers[w.subject]) >= maxWatchersEach {
		return ErrBusy
	}
	if a.watchers == nil {
		a.watchers, a.counts = map[subject][]*Watcher{}, map[string]int{}
	}
	a.watchers[w.subject] = append(a.watchers[w.subject], w)
	a.counts[w.kind]++
	return nil
}

func (a *audience) leave(w *Watcher) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counts[w.kind]--
	if a.watchers[w.subject] = slices.DeleteFunc(a.watchers[w.subject], func(other *Watcher) bool { return other == w }); len(a.watchers[w.subject]) == 0 {
		delete(a.watchers, w.subject)
	}
}

// notice is the tenant's listener.
func (a *audience) notice(f *routing.Floor, changed *routing.Records) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if changed == nil {
		for s, watchers := range a.watchers {
			for _, w := range watchers {
				w.afresh = true
			}
			a.wake(s)
		}
		return
	}
	for key := range changed.Messages {
		id, _, _ := strings.Cut(key, "/")
		a.wakeChat(id, f.Chat(id))
	}
	for _, ct := range changed.Contacts {
		if ct != nil && ct.Chat != nil { // One that is forgotten takes its messages with it.
			a.wakeChat(ct.Channel, ct)
		}
	}
	for id := range changed.Agents {
		a.wake(subject{ofDesk, id})
	}
}

func (a *audience) wakeChat(id string, ct *routing.Contact) {
	if a.wake(subject{ofChat, id}); ct != nil {
		a.wake(subject{ofDesk, AgentOf(ct)})
	}
}

func (a *audience) wake(s subject) {
	for _, w := range a.watchers[s] {
		select {
		case w.woken <- struct{}{}:
		default:
		}
	}
}

// present lists the agents who are at their desks.
func (a *audience) present() (agents []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for s, watchers := range a.watchers {
		if s.kind == ofDesk && slices.ContainsFunc(watchers, func(w *Watcher) bool { return w.own }) {
			agents = append(agents, s.id)
		}
	}
	return agents
}
