package acd

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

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
)

// Switches reaches calls that have no node.
type Switches interface {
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
	hosted time.Time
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

func newRepairer(t *Tenant) *repairer { return &repairer{tenant: t} }

func (r *repairer) run(ctx context.Context) error {
	for steer := (steering{}); pause(ctx, repairInterval); {
		steer.update(r.tenant)
		if err := r.pass(ctx); err != nil {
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
	unconfirmed := 0
	for batch := range slices.Chunk(r.strays(), reportBatch) {
		var verdicts []func(*routing.Change)
		for _, s := range batch {
			verdict, confirmed := r.judge(ctx, s)
			if verdicts = append(verdicts, verdict); !confirmed {
				unconfirmed++
			}
		}
		if _, err := t.write(ctx, func(d *draft) error {
			for _, verdict := range verdicts {
				verdict(d.Change)
			}
			markUnwitnessed(d.Change, t.Now())
			return nil
		}); err != nil {
			return err
		}
	}
	t.locked(func() { t.unconfirmed = unconfirmed })
	return nil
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
func (r *repairer) judge(ctx context.Context, s stray) (verdict func(*routing.Change), confirmed bool) {
	t := r.tenant
	report, err := t.service.Switches.Inspect(ctx, s.Contact, t.Now())
	switch {
	case err == nil:
		if report.Outcome == "" && report.Ring != routing.Answered && !r.hosted.IsZero() && time.Since(s.since) > s.respite() {
			if err := t.service.Switches.Reclaim(ctx, s.Contact); err != nil {
				t.log.Warn("could not reclaim a caller", zap.String("key", s.Key), zap.Error(err))
			}
		}
		return func(c *routing.Change) { c.Observe(report) }, true
	// A closed port alone may be a firewall. With the call's own socket gone too, the process has died.
	case errors.Is(err, ErrSwitchRestarted), errors.Is(err, ErrSwitchRefuses) && s.Owner.Grip == routing.Broken:
		return r.lose(s, false, err), true
	case errors.Is(err, ErrSwitchUnknown) && r.overdue(s):
		return r.lose(s, s.Offer != nil && (t.service.Bus != nil || s.Offer.At.Before(s.deafFrom)), err), true
	case errors.Is(err, ErrSwitchUnknown) && s.Owner.Grip != routing.Broken: // Its node may yet ring on Kafka's word.
		return func(*routing.Change) {}, false
	}
	return func(c *routing.Change) { c.Strand(s.Key, s.Owner) }, false
}

// overdue reports whether a call has had its chance to turn up. A holding caller needs a node to turn up at.
func (r *repairer) overdue(s stray) bool {
	return time.Since(s.since) > giveUpAfter && (s.Phase == routing.Talking || !r.hosted.IsZero() && time.Since(r.hosted) > giveUpAfter)
}

func (r *repairer) lose(s stray, mayGoOn bool, why error) func(*routing.Change) {
	r.tenant.log.Warn("a contact is lost", zap.String("key", s.Key), zap.Error(why))
	return func(c *routing.Change) {
		if c.Floor().Contact(s.Key) == s.Contact { // Otherwise there is news, and the next pass judges again.
			_ = c.Lose(s.Key, mayGoOn) // It was live a line ago.
		}
	}
}
