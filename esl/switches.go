package esl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
)

// linkInterval spaces the checks of a switch's inbound socket, and the attempts to open it.
const linkInterval = 500 * time.Millisecond

var errNotYetReached = errors.New("the switch has not been reached yet")

// Switches keeps an inbound socket to each switch, for calls that have no node.
type Switches struct {
	links []*link
	log   *zap.Logger
	up    *prometheus.GaugeVec
}

// A link is the inbound socket to one address.
type link struct {
	address Address
	// tried is closed once the first attempt to open it has come to an end.
	tried chan struct{}
	queue questionQueue

	mu sync.Mutex
	// conn is nil while the switch is out of reach, and err then says why.
	conn *conn
	err  error
	// closed is set if the switch ended the last socket that was open.
	closed bool
	// core names the run that this process reached last, and cores the runs known to have been at this address, oldest first.
	core  string
	cores []string
}

// NewSwitches returns links that stay closed until Run.
func NewSwitches(addresses []Address, log *zap.Logger, metrics prometheus.Registerer) *Switches {
	s := &Switches{log: log, up: promauto.With(metrics).NewGaugeVec(
		prometheus.GaugeOpts{Name: "holdfast_switch_up", Help: "Whether this worker reaches the switch's inbound socket."}, []string{"switch"})}
	for _, address := range addresses {
		s.links = append(s.links, &link{address: address, tried: make(chan struct{}), err: errNotYetReached})
	}
	return s
}

// Run keeps the links open until ctx ends.
func (s *Switches) Run(ctx context.Context) error {
	var links sync.WaitGroup
	for _, l := range s.links {
		links.Go(func() { s.keep(ctx, l) })
	}
	links.Wait()
	return nil
}

func (s *Switches) keep(ctx context.Context, l *link) {
	defer l.drop(context.Canceled)
	log, up := s.log.With(zap.Stringer("switch", l.address)), s.up.WithLabelValues(l.address.String())
	ticker := time.NewTicker(linkInterval)
	defer ticker.Stop()
	tried := sync.OnceFunc(func() { close(l.tried) })
	for last := errNotYetReached; ; {
		err := l.check(ctx)
		tried()
		switch {
		case ctx.Err() != nil:
			return
		case err == nil && last != nil:
			up.Set(1)
			log.Info("reached the switch")
		case err != nil && (last == nil || err.Error() != last.Error()):
			up.Set(0)
			log.Warn("cannot reach the switch", zap.Error(err))
		}
		last = err
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// check proves the socket, or opens another.
func (l *link) check(ctx context.Context) error {
	identify := api("global_getvar", "core_uuid")
	if _, err := l.eval("", identify); err == nil {
		return nil
	}
	c, err := l.address.dial(ctx)
	var results []string
	if err == nil {
		if results, err = c.eval(identify); err != nil {
			c.close()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err = err; err == nil {
		l.conn, l.core, l.closed = c, results[0], false
		l.learn(nil)
	}
	return err
}

// runsRemembered outlasts a switch that restarts over and over before its calls are settled.
const runsRemembered = 8

func (l *link) learn(cores []string) {
	all := slices.DeleteFunc(slices.Concat(cores, l.cores), func(core string) bool { return core == l.core })
	l.cores = nil
	for _, core := range append(all, l.core) {
		if core != "" && !slices.Contains(l.cores, core) {
			l.cores = append(l.cores, core)
		}
	}
	l.cores = l.cores[max(0, len(l.cores)-runsRemembered):]
}

// Runs implements acd.Switches.
func (s *Switches) Runs(known acd.Runs) acd.Runs {
	runs := acd.Runs{}
	for _, l := range s.links {
		l.mu.Lock()
		l.learn(known[l.address.String()])
		runs[l.address.String()] = slices.Clone(l.cores)
		l.mu.Unlock()
	}
	return runs
}

// Reached says, by address, whether each switch's socket is open.
func (s *Switches) Reached() map[string]bool {
	reached := map[string]bool{}
	for _, l := range s.links {
		l.mu.Lock()
		reached[l.address.String()] = l.conn != nil
		l.mu.Unlock()
	}
	return reached
}

func (l *link) drop(why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dropLocked(why)
}

func (l *link) dropLocked(why error) {
	if l.conn != nil {
		l.conn.close()
		l.closed = errors.Is(why, io.EOF) || errors.Is(why, syscall.ECONNRESET) || errors.Is(why, syscall.EPIPE)
	}
	l.conn, l.err = nil, why
}

// refusal says why one run of the switch, or with "" whichever is there, cannot be asked. The caller holds mu.
func (l *link) refusal(core string) error {
	stranger := core != "" && !slices.Contains(l.cores, core)
	switch {
	case stranger && l.conn != nil, errors.Is(l.err, ErrPassword), errors.Is(l.err, ErrACL): // Waiting would not help.
		return acd.ErrSwitchUnknown
	case stranger:
		return errNotYetReached
	case core != "" && core != l.core && l.conn != nil:
		return acd.ErrSwitchRestarted
	case errors.Is(l.err, syscall.ECONNREFUSED) && l.closed:
		return fmt.Errorf("%w, and %w", acd.ErrSwitchClosed, acd.ErrSwitchRefuses)
	case errors.Is(l.err, syscall.ECONNREFUSED):
		return acd.ErrSwitchRefuses
	case l.conn == nil:
		return l.err
	}
	return nil
}

// eval asks the switch that has this Core-UUID. While any address is out of
// reach, an unfamiliar switch may be the one behind it.
func (s *Switches) eval(core string, expressions ...string) ([]string, error) {
	unfound := acd.ErrSwitchUnknown
	for _, l := range s.links {
		results, err := l.eval(core, expressions...)
		switch {
		case errors.Is(err, errNotYetReached):
			unfound = fmt.Errorf("%s: %w", l.address, err)
		case !errors.Is(err, acd.ErrSwitchUnknown):
			return results, err
		}
	}
	return nil, unfound
}

// Reaches implements acd.Conversations.
func (s *Switches) Reaches(core string) error {
	_, err := s.eval(core, "reached")
	return err
}
