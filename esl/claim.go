package esl

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/acd"
)

var subscription = subscribe("CHANNEL_EXECUTE_COMPLETE", "CHANNEL_PARK", "CHANNEL_BRIDGE", "CHANNEL_HANGUP", "CHANNEL_HANGUP_COMPLETE", "DTMF", "BACKGROUND_JOB")

// errDeclined means that the call is better off at another node.
var errDeclined = errors.New("declined")

// claim makes this node the call's owner, and works out where the call stands.
func (c *call) claim() error {
	data, err := c.conn.send(command.Connect{})
	if err != nil {
		return err
	}
	if !plainID.MatchString(data.detail("Unique-ID")) {
		return broken(errors.New("the peer gave no usable channel UUID"))
	}
	c.conn.pulse = c.node.pulseOf(displayable(data.detail("Core-UUID")))
	c.caller, c.takeBack = channel(data.detail("Unique-ID")), data.variable(varReturn)
	if data.variable(varOwner) != "" {
		return errFenced // The switch gave up on this socket and opened another.
	}
	if err := c.admit(data); err != nil {
		return err
	}
	stored := cmp.Or(data.variable(varState), unset)
	if strings.ContainsFunc(stored, func(r rune) bool { return !strings.ContainsRune(stateAlphabet, r) }) {
		return broken(errors.New(varState + " has been tampered with"))
	}
	previous, err := parseState(data.variable(varState))
	if err != nil && data.variable(varState) != "" {
		c.log.Warn("starting the call afresh", zap.String("channel", string(c.caller)), zap.Error(err))
	}
	if previous.Channel != string(c.caller) { // A loopback leg inherits its parent's variables.
		previous = channelState{}
	}
	c.state, c.who = c.nextState(previous, data), identityOf(data)
	c.noteDoor(data)
	c.joinAtOnce()
	c.log = c.log.With(zap.String("tenant", c.tenant.Name()), zap.String("key", c.state.Key))

	// If the state has changed since it was read, another node has come and gone, and a newer socket will know what it did.
	unclaimed := c.caller.when(c.caller.get(varOwner)+c.caller.get(varState), unset+stored)
	// The filter goes first, or other calls' events get in.
	setUp := []command.Command{command.Linger{Enabled: true}, watch("Unique-ID", string(c.caller)), subscription}
	inputs := slices.DeleteFunc([]string{varQueue, varAdmit, varAgent, varSkills, varPriority}, func(name string) bool { return data.variable(name) == "" })
	claim := unclaimed.set(append(inputs, varRecorder, varTries, varBridge, varOutcome, varOwner+"="+c.state.Owner.Token, c.state.assignment())...)
	if len(data.variable(varTries)) > 1 { // Only a later try starts that clock.
		claim += c.mine().cancel("outage")
	}
	results, err := c.conn.evalAfter(setUp, claim, c.caller.get(varOwner))
	if err != nil {
		return err
	}
	if err := c.judge(results[1]); err != nil {
		return err
	}
	if previous.Visit == c.state.Visit {
		c.takenFrom = previous.Owner.Node
		return nil
	}
	return c.tidyUp(previous, channel(data.variable(varBridge)))
}

// tidyUp stops what an earlier visit left going: its recording, or phones that rang when the caller was moved.
func (c *call) tidyUp(previous channelState, partner channel) (err error) {
	var commands string
	for _, l := range previous.Legs {
		if partner != "" {
			commands += c.mine().record("stop", l.Offer.Record)
		} else {
			commands += cancelRing(&l.Offer)
		}
	}
	if commands != "" {
		_, err = c.act(commands)
	}
	return err
}

func subscribe(events ...string) command.Command {
	return command.Event{Format: "plain", Listen: events}
}

func watch(header, value string) command.Command {
	return command.Filter{EventHeader: header, FilterValue: value}
}

// admit declines a call that this node has no configuration for. Without the
// store it also declines on the dialplan's first lap, in case another node has it.
// With the store, it sheds new calls while it is overloaded.
func (c *call) admit(data *message) error {
	name := cmp.Or(data.variable(varTenant), acd.DefaultTenant)
	if c.tenant = c.node.Service.Tenant(name); c.tenant == nil || c.tenant.Config() == nil {
		c.node.refused.WithLabelValues("unconfigured").Inc()
		c.log.Warn("declining a call: its tenant has no configuration here", zap.String("tenant", name))
		return errDeclined
	}
	in, tries, nodes := c.node.intakeOf(name), len(data.variable(varTries)), strings.Count(data.variable(varNodes), "|")+1
	firstLap := tries > 0 && tries <= nodes
	// A caller whom a node has had, or who has waited out an outage, is owed their place.
	fresh := data.variable(varState) == "" && tries <= lapsBeforeTone*nodes
	switch c.watchdogArmed = c.tenant.Connected(); {
	case !c.watchdogArmed:
		if in.excuse(time.Now()); firstLap {
			c.node.refused.WithLabelValues("store").Inc()
			return errDeclined
		}
	case fresh && !in.enter(time.Now()):
		return c.shed(data, tries, nodes)
	case fresh:
		c.intake = in
	}
	return nil
}
