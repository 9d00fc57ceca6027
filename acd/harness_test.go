package acd_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"holdfast/acd"
	"holdfast/routing"
	"holdfast/store/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = 20 * time.Second

var errCut = errors.New("cut off")

// A cluster is several services on one store and one bus.
type cluster struct {
	t        *testing.T
	backlog  int
	bus      *bus
	switches acd.Switches

	mu      sync.Mutex
	store   acd.Store
	commits []acd.Commit
}

func newCluster(t *testing.T) *cluster { return newClusterWith(t, acd.DefaultBacklog) }

func newClusterWith(t *testing.T, backlog int) *cluster {
	c := &cluster{t: t, backlog: backlog, bus: &bus{}, switches: inspector(func(*routing.Contact) (routing.Report, error) {
		return routing.Report{}, errCut
	})}
	c.store = c.openStore()
	return c
}

func (c *cluster) openStore() acd.Store {
	store, err := sqlite.Open(c.t.TempDir(), c.backlog)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { require.NoError(c.t, store.Close()) })
	return store
}

func (c *cluster) mark() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.commits)
}

// failOver replaces the store by one that has only the commits before a mark.
func (c *cluster) failOver(mark int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replica := c.openStore()
	c.store, c.commits = replica, c.commits[:mark]
	for _, commit := range c.commits {
		_, err := replica.Commit(c.t.Context(), acd.DefaultTenant, commit)
		require.NoError(c.t, err)
	}
}

// A member is one service, with its own link to the store.
type member struct {
	*acd.Tenant
	service *acd.Service
	metrics *prometheus.Registry
	link    *link
	stop    func()
}

func (c *cluster) node() *member   { return c.start(true, false) }
func (c *cluster) worker() *member { return c.start(false, true) }

func (c *cluster) start(node, worker bool) *member {
	m := &member{metrics: prometheus.NewRegistry(), link: &link{cluster: c}}
	options := acd.Options{
		ID: uuid.NewString(), Node: node, Worker: worker, Store: m.link, StoreName: "redis", Backlog: c.backlog,
		Switches: c.switches, Log: zaptest.NewLogger(c.t, zaptest.Level(zap.WarnLevel)), Metrics: m.metrics,
	}
	if c.bus != nil {
		options.Bus = c.bus
	}
	m.service = acd.New(options)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- m.service.Run(ctx) }()
	m.stop = sync.OnceFunc(func() {
		m.link.cut.Store(true)
		cancel()
		require.NoError(c.t, <-done)
	})
	// Stores that a failover opens later close first, so the service stops with the test's context.
	context.AfterFunc(c.t.Context(), cancel)
	c.t.Cleanup(m.stop)
	var err error
	m.Tenant, err = m.service.Open(ctx, acd.DefaultTenant)
	require.NoError(c.t, err)
	return m
}

// staff configures the queue "help", and makes the agents ready in this order.
func (m *member) staff(t *testing.T, agents ...string) {
	config := routing.Config{Queues: []routing.Queue{routing.NewQueue("help")}}
	for _, id := range agents {
		config.Agents = append(config.Agents, routing.Profile{ID: id, Endpoint: "user/" + id})
	}
	require.NoError(t, m.Update(t.Context(), func(c *routing.Change) error {
		c.Configure(config, false)
		return nil
	}))
	for _, id := range agents {
		m.setState(t, id, routing.Ready)
	}
}

func (m *member) setState(t *testing.T, id string, state routing.State) {
	require.NoError(t, m.Update(t.Context(), func(c *routing.Change) error { return c.SetState(id, state, "") }))
}

func (m *member) report(key string) routing.Report {
	return routing.Report{
		Call:  routing.Call{Key: key, Visit: 1, Caller: "100", Channel: key, Switch: "switch", Queue: "help", ArrivedAt: m.Now(), JoinedAt: m.Now()},
		Owner: routing.Owner{Node: m.service.ID, Token: uuid.NewString(), Claim: 1},
	}
}

// sees waits until the member's floor meets a condition.
func (m *member) sees(t *testing.T, what string, met func(*routing.Floor) bool) {
	t.Helper()
	eventually(t, what, func() (ok bool) {
		return m.View(t.Context(), func(f *routing.Floor) { ok = met(f) }) == nil && ok
	})
}

func (m *member) seesPhase(t *testing.T, key string, phase routing.Phase) (ct *routing.Contact) {
	t.Helper()
	m.sees(t, fmt.Sprint(key, " is ", phase), func(f *routing.Floor) bool {
		ct = f.Contact(key)
		return ct != nil && ct.Phase == phase
	})
	return ct
}

