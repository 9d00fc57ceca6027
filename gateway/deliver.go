package gateway

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/webhook"
)

const (
	// lanes is how many first attempts one gateway has at once. Retries have as many again, so that they crowd out none.
	lanes = 32
	// patience is how long a parcel is tried. WeChat takes no reply that is later.
	patience = 48 * time.Hour
	// lookInterval spaces attempts on a store that has failed, and looks for the first chat from a platform.
	lookInterval = 250 * time.Millisecond
	// tidyInterval spaces the looks for visitors to forget, and for parcels that a failover has brought back.
	tidyInterval = time.Minute
)

// A Sender delivers what every tenant owes to platforms, in turn with other processes' senders.
type Sender struct {
	Service *acd.Service
	Client  *webhook.Client
	Log     *zap.Logger
	Metrics prometheus.Registerer

	attempts *prometheus.CounterVec
}

// Run delivers until ctx ends.
func (s *Sender) Run(ctx context.Context) error {
	s.attempts = promauto.With(s.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "holdfast_gateway_attempts_total", Help: "Requests to platforms, by whether they were delivered, failed or were given up.",
	}, []string{"tenant", "gateway", "result"})
	s.Service.EachTenant(ctx, func(t *acd.Tenant) {
		t.InTurn(ctx, reader, func(ctx context.Context) {
			(&depot{Sender: s, ctx: ctx, tenant: t, couriers: map[string]chan struct{}{}, roads: map[string]*road{}}).run()
		})
	})
	return nil
}

// A depot is one turn at one tenant's outbox. Each visitor who is owed something has a courier, so none waits for another.
type depot struct {
	*Sender
	ctx     context.Context
	tenant  *acd.Tenant
	running sync.WaitGroup

	mu sync.Mutex
	// couriers holds the signal that cuts short each one's wait.
	couriers map[string]chan struct{}
	roads    map[string]*road
}

// A road is what the couriers of one gateway share.
type road struct {
	first, again chan struct{}
	weChat       weChatAPI
}

func (d *depot) run() {
	defer d.running.Wait()
	d.running.Go(func() {
		for live := true; live; live = pause(d.ctx, lookInterval, nil) {
			if _, begun := places.Get(d.tenant.PeekRows(), reader); begun {
				_ = d.collect(d.ctx) // The tenant logs the store's troubles.
			}
		}
	})
	for live := true; live; live = pause(d.ctx, tidyInterval, nil) {
		_ = forgetVisitors(d.ctx, d.tenant) // The next look is the retry.
		d.rouseAll(d.tenant.PeekRows())
	}
}

func (d *depot) rouseAll(rows acd.Rows) {
	for key := range outbox.Keys(rows, "") {
		d.rouse(key[:strings.LastIndex(key, "/")], false)
	}
}

// rouse starts a visitor's courier, unless there is one. With hurry, one that is waiting tries again at once.
func (d *depot) rouse(visitor string, hurry bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	signal, running := d.couriers[visitor]
	if running && hurry {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
	if running || hurry {
		return
	}
	gateway, _, _ := strings.Cut(visitor, "/")
	if d.roads[gateway] == nil {
		d.roads[gateway] = &road{first: make(chan struct{}, lanes), again: make(chan struct{}, lanes)}
	}
	c := &courier{depot: d, road: d.roads[gateway], visitor: visitor, hurry: make(chan struct{}, 1)}
	d.couriers[visitor] = c.hurry
	d.running.Go(c.run)
}

// pause waits for a time or a signal, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
