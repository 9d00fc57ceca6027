package acd

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"holdfast/routing"
)

// catchUpTimeout bounds the wait for the log to show what the store has confirmed.
const catchUpTimeout = 3 * time.Second

// ErrUnavailable means that the store did not answer. A write may or may not have been made.
var ErrUnavailable = errors.New("the store is unavailable")

// A Tenant is this process's replica of one tenant's records.
type Tenant struct {
	name    string
	service *Service
	store   Store
	log     *zap.Logger
	clock   clock
	desk    *desk
	today   today
	// beatNow asks for a heartbeat ahead of its time.
	beatNow chan struct{}
	// readNow asks a follower that is resting to read the log.
	readNow chan struct{}
	// refreshing is the lock on the last catch-up that Rows began, and its result.
	refreshing  chan struct{}
	refreshedAt time.Time
	refreshErr  error

	mu sync.Mutex
	// state is nil until the first load.
	state *state
	// changed is closed, and replaced, whenever anything under mu changes.
	changed chan struct{}
	// unseen holds this process's commits that the log has not shown yet.
	unseen map[string]bool
	// troubles counts store errors and reloads: the moments when writes may have been lost.
	troubles  int
	connected bool
	roster    roster
	// doors is replaced, never altered, since heartbeats read it without the lock.
	doors map[string]Door
	// While this process is the worker: how far the log's readers have got, and how
	// many contacts neither a node nor a switch vouches for.
	leading     bool
	cursors     []Cursor
	unconfirmed int

	listeners []Listener
}

func newTenant(s *Service, name string) *Tenant {
	t := &Tenant{
		name: name, service: s, store: s.Store, log: s.Log.With(zap.String("tenant", name)),
		beatNow: make(chan struct{}, 1), readNow: make(chan struct{}, 1),
		refreshing: make(chan struct{}, 1), changed: make(chan struct{}), unseen: map[string]bool{},
		roster: roster{nodes: map[string]presence{}},
	}
	t.desk, t.today.wanted = newDesk(t), make(chan struct{}, 1)
	return t
}

// Name returns the tenant's name.
func (t *Tenant) Name() string { return t.name }

// Now returns the cluster's time.
func (t *Tenant) Now() time.Time { return t.clock.now() }

// Connected reports whether the store answered the last time it was asked.
func (t *Tenant) Connected() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.connected
}

// Config returns the last configuration seen, or nil. It works without the store.
func (t *Tenant) Config() *routing.Config {
	t.mu.Lock()
	defer t.mu.Unlock()
	if setup := t.state.floor.Setup(); setup != nil {
		return &setup.Config
	}
	return nil
}

// HasSwitches reports whether the worker was given any switch, without which it can place no call and follow no line.
func (t *Tenant) HasSwitches() (has bool) {
	t.locked(func() { has = len(t.state.runs) > 0 })
	return has
}

// Peek calls read with the floor as last seen. It works without the store.
func (t *Tenant) Peek(read func(*routing.Floor)) { t.locked(func() { read(t.state.floor) }) }

// View calls read with a floor that holds every write made so far, by any process.
func (t *Tenant) View(ctx context.Context, read func(*routing.Floor)) error {
	if err := t.catchUp(ctx); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	read(t.state.floor)
	return nil
}

func (t *Tenant) catchUp(ctx context.Context) error {
	head, err := t.store.Head(ctx, t.name)
	if err == nil {
		err = t.await(ctx, func() bool { return t.state.at.Seq >= head.Seq })
	}
	return t.check(ctx, err)
}

// write drafts a change with mu held and commits it, until no other write comes
// first. When it returns the commit's position, the replica shows the commit.
// A draft that does nothing gives the zero Position.
func (t *Tenant) write(ctx context.Context, fill func(*draft) error) (Position, error) {
	for began := time.Now(); ; {
		t.mu.Lock()
		now := t.Now()
		d := &draft{Change: t.state.floor.Begin(now), recorded: now}
		if err := fill(d); err != nil {
			t.mu.Unlock()
			return Position{}, err
		}
		commit, needed := t.state.commit(uuid.NewString(), t.name, d)
		t.mu.Unlock()
		if !needed {
			return Position{}, nil
		}
		if at, err := t.commit(ctx, commit); !errors.Is(err, ErrConflict) {
			if at.ID == commit.ID {
				t.traceCommit(d.Change, began)
			}
			return at, t.check(ctx, err)
		}
		t.service.metrics.conflicts.Inc()
	}
}

// commit returns once the replica shows the commit, or the write that it conflicts with.
func (t *Tenant) commit(ctx context.Context, c Commit) (Position, error) {
	t.locked(func() { t.unseen[c.ID] = true })
	defer t.locked(func() { delete(t.unseen, c.ID) })
	head, err := t.store.Commit(ctx, t.name, c)
	switch {
	case err == nil:
		return head, t.await(ctx, func() bool { return !t.unseen[c.ID] })
	case errors.Is(err, ErrConflict):
		if err := t.await(ctx, func() bool { return t.state.at.Seq >= head.Seq }); err != nil {
			return head, err
		}
	}
	return head, err
}

func (t *Tenant) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// announce wakes everything that waits on the tenant. The caller holds mu.
func (t *Tenant) announce() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// await waits a short while for the replica to meet a condition.
func (t *Tenant) await(ctx context.Context, met func() bool) error {
	nudge(t.readNow)
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	return t.until(ctx, met)
}

// until waits for a condition, which it tests with mu held.
func (t *Tenant) until(ctx context.Context, met func() bool) error {
	for {
		t.mu.Lock()
		done, changed := met(), t.changed
		t.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// check notes the result of a store call. An error may hide a failover, so it ends the worker's term.
func (t *Tenant) check(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.connected || t.troubles == 0 {
			t.log.Warn("the store is unavailable", zap.Error(err))
		}
		t.connected = false
		t.disturb()
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// disturb marks a moment after which nodes must be heard from afresh. The caller holds mu.
func (t *Tenant) disturb() {
	t.troubles++
	t.roster.steadySince = time.Time{}
	t.announce()
}

// pause waits for d, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool { return pauseUnless(ctx, d, nil) }

// pauseUnless is pause, cut short by a signal.
func pauseUnless(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// nudge leaves a signal for a loop, unless one is waiting already.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
