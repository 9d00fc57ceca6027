package acd_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

// FollowEvents gives the events as one partition.
func (b *bus) FollowEvents(ctx context.Context, marks map[string]string, deliver func(acd.Stretch), listening func(bool)) error {
	listening(true)
	next, _ := strconv.Atoi(marks["only"])
	for ; ctx.Err() == nil; <-time.After(time.Millisecond) {
		b.mu.Lock()
		s := acd.Stretch{Stream: "only", Mark: strconv.Itoa(len(b.events)), Messages: b.events[max(next, b.expired):], Skipped: next < b.expired}
		next = len(b.events)
		b.mu.Unlock()
		if len(s.Messages) > 0 {
			deliver(s)
		}
	}
	return nil
}

// A database is a consumer that keeps every event, repeats and all.
type database struct {
	down atomic.Bool

	mu     sync.Mutex
	marks  map[string]string
	events []acd.Event
}

func (d *database) Marks(context.Context) (map[string]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.down.Load() {
		return nil, errCut
	}
	return maps.Clone(d.marks), nil
}

func (d *database) Take(ctx context.Context, b acd.Batch) error {
	if _, limited := ctx.Deadline(); limited { // It stands for a consumer whose work outlasts any limit.
		return context.DeadlineExceeded
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.marks == nil {
		d.marks = map[string]string{}
	}
	maps.Copy(d.marks, b.Marks)
	d.events = append(d.events, b.Events...)
	return nil
}

// words returns the reasons of the pauses that it was told of, and the causes of the gaps.
func (d *database) words() (words []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.events {
		var data struct{ Reason, Cause string }
		if json.Unmarshal(e.Data, &data) == nil && data.Reason+data.Cause != "" {
			words = append(words, data.Reason+data.Cause)
		}
	}
	return words
}

func (d *database) holds(t *testing.T, words ...string) {
	t.Helper()
	eventually(t, "the events arrive", func() bool { return len(d.words()) >= len(words) })
	require.Equal(t, words, d.words())
}

func (m *member) feed(t *testing.T, d *database) (stop func()) {
	return testserver.Run(t, func(ctx context.Context) error { return m.service.Feed(ctx, "history", d) })
}

func pauseFor(t *testing.T, tenant *acd.Tenant, reasons ...string) {
	for _, reason := range reasons {
		require.NoError(t, tenant.Update(t.Context(), func(c *routing.Change) error {
			c.Events = append(c.Events, routing.Event{Type: routing.AgentStateChanged, Subject: "a", Data: routing.AgentData{Reason: reason}})
			return nil
		}))
	}
}

func withAndWithoutBus(t *testing.T, test func(*testing.T, *cluster)) {
	t.Parallel()
	for _, source := range []string{"bus", "log"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			if source == "log" {
				c.bus = nil
			}
			test(t, c)
		})
	}
}

func TestAConsumerGoesOnFromItsMarksInAnotherProcess(t *testing.T) {
	withAndWithoutBus(t, func(t *testing.T, c *cluster) {
		worker, first, second, d := c.worker(), c.start(false, false), c.start(false, false), &database{}
		pauseFor(t, worker.Tenant, "before")
		stop := first.feed(t, d)
		d.holds(t, "before")
		second.feed(t, d)
		later, err := worker.service.Open(t.Context(), "later")
		require.NoError(t, err)
		pauseFor(t, later, "new tenant")
		d.holds(t, "before", "new tenant")
		require.Zero(t, second.metric(t, "holdfast_feed_events_total", "history"), "it is not its turn")

		first.link.cut.Store(true) // It cannot hand the lease over.
		stop()
		pauseFor(t, worker.Tenant, "one", "two")
		d.holds(t, "before", "new tenant", "one", "two")
	})
}

func TestANewDatabaseIsFedFromTheStart(t *testing.T) {
	withAndWithoutBus(t, func(t *testing.T, c *cluster) {
		worker, old, fresh := c.worker(), &database{}, &database{}
		stop := worker.feed(t, old)
		pauseFor(t, worker.Tenant, "one", "two")
		old.holds(t, "one", "two")
		stop()
		worker.feed(t, fresh)
		fresh.holds(t, "one", "two")

		fresh.mu.Lock() // It is emptied under the running feed.
		fresh.marks, fresh.events = nil, nil
		fresh.mu.Unlock()
		pauseFor(t, worker.Tenant, "three")
		fresh.holds(t, "one", "two", "three")
	})
}

