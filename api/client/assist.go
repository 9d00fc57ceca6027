package client

import (
	"context"
	"net/http"

	"holdfast/api"
	"holdfast/assist"
)

// SubmitJob asks the model for help. A repeat with the same key gets the same job.
func (c *Client) SubmitJob(ctx context.Context, key string, job api.JobRequest) (assist.Job, error) {
	r := to(http.MethodPost, "assist", "jobs").with(job)
	r.key = key
	return call[assist.Job](ctx, c, r)
}

// Job returns one of the model's jobs.
func (c *Client) Job(ctx context.Context, id string) (assist.Job, error) {
	return call[assist.Job](ctx, c, to(http.MethodGet, "assist", "jobs", id))
}

// JobStream follows a job to its end. The HTTP client must have no timeout.
func (c *Client) JobStream(ctx context.Context, id string) (*Events[assist.Job], error) {
	return follow[assist.Job](ctx, c, to(http.MethodGet, "assist", "jobs", id, "stream"))
}

// Ledger returns what the model's jobs have used lately.
func (c *Client) Ledger(ctx context.Context) (assist.Ledger, error) {
	return call[assist.Ledger](ctx, c, to(http.MethodGet, "assist", "usage"))
}
