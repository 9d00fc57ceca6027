package acd

import (
	"context"

	"go.uber.org/zap"

	"holdfast/routing"
)

// Lines follows the legs to agents' phones that no offer made: direct calls, and the open lines of agents who are off-hook.
type Lines interface {
	// WatchLines reports each leg that may be an agent's, perhaps more than once, until ctx ends.
	WatchLines(ctx context.Context, seen func(Sighting))
	// CheckLines returns the state of each of one switch's channels.
	CheckLines(ctx context.Context, core string, channels []string) ([]LineState, error)
	// FreeLine makes an open line ready for the next caller, if it still waits for this offer.
	FreeLine(ctx context.Context, line routing.Line, offerID string) error
	// HangUpLine ends an open line, unless it serves an offer.
	HangUpLine(ctx context.Context, line routing.Line) error
}

// A Sighting is a leg that belongs to an Agent, or failing that to a User of the switch's directory.
type Sighting struct {
	Tenant, Agent, User, Domain string
	Line                        routing.Line
}

// A LineState is what the switch says of a line.
type LineState struct {
	Gone bool
	// WaitsFor is the offer for which an open line is taken, while it has nobody to talk to.
	WaitsFor string
}

// noteLine makes an agent busy. Every worker does this, so that none is missed while the lease changes hands.
func (s *Service) noteLine(ctx context.Context, seen Sighting) {
	t := s.Tenant(seen.Tenant)
	if t == nil {
		return
	}
	// Most sightings change nothing, and those never reach the store.
	_, err := t.write(ctx, func(d *draft) error {
		if a := d.Floor().AgentAt(seen.User, seen.Domain); seen.Agent == "" && a != nil {
			seen.Agent = a.ID
		}
		d.BeginDirect(seen.Agent, seen.Line)
		return nil
	})
	if err != nil && ctx.Err() == nil {
		t.log.Warn("a direct call went unrecorded", zap.String("agent", seen.Agent), zap.Error(err))
	}
}

// tendLines ends the lines that have hung up.
func (r *repairer) tendLines(ctx context.Context) error {
	t := r.tenant
	// Both are by switch, and agents[core][i] has channels[core][i].
	agents, channels := map[string][]string{}, map[string][]string{}
	t.Peek(func(f *routing.Floor) {
		for a := range f.OnLine() {
			for _, line := range a.Lines() {
				agents[line.Switch], channels[line.Switch] = append(agents[line.Switch], a.ID), append(channels[line.Switch], line.Channel)
			}
		}
	})
	var verdicts []verdict
	for core, ids := range channels {
		states, err := t.service.Switches.CheckLines(ctx, core, ids)
		dead := t.died(core, err)
		for i, id := range ids {
			agent, line := agents[core][i], routing.Line{Switch: core, Channel: id}
			if dead || err == nil && states[i].Gone {
				verdicts = append(verdicts, func(c *routing.Change) { c.EndLine(agent, line) })
			} else if err == nil {
				r.tendOpenLine(ctx, agent, line, states[i])
			}
		}
	}
	return t.record(ctx, verdicts)
}

// tendOpenLine frees a line from an offer that is over, and hangs up on an agent who has logged out.
// It reads the record after the switch, so that an offer which the switch has shown is never news to it.
func (r *repairer) tendOpenLine(ctx context.Context, id string, line routing.Line, state LineState) {
	t := r.tenant
	a := routing.Agent{State: routing.Offline}
	open := false
	t.Peek(func(f *routing.Floor) {
		if known := f.Agent(id); known != nil {
			a = *known
			open = a.Standby != nil && *a.Standby == line
			return
		}
		for removed := range f.OnLine() {
			open = open || removed.Standby != nil && *removed.Standby == line
		}
	})
	var err error
	switch {
	case !open:
	case state.WaitsFor != "" && state.WaitsFor != a.Offer:
		err = t.service.Switches.FreeLine(ctx, line, state.WaitsFor)
	case a.State == routing.Offline && a.Offer == "":
		err = t.service.Switches.HangUpLine(ctx, line)
	}
	if err != nil {
		t.log.Debug("could not tend an open line", zap.String("agent", id), zap.Error(err))
	}
}
