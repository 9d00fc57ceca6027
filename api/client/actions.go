package client

import (
	"context"
	"net/http"
	"time"

	"holdfast/api"
	"holdfast/routing"
)

func (c *Client) act(ctx context.Context, method, key, action string, body any) (api.Contact, error) {
	return call[api.Contact](ctx, c, to(method, "contacts", key, action).with(body))
}

// Explain says why a contact is still waiting.
func (c *Client) Explain(ctx context.Context, key string) (api.Explanation, error) {
	return call[api.Explanation](ctx, c, to(http.MethodGet, "contacts", key, "explain"))
}

// Prioritise has a waiting contact count as if it had joined this much earlier than it did.
func (c *Client) Prioritise(ctx context.Context, key string, priority time.Duration) (api.Contact, error) {
	return c.act(ctx, http.MethodPut, key, "priority", api.PriorityChange{Seconds: priority.Seconds()})
}

// Hold puts a caller on hold, or takes them off it. The contact is Pending if the switch has yet to do it.
func (c *Client) Hold(ctx context.Context, key string, held bool) (api.Contact, error) {
	return c.act(ctx, http.MethodPut, key, "hold", api.HoldChange{Held: held})
}

// PauseRecording pauses a recording, or has it go on. The contact is Pending if the switch has yet to do it.
func (c *Client) PauseRecording(ctx context.Context, key string, paused bool) (api.Contact, error) {
	return c.act(ctx, http.MethodPut, key, "recording", api.RecordingChange{Paused: paused})
}

// Transfer sends a caller elsewhere. The contact is Pending if the switch has yet to do it.
func (c *Client) Transfer(ctx context.Context, key string, t routing.Transfer) (api.Contact, error) {
	return c.act(ctx, http.MethodPost, key, "transfer", api.Transfer{Queue: t.Queue, Agent: t.Agent, Extension: t.Extension, PrioritySeconds: t.Priority.Seconds()})
}

// Consult rings an agent, or with "" the one whom a queue chooses, while the caller holds.
func (c *Client) Consult(ctx context.Context, key, agent, queue string) (api.Contact, error) {
	return c.act(ctx, http.MethodPost, key, "consult", api.Consultation{Agent: agent, Queue: queue})
}

// CompleteConsult hands the caller to the consulted agent.
func (c *Client) CompleteConsult(ctx context.Context, key string) (api.Contact, error) {
	return call[api.Contact](ctx, c, to(http.MethodPost, "contacts", key, "consult", "complete"))
}

// CancelConsult ends a consultation, and takes the caller back.
func (c *Client) CancelConsult(ctx context.Context, key string) (api.Contact, error) {
	return call[api.Contact](ctx, c, to(http.MethodPost, "contacts", key, "consult", "cancel"))
}

// Monitor rings a supervisor, to listen, whisper or barge.
func (c *Client) Monitor(ctx context.Context, key, agent string, mode routing.Role) (api.Contact, error) {
	return c.act(ctx, http.MethodPost, key, "monitor", api.Monitoring{Agent: agent, Mode: mode})
}

// SetWrapUp has an agent's wrap-up end this long from now.
func (c *Client) SetWrapUp(ctx context.Context, id string, left time.Duration) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodPut, "agents", id, "wrap-up").with(api.WrapUpChange{Seconds: left.Seconds()}))
}

// Code files the contact that an agent answered last.
func (c *Client) Code(ctx context.Context, id, code string) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodPut, "agents", id, "code").with(api.CodeChange{Code: code}))
}
