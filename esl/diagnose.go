package esl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/percipia/eslgo/command"
)

// examTimeout is longer than inboundTimeout, since printing a large dialplan takes a while.
const examTimeout = 5 * time.Second

var (
	// ErrNoCommands means that the switch lacks mod_commands, without which it can tell nothing.
	ErrNoCommands = errors.New("mod_commands is not loaded")
	// ErrTurnedAway means that a node closed a connection unread, as it does to a host outside --esl-allow.
	ErrTurnedAway = errors.New("it closed the connection unread")
)

// An Exam asks one switch about its set-up, with commands that change nothing.
// After an error every answer is empty, so check Err before believing one.
type Exam struct {
	conn    *conn
	release func() bool
	err     error
}

// Examine opens an inbound socket, which lasts until Close or the end of ctx.
func (a Address) Examine(ctx context.Context) (*Exam, error) {
	c, err := a.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.timeout = examTimeout
	e := &Exam{conn: c, release: context.AfterFunc(ctx, func() { _ = c.socket.Close() })}
	if !e.HasModule("mod_commands") && e.err == nil {
		e.err = ErrNoCommands
	}
	if e.err != nil {
		e.Close()
		return nil, e.err
	}
	return e, nil
}

// Close closes the socket.
func (e *Exam) Close() {
	e.release()
	e.conn.close()
}

// Err returns what ended the exam early.
func (e *Exam) Err() error { return e.err }

func (e *Exam) ask(name, arguments string) string {
	if e.err != nil || strings.ContainsAny(arguments, "\r\n\x00") { // A line break would start another command.
		return ""
	}
	reply, err := e.conn.send(command.API{Command: name, Arguments: arguments})
	if e.err = err; err != nil {
		return ""
	}
	return strings.TrimSpace(reply.body)
}

// HasModule reports whether a module is loaded.
func (e *Exam) HasModule(name string) bool { return e.ask("module_exists", name) == "true" }

// Expands reports whether ${command(...)} works, which every step of a call relies on.
func (e *Exam) Expands() bool { return e.ask("eval", api("url_decode", "%6Fn")) == "on" }

// ProbeNode connects to a node as a switch would, and leaves before there is a call.
func ProbeNode(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, watchdog)
	defer cancel()
	socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	greeting, err := bufio.NewReader(socket).ReadSlice('\n')
	switch {
	case errors.Is(err, io.EOF) && len(greeting) == 0, errors.Is(err, syscall.ECONNRESET):
		return ErrTurnedAway
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("it accepts a connection, and says nothing within %s", watchdog)
	case strings.TrimSpace(string(greeting)) != "connect":
		return errors.New("what listens there is not a node")
	}
	return nil
}
