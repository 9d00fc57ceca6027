package client

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"holdfast/api"
)

// A Stream is one connection to the live stream. A snapshot is a message that has a Site.
type Stream = Events[api.StreamMessage]

// Events is one connection that brings server-sent messages.
type Events[T any] struct {
	io.Closer
	lines *bufio.Reader
}

// Stream follows the floor, or with an agent's id their desk, until ctx ends. The HTTP client must have no timeout.
func (c *Client) Stream(ctx context.Context, agent string) (*Stream, error) {
	return follow[api.StreamMessage](ctx, c, request{method: http.MethodGet, path: []string{"stream"}, query: url.Values{"agent": {agent}}})
}

func follow[T any](ctx context.Context, c *Client, r request) (*Events[T], error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	return &Events[T]{body, bufio.NewReader(body)}, nil
}

// Next waits for a message.
func (s *Events[T]) Next() (m T, err error) {
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return m, err
		}
		if data, found := strings.CutPrefix(line, "data: "); found {
			return m, json.Unmarshal([]byte(data), &m)
		}
	}
}
