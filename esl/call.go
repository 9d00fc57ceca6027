package esl

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

// probeInterval is how often a quiet call asks the switch whether it is still
// there. With commandTimeout it bounds how long a dead link keeps a caller,
// and with crowdPatience how long one dead socket does.
const probeInterval = 3 * time.Second

// What can end any phase of a call, besides errBroken and the node's stopping.
var (
	errHungUp    = errors.New("the caller hung up")
	errFenced    = errors.New("the call has another owner")
	errTakenAway = errors.New("the caller was moved elsewhere")
	errOverruled = errors.New("the store contradicts this node")
)

// A call is one socket's view of one caller. One goroutine owns it.
type call struct {
	node   *Node
	conn   *conn
	log    *zap.Logger
	tenant *acd.Tenant
	caller channel
	// state is reported to the ticket whenever it changes.
	state  channelState
	ticket *acd.Ticket
	// takeBack is where the site's dialplan wants a caller whom nobody answered.
	takeBack string
	// watchdogArmed leaves the dialplan's watchdog running until the store has
	// the call. Until then repair could not find it, if this node froze.
	watchdogArmed bool
	disarmAt      time.Time
	// intake counts a new call until then too.
	intake *intake
	// hangUp is the cause, once the caller has gone.
	hangUp  string
	probeAt time.Time
	sound   sound
	// answered and left say whether this socket has answered the caller, and sent them out of Holdfast.
	answered, left bool
	// answerBy is set until the switch says that it has answered.
	answerBy time.Time
	// legs holds the rings that are open, serving the one that was bridged, and unwatch the filters of those that failed.
	legs    []*leg
	serving *leg
	unwatch []command.Command
	// refusedBy is the last queue that would not admit the caller.
	refusedBy string
	// class brings the site's answer to a lookup, which waits in newClass to be acted on.
	class    <-chan string
	newClass string
	who      identity
	// unreported is set for what is no contact: a call that was not claimed, or an agent's action.
	unreported bool
	// connectedAt is when the socket came, and takenFrom the node that had this visit before.
	connectedAt time.Time
	takenFrom   string
}

// serveCall gives up an unanswered caller when ctx ends, and a conversation when watching ends.
func (n *Node) serveCall(ctx, watching context.Context, socket net.Conn) {
	c := &call{node: n, conn: newConn(socket, commandTimeout), log: n.Log, connectedAt: time.Now(), probeAt: time.Now().Add(probeInterval)}
	defer c.conn.close()
	c.conn.pulse = n.pulseOf("")
	err := c.claim()
	if c.unreported = err != nil; err == nil {
		err = c.route(ctx)
	}
	if c.arrived(); err == nil && c.serving != nil {
		began := time.Now()
		err = c.talk(watching)
		c.span("talk", began, "agent", c.serving.offer.Agent)
	}
	if c.conclude(err) {
		c.linger(ctx)
	}
}

// report gives the state to the service. The first is the submission.
func (c *call) report() {
	switch {
	case c.unreported:
	case c.ticket == nil:
		c.ticket = c.tenant.Submit(c.state.Report)
	default:
		c.ticket.Report(c.state.Report)
	}
}

// conclude makes the final report, and says whether the socket must stay open.
func (c *call) conclude(err error) (stayOpen bool) {
	if !c.unreported && (errors.Is(err, errHungUp) || errors.Is(err, errTakenAway)) {
		outcome := routing.Transferred
		if errors.Is(err, errHungUp) {
			outcome = outcomeOf(c.hangUp, routing.Abandoned)
		}
		at := c.tenant.Now()
		if err = c.stopRinging(); err == nil {
			c.end(outcome, at)
		}
	}
	switch {
	case errors.Is(err, errBroken):
		c.log.Warn("lost the socket", zap.Stringer("peer", c.conn.socket.RemoteAddr()), zap.Error(err))
		c.letGo(routing.Broken)
		return false
	case err != nil:
		c.letGo(routing.Released)
		return errors.Is(err, errFenced) || errors.Is(err, errOverruled)
	}
	return true
}

// outcomeOf tells, by a hang-up's cause, a switch that is going down from a person who left.
func outcomeOf(cause string, usually routing.Outcome) routing.Outcome {
	if cause == "SYSTEM_SHUTDOWN" || cause == "CRASH" {
		return routing.Lost
	}
	return usually
}

func (c *call) end(outcome routing.Outcome, at time.Time) {
	if c.unreported || c.state.Final() {
		return
	}
	c.state.Outcome, c.state.EndedAt = outcome, at
	c.report()
	c.node.ended.WithLabelValues(string(outcome)).Inc()
	c.log.Info("ended", zap.String("outcome", string(outcome)))
}

func (c *call) letGo(grip routing.Grip) {
	if c.unreported || c.state.Final() {
		return
	}
	c.state.Owner.Grip = grip
	c.report()
	c.log.Info("let go", zap.String("grip", string(grip)))
}

// linger keeps the socket open and silent until the caller hangs up.
func (c *call) linger(ctx context.Context) {
	for c.hangUp == "" {
		if _, err := c.receive(ctx, time.Now().Add(time.Hour)); err != nil {
			return
		}
	}
}

// span traces a part of the visit that has just ended.
func (c *call) span(name string, began time.Time, details ...string) {
	c.tenant.Span(c.state.Call, name, began, details...)
}

// mine is the caller's channel for as long as this node owns it.
func (c *call) mine() channel { return c.caller.ownedBy(c.state.Owner.Token) }

// act evaluates expressions, and fails unless this node owned the call when it began.
func (c *call) act(expressions ...string) ([]string, error) {
	return c.actAfter(nil, expressions...)
}

func (c *call) actAfter(before []command.Command, expressions ...string) ([]string, error) {
	results, err := c.conn.evalAfter(before, append([]string{c.caller.get(varOwner)}, expressions...)...)
	if err != nil {
		return nil, err
	}
	c.probeAt = time.Now().Add(probeInterval)
	return results[1:], c.judge(results[0])
}

// judge reads the switch's answer to who owns the call.
func (c *call) judge(owner string) error {
	switch {
	case gone(owner):
		if c.hangUp == "" {
			c.hangUp = "UNKNOWN"
		}
		return errHungUp
	case owner != c.state.Owner.Token:
		return errFenced
	}
	return nil
}

func (c *call) noteHangUp(event *message) {
	if cause := event.header("Hangup-Cause"); cause != "" && event.header("Unique-ID") == string(c.caller) {
		c.hangUp = cause
	}
}
