package client

import (
	"context"
	"net/http"

	"holdfast/analytics/results"
	"holdfast/api"
)

// ImportRecords adds other systems' messages and orders, given as a JSON array or one to a line.
func (c *Client) ImportRecords(ctx context.Context, batch []byte) (results.ImportReport, error) {
	return call[results.ImportReport](ctx, c, request{method: http.MethodPost, path: []string{"analytics", "records"}, contentType: "application/x-ndjson", body: batch})
}

// QualityAlerts returns the newest open alerts.
func (c *Client) QualityAlerts(ctx context.Context) ([]results.QualityAlert, error) {
	page, err := call[api.QualityAlerts](ctx, c, to(http.MethodGet, "analytics", "alerts"))
	return page.Items, err
}

// Conversation returns what analytics found in a chat or a call.
func (c *Client) Conversation(ctx context.Context, id string) (results.ConversationDetail, error) {
	return call[results.ConversationDetail](ctx, c, to(http.MethodGet, "analytics", "conversations", id))
}

// Replay takes one step of a replay.
func (c *Client) Replay(ctx context.Context, step api.ReplayRequest) (results.ReplayProgress, error) {
	return call[results.ReplayProgress](ctx, c, to(http.MethodPost, "analytics", "replay").with(step))
}
