package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/internal/config"
	"holdfast/routing"
)

// An Agent is a profile and a live state. A PUT ignores the live state, so what GET returned can be sent back.
type Agent struct {
	Profile
	Version string `json:"version,omitempty" doc:"The profile's. Sent back in a PUT, it acts as If-Match."`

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
	LastQueue     string           `json:"last_queue,omitempty" readOnly:"true" doc:"That contact's queue."`
	LastCode      string           `json:"last_code,omitempty" readOnly:"true" doc:"The wrap-up code that they gave it."`

	Chats        []HeldChat `json:"chats,omitempty" readOnly:"true" nullable:"false" doc:"Those that they have, or are offered."`
	ChatCapacity int        `json:"chat_capacity,omitempty" readOnly:"true" doc:"How many they may have, by their profile or the site."`
	ChatsOff     bool       `json:"chats_off,omitempty" readOnly:"true" doc:"They get no chats, since their desk has gone or they missed too many. Going ready ends it."`
}

// A HeldChat is one of an agent's chats. One of a queue that is out of sight has neither key nor id.
type HeldChat struct {
	Key      string `json:"key"`
	ID       string `json:"id"`
	Accepted bool   `json:"accepted"`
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

type profileRequest struct {
	AgentPath
	Condition
	Body Agent
}

type agentRemoval struct {
	AgentPath
	Condition
}

func (v sight) presentAgent(a *routing.Agent) Agent {
	out := Agent{
		Profile: PresentProfile(a.Profile), Version: profileVersion(a), State: a.State, Reason: a.Reason, StateSince: a.StateSince,
		Activity: a.Doing(), ActivitySince: a.ActivitySince, Contact: a.Contact,
		DirectCalls: len(a.Direct), OffHook: a.Standby != nil, ShiftEnd: a.ShiftEnd,
		ChatCapacity: a.ChatCapacity(v.chat), ChatsOff: a.Chats.Off,
	}
	for _, held := range a.Chats.Held {
		out.Chats = append(out.Chats, HeldChat{held.Key, held.Key[strings.LastIndexByte(held.Key, ':')+1:], held.Accepted})
	}
	if a.Activity == routing.WrappingUp {
		out.WrapUpUntil = a.Until
	}
	if a.Last != nil {
		out.LastContact, out.LastQueue, out.LastCode = a.Last.Key, a.Last.Queue, a.Last.Code
	}
	return out
}

// profileVersion is empty for an agent who is not there.
func profileVersion(a *routing.Agent) string {
	if a == nil {
		return ""
	}
	return versionAt(a.RevisedAt)
}

func presentSkills(skills routing.Skills) routing.Skills {
	if skills == nil {
		return routing.Skills{}
	}
	return skills
}

func (s *server) agentRoutes() {
	route(s, everyRole, "GET /v1/agents", "list-agents", "List the agents, by id", s.listAgents)
	route(s, staff, "GET /v1/directory", "list-colleagues", "List the agents whom a caller can be sent to, by id", s.listColleagues)
	route(s, everyRole, "GET /v1/agents/{id}", "get-agent", "Get an agent", s.getAgent)
	route(s, supervisors, "PUT /v1/agents/{id}", "put-agent", "Add an agent, or replace their profile", s.putAgent)
	route(s, admins, "DELETE /v1/agents/{id}", "delete-agent", "Remove an agent; a call that they are on goes on", s.deleteAgent)
	route(s, staff, "PUT /v1/agents/{id}/state", "set-agent-state", "Make an agent ready, paused or offline", s.setState)
	route(s, staff, "PUT /v1/agents/{id}/wrap-up", "set-wrap-up", "Extend or end an agent's wrap-up", s.setWrapUp)
	route(s, staff, "PUT /v1/agents/{id}/code", "set-code", "File the contact that an agent answered last", s.setCode)
	route(s, supervisors, "POST /v1/agents/{id}/release", "release-agent", "Free an agent; their contact ends as lost", s.releaseAgent)
}

func (s *server) listAgents(ctx context.Context, in *listRequest) (*reply[List[Agent]], error) {
	var agents []*routing.Agent
	var v sight
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		v = principalOf(ctx).sight(f)
		for a := range f.Agents() {
			if shown := v.agent(f, a); shown != nil {
				agents = append(agents, shown)
			}
		}
	}); err != nil {
		return nil, err
	}
	return page(in.Paging, agents, func(a *routing.Agent) string { return a.ID }, v.presentAgent)
}

