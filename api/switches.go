package api

import (
	"context"
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/routing"
)

// A Switch is one that holds live contacts.
type Switch struct {
	ID       string `json:"id"`
	Contacts int    `json:"contacts"`
}

// A Loss tells how many contacts ended when their switch was declared lost.
type Loss struct {
	Lost int `json:"lost"`
}

type switchRequest struct {
	Scope
	ID string `path:"id" doc:"The switch's id, percent-encoded."`
}

func (s *server) switchRoutes() {
	route(s, watchers.unscoped(), "GET /v1/switches", "list-switches", "List the switches that hold live contacts", s.listSwitches)
	route(s, admins, "POST /v1/switches/{id}/lost", "lose-switch", "End a switch's contacts as lost, and free their agents", s.loseSwitch)
}

func (s *server) listSwitches(ctx context.Context, in *listRequest) (*reply[List[Switch]], error) {
	counts := map[string]int{}
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		for ct := range f.Contacts() {
			counts[ct.Switch]++
		}
		for a := range f.OnLine() {
			for _, line := range a.Lines() {
				counts[line.Switch] += 0
			}
		}
		delete(counts, "") // A waiting callback is on no switch.
	}); err != nil {
		return nil, err
	}
	return page(in.Paging, slices.Collect(maps.Keys(counts)),
		func(id string) string { return id },
		func(id string) Switch { return Switch{ID: id, Contacts: counts[id]} })
}

func (s *server) loseSwitch(ctx context.Context, in *switchRequest) (*reply[Loss], error) {
	var lost int
	var known bool
	_, err := s.update(ctx, in.Scope, func(c *routing.Change) error {
		lost = 0
		for ct := range c.Floor().Contacts() {
			if ct.Switch == in.ID && c.Lose(ct.Key, false) == nil {
				lost++
			}
		}
		for a := range c.Floor().OnLine() {
			for _, line := range a.Lines() {
				if line.Switch == in.ID {
					c.EndLine(a.ID, line)
				}
			}
		}
		note(ctx, "contacts", lost)
		known = !c.Empty()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !known {
		return nil, huma.Error404NotFound("no live contact or agent's line is on that switch")
	}
	return &reply[Loss]{Loss{lost}}, nil
}