func (m *member) agent(t *testing.T, id string) (a *routing.Agent) {
	require.NoError(t, m.View(t.Context(), func(f *routing.Floor) { a = f.Agent(id) }))
	return a
}

// metric sums the samples of a metric that have a label with this value.
func (m *member) metric(t *testing.T, name, label string) (sum float64) {
	families, err := m.metrics.Gather()
	require.NoError(t, err)
	for _, family := range families {
		for _, sample := range family.GetMetric() {
			if family.GetName() == name && sample.GetLabel()[0].GetValue() == label {
				sum += sample.GetCounter().GetValue() + sample.GetGauge().GetValue()
			}
		}
	}
	return sum
}

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	require.Eventually(t, met, patience, 2*time.Millisecond, what)
}

func standing(t *testing.T, ticket *acd.Ticket, met func(acd.Standing) bool) acd.Standing {
	t.Helper()
	for timeout := time.After(patience); !met(ticket.Standing()); {
		select {
		case <-ticket.News():
		case <-timeout:
			t.Fatalf("the ticket stands at %+v", ticket.Standing())
		}
	}
	return ticket.Standing()
}

func offered(t *testing.T, ticket *acd.Ticket, round int) routing.Offer {
	t.Helper()
	return standing(t, ticket, func(s acd.Standing) bool { return len(s.Offers) > 0 && s.Offers[0].Round == round }).Offers[0]
}

// rang has a report say what became of an offer.
func (m *member) rang(r *routing.Report, offer routing.Offer, ring routing.Ring) {
	r.Round, r.Legs = offer.Round, []routing.Leg{{Offer: offer, Ring: ring, At: m.Now()}}
}

func recorded(t *testing.T, ticket *acd.Ticket) {
	t.Helper()
	standing(t, ticket, func(s acd.Standing) bool { return s.Recorded })
}

type inspector func(*routing.Contact) (routing.Report, error)

func (i inspector) Inspect(_ context.Context, ct *routing.Contact, _ time.Time) (routing.Report, error) {
	return i(ct)
}
func (inspector) Runs(known acd.Runs) acd.Runs                    { return known }
func (inspector) Steer(_, _, _ string) error                      { return nil }
func (inspector) Reclaim(context.Context, *routing.Contact) error { return nil }

// A bus is Kafka in memory.
type bus struct {
	down atomic.Bool

	mu          sync.Mutex
	events      []acd.Message
	assignments []acd.Message
	listeners   []func(acd.Message)
	// held keeps assignments from their listeners.
	held bool
	// expired counts the oldest events, which can no longer be followed.
	expired int
}

func (b *bus) PublishEvents(_ context.Context, events []acd.Message) error {
	if b.down.Load() {
		return errCut
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, events...)
	return nil
}

func (b *bus) PublishAssignments(_ context.Context, assignments []acd.Message) error {
	if b.down.Load() {
		return errCut
	}
	b.mu.Lock()
	b.assignments = append(b.assignments, assignments...)
	held := b.held
	b.mu.Unlock()
	if !held {
		b.deliver(assignments)
	}
	return nil
}

func (b *bus) sent() []acd.Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.assignments)
}

func (b *bus) deliver(assignments []acd.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, deliver := range b.listeners {
		for _, m := range assignments {
			deliver(m)
		}
	}
}

func (b *bus) FollowAssignments(ctx context.Context, deliver func(acd.Message), listening func(bool)) error {
	b.mu.Lock()
	b.listeners = append(b.listeners, deliver)
	b.mu.Unlock()
	listening(true)
	<-ctx.Done()
	return nil
}

type event struct {
	ID, Type, Subject string
	Data              map[string]any
}

// about returns a subject's events as a consumer sees them, with repeats dropped.
func (b *bus) about(subject string) (events []event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	seen := map[string]bool{}
	for _, m := range b.events {
		var e event
		if m.Key == subject && json.Unmarshal(m.Value, &e) == nil && !seen[e.ID] {
			seen[e.ID], events = true, append(events, e)
		}
	}
	return events
}

// tells waits until a contact's events are exactly these.
func (b *bus) tells(t *testing.T, key string, steps ...string) {
	t.Helper()
	var got []string
	eventually(t, "the events of "+key, func() bool { return len(b.about(key)) >= len(steps) })
	for _, e := range b.about(key) {
		got = append(got, e.Type[len("holdfast.contact."):])
	}
	require.Equal(t, steps, got)
}
