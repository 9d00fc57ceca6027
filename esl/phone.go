package esl

import (
	"context"
	"strings"

	"github.com/percipia/eslgo"
	"go.uber.org/zap"

	"holdfast/routing"
)

// reasonPhone is the reason of a pause that an agent dialled.
const reasonPhone = "phone"

// agentOf returns the id of the agent who is calling, or "". It goes by what the
// switch has authenticated or the site has set, and never by the caller's number, which anyone can claim.
func (c *call) agentOf(data *eslgo.RawResponse) (id string) {
	if id = data.GetVariable(varTrack); id != "" || data.GetVariable("user_name") == "" {
		return id
	}
	c.tenant.Peek(func(f *routing.Floor) {
		if a := f.AgentAt(data.GetVariable("user_name"), data.GetVariable("domain_name")); a != nil {
			id = a.ID
		}
	})
	return id
}

// serveAgent does what an agent has dialled, and tells them by a tone whether it worked. Their call is no contact.
func (c *call) serveAgent(ctx context.Context, action routing.PhoneAction) error {
	c.unreported, c.watchdogArmed = true, false
	name, place, _ := strings.Cut(c.state.Dialplan, " ")
	held, prepare := name+"-held "+place, ""
	if action == routing.StandBy { // No caller is bridged to the line until the held extension has cleared the offer.
		prepare = c.mine().set(varOffer+"=pending", "holdfast_standby=true", "hangup_after_bridge=false", "transfer_after_bridge="+strings.ReplaceAll(held, " ", ":"))
	}
	if _, err := c.act(c.mine().cancel("watchdog"), prepare); err != nil {
		return err
	}
	failure := c.tenant.Update(ctx, func(change *routing.Change) error {
		switch action {
		case routing.StandBy:
			return change.GoOffHook(c.agent, routing.Line{Switch: c.state.Switch, Channel: c.state.Channel})
		case routing.LogIn:
			return change.SetState(c.agent, routing.Ready, "")
		case routing.Pause:
			return change.SetState(c.agent, routing.Paused, reasonPhone)
		}
		return change.SetState(c.agent, routing.Offline, "")
	})
	c.log.Info("an agent's phone", zap.String("agent", c.agent), zap.String("action", string(action)), zap.Error(failure))
	tone := confirmTone
	if failure != nil {
		tone = refusalTone
	}
	if failure != nil || action != routing.StandBy {
		held = ""
	}
	if err := c.announce(ctx, tone, tone); err != nil {
		return err
	}
	return c.leave(routing.Completed, held, "NORMAL_CLEARING")
}
