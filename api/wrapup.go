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
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error { return c.SetWrapUp(in.ID, seconds(in.Body.Seconds)) })
}

func (s *server) setCode(ctx context.Context, in *agentRequest[CodeChange]) (*reply[Agent], error) {
	return s.updateAgent(ctx, in.AgentPath, func(c *routing.Change) error { return c.Code(in.ID, in.Body.Code) })
}
