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

// Do makes a call, and reads all of its answer.
func (p *Place) Do(request *http.Request) (Reply, error) {
	response, err := p.Open(request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }() // All that matters has been read.
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{}, err
	}
	return Reply{response.StatusCode, body}, nil
}

// Open makes a call whose answer is read as it comes, within the same limits. No error quotes the URL, which may hold a key.
func (p *Place) Open(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(request.Context(), p.limits.Timeout, ErrLate)
	response, err := cmp.Or(p.client.Transport, http.DefaultTransport).RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer cancel()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	response.Body = &bounded{body: response.Body, ctx: ctx, cancel: cancel, limit: p.limits.MaxReply}
	return response, nil
}

// A bounded body fails at its call's deadline, or past its limit.
type bounded struct {
	body        io.ReadCloser
	ctx         context.Context
	cancel      context.CancelFunc
	read, limit int
}

func (b *bounded) Read(into []byte) (int, error) {
	n, err := b.body.Read(into)
	switch b.read += n; {
	case b.read > b.limit:
		return 0, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, b.limit)
	case err != nil && !errors.Is(err, io.EOF):
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *bounded) Close() error {
	defer b.cancel()
	return b.body.Close()
}