func (s *server) getAgent(ctx context.Context, in *AgentPath) (*versioned[Agent], error) {
	var agent *routing.Agent
	var v sight
	var refusal error
	_, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		v = principalOf(ctx).sight(f)
		agent, refusal = v.agent(f, f.Agent(in.ID)), v.needAgent(f, in.ID)
	})
	if err = cmp.Or(err, refusal); err != nil {
		return nil, err
	}
	return &versioned[Agent]{etag(profileVersion(agent)), v.presentAgent(agent)}, nil
}

func (s *server) putAgent(ctx context.Context, in *profileRequest) (*versioned[Agent], error) {
	if in.Body.ID != "" && in.Body.ID != in.ID {
		return nil, invalid(fmt.Errorf("the body's id, %.128q, is not the path's", in.Body.ID))
	}
	// A stand-in lets the rest be checked before any tenant is created.
	given, p := in.Body.Endpoint, principalOf(ctx)
	in.Body.ID, in.Body.Endpoint = in.ID, cmp.Or(given, "user/kept")
	profile, err := in.Body.parse()
	if err != nil {
		return nil, invalid(err)
	}
	find := s.openTenant
	if given == "" && profile.TakesCalls() {
		find = s.findTenant
	}
	t, err := find(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	out, err := changeAgent(ctx, t, in.ID, func(c *routing.Change) error {
		f := c.Floor()
		var before routing.Profile
		switch old := f.Agent(in.ID); {
		case p.sight(f).seesAgent(old):
			before = old.Profile
		case p.Role != RoleAdmin:
			return forbidden("you have no such agent, and only an admin can add one")
		case f.Headcount() >= config.MaxAgents:
			return huma.Error409Conflict(fmt.Sprintf("there are %d agents already", config.MaxAgents))
		}
		profile.Endpoint = cmp.Or(given, before.Endpoint)
		if err := cmp.Or(in.or(in.Body.Version).check(profileVersion(f.Agent(in.ID))), p.mayEdit(f, before, profile)); err != nil {
			return err
		}
		if profile.Endpoint == "" && profile.TakesCalls() {
			return invalid(errors.New("an agent who takes calls needs an endpoint"))
		}
		note(ctx, "changed", changedKeys(PresentProfile(before), PresentProfile(profile)))
		note(ctx, "skills", presentSkills(profile.Skills))
		c.PutAgent(profile)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &versioned[Agent]{etag(out.Body.Version), out.Body}, nil
}

func (s *server) deleteAgent(ctx context.Context, in *agentRemoval) (*struct{}, error) {
	_, err := s.update(ctx, in.Scope, func(c *routing.Change) error {
		return cmp.Or(c.RemoveAgent(in.ID), in.check(profileVersion(c.Floor().Agent(in.ID))))
	})
	return nil, err
}

func (s *server) setState(ctx context.Context, in *agentRequest[StateChange]) (*reply[Agent], error) {
	if strings.ContainsFunc(in.Body.Reason, unicode.IsControl) {
		return nil, invalid(fmt.Errorf("reason %q holds a control character", in.Body.Reason))
	}
	note(ctx, "state", in.Body.State)
	note(ctx, "reason", in.Body.Reason)
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error { return c.SetState(in.ID, in.Body.State, in.Body.Reason) })
}

func (s *server) updateAgent(ctx context.Context, in AgentPath, change func(*routing.Change) error) (*reply[Agent], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	return changeAgent(ctx, t, in.ID, func(c *routing.Change) error {
		if err := principalOf(ctx).needAgent(c.Floor(), in.ID); err != nil {
			return err
		}
		return change(c)
	})
}

func (s *server) releaseAgent(ctx context.Context, in *AgentPath) (*reply[Agent], error) {
	return s.updateAgent(ctx, *in, func(c *routing.Change) error {
		// A shared agent may be serving another queue's caller.
		if ct := c.Floor().Contact(c.Floor().Agent(in.ID).Contact); ct != nil && !principalOf(ctx).seesQueue(ct.Queue) {
			return forbidden("the agent has a caller of a queue that is not yours")
		}
		return c.ReleaseAgent(in.ID)
	})
}

// changeAgent returns the agent as this change left them, whatever the worker has done since.
func changeAgent(ctx context.Context, t *acd.Tenant, id string, change func(*routing.Change) error) (*reply[Agent], error) {
	var agent *routing.Agent
	var v sight
	err := t.Update(ctx, func(c *routing.Change) error {
		if err := change(c); err != nil {
			return err
		}
		v = principalOf(ctx).sight(c.Floor())
		agent = v.masked(c.Floor(), cmp.Or(c.Agents[id], c.Floor().Agent(id)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &reply[Agent]{v.presentAgent(agent)}, nil
}
