package esl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/percipia/eslgo"
	"github.com/percipia/eslgo/command"
)

// maxStash bounds the events that may arrive while one command awaits its reply.
const maxStash = 256

// errBroken means that the socket is of no more use.
var errBroken = errors.New("the socket to the switch is broken")

// A conn is one ESL socket, for one goroutine at a time. Replies and events
// share one ordered stream. After a timeout the conn must be closed, since the
// late reply would be taken for the next command's.
type conn struct {
	socket  net.Conn
	timeout time.Duration
	// pulse, if set, is shared with the switch's other sockets.
	pulse *pulse
	// frames is closed when reading fails, after readErr is set.
	frames  chan *message
	readErr error
	timer   *time.Timer
	// stash holds the events that came before a reply.
	stash []*message
}

func newConn(socket net.Conn, timeout time.Duration) *conn {
	c := &conn{socket: socket, timeout: timeout, frames: make(chan *message), timer: time.NewTimer(timeout)}
	go func() {
		defer close(c.frames)
		for r := bufio.NewReader(socket); ; {
			frame, err := readFrame(r)
			if err != nil {
				c.readErr = err
				return
			}
			c.frames <- frame
		}
	}()
	return c
}

// close closes the socket and waits for its reader.
func (c *conn) close() {
	_ = c.socket.Close() // There is nothing left to do about it.
	for range c.frames {
	}
}

// after is time.After, until the next use.
func (c *conn) after(d time.Duration) <-chan time.Time {
	c.timer.Reset(d)
	return c.timer.C
}

func broken(cause error) error { return fmt.Errorf("%w: %w", errBroken, cause) }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (c *conn) write(commands []command.Command) error {
	text := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(text)
	text.Reset()
	for _, cmd := range commands {
		text.WriteString(cmd.BuildMessage())
		text.WriteString(eslgo.EndOfMessage)
	}
	err := c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	if err == nil {
		_, err = c.socket.Write(text.Bytes())
	}
	if err != nil {
		return broken(err)
	}
	return nil
}

// send writes the commands together, and returns the reply to the last.
func (c *conn) send(commands ...command.Command) (reply *message, err error) {
	err = c.write(commands)
	for i := 0; err == nil && i < len(commands); i++ {
		reply, err = c.expect(eslgo.TypeReply, eslgo.TypeAPIResponse)
	}
	return reply, err
}

// expect returns the next message of one of two kinds, and stashes the events before it.
func (c *conn) expect(kind, orKind string) (*message, error) {
	began, timeout := time.Now(), c.after(c.timeout)
	for len(c.stash) < maxStash {
		select {
		case frame := <-c.frames:
			if err := c.take(frame); err != nil {
				return nil, err
			}
			if got := frame.header("Content-Type"); got == kind || got == orKind {
				return frame, nil
			}
		case <-timeout:
			var more time.Duration
			if c.pulse != nil {
				more = min(c.timeout-c.pulse.silence(), crowdPatience-time.Since(began))
			}
			if more <= 0 {
				return nil, broken(fmt.Errorf("no reply within %s", time.Since(began).Round(time.Second)))
			}
			timeout = c.after(more)
		}
	}
	return nil, broken(errors.New("events keep coming in place of a reply"))
}

// take stashes a frame from c.frames if it is an event.
func (c *conn) take(frame *message) error {
	if frame == nil {
		return broken(c.readErr)
	}
	if c.pulse != nil {
		c.pulse.beat()
	}
	if frame.header("Content-Type") == eslgo.TypeEventPlain {
		c.stash = append(c.stash, parseEvent(frame.body))
	}
	return nil
}

// pop returns the oldest stashed event, or nil.
func (c *conn) pop() *message {
	if len(c.stash) == 0 {
		return nil
	}
	event := c.stash[0]
	c.stash[0], c.stash = nil, c.stash[1:]
	return event
}

// eval has the switch evaluate the expressions in order, in one command that a
// dying node cannot cut short. Only the last result may contain a "|".
func (c *conn) eval(expressions ...string) ([]string, error) {
	return c.evalAfter(nil, expressions...)
}

// evalAfter is eval, sent in one write with the commands before it.
func (c *conn) evalAfter(before []command.Command, expressions ...string) ([]string, error) {
	reply, err := c.send(append(before, evalCommand(expressions))...)
	if err != nil {
		return nil, err
	}
	return splitResults(reply, len(expressions))
}

func evalCommand(expressions []string) command.Command {
	return command.API{Command: "eval", Arguments: strings.Join(expressions, "|")}
}

// evalResults reads the reply to an eval that has been written.
func (c *conn) evalResults(count int) ([]string, error) {
	reply, err := c.expect(eslgo.TypeReply, eslgo.TypeAPIResponse)
	if err != nil {
		return nil, err
	}
	return splitResults(reply, count)
}

func splitResults(reply *message, count int) ([]string, error) {
	results := strings.SplitN(reply.body, "|", count)
	if len(results) != count {
		return nil, broken(errors.New("the switch did not evaluate a command; it needs mod_commands, api-expansion and a socket that is \"async full\""))
	}
	return results, nil
}
