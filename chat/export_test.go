package chat

import (
	"holdfast/acd"
	"holdfast/routing"
)

// Queued returns how many messages wait for a batch.
func (s *Service) Queued(t *acd.Tenant) int {
	o := &s.room(t).outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.letters)
}

// Woken reports whether the watcher has been given a reason to look.
func (w *Watcher) Woken() bool { return len(w.woken) > 0 }

// Reloaded tells the watchers what a failover would.
func (s *Service) Reloaded(t *acd.Tenant) {
	r := s.room(t)
	t.Peek(func(f *routing.Floor) { r.notice(f, nil) })
}
