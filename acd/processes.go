package acd

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// clusterBeats is where every process beats, whatever its roles. No tenant can have
	// the name, so these beats are never in a roster, and no roll call waits for one.
	clusterBeats    = "_cluster"
	processFormat   = 1
	processInterval = time.Second
	// processSilentAfter forgives two missed beats.
	processSilentAfter = 3 * processInterval
)

// A Process is what one process says of itself.
type Process struct {
	Format    int       `json:"v"`
	Roles     []string  `json:"roles"`
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	Draining  bool      `json:"draining,omitempty"`
	Stopped   bool      `json:"stopped,omitempty"`
	// Leads names the tenants whose active worker it is.
	Leads []string `json:"leads,omitempty"`
	// Switches says, by address, whether a worker reaches each.
	Switches map[string]bool `json:"switches,omitempty"`
	// Kafka says whether its last uses of the bus worked. It is nil before any.
	Kafka *bool `json:"kafka,omitempty"`
	// Desks lists, by tenant, the agents whose desks are open on it.
	Desks map[string][]string `json:"desks,omitempty"`

	// The reader fills in the rest.
	ID     string    `json:"-"`
	SeenAt time.Time `json:"-"`
	Silent bool      `json:"-"`
}

// Introduce beats for this process until ctx ends, and then says that it has stopped.
// Before each beat, describe fills in what the service cannot know.
func (s *Service) Introduce(ctx context.Context, roles []string, version string, describe func(*Process)) {
	self := Process{Format: processFormat, Roles: roles, Version: version, StartedAt: time.Now().UTC()}
	for live := true; live; live = pause(ctx, processInterval) {
		self.Draining, self.Kafka, self.Leads = s.draining.Load(), s.busHealth.verdict(), nil
		describe(&self)
		for _, t := range s.Tenants() {
			t.locked(func() {
				if t.leading {
					self.Leads = append(self.Leads, t.name)
				}
			})
		}
		_, _, _ = s.Store.Beat(ctx, clusterBeats, s.ID, mustJSON(self)) // The tenants log an outage, and the next beat is the retry.
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseInterval)
	defer cancel()
	self.Stopped = true
	_, _, _ = s.Store.Beat(ctx, clusterBeats, s.ID, mustJSON(self)) // If this fails, the process shows as silent.
}

// Processes lists those that have beaten within BeatLife, and have not said that they stopped.
func (s *Service) Processes(ctx context.Context) (processes []Process, err error) {
	now, beats, err := s.Store.Beat(ctx, clusterBeats, "", nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	for _, b := range beats {
		p := Process{ID: b.Member, SeenAt: b.At.UTC(), Silent: now.Sub(b.At) > processSilentAfter}
		if json.Unmarshal(b.Note, &p) == nil && !p.Stopped {
			processes = append(processes, p)
		}
	}
	return processes, nil
}

// busHealth holds whether the last events were published, and whether assignments are being heard.
type busHealth struct{ published, listening atomic.Pointer[bool] }

func (h *busHealth) verdict() (up *bool) {
	for _, use := range []*bool{h.published.Load(), h.listening.Load()} {
		if use != nil && (up == nil || *up) {
			up = use
		}
	}
	return up
}
