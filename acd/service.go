package acd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/routing"
)

const (
	// DefaultTenant always exists.
	DefaultTenant = "default"
	// MaxTenants bounds the connections and heartbeats that each process keeps up.
	MaxTenants = 100
	// discoveryInterval is how soon a process notices a new tenant.
	discoveryInterval = 500 * time.Millisecond
	// loadTimeout bounds the wait for a tenant's first load.
	loadTimeout = 10 * time.Second
)

// ErrTooManyTenants means that a new tenant would pass MaxTenants.
var ErrTooManyTenants = fmt.Errorf("there are %d tenants already", MaxTenants)

// Options says what a process does, and with what.
type Options struct {
	// ID names this run of this process. It must never be used again.
	ID string
	// Node is set where calls are submitted, and Worker where they may be dispatched.
	Node, Worker bool
	Store        Store
	// StoreName labels the store's result path in metrics.
	StoreName string
	// Backlog is the store's limit, for metrics.
	Backlog int
	// Bus may be nil.
	Bus Bus
	// Switches is needed by a worker.
	Switches Switches
	// UsualEntry gives the Dialplan of a tenant whom nobody has rung yet.
	UsualEntry func(tenant string) string
	Log        *zap.Logger
	Metrics    prometheus.Registerer
	Tracing    Tracing
}

// A Service is one process's part in the cluster.
type Service struct {
	Options
	metrics   *metrics
	outgoing  chan Message
	discover  chan struct{}
	draining  atomic.Bool
	busHealth busHealth

	mu      sync.Mutex
	tenants map[string]*Tenant
	// unstarted holds the tenants that Run has yet to start.
	unstarted []*Tenant
}

// New returns a service that does nothing until it is run.
func New(o Options) *Service {
	s := &Service{Options: o, outgoing: make(chan Message, assignmentBuffer), discover: make(chan struct{}, 1), tenants: map[string]*Tenant{}}
	s.metrics = newMetrics(s)
	s.adopt(DefaultTenant)
	return s
}

// Run serves every tenant until ctx ends. It outlasts outages, and fails only on records that it cannot read.
func (s *Service) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if s.Bus != nil && s.Worker {
		group.Go(func() error { return s.publishAssignments(ctx) })
	}
	if s.Bus != nil && s.Node {
		group.Go(func() error { return s.followAssignments(ctx) })
	}
	if s.Worker {
		group.Go(func() error {
			s.Switches.WatchLines(ctx, func(seen Sighting) { s.noteLine(ctx, seen) })
			return nil
		})
	}
	for live := true; live; live = pauseUnless(ctx, discoveryInterval, s.discover) {
		s.mu.Lock()
		for _, t := range s.unstarted {
			group.Go(func() error { return t.run(ctx) })
		}
		s.unstarted = nil
		known := slices.Collect(maps.Keys(s.tenants))
		s.mu.Unlock()
		// Naming the known tenants lets a store that lost them learn them again.
		names, _ := s.Store.Tenants(ctx, known...) // The tenants log an outage.
		for _, name := range names {
			s.adopt(name)
		}
	}
	return group.Wait()
}

func (t *Tenant) run(ctx context.Context) error {
	for t.beat(ctx) != nil { // Nothing may read the clock before it is set.
		if !pause(ctx, retryPause) {
			return nil
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.follow(ctx) })
	group.Go(func() error { return t.keepBeating(ctx) })
	if t.until(ctx, func() bool { return t.state != nil }) == nil {
		if t.service.Node {
			group.Go(func() error { return t.desk.run(ctx) })
		}
		if t.service.Worker {
			group.Go(func() error { return t.work(ctx) })
		}
	}
	return group.Wait()
}

func (s *Service) adopt(name string) *Tenant {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tenants[name] == nil {
		s.tenants[name] = newTenant(s, name)
		s.unstarted = append(s.unstarted, s.tenants[name])
		nudge(s.discover)
	}
	return s.tenants[name]
}

// Tenant returns a tenant whose records are loaded, or nil.
func (s *Service) Tenant(name string) *Tenant {
	s.mu.Lock()
	t := s.tenants[name]
	s.mu.Unlock()
	loaded := false
	if t != nil {
		t.locked(func() { loaded = t.state != nil })
	}
	if !loaded {
		return nil
	}
	return t
}

// Tenants returns the tenants whose records are loaded, by name.
func (s *Service) Tenants() (tenants []*Tenant) {
	s.mu.Lock()
	names := slices.Sorted(maps.Keys(s.tenants))
	s.mu.Unlock()
	for _, name := range names {
		if t := s.Tenant(name); t != nil {
			tenants = append(tenants, t)
		}
	}
	return tenants
}

// Find returns a tenant that any process has created, or nil.
func (s *Service) Find(ctx context.Context, name string) (*Tenant, error) {
	return s.open(ctx, name, false)
}

// Open returns a tenant, which it creates if need be.
func (s *Service) Open(ctx context.Context, name string) (*Tenant, error) {
	if err := routing.CheckTenant(name); err != nil {
		return nil, err
	}
	return s.open(ctx, name, true)
}

func (s *Service) open(ctx context.Context, name string, create bool) (*Tenant, error) {
	if t := s.Tenant(name); t != nil {
		return t, nil
	}
	names, err := s.Store.Tenants(ctx, DefaultTenant)
	if err == nil && !slices.Contains(names, name) {
		if !create {
			return nil, nil
		}
		if len(names) >= MaxTenants {
			return nil, ErrTooManyTenants
		}
		_, err = s.Store.Tenants(ctx, name)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	t := s.adopt(name)
	if err := t.until(ctx, func() bool { return t.state != nil }); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return t, nil
}

// Ready reports whether the process can do its work. A node that has its
// configuration can, even without the store.
func (s *Service) Ready() bool {
	t := s.Tenant(DefaultTenant)
	return t != nil && !s.draining.Load() && (s.Node || t.Connected())
}

// Drain tells the cluster that this node takes no more callers.
func (s *Service) Drain() { s.draining.Store(true) }

// Flush waits, after Drain, until the store has every report.
func (s *Service) Flush(ctx context.Context) error {
	for _, t := range s.Tenants() {
		if err := t.until(ctx, func() bool { return !s.Node || t.desk.settled() }); err != nil {
			return err
		}
	}
	return nil
}
