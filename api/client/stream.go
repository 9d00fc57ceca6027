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

// A Stream is one connection to the live stream.
type Stream struct {
	io.Closer
	lines *bufio.Reader
}

// Stream follows the floor, or with an agent's id their desk, until ctx ends. The HTTP client must have no timeout.
func (c *Client) Stream(ctx context.Context, agent string) (*Stream, error) {
	body, err := c.open(ctx, request{method: http.MethodGet, path: []string{"stream"}, query: url.Values{"agent": {agent}}})
	if err != nil {
		return nil, err
	}
	return &Stream{body, bufio.NewReader(body)}, nil
}

// Next waits for a message. A snapshot is one that has a Site.
func (s *Stream) Next() (m api.StreamMessage, err error) {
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
