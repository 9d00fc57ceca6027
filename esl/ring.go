package esl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// parkTimeout frees an agent who has answered, if no node comes to bridge them.
	// It outlasts the ten seconds that a caller may take to reach another node.
	parkTimeout = 15 * time.Second
	// ringGrace is how long past the ring timeout the switch gets to report on a ring.
	ringGrace = 5 * time.Second
	// stopInterval repeats a hang-up, which misses a leg that the switch has yet to create.
	stopInterval = 100 * time.Millisecond
)

// The switch leaves SIP's escapes in the names that it reads, adds none to those
// that it writes, and cuts a name at a double quote, however that is escaped.
var (
	fromSIPName = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	toSIPName   = strings.NewReplacer(`\`, `\\`, `"`, `'`)
)

func (c *call) ringing() bool { return c.state.Offer != nil && c.state.Ring == "" }
func (c *call) talking() bool { return c.state.Ring == routing.Answered }

// watchLeg asks for the events of an offer's leg, and of the job that rings it, which has the same id.
func (c *call) watchLeg(offer *routing.Offer) []command.Command {
	c.leg = leg{offer: offer, id: channel(offer.ID)}
	return []command.Command{watch("Unique-ID", offer.ID), watch("Job-UUID", offer.ID)}
}

// ring calls the offer's agent. The leg is the switch's own job, so it outlives this node.
func (c *call) ring(offer *routing.Offer) error {
	if err := routing.CheckEndpoint(offer.Endpoint); err != nil || !plainID.MatchString(offer.ID) {
		c.log.Error("an offer cannot be dialled", zap.String("agent", offer.Agent), zap.Error(err))
		c.state.Offer = offer
		c.settle(routing.Fault)
		return nil
	}
	// A switch that fails here has surely rung nobody, so the agent can be freed at once.
	var unwatch []command.Command
	if last := c.leg.offer; last != nil {
		unwatch = []command.Command{
			command.Filter{Delete: true, EventHeader: "Unique-ID", FilterValue: last.ID},
			command.Filter{Delete: true, EventHeader: "Job-UUID", FilterValue: last.ID},
		}
	}
	if _, err := c.conn.send(append(unwatch, c.watchLeg(offer)...)...); err != nil {
		return err
	}
	before := c.state
	c.state.Offer, c.state.Ring, c.watchdogArmed = offer, "", false
	// The switch percent-decodes the caller's name and number as it writes them into SIP.
	variables := fmt.Sprintf("{origination_uuid=%s,originate_timeout=%d,park_timeout=%d,ignore_early_media=true,"+
		"origination_caller_id_name=%s,origination_caller_id_number=%s}",
		offer.ID, int(math.Ceil(offer.RingTimeout.Seconds())), int(parkTimeout.Seconds()),
		escape(toSIPName.Replace(cmp.Or(c.state.CallerName, c.state.Caller))), escape(c.state.Caller))
	results, err := c.act(
		c.mine().cancel("watchdog"),
		c.mine().set(c.state.assignment()),
		api("bgapi", "uuid:"+offer.ID, choose(c.caller.get(varOwner), c.state.Owner.Token, "originate", "echo"), variables+offer.Endpoint, "&park()"))
	if results != nil && err != nil { // The fence held, so nothing rings.
		c.state = before
	}
	if err == nil {
		c.ticket.Report(c.state.Report)
		c.log.Info("ringing", zap.String("agent", offer.Agent), zap.Int("round", offer.Round))
	}
	return err
}

// adoptRing picks up the ring that an earlier owner began.
func (c *call) adoptRing() error {
	if !c.ringing() {
		return nil
	}
	results, err := c.actAfter(c.watchLeg(c.state.Offer), c.leg.id.get("current_application"))
	if results == nil {
		return err
	}
	c.leg.answered = results[0] == "park"
	if c.leg.over = gone(results[0]); c.leg.over { // It ended unseen, so it counts against nobody.
		c.state.Ring, c.state.RingAt = routing.Fault, c.tenant.Now()
	}
	return err
}

// awaitRing follows the ring to a bridge or a miss.
func (c *call) awaitRing(ctx context.Context) error {
	for until := time.Now().Add(c.state.Offer.RingTimeout + ringGrace); time.Now().Before(until); {
		if c.leg.over {
			c.settle(c.leg.miss())
			return nil
		}
		if c.leg.answered {
			return c.bridge()
		}
		if _, err := c.next(ctx, until); err != nil {
			return err
		}
	}
	if err := c.stopRinging(); err != nil {
		return err
	}
	c.settle(routing.Fault)
	return nil
}

// bridge joins the legs and, in the same command, stops the switch from sending
// the caller round the dialplan when this socket closes or the watchdog
// fires, either of which would cut them off.
func (c *call) bridge() error {
	results, err := c.act(
		c.mine().cancel("watchdog")+c.mine().set("hangup_after_bridge=true"),
		api("uuid_bridge", string(c.mine()), string(c.leg.id)),
		c.caller.when(c.caller.get(varBridge), string(c.leg.id)).set("socket_resume=false"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(results[1], "+OK") {
		c.settle(routing.Answered)
		return nil
	}
	// Either the agent has hung up already, or the caller went during the command.
	if _, err := c.act(); err != nil {
		return err
	}
	c.leg.over = true
	c.settle(routing.Rejected)
	return nil
}

func (c *call) settle(ring routing.Ring) {
	c.state.Ring, c.state.RingAt = ring, c.tenant.Now()
	c.ticket.Report(c.state.Report)
	c.node.rings.WithLabelValues(string(ring)).Inc()
	c.log.Info("rang", zap.String("agent", c.state.Offer.Agent), zap.String("result", string(ring)), zap.String("cause", c.leg.cause))
}

// stopRinging ends the agent's leg, which the switch leaves ringing when the caller goes.
func (c *call) stopRinging() error {
	for giveUp := time.Now().Add(commandTimeout); c.ringing() && !c.leg.over && time.Now().Before(giveUp); {
		if _, err := c.conn.eval(cancelRing(c.state.Offer)); err != nil {
			return err
		}
		for again := time.Now().Add(stopInterval); !c.leg.over && time.Now().Before(again); {
			if _, err := c.receive(context.Background(), again); err != nil {
				return err
			}
		}
	}
	return nil
}
