package esl

import (
	"sync/atomic"
	"time"
)

// A pulse is when a node last heard one switch, on any socket. It tells a busy switch from one that is out of reach.
type pulse struct {
	born time.Time
	last atomic.Int64 // since born
}

func (p *pulse) beat() { p.last.Store(int64(time.Since(p.born))) }

func (p *pulse) silence() time.Duration { return time.Since(p.born) - time.Duration(p.last.Load()) }

// pulseOf takes a Core-UUID, or "" for the sockets that have yet to give theirs.
func (n *Node) pulseOf(core string) *pulse {
	p, found := n.pulses.Load(core)
	if !found {
		p, _ = n.pulses.LoadOrStore(core, &pulse{born: time.Now()})
	}
	return p.(*pulse)
}
