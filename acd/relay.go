package acd

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
)

const (
	relayCursor = "kafka"
	// busRetryPause spaces attempts on a bus that is down.
	busRetryPause = 500 * time.Millisecond
)

var errBusDown = errors.New("the bus did not take the events")

// relay copies events from the log to the bus, at least once and in order.
func (t *Tenant) relay(ctx context.Context) error {
	defer t.service.busHealth.published.Store(nil) // A standby does not know.
	failing := false
	publish := func(ctx context.Context, events []Event, _ Position) error {
		if len(events) == 0 {
			return nil
		}
		refusal := t.service.Bus.PublishEvents(ctx, eventMessages(events))
		if t.service.busHealth.published.Store(new(refusal == nil)); refusal != nil {
			if !failing && ctx.Err() == nil {
				t.log.Warn("events wait in the log for Kafka", zap.Error(refusal))
			}
			failing = true
			return errBusDown
		}
		if failing {
			t.log.Info("Kafka takes events again")
		}
		failing = false
		t.service.metrics.relayed.WithLabelValues(t.name).Add(float64(len(events)))
		return nil
	}
	for {
		from, err := t.Cursor(ctx, relayCursor)
		if err == nil {
			err = t.ReadLog(ctx, relayCursor, from, publish)
		}
		if !errors.Is(err, errBusDown) || !pause(ctx, busRetryPause) {
			return t.check(ctx, err)
		}
	}
}

func eventMessages(events []Event) []Message {
	messages := make([]Message, len(events))
	for i, e := range events {
		messages[i] = Message{Key: e.Subject, Value: mustJSON(e)}
	}
	return messages
}
