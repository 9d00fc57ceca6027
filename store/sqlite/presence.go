package sqlite

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/acd"
)

// presence keeps leases and beats in memory: their holders end with the process.
type presence struct {
	now    func() time.Time
	mu     sync.Mutex
	leases map[leaseKey]lease
	beats  map[string]map[string]acd.Beat // by tenant, then member
}

type leaseKey struct{ tenant, name string }

type lease struct {
	holder string
	until  time.Time
}

func newPresence(now func() time.Time) presence {
	return presence{now: now, leases: map[leaseKey]lease{}, beats: map[string]map[string]acd.Beat{}}
}

// Lease implements acd.Store.
func (p *presence) Lease(_ context.Context, tenant, name, holder string, ttl time.Duration) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key, now := leaseKey{tenant, name}, p.now()
	if held := p.leases[key]; held.holder != holder && now.Before(held.until) {
		return false, nil
	}
	if ttl <= 0 {
		delete(p.leases, key)
		return false, nil
	}
	p.leases[key] = lease{holder, now.Add(ttl)}
	return true, nil
}

// Beat implements acd.Store.
func (p *presence) Beat(_ context.Context, tenant, member string, note []byte) (time.Time, []acd.Beat, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.now()
	if member != "" {
		if p.beats[tenant] == nil {
			p.beats[tenant] = map[string]acd.Beat{}
		}
		p.beats[tenant][member] = acd.Beat{Member: member, At: now, Note: bytes.Clone(note)}
	}
	var beats []acd.Beat
	for name, beat := range p.beats[tenant] {
		if now.Sub(beat.At) >= acd.BeatLife {
			delete(p.beats[tenant], name)
			continue
		}
		beat.Note = bytes.Clone(beat.Note)
		beats = append(beats, beat)
	}
	slices.SortFunc(beats, func(a, b acd.Beat) int { return strings.Compare(a.Member, b.Member) })
	return now, beats, nil
}
