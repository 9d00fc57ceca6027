package api

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// DefaultRequestsPerMinute is eight times what the chat benchmark sends with one token.
	DefaultRequestsPerMinute = 1_000_000
	// maxRates bounds the memory of who has spent what. Past it, all is forgiven.
	maxRates = 200_000
)

// rates are each process's own, so that counting costs the store nothing.
type rates struct {
	mu        sync.Mutex
	byAccount map[[3]string]*rate.Limiter
}

// spend counts a request against its account, which may make a minute's requests at once.
func (s *server) spend(p Principal) error {
	account, each := [3]string{p.Tenant, p.Kind, p.Name}, cmp.Or(s.RequestsPerMinute, DefaultRequestsPerMinute)
	s.rates.mu.Lock()
	defer s.rates.mu.Unlock()
	left := s.rates.byAccount[account]
	if left == nil {
		if s.rates.byAccount == nil || len(s.rates.byAccount) >= maxRates {
			s.rates.byAccount = map[[3]string]*rate.Limiter{}
		}
		left = rate.NewLimiter(rate.Limit(each)/60, each)
		s.rates.byAccount[account] = left
	}
	if left.Allow() {
		return nil
	}
	return tooSoon(fmt.Sprintf("this %s is past its %d requests a minute", p.Kind, each), max(time.Minute/time.Duration(each), time.Second))
}
