package simswitch

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/google/uuid"

	"holdfast/internal/telephony"
)

// A core is one run of a switch. All of its state, down to each channel and
// socket, changes only inside do. So a holding caller needs no goroutine but
// their socket's reader.
type core struct {
	Options
	uuid     string
	dialplan *dialplan
	listener net.Listener
	ctx      context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	buffers  sync.Pool // for its wires

	mu        sync.Mutex
	deferred  []func()
	channels  map[string]*channel
	variables variableIndex
	globals   map[string]string
	audience  audience
	tasks     index[string, *time.Timer] // by group
	lastTask  int
	unloaded  []string // modules
}

func startCore(options Options, plan *dialplan, listener net.Listener) *core {
	c := &core{
		Options: options, uuid: uuid.NewString(), dialplan: plan, listener: listener,
		channels: map[string]*channel{}, variables: variableIndex{}, globals: map[string]string{},
		audience: audience{}, tasks: index[string, *time.Timer]{},
	}
	c.buffers.New = func() any { return new(bytes.Buffer) }
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.workers.Go(c.accept)
	return c
}

// do runs a change and all that follows from it, unless the switch is dead.
func (c *core) do(change func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return false
	}
	change()
	c.catchUp()
	return true
}

func (c *core) catchUp() {
	for i := 0; i < len(c.deferred); i++ {
		c.deferred[i]()
	}
	clear(c.deferred)
	c.deferred = c.deferred[:0]
}

// await lets the switch get on until a result comes, in the middle of a change that has a goroutine to itself.
func (c *core) await(start func(report func(string))) (result string) {
	results := make(chan string, 1)
	start(func(result string) { results <- result })
	c.catchUp()
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case result = <-results:
	case <-c.ctx.Done():
	}
	return result
}

// later stands for work that the real switch leaves to another thread: it
// happens after the whole of the current command.
func (c *core) later(change func()) { c.deferred = append(c.deferred, change) }

// after runs a change when the time is up. Stopping the timer may come too
// late, so the change must check that it is still wanted.
func (c *core) after(delay time.Duration, change func()) *time.Timer {
	return time.AfterFunc(delay, func() { c.do(change) })
}

// afterSeconds counts on a clock of whole seconds, as the switch does, so it
// fires up to a second early.
func (c *core) afterSeconds(seconds int, change func()) *time.Timer {
	return c.after(time.Until(time.Unix(time.Now().Unix()+int64(seconds), 0)), change)
}

func (c *core) kill() {
	c.do(func() {
		c.cancel()
		for _, ch := range c.channels {
			ch.leg.MarkEnded(telephony.Ending{By: telephony.Lost})
		}
	})
	_ = c.listener.Close()
	c.workers.Wait()
}

func (c *core) accept() {
	for {
		conn, err := c.listener.Accept()
		if err != nil {
			return
		}
		if !c.do(func() { c.open(conn, nil).wire.send("Content-Type: auth/request\n\n") }) {
			_ = conn.Close()
		}
	}
}

// An index is sets by key, and keeps no empty set.
type index[K, V comparable] map[K]map[V]struct{}

func (x index[K, V]) add(key K, value V) {
	if x[key] == nil {
		x[key] = map[V]struct{}{}
	}
	x[key][value] = struct{}{}
}

func (x index[K, V]) remove(key K, value V) {
	if delete(x[key], value); len(x[key]) == 0 {
		delete(x, key)
	}
}