func TestAConsumerThatFailsShowsItAndMissesNothing(t *testing.T) {
	withAndWithoutBus(t, func(t *testing.T, c *cluster) {
		worker, d := c.worker(), &database{}
		worker.feed(t, d)
		eventually(t, "the feed is up", func() bool { return worker.metric(t, "holdfast_feed_up", "history") == 1 })
		d.down.Store(true)
		pauseFor(t, worker.Tenant, "one", "two")
		eventually(t, "the feed is down", func() bool { return worker.metric(t, "holdfast_feed_up", "history") == 0 })
		if c.bus == nil {
			eventually(t, "the backlog shows", func() bool { return worker.metric(t, "holdfast_event_backlog", "history") >= 2 })
		}
		d.down.Store(false)
		d.holds(t, "one", "two")
		eventually(t, "the backlog drains", func() bool { return worker.metric(t, "holdfast_event_backlog", "history") == 0 })
		eventually(t, "the feed is up again", func() bool { return worker.metric(t, "holdfast_feed_up", "history") == 1 })
	})
}

func TestAConsumerIsToldOfWhatTheLogHasDropped(t *testing.T) {
	t.Parallel()
	c := newClusterWith(t, 3)
	c.bus = nil
	m, d := c.start(false, false), &database{}
	pauseFor(t, m.Tenant, "1", "2", "3", "4", "5")
	m.feed(t, d)
	d.holds(t, "backlog_full", "3", "4", "5")
	require.JSONEq(t, `{"cause": "backlog_full", "commits": 2}`, string(d.events[0].Data))
}

// A cramped store's log is bounded in bytes, to fewer entries than the service knows of.
type cramped struct{ acd.Store }

func (s cramped) Cursors(ctx context.Context, tenant string) ([]acd.Cursor, error) {
	cursors, err := s.Store.Cursors(ctx, tenant)
	for i := range cursors {
		cursors[i].Room = 3
	}
	return cursors, err
}

func TestALogThatIsFullInBytesShowsInTheLimitAndTheGap(t *testing.T) {
	t.Parallel()
	c := newClusterWith(t, 3)
	c.bus, c.store, c.backlog = nil, cramped{c.store}, acd.DefaultBacklog
	m, d := c.start(false, false), &database{}
	require.NoError(t, c.store.Advance(t.Context(), acd.DefaultTenant, "history", acd.Position{}))
	pauseFor(t, m.Tenant, "1", "2", "3", "4", "5")
	m.feed(t, d)
	d.holds(t, "backlog_full", "3", "4", "5")
	worker := c.start(false, true)
	eventually(t, "the limit is the store's", func() bool { return worker.metric(t, "holdfast_event_backlog_limit", acd.DefaultTenant) == 3 })
}

func TestAConsumerAheadOfAForkReadsTheNewLogWhole(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.bus = nil
	m, d := c.start(false, false), &database{}
	pauseFor(t, m.Tenant, "kept")
	mark := c.mark()
	pauseFor(t, m.Tenant, "lost")
	m.feed(t, d)
	d.holds(t, "kept", "lost")
	m.stop()

	c.failOver(mark)
	m = c.start(false, false) // It never saw the old log, so it marks no gap there.
	pauseFor(t, m.Tenant, "in its place", "after")
	m.feed(t, d)
	d.holds(t, "kept", "lost", "failover", "kept", "in its place", "after")
}

func TestAConsumerIsToldOfWhatTheBusHasDroppedOrGarbled(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker, d := c.worker(), &database{}
	pauseFor(t, worker.Tenant, "1", "2")
	eventually(t, "the events are relayed", func() bool { return len(c.bus.about("a")) == 2 })
	c.bus.mu.Lock()
	c.bus.expired, c.bus.events = 1, append(c.bus.events, acd.Message{Value: []byte("not JSON")})
	c.bus.mu.Unlock()
	worker.feed(t, d)
	d.holds(t, "trimmed", "2", "unreadable")
}

func TestOnlyACursorThatHasLongBeenLeftIsReleased(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.bus = nil
	require.NoError(t, c.store.Advance(t.Context(), acd.DefaultTenant, "gone", acd.Position{}))
	worker := c.worker()
	readers := func() (names []string) {
		cursors, err := c.store.Cursors(t.Context(), acd.DefaultTenant)
		require.NoError(t, err)
		for _, cursor := range cursors {
			names = append(names, cursor.Reader)
		}
		return names
	}
	eventually(t, "the worker has looked", func() bool { return worker.metric(t, "holdfast_event_backlog", "gone") > 0 })
	worker.link.ahead.Store(int64(acd.CursorLife - time.Hour))
	require.Never(t, func() bool { return !slices.Contains(readers(), "gone") }, time.Second, 50*time.Millisecond)
	worker.link.ahead.Store(int64(acd.CursorLife + time.Hour))
	eventually(t, "it is released", func() bool { return len(readers()) == 0 })
}
