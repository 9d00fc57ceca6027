package acd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
)

// A Consumer keeps what it makes of the events, and its place among them, together.
// So an empty database starts from the oldest event there is, whatever was read before.
type Consumer interface {
	// Marks returns the latest mark that Take has stored for each stream.
	Marks(ctx context.Context) (map[string]string, error)
	// Take stores a batch's marks with its events' effects, or neither. It sets its own time limits:
	// one for the whole of its work would refuse a slow batch again at every try.
	Take(ctx context.Context, b Batch) error
}

// A Batch is events of any tenants, perhaps none, and how far they move some streams.
type Batch struct {
	Events []Event
	Marks  map[string]string
	// Unreadable has what the bus held that is no event. Events has a gap for it.
	Unreadable [][]byte
}

const (
	// marksTimeout keeps a database that has stopped answering from passing for a sound one.
	marksTimeout = 30 * time.Second
	// soundAfter is how long a feed must run without an error for its last to be over.
	soundAfter = 2 * time.Second
)

var errMarksMoved = errors.New("its marks are not as it left them, so it goes on from where they are")

// Feed hands a consumer every event, at least once and in order for each subject,
// until ctx ends. They come from the bus if there is one, and else from the logs.
// Calls are never concurrent, and a failed one is made again from the stored marks.
// Processes that use one name take turns, and so must share their marks.
func (s *Service) Feed(ctx context.Context, name string, c Consumer) error {
	f := &feed{service: s, name: name, consumer: c, log: s.Log.With(zap.String("consumer", name))}
	for s.Tenant(DefaultTenant) == nil {
		if !pause(ctx, retryPause) {
			return nil
		}
	}
	s.Tenant(DefaultTenant).InTurn(ctx, "feed/"+name, func(ctx context.Context) {
		defer s.metrics.feedUp.DeleteLabelValues(name)
		for live := true; live; live = pause(ctx, busRetryPause) {
			if err := f.run(ctx); ctx.Err() == nil {
				f.stalled(err)
			}
		}
	})
	return nil
}

type feed struct {
	service  *Service
	name     string
	consumer Consumer
	log      *zap.Logger

	mu    sync.Mutex
	marks map[string]string
	// failed says that a batch has been refused since the marks were read.
	failed bool

	health  sync.Mutex
	hearing bool
	// fault is the error last logged, until the feed has run for soundAfter.
	fault string
}

// run feeds from the stored marks until anything fails.
func (f *feed) run(ctx context.Context) error {
	f.hear(false)
	marks, err := f.storedMarks(ctx)
	if err != nil {
		return errors.Join(err, f.keepLogs(ctx))
	}
	f.marks, f.failed = map[string]string{}, false
	maps.Copy(f.marks, marks)
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	watching.Go(func() {
		if pause(ctx, soundAfter) {
			f.recovered()
		}
	})
	if f.service.Bus != nil {
		return f.fromBus(ctx, marks)
	}
	f.hear(true)
	f.service.EachTenant(ctx, func(t *Tenant) { fail(f.fromLog(ctx, t, marks)) })
	return context.Cause(ctx)
}

func (f *feed) storedMarks(ctx context.Context) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, marksTimeout)
	defer cancel()
	return f.consumer.Marks(ctx)
}

const logMark = "v1 %d %s"

func (f *feed) fromLog(ctx context.Context, t *Tenant, marks map[string]string) error {
	stream := "log/" + t.name
	var from Position
	if _, err := fmt.Sscanf(marks[stream], logMark, &from.Seq, &from.ID); err != nil {
		from = Position{} // Starting again skips nothing.
	}
	return t.ReadLog(ctx, f.name, from, func(ctx context.Context, events []Event, to Position) error {
		return f.take(ctx, Batch{Events: events, Marks: map[string]string{stream: fmt.Sprintf(logMark, to.Seq, to.ID)}})
	})
}

// keepLogs keeps the events of a consumer that cannot say where it is.
func (f *feed) keepLogs(ctx context.Context) error {
	if f.service.Bus != nil {
		return nil
	}
	for _, t := range f.service.Tenants() {
		at, err := t.Cursor(ctx, f.name)
		if err == nil {
			err = t.store.Advance(ctx, t.name, f.name, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take asks for the marks first, because a database can be restored or replaced under a running process.
func (f *feed) take(ctx context.Context, b Batch) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	stored, err := f.storedMarks(ctx)
	if err == nil && !maps.Equal(stored, f.marks) {
		err = errMarksMoved
	}
	if err == nil {
		err = f.consumer.Take(ctx, b)
	}
	if err != nil {
		f.failed = true
		return err
	}
	maps.Copy(f.marks, b.Marks)
	f.service.metrics.fed.WithLabelValues(f.name).Add(float64(len(b.Events)))
	return nil
}

// fare notes a change in the feed's health.
func (f *feed) fare(change func()) {
	f.health.Lock()
	defer f.health.Unlock()
	change()
	f.service.metrics.feedUp.WithLabelValues(f.name).Set(oneIf(f.hearing && f.fault == ""))
}

func (f *feed) hear(hearing bool) { f.fare(func() { f.hearing = hearing }) }

func (f *feed) stalled(err error) {
	f.fare(func() {
		if err.Error() != f.fault {
			f.log.Warn("events wait for a consumer", zap.Error(err))
		}
		f.fault = err.Error()
	})
}

// recovered first waits for the batch that is being taken.
func (f *feed) recovered() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failed {
		return
	}
	f.fare(func() {
		if f.fault != "" {
			f.log.Info("the consumer takes events again")
		}
		f.fault = ""
	})
}
