package acd

import (
	"context"
	"encoding/json"
	"time"
)

const (
	beatInterval = 250 * time.Millisecond
	// silentAfter is how long a node may miss beats before the switch is asked
	// about its calls. Asking disturbs nothing, so it can be short.
	silentAfter = 1250 * time.Millisecond
)

// A note is what a node says with its heartbeat.
type note struct {
	// Asserted is the latest term for which it has re-asserted all its calls.
	Asserted time.Time `json:"asserted"`
	Draining bool      `json:"draining,omitempty"`
	// Doors says how each switch reaches it, by Core-UUID.
	Doors map[string]Door `json:"doors,omitempty"`
}

type presence struct {
	note
	at time.Time
}

// A roster is which nodes were alive when the store was last asked. Silence is
// measured between the store's own readings, so a reader that was itself frozen
// or cut off accuses nobody.
type roster struct {
	nodes  map[string]presence
	readAt time.Time
	// steadySince is the first reading since the last trouble, or zero.
	steadySince time.Time
}

// lastChance returns when the node beat last, or the store came back if that is later.
func (r *roster) lastChance(node string) time.Time {
	if at := r.nodes[node].at; at.After(r.steadySince) {
		return at
	}
	return r.steadySince
}

func (r *roster) silent(node string) bool {
	return !r.steadySince.IsZero() && r.readAt.Sub(r.lastChance(node)) > silentAfter
}

// accepting reports whether some node would take a caller.
func (r *roster) accepting() bool {
	for _, p := range r.nodes {
		if !p.Draining && r.readAt.Sub(p.at) <= silentAfter {
			return true
		}
	}
	return false
}

func (r *roster) update(now time.Time, beats []Beat) {
	// A long pause between readings may have been the store's own, when no node could beat.
	if r.steadySince.IsZero() || now.Sub(r.readAt) > silentAfter {
		r.steadySince = now
	}
	r.readAt = now
	for _, b := range beats {
		p := presence{at: b.At}
		if json.Unmarshal(b.Note, &p.note) == nil {
			r.nodes[b.Member] = p
		}
	}
	for node, p := range r.nodes {
		if now.Sub(p.at) > BeatLife && r.silent(node) {
			delete(r.nodes, node)
		}
	}
}

// beat says that this node is alive, and reads the roster and the store's time.
func (t *Tenant) beat(ctx context.Context) error {
	var member string
	var said note
	var troubles int
	t.locked(func() {
		if troubles = t.troubles; t.service.Node && t.state != nil {
			member, said = t.service.ID, note{Asserted: t.desk.asserted, Draining: t.service.draining.Load(), Doors: t.doors}
		}
	})
	sent := time.Now()
	now, beats, err := t.store.Beat(ctx, t.name, member, mustJSON(said))
	if err != nil {
		return t.check(ctx, err)
	}
	t.clock.observe(now, sent, time.Now())
	t.locked(func() {
		if t.troubles == troubles {
			t.roster.update(now, beats)
			t.announce()
		}
	})
	return nil
}

func (t *Tenant) keepBeating(ctx context.Context) error {
	for pauseUnless(ctx, beatInterval, t.beatNow) {
		_ = t.beat(ctx) // check has noted the failure, and the next beat is the retry.
	}
	return nil
}
