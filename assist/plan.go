package assist

import (
	"slices"
	"strings"
	"time"

	"holdfast/acd"
	"holdfast/callout"
)

// A batch is one tenant's part of a round. No job is in it twice.
type batch struct {
	tenant *acd.Tenant
	rows   acd.Rows
	zone   *time.Location
	// queue has the places of the jobs that are yet to be considered.
	queue []string
	// flying counts the tenant's places at the gate, and promised is the most that its calls may add to the ledger.
	flying   int
	promised Spend

	landed, boarding []*flight
	grounded         []grounding
}

// A grounding is a job that gets no call in this round. With a reason it fails. Without one it is what a crash or a failover left, to be tidied.
type grounding struct{ place, why string }

func (b *batch) hasRoom() bool { return len(b.boarding)+len(b.grounded) < jobsAtOnce }

// batchOf begins a tenant's part of a round with the calls that have ended.
func (r *runner) batchOf(t *acd.Tenant) *batch {
	b := &batch{tenant: t, rows: t.PeekRows(), zone: zoneOf(t)}
	for _, f := range r.flights {
		if f.tenant != t {
			continue
		}
		if b.promised = b.promised.plus(1, f.call.Usage); !f.landed {
			b.flying++
		} else if len(b.landed) < jobsAtOnce {
			b.landed = append(b.landed, f)
		}
	}
	return b
}

// plan decides a round, outside any tenant's lock. Each free place goes to the tenant that has the fewest.
func (r *runner) plan() (batches []*batch) {
	for _, t := range r.cluster.Tenants() {
		b := r.batchOf(t)
		b.queue = slices.Collect(waiting.Keys(b.rows, ""))
		r.metrics.waiting.WithLabelValues(t.Name()).Set(float64(len(b.queue)))
		b.queue = slices.DeleteFunc(b.queue, func(place string) bool { return r.flights[jobAt(place)] != nil })
		for now := b.rows.Now().UTC().Format(deadlineFormat); len(b.queue) > 0 && b.queue[0] < now && b.hasRoom(); b.queue = b.queue[1:] {
			b.grounded = append(b.grounded, grounding{b.queue[0], "its deadline passed before the model had done it"})
		}
		batches = append(batches, b)
	}
	// Among equals, the one whose job is due first.
	before := func(a, b *batch) bool { return a.flying < b.flying || a.flying == b.flying && a.queue[0] < b.queue[0] }
	for {
		var next *batch
		for _, b := range batches {
			if len(b.queue) > 0 && b.hasRoom() && (next == nil || before(b, next)) {
				next = b
			}
		}
		if next == nil || !r.board(next) {
			return batches
		}
	}
}

func jobAt(place string) string { return place[strings.IndexByte(place, '/')+1:] }

// board deals with the head of a tenant's queue, and reports whether the gate is still open.
func (r *runner) board(b *batch) bool {
	key := b.queue[0]
	job, found := jobs.Get(b.rows, jobAt(key))
	if r.rest(job.RetryAt); b.rows.Now().Before(r.restUntil) {
		return false
	}
	place, err := r.places.Reserve("", "model", callout.Limits{Timeout: r.Timeout, Concurrency: r.Concurrency, MaxReply: maxStream})
	if err != nil {
		return false
	}
	f := &flight{tenant: b.tenant, job: job, place: place}
	if b.queue = b.queue[1:]; !found || job.State.Over() || job.pending() != nil {
		b.grounded = append(b.grounded, grounding{place: key})
		place.Release()
		return true
	}
	f.input, _ = waiting.Get(b.rows, key)
	var next step
	next, f.prompt = r.prompt(&job, f.input)
	f.prompt.CallID = NewID()
	f.call = ModelCall{ID: f.prompt.CallID, Step: next.name, Outcome: Pending, Usage: r.estimated(f.prompt.tokens(), f.prompt.MaxOutput)}
	switch most := today(b.rows, b.zone).Usage.plus(1, f.call.Usage); {
	case !r.affords(most):
		b.grounded = append(b.grounded, grounding{key, ErrBudget.Error()})
	case !r.affords(most.plus(1, b.promised)): // The calls under way will probably use less than they might.
		b.queue = nil
	default:
		b.boarding, b.flying, b.promised = append(b.boarding, f), b.flying+1, b.promised.plus(1, f.call.Usage)
		return true
	}
	place.Release()
	return true
}
