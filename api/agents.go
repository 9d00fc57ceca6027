package api

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/internal/config"
	"holdfast/routing"
)

// An Agent is a profile and a live state. A PUT ignores the live state, so what GET returned can be sent back.
type Agent struct {
	Profile

	State         routing.State    `json:"state,omitempty" readOnly:"true" enum:"offline,ready,paused"`
	Reason        string           `json:"reason,omitempty" readOnly:"true"`
	StateSince    time.Time        `json:"state_since,omitzero" readOnly:"true"`
	Activity      routing.Activity `json:"activity,omitempty" readOnly:"true" enum:"idle,ringing,talking,wrap_up"`
	ActivitySince time.Time        `json:"activity_since,omitzero" readOnly:"true"`
	Contact       string           `json:"contact,omitempty" readOnly:"true" doc:"The contact's key, while ringing or talking."`
	DirectCalls   int              `json:"direct_calls,omitempty" readOnly:"true" doc:"Calls of theirs that Holdfast did not route."`
	OffHook       bool             `json:"off_hook,omitempty" readOnly:"true" doc:"Their line stays open between calls."`
	ShiftEnd      time.Time        `json:"shift_end,omitzero" readOnly:"true" doc:"When they will be logged out."`
	WrapUpUntil   time.Time        `json:"wrap_up_until,omitzero" readOnly:"true"`
	LastContact   string           `json:"last_contact,omitempty" readOnly:"true" doc:"The key of the contact that they answered last."`
	LastCode      string           `json:"last_code,omitempty" readOnly:"true" doc:"The wrap-up code that they gave it."`
}

// A StateChange is an agent's choice.
type StateChange struct {
	State  routing.State `json:"state" enum:"offline,ready,paused"`
	Reason string        `json:"reason,omitempty" maxLength:"256" example:"lunch"`
}

// AgentPath is the part of a request that names an agent.
type AgentPath struct {
	Scope
	ID string `path:"id" doc:"The agent's id, percent-encoded."`
}

type agentRequest[T any] struct {
	AgentPath
	Body T
}

func presentAgent(a *routing.Agent) Agent {
	out := Agent{
		Profile: PresentProfile(a.Profile), State: a.State, Reason: a.Reason, StateSince: a.StateSince,
		Activity: a.Doing(), ActivitySince: a.ActivitySince, Contact: a.Contact,
		DirectCalls: len(a.Direct), OffHook: a.Standby != nil, ShiftEnd: a.ShiftEnd,
	}
	if a.Activity == routing.WrappingUp {
		out.WrapUpUntil = a.Until
	}
	if a.Last != nil {
		out.LastContact, out.LastCode = a.Last.Key, a.Last.Code
	}
	return out
}

func presentSkills(skills routing.Skills) routing.Skills {
	if skills == nil {
		return routing.Skills{}
	}
	return skills
}

func (s *server) agentRoutes() {
	route(s, "GET /v1/agents", "list-agents", "List the agents, by id", s.listAgents)
	route(s, "GET /v1/agents/{id}", "get-agent", "Get an agent", s.getAgent)
	route(s, "PUT /v1/agents/{id}", "put-agent", "Add an agent, or replace their profile", s.putAgent)
	route(s, "DELETE /v1/agents/{id}", "delete-agent", "Remove an agent; a call that they are on goes on", s.deleteAgent)
	route(s, "PUT /v1/agents/{id}/state", "set-agent-state", "Make an agent ready, paused or offline", s.setState)
	route(s, "PUT /v1/agents/{id}/wrap-up", "set-wrap-up", "Extend or end an agent's wrap-up", s.setWrapUp)
	route(s, "PUT /v1/agents/{id}/code", "set-code", "File the contact that an agent answered last", s.setCode)
	route(s, "POST /v1/agents/{id}/release", "release-agent", "Free an agent; their contact ends as lost", s.releaseAgent)
}

func (s *server) listAgents(ctx context.Context, in *listRequest) (*reply[List[Agent]], error) {
	var agents []*routing.Agent
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) { agents = slices.Collect(f.Agents()) }); err != nil {
		return nil, err
	}
	return page(in.Paging, agents, func(a *routing.Agent) string { return a.ID }, presentAgent)
}

func (s *server) getAgent(ctx context.Context, in *AgentPath) (*reply[Agent], error) {
	var agent *routing.Agent
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) { agent = f.Agent(in.ID) }); err != nil {
		return nil, err
	}
	if agent == nil {
		return nil, routing.ErrNoAgent
	}
	return &reply[Agent]{presentAgent(agent)}, nil
}

func (s *server) putAgent(ctx context.Context, in *agentRequest[Agent]) (*reply[Agent], error) {
	if in.Body.ID != "" && in.Body.ID != in.ID {
		return nil, invalid(fmt.Errorf("the body's id, %.128q, is not the path's", in.Body.ID))
	}
	in.Body.ID = in.ID
	profile, err := in.Body.parse()
	if err != nil {
		return nil, invalid(err)
	}
	t, err := s.openTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return changeAgent(ctx, t, in.ID, func(c *routing.Change) error {
		if f := c.Floor(); f.Agent(in.ID) == nil && f.Headcount() >= config.MaxAgents {
			return huma.Error409Conflict(fmt.Sprintf("there are %d agents already", config.MaxAgents))
		}
		c.PutAgent(profile)
		return nil
	})
}

func (s *server) deleteAgent(ctx context.Context, in *AgentPath) (*struct{}, error) {
	_, err := s.update(ctx, in.Scope, func(c *routing.Change) error { return c.RemoveAgent(in.ID) })
	return nil, err
}

func (s *server) setState(ctx context.Context, in *agentRequest[StateChange]) (*reply[Agent], error) {
	if strings.ContainsFunc(in.Body.Reason, unicode.IsControl) {
		return nil, invalid(fmt.Errorf("reason %q holds a control character", in.Body.Reason))
	}
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error { return c.SetState(in.ID, in.Body.State, in.Body.Reason) })
}

func (s *server) updateAgent(ctx context.Context, in AgentPath, change func(*routing.Change) error) (*reply[Agent], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return changeAgent(ctx, t, in.ID, change)
}

func (s *server) releaseAgent(ctx context.Context, in *AgentPath) (*reply[Agent], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	agent, err := changeAgent(ctx, t, in.ID, func(c *routing.Change) error { return c.ReleaseAgent(in.ID) })
	if err == nil {
		s.audit(ctx, "released an agent", zap.String("tenant", t.Name()), zap.String("agent", in.ID))
	}
	return agent, err
}

// changeAgent returns the agent as this change left them, whatever the worker has done since.
func changeAgent(ctx context.Context, t *acd.Tenant, id string, change func(*routing.Change) error) (*reply[Agent], error) {
	var agent *routing.Agent
	err := t.Update(ctx, func(c *routing.Change) error {
		err := change(c)
		if agent = c.Agents[id]; agent == nil {
			agent = c.Floor().Agent(id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &reply[Agent]{presentAgent(agent)}, nil
}
