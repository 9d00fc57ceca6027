package esl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"github.com/percipia/eslgo"
	"github.com/percipia/eslgo/command"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

// maxCallerText is how many characters of a caller's name or number are kept.
const maxCallerText = 128

var subscription = command.Event{Format: "plain", Listen: []string{
	"CHANNEL_EXECUTE_COMPLETE", "CHANNEL_PARK", "CHANNEL_BRIDGE", "CHANNEL_HANGUP", "CHANNEL_HANGUP_COMPLETE", "DTMF", "BACKGROUND_JOB",
}}

// errDeclined means that the call is better off at another node.
var errDeclined = errors.New("declined")

// claim makes this node the call's owner, and works out where the call stands.
func (c *call) claim() error {
	data, err := c.conn.send(command.Connect{})
	if err != nil {
		return err
	}
	if !plainID.MatchString(data.ChannelUUID()) {
		return broken(errors.New("the peer gave no usable channel UUID"))
	}
	c.caller, c.takeBack = channel(data.ChannelUUID()), data.GetVariable(varReturn)
	if data.GetVariable(varOwner) != "" {
		return errFenced // The switch gave up on this socket and opened another.
	}
	if err := c.admit(data); err != nil {
		return err
	}
	previous, err := parseState(data.GetVariable(varState))
	if err != nil && data.GetVariable(varState) != "" {
		c.log.Warn("starting the call afresh", zap.String("channel", string(c.caller)), zap.Error(err))
	}
	if previous.Channel != string(c.caller) { // A loopback leg inherits its parent's variables.
		previous = channelState{}
	}
	c.state = c.nextState(previous, data)
	c.noteDoor(data)
	c.log = c.log.With(zap.String("tenant", c.tenant.Name()), zap.String("key", c.state.Key))

	// The filter goes first, or other calls' events get in.
	setUp := []command.Command{command.Linger{Enabled: true}, watch("Unique-ID", string(c.caller)), subscription}
	results, err := c.conn.evalAfter(setUp,
		c.caller.ownedBy(unset).set(varOwner+"="+c.state.Owner.Token, c.state.assignment(), varQueue, varTries, varBridge, varOutcome),
		c.mine().cancel("outage"),
		c.caller.get(varOwner))
	if err != nil {
		return err
	}
	if err := c.judge(results[2]); err != nil {
		return err
	}
	if previous.Offer != nil && previous.Visit < c.state.Visit && data.GetVariable(varBridge) == "" {
		_, err = c.act(cancelRing(previous.Offer)) // The caller was moved while a phone rang.
	}
	return err
}

func watch(header, value string) command.Command {
	return command.Filter{EventHeader: header, FilterValue: value}
}

// admit declines a call that this node has no configuration for. Without the
// store it also declines on the dialplan's first lap, in case another node has it.
func (c *call) admit(data *eslgo.RawResponse) error {
	name := cmp.Or(data.GetVariable(varTenant), acd.DefaultTenant)
	if c.tenant = c.node.Service.Tenant(name); c.tenant == nil || c.tenant.Config() == nil {
		c.node.refused.WithLabelValues("unconfigured").Inc()
		c.log.Warn("declining a call: its tenant has no configuration here", zap.String("tenant", name))
		return errDeclined
	}
	if c.tenant.Connected() {
		c.watchdogArmed = true
		return nil
	}
	if tries := len(data.GetVariable(varTries)); tries > 0 && tries <= strings.Count(data.GetVariable(varNodes), "|")+1 {
		c.node.refused.WithLabelValues("store").Inc()
		return errDeclined
	}
	return nil
}

// nextState resumes the channel's visit, or starts the next if the caller was sent in anew.
func (c *call) nextState(previous channelState, data *eslgo.RawResponse) channelState {
	entry, queue := data.GetHeader("Caller-Destination-Number"), data.GetVariable(varQueue)
	dialled := entry
	if isRetry(entry) {
		entry = data.GetVariable(varNumber)
		dialled = entry
	} else if queue != "" {
		dialled = cmp.Or(data.GetHeader("Caller-RDNIS"), entry)
	}
	owner := routing.Owner{Node: c.node.Service.ID, Token: uuid.NewString(), Claim: previous.Owner.Claim + 1}
	finished := previous.Outcome != "" || data.GetVariable(varBridge) != ""
	if previous.Visit > 0 && !finished && queue == "" && entry == previous.Entry {
		previous.Owner = owner
		return previous
	}
	number := cmp.Or(displayable(data.GetHeader("Caller-Caller-ID-Number")), "anonymous")
	visit := routing.Call{
		Key: cmp.Or(previous.Key, fmt.Sprintf("%s:%s", number, c.caller)), Visit: previous.Visit + 1,
		Caller: number, CallerName: displayable(fromSIPName.Replace(data.GetHeader("Caller-Caller-ID-Name"))), Dialled: displayable(dialled),
		Switch: displayable(data.GetHeader("Core-UUID")), Channel: string(c.caller), ArrivedAt: c.tenant.Now(),
	}
	if known, _ := c.tenant.Config().Number(entry); queue != "" || known.Queue != "" {
		visit.Queue, visit.JoinedAt = displayable(cmp.Or(queue, known.Queue)), visit.ArrivedAt
	}
	return channelState{Entry: entry, Report: routing.Report{Call: visit, Owner: owner}}
}

// displayable returns text that survives JSON and a SIP header unchanged.
func displayable(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	return strings.TrimSpace(string(runes[:min(len(runes), maxCallerText)]))
}
