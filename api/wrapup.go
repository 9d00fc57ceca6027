package api

import (
	"context"

	"holdfast/routing"
)

// A WrapUpChange says how much of a wrap-up is left.
type WrapUpChange struct {
	Seconds float64 `json:"seconds" minimum:"0" maximum:"3600" doc:"From now. 0 ends it."`
}

// A CodeChange files a contact.
type CodeChange struct {
	Code string `json:"code" doc:"One of the queue's wrap_up_codes."`
}

func (s *server) setWrapUp(ctx context.Context, in *agentRequest[WrapUpChange]) (*reply[Agent], error) {
	note(ctx, "seconds", in.Body.Seconds)
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error { return c.SetWrapUp(in.ID, seconds(in.Body.Seconds)) })
}

func (s *server) setCode(ctx context.Context, in *agentRequest[CodeChange]) (*reply[Agent], error) {
	note(ctx, "code", in.Body.Code)
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error {
		if p, last := principalOf(ctx), c.Floor().Agent(in.ID).Last; last != nil && p.Agent != in.ID && !p.seesQueue(last.Queue) {
			return forbidden("the agent's last contact is of a queue that is not yours")
		}
		return c.Code(in.ID, in.Body.Code)
	})
}
