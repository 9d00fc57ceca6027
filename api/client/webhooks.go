package client

import (
	"context"
	"net/http"

	"holdfast/api"
)

// CreateWebhook makes a webhook, and returns it with its secret.
func (c *Client) CreateWebhook(ctx context.Context, settings api.WebhookSettings) (api.NewWebhook, error) {
	return call[api.NewWebhook](ctx, c, to(http.MethodPost, "webhooks").with(settings))
}

// Webhook returns a webhook, and how it fares.
func (c *Client) Webhook(ctx context.Context, id string) (api.Webhook, error) {
	return call[api.Webhook](ctx, c, to(http.MethodGet, "webhooks", id))
}

// TestWebhook sends a webhook a test event.
func (c *Client) TestWebhook(ctx context.Context, id string) (api.WebhookTest, error) {
	return call[api.WebhookTest](ctx, c, to(http.MethodPost, "webhooks", id, "test"))
}
