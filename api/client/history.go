package client

import (
	"context"
	"net/http"
	"net/url"

	"holdfast/analytics/history"
	"holdfast/api"
)

// History returns a number's latest contacts, newest first.
func (c *Client) History(ctx context.Context, number string) ([]history.PastContact, error) {
	page, err := call[api.List[history.PastContact]](ctx, c, request{method: http.MethodGet, path: []string{"history", "contacts"}, query: url.Values{"number": {number}}})
	return page.Items, err
}
