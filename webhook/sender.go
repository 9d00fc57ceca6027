package webhook

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
)

// lookInterval is how soon an edit takes effect.
const lookInterval = 250 * time.Millisecond

// A Sender delivers every tenant's hooks, in turn with other processes' senders.
type Sender struct {
	Service *acd.Service
	Client  *Client
	Log     *zap.Logger
	Metrics prometheus.Registerer

	attempts *prometheus.CounterVec
	states   *prometheus.GaugeVec
}

// Run delivers until ctx ends.
func (s *Sender) Run(ctx context.Context) error {
	auto := promauto.With(s.Metrics)
	s.attempts = auto.NewCounterVec(prometheus.CounterOpts{
		Name: "holdfast_webhook_attempts_total", Help: "Requests to webhooks, by whether they were delivered or failed, and the events that were skipped.",
	}, []string{"tenant", "result"})
	s.states = auto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "holdfast_webhooks", Help: "Webhooks by state, in the process that sends them.",
	}, []string{"tenant", "state"})
	s.Service.EachTenant(ctx, func(t *acd.Tenant) {
		t.InTurn(ctx, "webhooks", func(ctx context.Context) { s.serve(ctx, t) })
	})
	return nil
}

// A job is a running courier.
type job struct {
	version string
	stop    func()
}

// serve keeps one courier running for each hook that is on.
func (s *Sender) serve(ctx context.Context, t *acd.Tenant) {
	jobs := map[string]job{}
	defer func() {
		for _, j := range jobs {
			j.stop()
		}
		s.states.DeletePartialMatch(prometheus.Labels{"tenant": t.Name()})
	}()
	// tidied is the ids of the hooks when the cursors were last looked over.
	for tidied := "?"; ctx.Err() == nil; sleep(ctx, lookInterval) {
		rows := t.PeekRows()
		for id, j := range jobs {
			if h, _ := hooks.Get(rows, id); h.Version != j.version {
				j.stop()
				delete(jobs, id)
			}
		}
		ids, counts := "", map[string]float64{Working: 0, Failing: 0, GivenUp: 0, Disabled: 0}
		for id, h := range hooks.All(rows, "") {
			status, _ := statuses.Get(rows, id)
			state := stateOf(h, status)
			if _, running := jobs[id]; !running && (state == Working || state == Failing) {
				jobs[id] = s.start(ctx, t, h)
			}
			ids += id
			counts[state]++
		}
		for state, count := range counts {
			s.states.WithLabelValues(t.Name(), state).Set(count)
		}
		if ids != tidied && s.releaseCursors(ctx, t) == nil {
			tidied = ids
		}
	}
}

func (s *Sender) start(ctx context.Context, t *acd.Tenant, h Hook) job {
	ctx, cancel := context.WithCancel(ctx)
	c := &courier{Sender: s, tenant: t, hook: h, log: s.Log.With(zap.String("tenant", t.Name()), zap.String("webhook", h.ID))}
	var running sync.WaitGroup
	running.Go(func() { c.run(ctx) })
	return job{h.Version, func() {
		cancel()
		running.Wait()
	}}
}

// releaseCursors stops keeping the log for hooks that have been deleted.
func (s *Sender) releaseCursors(ctx context.Context, t *acd.Tenant) error {
	cursors, listErr := s.Service.Store.Cursors(ctx, t.Name())
	rows, err := t.Rows(ctx)
	if err := errors.Join(listErr, err); err != nil {
		return err
	}
	for _, c := range cursors {
		id, ours := strings.CutPrefix(c.Reader, readerPrefix)
		if _, exists := hooks.Get(rows, id); ours && !exists {
			err = errors.Join(err, s.Service.Store.Release(ctx, t.Name(), c.Reader))
		}
	}
	return err
}

func (s *Sender) count(t *acd.Tenant, result string) {
	s.attempts.WithLabelValues(t.Name(), result).Inc()
}
