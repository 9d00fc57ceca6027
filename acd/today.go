package acd

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// todayInterval spaces the readings of history, for as long as anyone asks.
	todayInterval = 500 * time.Millisecond
	// todayRest is how many times as long as it took that a slow reading waits, so that reports still get their turn.
	todayRest = 4
	// todayLife is how long a reading is shown when no newer one comes.
	todayLife = 10 * time.Second
)

// A Day is what history has counted of a queue since midnight. The media stay apart, since a chat's wait says little about a call's.
type Day struct{ Calls, Chats Visits }

// Visits are a Day's calls, or its chats.
type Visits struct {
	routing.Tally
	// AnswerWait sums the waits of the answered.
	AnswerWait time.Duration
}

// Add counts other visits too.
func (v *Visits) Add(o Visits) {
	v.Tally.Add(o.Tally)
	v.AnswerWait += o.AnswerWait
}

// A DayReader reads a tenant's Day for each queue.
type DayReader func(ctx context.Context, tenant string, config *routing.Config) (map[string]Day, error)

// today keeps history's last reading, so that nobody waits for the database.
type today struct {
	wanted chan struct{}
	last   atomic.Pointer[dayReading]
}

type dayReading struct {
	queues map[string]Day
	at     time.Time
}

// Today returns the queues' figures as last read, or nil if there is no recent reading, and asks for another.
func (t *Tenant) Today() map[string]Day {
	nudge(t.today.wanted)
	if last := t.today.last.Load(); last != nil && time.Since(last.at) < todayLife {
		return last.queues
	}
	return nil
}

func (t *Tenant) keepToday(ctx context.Context, read DayReader) {
	for failing := false; ; {
		select {
		case <-t.today.wanted:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		if config := t.Config(); config != nil {
			attempt, cancel := context.WithTimeout(ctx, todayLife)
			queues, err := read(attempt, t.name, config)
			cancel()
			if err == nil {
				t.today.last.Store(&dayReading{queues, time.Now()})
			} else if !failing && ctx.Err() == nil {
				t.log.Warn("today's figures are unavailable", zap.Error(err))
			}
			failing = err != nil
		}
		pause(ctx, max(todayInterval, min(todayRest*time.Since(began), todayLife/2)))
	}
}
