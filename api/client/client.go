// Package client calls Holdfast's REST API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"holdfast/api"
)

// A Client acts with one token, on one tenant.
type Client struct {
	// URL is where the API is served, without /v1.
	URL   string
	Token string
	// Tenant is empty for the token's own.
	Tenant string
	// HTTP is http.DefaultClient if nil.
	HTTP *http.Client
}

// An Error is the server's refusal.
type Error struct{ api.Problem }

// Error lists the problem's details, one to a line, under its summary.
func (e *Error) Error() string {
	lines := []string{fmt.Sprintf("%s (HTTP %d)", e.Detail, e.Status)}
	for _, d := range e.Errors {
		lines = append(lines, strings.TrimPrefix(d.Location+": "+d.Message, ": "))
	}
	return strings.Join(lines, "\n")
}

// A request is a call to a path under /v1.
type request struct {
	method      string
	path        []string
	query       url.Values
	contentType string
	body        []byte
	// key is the Idempotency-Key.
	key string
}

func to(method string, path ...string) request { return request{method: method, path: path} }

func (r request) with(body any) request {
	r.contentType = "application/json"
	r.body, _ = json.Marshal(body) // Only the API's plain types come here.
	return r
}

func (c *Client) address(r request) string {
	address := strings.TrimRight(c.URL, "/") + "/v1"
	for _, segment := range r.path {
		if segment = url.PathEscape(segment); segment == "." || segment == ".." { // A server would tidy these away.
			segment = strings.ReplaceAll(segment, ".", "%2E")
		}
		address += "/" + segment
	}
	query := url.Values{}
	maps.Copy(query, r.query)
	if c.Tenant != "" {
		query.Set("tenant", c.Tenant)
	}
	return strings.TrimSuffix(address+"?"+query.Encode(), "?")
}

func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // It has been read, or the error is already known.
	return io.ReadAll(body)
}

// open returns the body of an answer that is no refusal.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, c.address(r), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	if r.contentType != "" {
		req.Header.Set("Content-Type", r.contentType)
	}
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	transport := c.HTTP
	if transport == nil {
		transport = http.DefaultClient
	}
	resp, err := transport.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer func() { _ = resp.Body.Close() }() // The refusal says what matters.
	refusal := &Error{}
	if json.NewDecoder(resp.Body).Decode(&refusal.Problem) != nil || refusal.Detail == "" { // A proxy's page, perhaps.
		refusal.Detail = http.StatusText(resp.StatusCode)
	}
	refusal.Status = resp.StatusCode
	return nil, refusal
}

func call[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	body, err := c.send(ctx, r)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, fmt.Errorf("the answer is not from Holdfast's API: %w", err)
	}
	return answer, nil
}

// all follows a list's cursor to its end.
func all[T any](ctx context.Context, c *Client, list string, query url.Values) (items []T, err error) {
	r := request{method: http.MethodGet, path: []string{list}, query: query}
	for {
		page, err := call[api.List[T]](ctx, c, r)
		if err != nil {
			return nil, err
		}
		if items = append(items, page.Items...); page.NextCursor == "" {
			return items, nil
		}
		query.Set("cursor", page.NextCursor)
	}
}
