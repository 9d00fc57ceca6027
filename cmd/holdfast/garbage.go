package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// garbageFloor is how much garbage may gather between collections, however small the heap.
const garbageFloor = 128 << 20

// spaceCollections applies garbageFloor until ctx ends, unless GOGC is set. Go's own rule
// lets a heap double, which has a busy process with a small one collect several times a second.
func spaceCollections(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	held := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for tick, last := time.Tick(250*time.Millisecond), 0; ; {
		metrics.Read(held)
		if percent := gcPercent(held[0].Value.Uint64() + held[1].Value.Uint64()); percent != last {
			debug.SetGCPercent(percent) // It stops the world.
			last = percent
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// gcPercent has a ceiling, since it still applies for a moment after the heap has grown.
func gcPercent(held uint64) int { return int(min(max(100*garbageFloor/max(held, 1), 100), 800)) }
