package acd

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"go.uber.org/zap"
)

// batchEvents is the size past which a batch takes no more stretches.
const batchEvents = 2000

// fromBus merges the partitions' stretches into batches, until anything fails.
func (f *feed) fromBus(ctx context.Context, marks map[string]string) error {
	for _, t := range f.service.Tenants() { // The site may have had no bus before.
		if err := t.store.Release(ctx, t.name, f.name); err != nil {
			return err
		}
	}
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stretches := make(chan Stretch)
	following.Go(func() {
		stop(f.service.Bus.FollowEvents(ctx, marks, func(s Stretch) {
			if ctx.Err() == nil { // Once one has been dropped, none may follow it.
				select {
				case stretches <- s:
				case <-ctx.Done():
				}
			}
		}, f.hear))
	})
	for {
		b, err := f.gather(ctx, stretches)
		if err == nil {
			err = f.take(ctx, b)
		}
		if err != nil {
			return err
		}
	}
}

// gather waits for one stretch, and adds those that are ready.
func (f *feed) gather(ctx context.Context, stretches <-chan Stretch) (Batch, error) {
	b := Batch{Marks: map[string]string{}}
	var s Stretch
	select {
	case s = <-stretches:
	case <-ctx.Done():
		return b, context.Cause(ctx)
	}
	if len(s.Messages) < readBatch {
		pause(ctx, gatherPause/5) // The relay has gathered them, and the other partitions' follow at once.
	}
	for {
		events, unreadable, err := f.decode(s)
		if err != nil {
			return b, err
		}
		b.Unreadable = append(b.Unreadable, unreadable...)
		if b.Events, b.Marks[s.Stream] = append(b.Events, events...), s.Mark; len(b.Events)+len(b.Unreadable) >= batchEvents {
			return b, nil
		}
		select {
		case s = <-stretches:
		default:
			return b, nil
		}
	}
}

func (f *feed) decode(s Stretch) (events []Event, unreadable [][]byte, err error) {
	if s.Skipped {
		events = f.gaps(s, "trimmed")
	}
	for _, m := range s.Messages {
		var e Event
		err := json.Unmarshal(m.Value, &e)
		switch {
		case e.SchemaVersion > eventSchema:
			return nil, nil, fmt.Errorf("%w: an event has version %d, from a newer release", ErrFormat, e.SchemaVersion)
		case err != nil || e.ID == "" || e.Tenant == "":
			unreadable = append(unreadable, m.Value)
		default:
			events = append(events, e)
		}
	}
	if len(unreadable) > 0 {
		events = append(events, f.gaps(s, "unreadable")...)
	}
	return events, unreadable, nil
}

// gaps tells every tenant of a loss, since they share the partitions.
func (f *feed) gaps(s Stretch, cause string) (gaps []Event) {
	f.log.Warn("events may be missing from Kafka", zap.String("stream", s.Stream), zap.String("cause", cause))
	for _, t := range f.service.Tenants() {
		gaps = append(gaps, t.gap(Position{ID: s.Stream + "/" + f.marks[s.Stream] + "/" + s.Mark}, GapData{Cause: cause})...)
	}
	return gaps
}
