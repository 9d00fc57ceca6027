package client

import (
	"context"
	"net/http"
	"net/url"

	"holdfast/api"
)

// Move puts a waiting caller in another queue. The contact has MovingTo if that has yet to happen.
func (c *Client) Move(ctx context.Context, key, queue string) (api.Contact, error) {
	return c.act(ctx, http.MethodPost, key, "move", api.Move{Queue: queue})
}

// Close shuts a queue until Reopen, or until the closure's end.
func (c *Client) Close(ctx context.Context, queue string, closure api.Closure) (api.Closure, error) {
	return call[api.Closure](ctx, c, to(http.MethodPut, "queues", queue, "closure").with(closure))
}

// Reopen ends a queue's closure.
func (c *Client) Reopen(ctx context.Context, queue string) error {
	_, err := c.send(ctx, to(http.MethodDelete, "queues", queue, "closure"))
	return err
}

// EditTeam changes all of some agents, or none.
func (c *Client) EditTeam(ctx context.Context, edit api.TeamEdit) ([]api.Agent, error) {
	list, err := call[api.List[api.Agent]](ctx, c, to(http.MethodPatch, "agents").with(edit))
	return list.Items, err
}

// Call rings an agent, and then a customer.
func (c *Client) Call(ctx context.Context, order api.OutboundCall) (api.Contact, error) {
	return call[api.Contact](ctx, c, to(http.MethodPost, "calls").with(order))
}

// Alerts returns those that stand, oldest first.
func (c *Client) Alerts(ctx context.Context) ([]api.Alert, error) {
	return all[api.Alert](ctx, c, "alerts", url.Values{})
}

// Nodes returns the cluster's processes.
func (c *Client) Nodes(ctx context.Context) ([]api.Node, error) {
	return all[api.Node](ctx, c, "nodes", url.Values{})
}
