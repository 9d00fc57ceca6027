package api

import (
	"context"
	"errors"
	"slices"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/routing"
	"holdfast/ticket"
)

// ticketsOf returns the tenant, up to date, and which of its tickets the principal may read and change.
func (s *server) ticketsOf(ctx context.Context, in Scope) (*acd.Tenant, ticket.Filter, error) {
	p := principalOf(ctx)
	var c routing.Config
	var self *routing.Agent
	t, err := s.view(ctx, in, func(f *routing.Floor) { c, self = inForce(f), f.Agent(p.Agent) })
	if err != nil {
		return nil, nil, err
	}
	var serving []served
	if p.Role == RoleAgent {
		if serving, err = (past{Scope: history.Scope{Tenant: t.Name()}, tenant: t}).current(ctx); err != nil && !errors.Is(err, errNotTheirCaller) {
			return nil, nil, err
		}
	}
	departments := map[string]bool{}
	for _, d := range c.Departments {
		if d.Queue != "" && p.seesQueue(d.Queue) {
			q, _ := c.Queue(d.Queue)
			departments[d.Name] = p.Role != RoleAgent || self != nil && self.Skills.Meet(q.Skills)
		}
	}
	actor := p.actor()
	return t, func(b ticket.Brief) bool {
		if b.RaisedBy == actor || b.Assignee != "" && b.Assignee == p.Agent || departments[b.Department] {
			return true
		}
		return p.seesQueue(b.Queue) && (p.Role != RoleAgent || b.Digest != "" && slices.ContainsFunc(serving, func(s served) bool { return s.customer == b.Digest }))
	}, nil
}
