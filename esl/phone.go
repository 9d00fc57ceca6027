package esl

import (
	"context"
	"errors"
	"strings"

	"go.uber.org/zap"

	"holdfast/routing"
)

// reasonPhone is the reason of a pause that an agent dialled.
const reasonPhone = "phone"

// An identity is who is calling, by what the switch has authenticated or the site
// has set. The caller's number is no part of it, since anyone can claim one.
type identity struct{ agent, user, domain string }

func identityOf(data *message) identity {
	return identity{data.variable(varTrack), data.variable("user_name"), data.variable("domain_name")}
}

// agentOn returns the id of the agent who is calling, or "". An endpoint with no domain means the switch's default one.
func (who identity) agentOn(f *routing.Floor, defaultDomain string) string {
	a := f.AgentAt(who.user, who.domain)
	if who.agent == "" && a != nil && (defaultDomain == "" || who.domain == defaultDomain || strings.HasSuffix(a.Endpoint, "@"+who.domain)) {
		return a.ID
	}
	return who.agent
}

var errNoSwitch = errors.New("without --switch nobody would see the line hang up")

// serveAgent does what an agent has dialled, and tells them by a tone whether it worked. Their call is no contact.
func (c *call) serveAgent(ctx context.Context, action routing.PhoneAction) error {
	c.unreported, c.watchdogArmed = true, false
	name, place, _ := strings.Cut(c.state.Dialplan, " ")
	held, prepare := name+"-held "+place, ""
	if action == routing.StandBy { // No caller is bridged to the line until the held extension has cleared the offer.
		prepare = c.mine().set(varOffer+"=pending", "holdfast_standby=true", "hangup_after_bridge=false", "transfer_after_bridge="+strings.ReplaceAll(held, " ", ":"))
	}
	results, err := c.act(api("global_getvar", "domain"), c.mine().cancel("watchdog"), prepare)
	if err != nil {
		return err
	}
	var agent string
	followed := c.tenant.HasSwitches()
	failure := c.tenant.Update(ctx, func(change *routing.Change) error {
		switch agent = c.who.agentOn(change.Floor(), results[0]); action {
		case routing.StandBy:
			if !followed {
				return errNoSwitch
			}
			return change.GoOffHook(agent, routing.Line{Switch: c.state.Switch, Channel: c.state.Channel})
		case routing.LogIn:
			return change.SetState(agent, routing.Ready, "")
		case routing.Pause:
			return change.SetState(agent, routing.Paused, reasonPhone)
		}
		return change.SetState(agent, routing.Offline, "")
	})
	c.log.Info("an agent's phone", zap.String("agent", agent), zap.String("action", string(action)), zap.Error(failure))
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
