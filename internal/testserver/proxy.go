package testserver

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Proxy stands for the network between clients and one server.
type Proxy struct {
	// Addr is where clients connect.
	Addr string

	t       testing.TB
	target  string
	sever   context.CancelFunc // nil while cut
	running sync.WaitGroup

	mu      sync.Mutex
	delay   time.Duration
	deaf    atomic.Bool
	stalled chan struct{} // nil unless stalled; closed when the stall ends
}

// StartProxy forwards connections to target until the test ends.
func StartProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	p := &Proxy{Addr: FreeAddr(t), t: t, target: target}
	p.Restore()
	t.Cleanup(p.Cut)
	return p
}

// Cut resets every connection, and refuses new ones.
func (p *Proxy) Cut() {
	if p.sever != nil {
		p.sever()
		p.sever = nil
		p.running.Wait()
	}
}

// Stall lets nothing through, not even a close. As with TCP over a dead link,
// what was sent arrives after Restore, unless Cut comes first.
func (p *Proxy) Stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stalled == nil {
		p.stalled = make(chan struct{})
	}
}

// Deafen lets requests through and drops what the server says, until the test ends.
func (p *Proxy) Deafen() { p.deaf.Store(true) }

// Slow holds each piece of data for delay, in both directions.
func (p *Proxy) Slow(delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = delay
}

// Restore undoes Cut, Stall and Slow.
func (p *Proxy) Restore() {
	p.t.Helper()
	p.mu.Lock()
	if p.stalled != nil {
		close(p.stalled)
	}
	p.delay, p.stalled = 0, nil
	p.mu.Unlock()
	if p.sever != nil {
		return
	}
	listener, err := net.Listen("tcp", p.Addr)
	require.NoError(p.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	p.sever = func() {
		_ = listener.Close()
		cancel()
	}
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.connect(ctx, client.(*net.TCPConn)) })
		}
	})
}

func (p *Proxy) connect(ctx context.Context, client *net.TCPConn) {
	defer func() { _ = client.Close() }()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		return
	}
	server := conn.(*net.TCPConn)
	defer func() { _ = server.Close() }()
	reset := func() {
		for _, conn := range []*net.TCPConn{client, server} {
			_ = conn.SetLinger(0)
			_ = conn.Close()
		}
	}
	defer context.AfterFunc(ctx, reset)()
	var both sync.WaitGroup
	both.Go(func() { p.forward(ctx, client, server, new(atomic.Bool)) })
	both.Go(func() { p.forward(ctx, server, client, &p.deaf) })
	both.Wait()
}

func (p *Proxy) forward(ctx context.Context, from, to *net.TCPConn, dropping *atomic.Bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if !p.hold(ctx) {
			return
		}
		if err == nil && !dropping.Load() {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			_ = to.CloseWrite()
			return
		}
	}
}

// hold applies the delay and the stall, and reports false if the link is cut.
func (p *Proxy) hold(ctx context.Context) bool {
	p.mu.Lock()
	delay, stalled := p.delay, p.stalled
	p.mu.Unlock()
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	if stalled != nil {
		select {
		case <-stalled:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
