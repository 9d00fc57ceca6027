package client

import (
	"context"
	"net/http"
)

func toSetting(method, section, name string) request {
	if name == "" {
		return to(method, "config", section)
	}
	return to(method, "config", section, name)
}

// Setting returns, as JSON, one of the queues, numbers, hours or classes, or with no name the site.
func (c *Client) Setting(ctx context.Context, section, name string) ([]byte, error) {
	return c.send(ctx, toSetting(http.MethodGet, section, name))
}

// PutSetting adds or replaces an item, given in the file's syntax, and returns it as Setting does.
func (c *Client) PutSetting(ctx context.Context, section, name string, text []byte) ([]byte, error) {
	r := toSetting(http.MethodPut, section, name)
	r.contentType, r.body = "application/yaml", text
	return c.send(ctx, r)
}

// DeleteSetting removes an item.
func (c *Client) DeleteSetting(ctx context.Context, section, name string) error {
	_, err := c.send(ctx, toSetting(http.MethodDelete, section, name))
	return err
}
