package acd

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	relayCursor = "kafka"
	// relayPause gathers events into batches, which keeps the relay cheap beside dispatch.
	relayPause = 20 * time.Millisecond
	// busRetryPause spaces attempts on a bus that is down.
	busRetryPause = 500 * time.Millisecond
)

// relay copies events from the log to the bus, at least once and in order.
func (t *Tenant) relay(ctx context.Context) error {
	cursor, err := t.store.Cursor(ctx, t.name, relayCursor)
	for failing := false; err == nil && ctx.Err() == nil; {
		t.locked(func() { t.relayed = cursor })
		var messages []Message
		var next Position
		if messages, next, err = t.undelivered(ctx, cursor); err != nil || next == cursor {
			continue
		}
		if err := t.publishEvents(ctx, messages); err != nil {
			if !failing && ctx.Err() == nil {
				t.log.Warn("events wait in the log for Kafka", zap.Error(err))
			}
			failing = true
			pause(ctx, busRetryPause)
			continue
		}
		if failing {
			t.log.Info("Kafka takes events again")
		}
		if next.Seq-cursor.Seq < readBatch {
			pause(ctx, relayPause)
		}
		failing, cursor, err = false, next, t.store.Advance(ctx, t.name, relayCursor, next)
	}
	return t.check(ctx, err)
}

func (t *Tenant) publishEvents(ctx context.Context, messages []Message) error {
	if len(messages) == 0 {
		return nil
	}
	if err := t.service.Bus.PublishEvents(ctx, messages); err != nil {
		return err
	}
	t.service.metrics.relayed.WithLabelValues(t.name).Add(float64(len(messages)))
	return nil
}

// undelivered returns the next events after the cursor, and the position that they reach.
func (t *Tenant) undelivered(ctx context.Context, cursor Position) (messages []Message, next Position, err error) {
	entries, err := t.readAfter(ctx, cursor)
	if errors.Is(err, errTrimmed) {
		gap := gapEvent(t.Now(), cursor, gapData{Cause: "backlog_full", Commits: entries[0].Seq - cursor.Seq - 1})
		messages, err = eventMessages(encodeEvents(t.name, "", []routing.Event{gap}))
	}
	if err != nil || len(entries) == 0 {
		return nil, cursor, err
	}
	for _, e := range entries {
		more, err := eventMessages(e.Events)
		if err != nil {
			return nil, cursor, err
		}
		messages = append(messages, more...)
	}
	return messages, entries[len(entries)-1].Position, nil
}
