package api

import (
	"context"
	"slices"
	"time"

	"holdfast/routing"
)

// An Explanation says why a contact is still waiting.
type Explanation struct {
	Position             int            `json:"position" doc:"1 for the next to be answered. It is counted as far as 1000."`
	EstimatedWaitSeconds *float64       `json:"estimated_wait_seconds,omitempty" doc:"Absent while nobody is at work."`
	Needs                routing.Skills `json:"needs" doc:"The skills that an agent must have now."`
	OpenTier             int            `json:"open_tier" doc:"The highest tier whose agents may take the contact now."`
	WidensAt             time.Time      `json:"widens_at,omitzero" doc:"When the wait next changes who may take it."`
	Counts               map[string]int `json:"counts" doc:"How many of the agents that you see there are for each reason."`
	Agents               []PassedOver   `json:"agents" nullable:"false" doc:"Those nearest to taking the contact first, up to the limit."`
}

// PassedOver says why one agent does not have the contact.
type PassedOver struct {
	Agent  string `json:"agent"`
	Why    string `json:"why" example:"lacks_skill"`
	Detail string `json:"detail,omitempty" example:"spanish: has 0, needs 1"`
}

type explainRequest struct {
	ContactPath
	Limit int `query:"limit" default:"100" minimum:"1" maximum:"10000" doc:"How many agents to list."`
}

func estimate(o routing.Outlook) *float64 {
	if !o.Staffed {
		return nil
	}
	return new(o.Wait.Round(time.Second).Seconds())
}

func (s *server) explain(ctx context.Context, in *explainRequest) (*reply[Explanation], error) {
	var e routing.Explanation
	var refusal error
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		v := principalOf(ctx).sight(f)
		if refusal = routing.ErrNoContact; v.seesContact(f.Contact(in.Key)) {
			e, refusal = f.Explain(in.Key)
			e.Agents = slices.DeleteFunc(e.Agents, func(a routing.PassedOver) bool { return !v.seesAgent(f.Agent(a.Agent)) })
		}
	}); err != nil {
		return nil, err
	}
	if refusal != nil {
		return nil, refusal
	}
	out := Explanation{
		Position: e.Position, EstimatedWaitSeconds: estimate(e.Outlook), Needs: presentSkills(e.Needs),
		OpenTier: e.OpenTier, WidensAt: e.WidensAt, Counts: map[string]int{}, Agents: []PassedOver{},
	}
	for _, a := range e.Agents {
		if out.Counts[a.Why]++; len(out.Agents) < in.Limit {
			out.Agents = append(out.Agents, PassedOver(a))
		}
	}
	return &reply[Explanation]{out}, nil
}
