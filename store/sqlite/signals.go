package sqlite

import "sync"

// signals wakes everyone who waits for a tenant's next commit.
type signals struct {
	mu      sync.Mutex
	waiting map[string]chan struct{}
}

// next returns a channel that the tenant's next send closes.
func (s *signals) next(tenant string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = map[string]chan struct{}{}
	}
	if s.waiting[tenant] == nil {
		s.waiting[tenant] = make(chan struct{})
	}
	return s.waiting[tenant]
}

func (s *signals) send(tenant string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if waiting := s.waiting[tenant]; waiting != nil {
		close(waiting)
		delete(s.waiting, tenant)
	}
}
