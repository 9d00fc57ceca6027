package redis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// sentinelInterval is how long connections may outlive their master's rule.
	sentinelInterval = 200 * time.Millisecond
	// sentinelTimeout keeps a silent Sentinel from using up a call's time.
	sentinelTimeout = 500 * time.Millisecond
)

// sentinels follows the master by asking every Sentinel, and believing the one
// with the latest epoch.
//
// go-redis's failover client listens to a single Sentinel. If that one is down,
// or cut off together with the old master, its connections stay there and
// their writes are lost. It also cannot connect while no Sentinel answers.
type sentinels struct {
	name    string
	clients []*goredis.SentinelClient
	dial    dialFunc

	ctx      context.Context
	stop     context.CancelFunc
	start    sync.Once
	watching sync.WaitGroup
	asked    chan struct{} // closed after the first round

	mu      sync.Mutex
	master  master
	err     error           // why no master is known
	rule    context.Context // ends when master is deposed
	endRule context.CancelFunc
}

type master struct {
	addr  string
	epoch uint64
}

func newSentinels(at location, dial dialFunc) *sentinels {
	s := &sentinels{name: at.master, dial: dial, asked: make(chan struct{})}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.rule, s.endRule = context.WithCancel(s.ctx)
	for _, addr := range at.addrs {
		options := clientOptions([]string{addr}, at.sentinelLogin, dial, 1)
		s.clients = append(s.clients, goredis.NewSentinelClient(options.Simple()))
	}
	return s
}

// dialMaster returns a connection that closes when its server is deposed.
func (s *sentinels) dialMaster(ctx context.Context, network, _ string) (net.Conn, error) {
	s.start.Do(func() { s.watching.Go(s.watch) })
	select {
	case <-s.asked:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.mu.Lock()
	addr, rule, err := s.master.addr, s.rule, s.err
	s.mu.Unlock()
	if addr == "" {
		return nil, fmt.Errorf("no Sentinel names the master: %w", err)
	}
	conn, err := s.dial(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	return masterConn{conn.(socket), context.AfterFunc(rule, func() { _ = conn.Close() })}, nil
}

type masterConn struct {
	socket
	release func() bool
}

func (c masterConn) Close() error {
	if !c.release() {
		return nil // its master's fall has closed it
	}
	return c.socket.Close()
}

func (s *sentinels) watch() {
	s.askAll()
	close(s.asked)
	for {
		select {
		case <-time.After(sentinelInterval):
			s.askAll()
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *sentinels) askAll() {
	ctx, cancel := context.WithTimeout(s.ctx, sentinelTimeout)
	defer cancel()
	answers, errs := make([]master, len(s.clients)), make([]error, len(s.clients))
	var asking sync.WaitGroup
	for i, client := range s.clients {
		asking.Go(func() { answers[i], errs[i] = s.ask(ctx, client) })
	}
	asking.Wait()
	s.believe(answers, errors.Join(errs...))
}

func (s *sentinels) ask(ctx context.Context, client *goredis.SentinelClient) (master, error) {
	// The epoch is read first, so that a new one never comes with an old address.
	state, err := client.Master(ctx, s.name).Result()
	if err != nil {
		return master{}, err
	}
	// During a failover this names the new master sooner than state does.
	addr, err := client.GetMasterAddrByName(ctx, s.name).Result()
	if err != nil {
		return master{}, err
	}
	epoch, err := strconv.ParseUint(state["config-epoch"], 10, 64)
	if err != nil || len(addr) != 2 {
		return master{}, errors.New("unexpected reply from a Sentinel")
	}
	return master{net.JoinHostPort(addr[0], addr[1]), epoch}, nil
}

// believe takes one round's answers, which are zero for Sentinels that failed with err.
func (s *sentinels) believe(answers []master, err error) {
	var latest master
	for _, answer := range answers {
		if answer.addr != "" && answer.epoch >= latest.epoch {
			latest = answer
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	// An earlier epoch is stale news, unless every Sentinel has answered: then
	// they were set up anew.
	if latest.addr == "" || (latest.epoch < s.master.epoch && err != nil) {
		return
	}
	if latest.addr != s.master.addr {
		s.endRule()
		s.rule, s.endRule = context.WithCancel(s.ctx)
	}
	s.master = latest
}

func (s *sentinels) close() error {
	s.start.Do(func() {}) // no watch may begin after this
	s.stop()
	var errs []error
	for _, client := range s.clients {
		errs = append(errs, client.Close())
	}
	s.watching.Wait()
	return errors.Join(errs...)
}
