package client

import (
	"context"
	"net/http"

	"holdfast/api"
)

// AddUser adds a person who can sign in.
func (c *Client) AddUser(ctx context.Context, u api.User) (api.User, error) {
	return call[api.User](ctx, c, to(http.MethodPost, "users").with(u))
}
