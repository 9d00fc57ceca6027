package acd

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/routing"
)

const (
	repairInterval = 250 * time.Millisecond
	// reclaimAfter spares the callers of a node that only stumbled.
	reclaimAfter = 2 * time.Second
	// reconnectTime is how long a switch gets to bring back by itself a caller whose node has let go.
	reconnectTime = 500 * time.Millisecond
	// giveUpAfter is how long a call may go unconfirmed when there is no switch to ask.
	giveUpAfter = 10 * time.Second
)

// What [Switches] can say of a switch that it cannot ask. Any other error means that it is unreachable.
var (
	ErrSwitchUnknown   = errors.New("no configured switch holds this call")
	ErrSwitchRestarted = errors.New("the switch has restarted")
	ErrSwitchRefuses   = errors.New("nothing listens at the switch's address")
	// ErrSwitchClosed comes with ErrSwitchRefuses, if the switch closed the socket that this process had open.
	ErrSwitchClosed = errors.New("the switch closed its socket")
)

// died reports whether an error shows that a switch's calls are over. A closed
// inbound socket does not while some node still has a call's socket to that switch.
func (t *Tenant) died(core string, err error) bool {
	if !errors.Is(err, ErrSwitchClosed) {
		return errors.Is(err, ErrSwitchRestarted)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for ct := range t.state.floor.Contacts() {
		if ct.Switch == core && ct.Owner.Grip == "" && !t.roster.silent(ct.Owner.Node) {
			return false
		}
	}
	return true
}

// ErrHeld is what Inspect says of a caller whom a worker has put on hold, if the store has since lost that.
var ErrHeld = errors.New("the caller is on hold")

// Switches reaches calls that have no node.
type Switches interface {
	Conversations
	Lines
	// Runs takes the runs that have been stored, and returns them with those seen since.
	// It is how a new process tells a switch that has restarted from one that it was never given.
	Runs(known Runs) Runs
	// Steer has a switch try one node first for a tenant's calls, or with "" go by its dialplan again.
	Steer(core, tenant, address string) error
	// Inspect returns the truth about a contact. If its caller has gone it stops the agent's phone ringing.
	Inspect(ctx context.Context, ct *routing.Contact, now time.Time) (routing.Report, error)
	// Reclaim fences the contact's owner and sends the caller to another node,
	// unless the call is bridged or has a newer owner.
	Reclaim(ctx context.Context, ct *routing.Contact) error
}

// Runs lists, for each switch's address, the Core-UUIDs that it has had.
type Runs map[string][]string

// A repairer looks after the contacts whose node is silent or has let go.
type repairer struct {
	tenant *Tenant
	// since holds, by owner token, when each contact was first found unattended.
	since map[string]time.Time
	// hosted is since when some node has been accepting callers, or zero.
	hosted    time.Time
	conductor conductor
}

// A verdict is what to record, after asking a switch. It is nil for nothing.
type verdict func(*routing.Change)

// judgeTogether judges a batch at once, so that its questions share their round trips to the switch.
func judgeTogether[T any](batch []T, judge func(T) verdict) []verdict {
	verdicts := make([]verdict, len(batch))
	var judges sync.WaitGroup
	for i, item := range batch {
		judges.Go(func() { verdicts[i] = judge(item) })
	}
	judges.Wait()
	return verdicts
}

// record commits verdicts together.
func (t *Tenant) record(ctx context.Context, verdicts []verdict) error {
	_, err := t.write(ctx, func(d *draft) error {
		for _, v := range verdicts {
			if v != nil {
				v(d.Change)
			}
		}
		return nil
	})
	return err
}

// A stray is an unattended contact.
type stray struct {
	*routing.Contact
	since time.Time
	// deafFrom is when its owner can no longer have been reading the log.
	deafFrom time.Time
}

// respite is how long the caller may stay where they are.
func (s stray) respite() time.Duration {
	if s.Owner.Grip != "" {
		return reconnectTime
	}
	return reclaimAfter
}

func newRepairer(t *Tenant) *repairer { return &repairer{tenant: t, conductor: conductor{tenant: t}} }

func (r *repairer) run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return every(ctx, conductInterval, r.conductor.pass) })
	group.Go(func() error { return every(ctx, repairInterval, r.pass) })
	group.Go(func() error { return every(ctx, repairInterval, r.tenant.recordEntry) })
	group.Go(func() error {
		for steer := (steering{}); pause(ctx, repairInterval); {
			steer.update(r.tenant)
		}
		return nil
	})
	return group.Wait()
}

