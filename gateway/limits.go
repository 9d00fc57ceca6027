package gateway

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	// maxAllowances bounds the memory of who has spent what. Past it, the older half is forgiven.
	maxAllowances = 200_000
	// addressShare is how many visitors' messages one address may send, since an office or a carrier has many behind it.
	addressShare = 10
)

// An allowance is so many of something in each period, all of which may be spent at once.
type allowance struct {
	tenant, gateway, of, who string
	count                    int
	period                   time.Duration
}

func (r *request) allowance(of, who string, count int, period time.Duration) allowance {
	return allowance{r.tenant.Name(), r.gateway.Name, of, who, count, period}
}

func (r *request) messagesOf(visitor string) allowance {
	return r.allowance("messages", visitor, r.gateway.MessagesPerMinute, time.Minute)
}

func (a allowance) refused(wait time.Duration) error {
	return &refusal{http.StatusTooManyRequests, "too_many", "too many " + a.of + "; try again later", wait}
}

// limits are each process's own, so that a flood costs the store nothing.
type limits struct {
	mu sync.Mutex
	// whole and older hold when each allowance will be whole again.
	whole, older map[allowance]time.Time
	held         map[allowance]int
}

func (l *limits) spend(a allowance) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	whole := slices.MaxFunc([]time.Time{now, l.whole[a], l.older[a]}, time.Time.Compare).Add(a.period / time.Duration(a.count))
	if wait := whole.Sub(now) - a.period; wait > 0 {
		return a.refused(wait)
	}
	if l.whole == nil || len(l.whole) >= maxAllowances/2 {
		l.whole, l.older = map[allowance]time.Time{}, l.whole
	}
	l.whole[a] = whole
	return nil
}

// hold takes one of an allowance until it is released. The period is only how long one who is refused should wait.
func (l *limits) hold(a allowance) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[a] >= a.count {
		return nil, a.refused(a.period)
	}
	if l.held == nil {
		l.held = map[allowance]int{}
	}
	l.held[a]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[a]--; l.held[a] == 0 {
			delete(l.held, a)
		}
	}, nil
}

// address names where a request comes from: the last hop that is not one of our proxies,
// since the visitor may have written all before it. Whoever has one IPv6 address has its whole /64.
func (s *server) address(r *http.Request) string {
	from, forwarded := parseHop(r.RemoteAddr), r.Header.Values("X-Forwarded-For")
	ours := func(a netip.Addr) bool {
		return slices.ContainsFunc(s.Proxies, func(p netip.Prefix) bool { return p.Contains(a) })
	}
	if len(forwarded) > 0 && !ours(from) && from.IsPrivate() {
		s.warnProxy.Do(func() {
			s.Log.Warn("visitors come through a proxy that --trusted-proxies does not list, so they all share its limits", zap.Stringer("proxy", from))
		})
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		next := parseHop(strings.TrimSpace(hop))
		if !ours(from) || !next.IsValid() {
			break
		}
		from = next
	}
	prefix, _ := from.Prefix(min(from.BitLen(), 64)) // Those that are not IP share one name.
	return prefix.Addr().String()
}

// parseHop reads an address, with or without a port.
func parseHop(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text) // What is neither is the zero address.
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
