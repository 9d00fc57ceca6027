package simulate

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"holdfast/routing"
)

// Options are what a configuration and the calls leave open.
type Options struct {
	// AnswerAfter is how long each phone rings.
	AnswerAfter time.Duration
	// Acts are what people do besides taking calls, such as going on a break.
	Acts []Act
	// Watch sees each change before it is applied, and may add to it.
	Watch func(*routing.Change)
}

// An Act is a change that somebody makes At a time.
type Act struct {
	At time.Time
	Do func(*routing.Change)
}

type run struct {
	Options
	config *routing.Config
	floor  *routing.Floor
	now    time.Time
	agenda agenda
	queues map[string]*queue
	// guarded lists the queues with a rule on having nobody at work.
	guarded []*queue
	callers map[string]*caller
	offers  int
	effort  effort
	result  *Result
	// left counts the calls that have not ended, including those still to come.
	left int
}

type queue struct {
	*routing.Queue
	visits  *ledger
	staffed bool
	waiting map[int]*caller
}

// Run plays the calls, which are in order of arrival, until the last has ended.
func Run(ctx context.Context, config routing.Config, calls []Call, options Options) (*Result, error) {
	r, err := newRun(&config, calls, options)
	if err != nil {
		return nil, err
	}
	for steps := 0; r.left > 0; steps++ {
		if steps%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if wake, set := r.floor.NextWake(); set && !wake.After(r.agenda.items[0].at) {
			r.advance(wake)
			r.commit(r.floor.Expire(r.now, math.MaxInt))
		} else {
			next := heap.Pop(&r.agenda).(*item)
			r.advance(next.at)
			next.do()
		}
	}
	return r.conclude(), nil
}

func newRun(config *routing.Config, calls []Call, options Options) (*run, error) {
	if len(calls) == 0 {
		return nil, errors.New("there are no calls")
	}
	if !slices.IsSortedFunc(calls, byArrival) {
		return nil, errors.New("the calls are not in order of arrival")
	}
	r := &run{
		Options: options, config: config, floor: routing.NewFloor(), now: calls[0].Arrival, left: len(calls),
		queues: map[string]*queue{}, callers: map[string]*caller{},
		result: &Result{Agents: len(config.Agents), Calls: calls, Fates: make([]Fate, len(calls)), levels: map[string]routing.ServiceLevel{}},
	}
	for i := range config.Queues {
		q := &queue{Queue: &config.Queues[i], visits: &ledger{}, waiting: map[int]*caller{}}
		if options.AnswerAfter >= q.RingTimeout {
			return nil, fmt.Errorf("nobody would answer after %v, since the ring_timeout of queue %q is %v", options.AnswerAfter, q.Name, q.RingTimeout)
		}
		if slices.ContainsFunc(q.Overflow, func(o routing.Overflow) bool { return o.On == routing.OnNoAgents }) {
			r.guarded = append(r.guarded, q)
		}
		r.queues[q.Name], r.result.levels[q.Name] = q, q.ServiceLevel(config.Site)
	}
	if i := slices.IndexFunc(calls, func(c Call) bool { return r.queues[c.Queue] == nil }); i >= 0 {
		return nil, fmt.Errorf("there is no queue %q", calls[i].Queue)
	}
	if faults := config.Faults(); len(faults) > 0 {
		return nil, faults[0]
	}
	r.change(func(c *routing.Change) { c.Configure(*config, false) }) // Only a fault could conflict.
	r.staff()
	for _, act := range options.Acts {
		r.agenda.add(act.At, staffing, func() { r.change(act.Do) })
	}
	r.expect(0)
	return r, nil
}

// advance never goes back, so an act from before the first call happens with it.
func (r *run) advance(to time.Time) {
	if to.After(r.now) {
		r.effort.pass(to.Sub(r.now))
		r.now = to
	}
}

func (r *run) change(do func(*routing.Change)) {
	c := r.floor.Begin(r.now)
	do(c)
	r.commit(c)
}

// commit applies a change, and then every offer that it allows.
func (r *run) commit(c *routing.Change) {
	r.apply(c)
	if c = r.floor.Dispatch(r.now, math.MaxInt, r.offerID); !c.Empty() {
		r.apply(c)
	}
}

func (r *run) apply(c *routing.Change) {
	if r.Watch != nil {
		r.Watch(c)
	}
	for key, ct := range c.Contacts {
		if ct != nil && ct.Phase == routing.Ended { // No report comes late here, so nothing needs its tombstone.
			c.Contacts[key] = nil
		}
	}
	for id, a := range c.Agents {
		r.effort.replace(r.floor.Agent(id), a)
	}
	r.floor.Apply(c.Records)
	for _, e := range c.Events {
		r.react(e)
	}
}

func (r *run) offerID() string {
	r.offers++
	return "offer-" + strconv.Itoa(r.offers)
}
