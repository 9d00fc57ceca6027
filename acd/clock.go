package acd

import (
	"sync"
	"time"
)

// A clock tells the store's time, so that machines whose clocks differ still
// agree on ranks and timers. Between readings it runs on the local monotonic clock.
type clock struct {
	mu    sync.Mutex
	store time.Time // the store's time at local
	local time.Time
}

// observe takes a reading that the store made between sent and received. The
// clock moves only as far as the reading proves it wrong, so a slow reply costs nothing.
func (c *clock) observe(reading, sent, received time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reading = reading.UTC().Round(0)
	switch {
	case c.local.IsZero(), c.at(received).Before(reading):
		c.store, c.local = reading, received
	case c.at(sent).After(reading):
		c.store, c.local = reading, sent
	}
}

func (c *clock) at(local time.Time) time.Time { return c.store.Add(local.Sub(c.local)) }

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at(time.Now()).Truncate(time.Microsecond)
}
