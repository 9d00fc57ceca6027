package assist

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/callout"
)

const (
	// lease is the default tenant's, and stands for every tenant.
	lease = "assist"
	// roundSpacing bounds the runner's commits, each of which wakes every process. A round makes one for each tenant, at most.
	roundSpacing = 20 * time.Millisecond
	// idleSpacing is how soon a new job is noticed.
	idleSpacing = 50 * time.Millisecond
	// jobsAtOnce bounds one commit, during whose drafting routing waits.
	jobsAtOnce = 32
	// partingTime is how long a runner that is stopping waits for the store to take its last outcomes.
	partingTime = time.Second
	// maxStream bounds a call's reply, in which each token comes wrapped in a few hundred bytes.
	maxStream = 16 << 20
)

// Run makes the cluster's calls whenever this process has the lease, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	s.cluster.EachTenant(ctx, func(t *acd.Tenant) {
		if t.Name() == acd.DefaultTenant {
			t.InTurn(ctx, lease, func(ctx context.Context) {
				r := &runner{Service: s, began: t.Now(), flights: map[string]*flight{}, landings: make(chan *flight, s.Concurrency)}
				r.run(ctx)
			})
		}
	})
	return nil
}

// A runner is one turn with the lease. Only its own goroutine uses it.
type runner struct {
	*Service
	began  time.Time
	places callout.Client
	// flights has each call that is under way, or whose outcome is yet to be stored, by its job's id.
	flights  map[string]*flight
	landings chan *flight
	// restUntil is when the endpoint may be called again. Its troubles are seldom one job's alone.
	restUntil time.Time
	shown     shownDrafts
}

// A flight is one call.
type flight struct {
	tenant *acd.Tenant
	// job is as it was before the call.
	job    record
	input  input
	call   ModelCall
	prompt Prompt
	place  *callout.Place
	draft  atomic.Pointer[string]
	// answer may be read once the flight has landed.
	answer Answer
	landed bool
}

func (r *runner) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer r.part(ctx)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(roundSpacing) {
		select {
		case f := <-r.landings:
			r.land(f)
		case <-time.After(idleSpacing - roundSpacing):
		}
		for len(r.landings) > 0 {
			r.land(<-r.landings)
		}
		for _, b := range r.plan() {
			if err := r.commit(ctx, b); errors.Is(err, errDeposed) {
				cancel()
			}
		}
		r.showDrafts(ctx)
	}
}

// part stores what became of the calls that the turn's end has cut off. Failing that, the next runner finds them pending.
func (r *runner) part(ctx context.Context) {
	for _, f := range r.flights {
		for !f.landed {
			r.land(<-r.landings)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
	defer cancel()
	for _, t := range r.cluster.Tenants() {
		for b := r.batchOf(t); len(b.landed) > 0 && r.commit(ctx, b) == nil; b = r.batchOf(t) {
		}
	}
	r.showDrafts(ctx)
	r.metrics.waiting.Reset()
}

func (r *runner) launch(ctx context.Context, f *flight) {
	r.flights[f.job.ID] = f
	r.metrics.inFlight.Inc()
	go func() {
		began := time.Now()
		ctx, cancel := context.WithTimeoutCause(ctx, f.job.Deadline.Sub(f.tenant.Now()), callout.ErrLate)
		defer cancel()
		f.answer = r.Model.Complete(ctx, f.place, f.prompt, func(text string) { f.draft.Store(&text) })
		r.metrics.seconds.Observe(time.Since(began).Seconds())
		r.landings <- f
	}()
}

func (r *runner) land(f *flight) {
	f.place.Release()
	f.landed = true
	r.metrics.inFlight.Dec()
	if a := f.answer; a.Problem != "" {
		r.cluster.Log.Warn("a call to the model gave no result", zap.String("tenant", f.tenant.Name()), zap.String("job", f.job.ID),
			zap.String("trace_id", f.job.TraceID), zap.String("outcome", string(a.Outcome)), zap.String("problem", a.Problem))
		r.rest(f.tenant.Now().Add(a.pause(f.job.Setbacks)))
	}
}

func (r *runner) rest(until time.Time) {
	if until.After(r.restUntil) {
		r.restUntil = until
	}
}