// every repeats a pass until it fails or ctx ends.
func every(ctx context.Context, interval time.Duration, pass func(context.Context) error) error {
	for pause(ctx, interval) {
		if err := pass(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *repairer) pass(ctx context.Context) error {
	t := r.tenant
	if err := r.recordRuns(ctx); err != nil {
		return err
	}
	var unconfirmed atomic.Int64
	for batch := range slices.Chunk(r.strays(), reportBatch) {
		verdicts := judgeTogether(batch, func(s stray) verdict {
			v, confirmed := r.judge(ctx, s)
			if !confirmed {
				unconfirmed.Add(1)
			}
			return v
		})
		if err := t.record(ctx, append(verdicts, func(c *routing.Change) { markUnwitnessed(c, t.Now()) })); err != nil {
			return err
		}
	}
	t.locked(func() { t.unconfirmed = int(unconfirmed.Load() + r.conductor.unconfirmed.Load()) })
	return r.tendLines(ctx)
}

func (r *repairer) recordRuns(ctx context.Context) error {
	t := r.tenant
	var stored Runs
	t.locked(func() { stored = t.state.runs })
	runs := t.service.Switches.Runs(stored)
	if maps.EqualFunc(runs, stored, slices.Equal) {
		return nil
	}
	_, err := t.write(ctx, func(d *draft) error {
		d.runs = &runs
		return nil
	})
	if err == nil {
		t.log.Info("recorded the switches' runs", zap.Any("runs", runs))
	}
	return err
}

func (r *repairer) strays() (strays []stray) {
	t, now := r.tenant, time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.roster.accepting() {
		r.hosted = time.Time{}
	} else if r.hosted.IsZero() {
		r.hosted = now
	}
	since := map[string]time.Time{}
	for node := range t.state.floor.Nodes() {
		if node != "" && !t.roster.silent(node) {
			continue
		}
		for ct := range t.state.floor.ContactsOf(node) {
			if ct.Owner.Grip == routing.Conducted {
				continue
			}
			first, known := r.since[ct.Owner.Token]
			if !known {
				first = now
			}
			since[ct.Owner.Token] = first
			strays = append(strays, stray{ct, first, t.roster.lastChance(ct.Owner.Node).Add(silentAfter)})
		}
	}
	r.since = since
	return strays
}

// judge asks the switch about a contact and returns what to record, and whether anybody could say.
func (r *repairer) judge(ctx context.Context, s stray) (v verdict, confirmed bool) {
	t := r.tenant
	report, err := t.service.Switches.Inspect(ctx, s.Contact, t.Now())
	switch {
	case err == nil:
		bridged := slices.ContainsFunc(report.Legs, func(l routing.Leg) bool { return l.Ring == routing.Answered })
		if report.Outcome == "" && !bridged && !r.hosted.IsZero() && time.Since(s.since) > s.respite() {
			if err := t.service.Switches.Reclaim(ctx, s.Contact); err != nil {
				t.log.Warn("could not reclaim a caller", zap.String("key", s.Key), zap.Error(err))
			}
			t.Span(s.Call, "repair", s.since, "action", "reclaim", "previous_node", s.Owner.Node)
		} else if report.Outcome != "" {
			t.Span(s.Call, "repair", s.since, "action", "end", "previous_node", s.Owner.Node)
		}
		return func(c *routing.Change) { c.Observe(report) }, true
	case errors.Is(err, ErrHeld): // With the wish put back, it is conducted again.
		return func(c *routing.Change) { _ = c.Hold(s.Key, true) }, true // If it has ended meanwhile, there is nothing to hold.
	// A closed port alone may be a firewall. With the call's own socket gone too, the process has died.
	case errors.Is(err, ErrSwitchRestarted), errors.Is(err, ErrSwitchRefuses) && s.Owner.Grip == routing.Broken:
		return t.lose(s.Contact, false, err), true
	case errors.Is(err, ErrSwitchUnknown) && r.overdue(s):
		return t.lose(s.Contact, s.MayHaveRung() && (t.service.Bus != nil || s.Offers[0].At.Before(s.deafFrom)), err), true
	case errors.Is(err, ErrSwitchUnknown) && s.Owner.Grip != routing.Broken: // Its node may yet ring on Kafka's word.
		return nil, false
	}
	return func(c *routing.Change) { c.Strand(s.Key, s.Owner) }, false
}

// overdue reports whether a call has had its chance to turn up. A holding caller needs a node to turn up at.
func (r *repairer) overdue(s stray) bool {
	return time.Since(s.since) > giveUpAfter && (s.Phase == routing.Talking || !r.hosted.IsZero() && time.Since(r.hosted) > giveUpAfter)
}

func (t *Tenant) lose(ct *routing.Contact, mayGoOn bool, why error) verdict {
	t.log.Warn("a contact is lost", zap.String("key", ct.Key), zap.Error(why))
	t.Span(ct.Call, "repair", time.Now(), "action", "lose", "previous_node", ct.Owner.Node)
	return func(c *routing.Change) {
		if c.Floor().Contact(ct.Key) == ct { // Otherwise there is news, and the next pass judges again.
			_ = c.Lose(ct.Key, mayGoOn) // It was live a line ago.
		}
	}
}
