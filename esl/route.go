package esl

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

// maxHops ends a loop through the site's dialplan, which no check of the configuration can see.
const maxHops = 20

// An exit is where a caller goes next, and how the visit ends if that is out of their queue.
type exit struct {
	to      routing.Destination
	outcome routing.Outcome
}

// entrance returns where the dialled number, or the site's dialplan, sends the caller.
func (c *call) entrance() (number routing.Number, known bool) {
	if c.state.Sent != "" {
		return routing.Number{Destination: routing.Destination{Queue: c.state.Sent}}, true
	}
	return c.tenant.Config().Number(c.state.Entry)
}

// joinAtOnce puts a caller in their queue if no sound, menu or rule comes first, so that the claim stores that too.
func (c *call) joinAtOnce() {
	number, _ := c.entrance()
	to, state := number.Destination, &c.state
	if state.Queue != "" || state.Outcome != "" || state.Hops > maxHops || to.Queue == "" || to.Sound != "" || to.Menu != nil {
		return
	}
	if c.admission(to.Queue).outcome == "" {
		state.Heed(to)
		state.Call = state.Joining(to.Queue, c.tenant.Now())
	}
}

// admission has no outcome if the queue would let the caller in.
func (c *call) admission(queue string) (out exit) {
	current := c.tenant.Connected()
	c.tenant.Peek(func(f *routing.Floor) { out.to, out.outcome = f.Admit(queue, c.state.Class, c.tenant.Now(), current) })
	return out
}

// route takes the caller as far as an agent, or out of Holdfast.
func (c *call) route(ctx context.Context) error {
	number, known := c.entrance()
	next := exit{number.Destination, routing.Transferred}
	switch {
	case c.state.Outcome == routing.WillCallBack:
		return c.confirmAgain(ctx)
	case c.state.Queue != "":
	case c.state.Hops > maxHops:
		c.log.Error("the dialplan keeps sending this caller back", zap.String("dialled", c.state.Entry))
		next, c.takeBack = exit{outcome: routing.Lost}, ""
	case number.Action != "":
		return c.serveAgent(ctx, number.Action)
	case !known && c.state.Owner.Claim == 1:
		c.log.Warn("no such number is configured", zap.String("dialled", c.state.Entry))
		c.unreported = true
		return c.leave(routing.QueueClosed, c.takeBack, "UNALLOCATED_NUMBER")
	case !known: // It was removed while the caller was between nodes.
		next.outcome = routing.QueueClosed
	}
	c.log.Info("call", zap.String("dialled", c.state.Dialled), zap.Int("visit", c.state.Visit), zap.Int("claim", c.state.Owner.Claim))
	if c.takenFrom == "" {
		c.span("claim", c.connectedAt, "switch", c.state.Switch)
	} else {
		c.span("takeover", c.connectedAt, "previous_node", c.takenFrom)
	}
	c.lookUp(ctx)
	err := c.adoptRings()
	queued := c.state.Queue != ""
	if queued {
		c.report()
	}
	if err == nil && !c.watchdogArmed {
		_, err = c.act(c.mine().cancel("watchdog"))
	}
	for err == nil && c.serving == nil && !c.left {
		if queued {
			next, err = c.hold(ctx)
		} else {
			err = c.follow(ctx, next)
		}
		if queued = !queued; errors.Is(err, errOverruled) {
			if record := c.ticket.Standing().Overruled; record.Visit == c.state.Visit && record.Outcome == routing.WillCallBack {
				return c.confirmLate(ctx)
			}
			err = c.rejoin()
			queued = c.state.Queue != ""
		}
	}
	return err
}

// follow goes through sounds, menus and the queues' rules until the caller has joined a queue or left.
func (c *call) follow(ctx context.Context, next exit) (err error) {
	if next.outcome == routing.Moved { // The supervisor has judged the queue, and the move has the caller's whole priority.
		c.state.Priority = next.to.Priority
		return c.join(next.to.Queue, true)
	}
	for err == nil {
		to := next.to
		c.state.Heed(to)
		if to.Queue == "" && to.Menu == nil {
			return c.turnAway(ctx, next)
		}
		if err = c.announce(ctx, to.Sound, to.Sound); err != nil {
			break
		}
		if to.Menu != nil {
			began := time.Now()
			var keys string
			if next.to, keys, err = c.menu(ctx, to.Menu); keys != "" && err == nil {
				c.state.Menu = c.state.Entry + keys
			}
			c.span("menu", began)
			continue
		}
		next = c.admission(to.Queue)
		if _, exists := c.tenant.Config().Queue(to.Queue); next.outcome == "" || exists && c.state.Admitted && c.state.Queue == "" {
			return c.join(to.Queue, false)
		}
		c.log.Info("diverted", zap.String("queue", to.Queue), zap.String("why", string(next.outcome)))
		c.refusedBy = to.Queue
	}
	return err
}

// join puts the caller in a queue.
func (c *call) join(queue string, moved bool) error {
	next, now := c.state, c.tenant.Now()
	call := next.Joining(queue, now)
	if call.Visit != next.Visit {
		next = next.successor(call.Visit, now)
		next.Admitted = moved
	}
	next.Call = call
	if _, err := c.act(c.mine().set(next.assignment())); err != nil {
		return err
	}
	if moved {
		c.end(routing.Moved, now)
	}
	c.begin(next)
	return nil
}

// rejoin starts a new visit at the old rank, for a caller whom the store gave
// up on but the switch still gives to this node.
func (c *call) rejoin() error {
	record := c.ticket.Standing().Overruled
	next := c.state.successor(record.Visit+1, c.tenant.Now())
	next.Owner.Claim = max(next.Owner.Claim, record.Owner.Claim) + 1
	if _, err := c.act(c.mine().set(next.assignment())); err != nil {
		return err
	}
	c.log.Warn("the caller is still here, and rejoins", zap.Int("visit", next.Visit))
	err := c.stopRinging()
	c.letGo(routing.Released)
	c.begin(next)
	return err
}

// begin reports a state, on a new ticket if it is a new visit.
func (c *call) begin(next channelState) {
	if next.Visit != c.state.Visit {
		c.ticket = nil
	}
	c.state = next
	c.report()
}
