package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"holdfast/acd"
)

// Post makes one attempt at an endpoint that is no hook.
func (c *Client) Post(ctx context.Context, address, secret string, e acd.Event) Attempt {
	return c.post(ctx, Hook{Settings: Settings{URL: address}, Secret: secret}, e)
}

// Ask posts JSON, unsigned, to another's API, and decodes its answer. Its error quotes neither, nor the URL.
func (c *Client) Ask(ctx context.Context, address string, question, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Not every API reads \u003c.
	if err := encoder.Encode(question); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, &body)
	if err != nil {
		return errors.New(c.explain(err))
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.RoundTrip(request)
	if err != nil {
		return errors.New(c.explain(err))
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxResponse)).Decode(answer) != nil {
		return errors.New("its answer is not the JSON expected")
	}
	return nil
}

// Wait returns how long to leave an endpoint after so many failures in a row, of which this was the last.
func (a Attempt) Wait(failures int) time.Duration {
	wait := min(firstWait<<min(failures-1, 16), longestWait)
	return max(wait-rand.N(wait/4), min(a.retryAfter, longestWait))
}
