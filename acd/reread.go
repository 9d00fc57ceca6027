package acd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

var (
	// ErrRereadCursor means that a cursor is not one that Reread gave.
	ErrRereadCursor = errors.New("the cursor is not one that a replay gave")
	// ErrBusUnread wraps the bus's own error, which may name its address.
	ErrBusUnread = errors.New("the events could not be read from Kafka")
)

// A Rereader is a Bus that can give its events again.
type Rereader interface {
	// RereadEvents returns some of the messages that were published from a time until the
	// first call, and the cursor of the rest, which is empty after the last.
	RereadEvents(ctx context.Context, from time.Time, cursor string) (messages []Message, next string, err error)
}

// clockSlack allows for the clock of whichever process published an event, which is not the store's.
const clockSlack = 5 * time.Minute

// Reread returns some of the tenant's events since a time, from the bus if there is one and else from what the log
// still holds, and the cursor of the rest, which is empty after the last. It keeps no place, and holds nothing back.
func (t *Tenant) Reread(ctx context.Context, from time.Time, cursor string) (events []Event, next string, err error) {
	if bus, can := t.service.Bus.(Rereader); can {
		var messages []Message
		if messages, next, err = bus.RereadEvents(ctx, from.Add(-clockSlack), cursor); err != nil && !errors.Is(err, ErrRereadCursor) {
			err = fmt.Errorf("%w: %w", ErrBusUnread, err)
		}
		for _, m := range messages {
			var e Event
			if json.Unmarshal(m.Value, &e) == nil {
				events = append(events, e)
			}
		}
	} else {
		events, next, err = t.rereadLog(ctx, cursor)
	}
	return slices.DeleteFunc(events, func(e Event) bool { return e.Tenant != t.name || e.Time.Before(from) }), next, err
}

func (t *Tenant) rereadLog(ctx context.Context, cursor string) (events []Event, next string, err error) {
	var after, end uint64
	if cursor == "" {
		head, err := t.store.Head(ctx, t.name)
		if end = head.Seq; err != nil {
			return nil, "", t.check(ctx, err)
		}
	} else if _, err := fmt.Sscan(cursor, &after, &end); err != nil || after >= end || end > math.MaxInt64 {
		return nil, "", ErrRereadCursor
	}
	entries, err := t.store.Read(ctx, t.name, after, readBatch, 0)
	if err != nil {
		return nil, "", t.check(ctx, err)
	}
	for _, e := range entries {
		more, err := DecodeEvents(e.Events)
		if err != nil {
			return nil, "", err
		}
		events, after = append(events, more...), e.Seq
	}
	if len(entries) > 0 && after < end {
		next = fmt.Sprint(after, end)
	}
	return events, next, nil
}
