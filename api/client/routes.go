package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"holdfast/api"
	"holdfast/routing"
)

// Agents returns every agent, by id.
func (c *Client) Agents(ctx context.Context) ([]api.Agent, error) {
	return all[api.Agent](ctx, c, "agents", url.Values{})
}

// Agent returns one agent.
func (c *Client) Agent(ctx context.Context, id string) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodGet, "agents", id))
}

// PutAgent adds an agent, or replaces their profile.
func (c *Client) PutAgent(ctx context.Context, p routing.Profile) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodPut, "agents", p.ID).with(api.PresentProfile(p)))
}

// DeleteAgent removes an agent.
func (c *Client) DeleteAgent(ctx context.Context, id string) error {
	_, err := c.send(ctx, to(http.MethodDelete, "agents", id))
	return err
}

// SetState records an agent's choice.
func (c *Client) SetState(ctx context.Context, id string, state routing.State, reason string) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodPut, "agents", id, "state").with(api.StateChange{State: state, Reason: reason}))
}

// Release frees an agent, and ends their contact as lost.
func (c *Client) Release(ctx context.Context, id string) (api.Agent, error) {
	return call[api.Agent](ctx, c, to(http.MethodPost, "agents", id, "release"))
}

// Queues returns every queue, by name.
func (c *Client) Queues(ctx context.Context) ([]api.Queue, error) {
	return all[api.Queue](ctx, c, "queues", url.Values{})
}

// Contacts returns a queue's live contacts by rank, or with "" all of them, oldest first.
func (c *Client) Contacts(ctx context.Context, queue string) ([]api.Contact, error) {
	return all[api.Contact](ctx, c, "contacts", url.Values{"queue": {queue}})
}

// Contact returns one live contact.
func (c *Client) Contact(ctx context.Context, key string) (api.Contact, error) {
	return call[api.Contact](ctx, c, to(http.MethodGet, "contacts", key))
}

// Switches returns the switches that hold live contacts.
func (c *Client) Switches(ctx context.Context) ([]api.Switch, error) {
	return all[api.Switch](ctx, c, "switches", url.Values{})
}

// LoseSwitch ends a switch's contacts as lost, and returns how many there were.
func (c *Client) LoseSwitch(ctx context.Context, id string) (int, error) {
	loss, err := call[api.Loss](ctx, c, to(http.MethodPost, "switches", id, "lost"))
	return loss.Lost, err
}

// Export returns the live configuration as a file.
func (c *Client) Export(ctx context.Context) ([]byte, error) {
	return c.send(ctx, to(http.MethodGet, "config"))
}

// ApplyOptions says how to apply a file.
type ApplyOptions struct {
	// Name is what messages call the file.
	Name          string
	DryRun, Force bool
}

// Apply applies a configuration file. A conflict is an [*Error] that holds the differences.
func (c *Client) Apply(ctx context.Context, text []byte, o ApplyOptions) (api.Applied, error) {
	r := to(http.MethodPut, "config")
	r.contentType, r.body = "application/yaml", text
	r.query = url.Values{"name": {o.Name}, "dry_run": {strconv.FormatBool(o.DryRun)}, "force": {strconv.FormatBool(o.Force)}}
	return call[api.Applied](ctx, c, r)
}
