package esl

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/callout"
	"holdfast/routing"
)

const (
	// DefaultMaxCalls is how many sockets a node holds unless told otherwise.
	DefaultMaxCalls = 20_000
	// commandTimeout is how long a node waits for a silent switch before it gives a call up to another node.
	commandTimeout = 3 * time.Second
	// acceptPause keeps a node that is out of file descriptors from spinning.
	acceptPause = 50 * time.Millisecond
)

// A Node serves the outbound sockets of any number of switches.
type Node struct {
	Service *acd.Service
	// Allow lists who may connect, since an outbound socket has no password.
	Allow []netip.Prefix
	// MaxCalls is the number of sockets past which new ones are closed at once.
	MaxCalls int
	// Linger is how long, once told to stop, the node goes on watching conversations.
	Linger  time.Duration
	Log     *zap.Logger
	Metrics prometheus.Registerer

	refused *prometheus.CounterVec
	rings   *prometheus.CounterVec
	ended   *prometheus.CounterVec
	lookups *callout.Lookups
	intakes sync.Map // by tenant
	pulses  sync.Map // by switch
	// shedLogged is the last second in which the log told of an overload.
	shedLogged atomic.Int64
}

// Serve takes calls until ctx ends. It then closes the listener, hands every
// unanswered caller back to the dialplan, and returns when no call is left.
func (n *Node) Serve(ctx context.Context, listener net.Listener) error {
	slots := make(chan struct{}, n.MaxCalls)
	n.register(func() float64 { return float64(len(slots)) })

	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()

	var calls sync.WaitGroup
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil {
			n.Log.Warn("cannot accept a call", zap.Error(err))
			time.Sleep(acceptPause)
			continue
		}
		switch {
		case !n.allows(socket.RemoteAddr()):
			n.Log.Warn("refusing a peer that --esl-allow does not list", zap.Stringer("peer", socket.RemoteAddr()))
			n.refuse(socket, "address")
		case len(slots) == cap(slots):
			n.refuse(socket, "limit")
		default:
			slots <- struct{}{}
			calls.Go(func() {
				defer func() { <-slots }()
				n.serveCall(ctx, watching, socket)
			})
		}
	}
	n.Log.Info("handing calls over", zap.Int("calls", len(slots)))
	defer time.AfterFunc(n.Linger, stopWatching).Stop()
	calls.Wait()
	return nil
}

func (n *Node) allows(peer net.Addr) bool {
	tcp, isTCP := peer.(*net.TCPAddr)
	return isTCP && slices.ContainsFunc(n.Allow, func(p netip.Prefix) bool {
		return p.Contains(tcp.AddrPort().Addr().Unmap().WithZone(""))
	})
}

// refuse closes a socket unread, which makes the dialplan try the next node.
func (n *Node) refuse(socket net.Conn, reason string) {
	n.refused.WithLabelValues(reason).Inc()
	_ = socket.Close() // There is nothing left to do about it.
}

func (n *Node) register(sockets func() float64) {
	auto := promauto.With(n.Metrics)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_" + name, Help: help}, []string{label})
	}
	n.refused = counter("calls_refused_total", "Sockets that this node closed without taking the call.", "reason")
	n.rings = counter("rings_total", "Rings by their result.", "result")
	n.ended = counter("calls_ended_total", "Visits that ended on this node.", "outcome")
	n.lookups = callout.NewLookups(n.Log, n.Metrics)
	// An alert on a rate misses the first increments of a series that did not exist.
	n.rings.WithLabelValues(string(routing.Fault))
	for _, reason := range []string{"address", "limit", "overload", "store", "unconfigured"} {
		n.refused.WithLabelValues(reason)
	}
	auto.NewGaugeFunc(prometheus.GaugeOpts{Name: "holdfast_calls", Help: "Outbound sockets that this node holds."}, sockets)
	auto.NewGauge(prometheus.GaugeOpts{Name: "holdfast_calls_limit", Help: "The most that it will hold."}).Set(float64(n.MaxCalls))
}
