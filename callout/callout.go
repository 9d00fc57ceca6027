// Package callout calls a site's HTTP endpoints while somebody waits for the answer.
//
// Each call has a deadline, a place under a cap, and a bounded reply. Nothing
// queues for a place, so an endpoint that hangs holds up only those who have one.
package callout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

// Why a call gives no reply.
var (
	ErrBusy     = errors.New("too many requests to it are under way")
	ErrLate     = errors.New("it did not answer in time")
	ErrTooLarge = errors.New("its answer is too large")
)

// Limits bound the calls to one endpoint.
type Limits struct {
	// Timeout runs until the last byte of the reply.
	Timeout time.Duration
	// Concurrency caps one process's calls in flight.
	Concurrency int
	MaxReply    int
}

// A Client counts the calls in flight. Its zero value is ready to use.
type Client struct {
	// Transport is http.DefaultTransport if nil. Being only a transport, it follows
	// no redirect: the configuration names the one place that a customer's data may go.
	Transport http.RoundTripper

	mu       sync.Mutex
	inFlight map[lane]int
}

type lane struct{ tenant, endpoint string }

// A Place is the right to make one call at a time.
type Place struct {
	client *Client
	lane   lane
	limits Limits
}

// Reserve takes one of an endpoint's places, or returns ErrBusy at once.
func (c *Client) Reserve(tenant, endpoint string, limits Limits) (*Place, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := lane{tenant, endpoint}
	if c.inFlight[l] >= limits.Concurrency {
		return nil, ErrBusy
	}
	if c.inFlight == nil {
		c.inFlight = map[lane]int{}
	}
	c.inFlight[l]++
	return &Place{c, l, limits}, nil
}

// Release gives the place back. It is called once.
func (p *Place) Release() {
	c := p.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inFlight[p.lane]--; c.inFlight[p.lane] == 0 {
		delete(c.inFlight, p.lane)
	}
}

// A Reply is an endpoint's whole answer.
type Reply struct {
	Status int
	Body   []byte
}

// Do makes a call. Its error never quotes the URL, which may hold a key.
func (p *Place) Do(request *http.Request) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(request.Context(), p.limits.Timeout, ErrLate)
	defer cancel()
	response, err := cmp.Or(p.client.Transport, http.DefaultTransport).RoundTrip(request.WithContext(ctx))
	if err != nil {
		return Reply{}, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }() // All that matters has been read.
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(p.limits.MaxReply)+1))
	switch {
	case err != nil:
		return Reply{}, cmp.Or(context.Cause(ctx), err)
	case len(body) > p.limits.MaxReply:
		return Reply{}, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, p.limits.MaxReply)
	}
	return Reply{response.StatusCode, body}, nil
}
