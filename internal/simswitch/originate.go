package simswitch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"holdfast/internal/telephony"
)

// A ring is an originate in progress. The first of its legs to answer wins.
type ring struct {
	legs   []*channel
	target []string // an extension, a dialplan and a context, or &application(data)
	timer  *time.Timer
	report func(result string)
}

// originate takes "{NAME=VALUE,...}ENDPOINT,... TARGET".
func (c *core) originate(arguments string, report func(string)) {
	words := split(arguments, ' ', 10)
	if len(words) < 2 {
		report("-USAGE: <call url> <exten>|&<application_name>(<app_args>)\n")
		return
	}
	variables, endpoints := map[string]string{}, words[0]
	if list, ok := strings.CutPrefix(endpoints, "{"); ok {
		list, endpoints = enclosed(list, '{', '}')
		assignAll(variables, list)
	}
	if list, ok := strings.CutPrefix(endpoints, "["); ok {
		list, endpoints = enclosed(list, '[', ']')
		assignAll(variables, list)
	}
	if user, ok := strings.CutPrefix(endpoints, "user/"); ok {
		user, _, _ = strings.Cut(user, "@")
		variables["presence_id"] = user + "@" + domain
	}
	r := &ring{target: words[1:min(len(words), 4)], report: report}
	cause := outOfOrder
	for _, endpoint := range c.resolve(endpoints) {
		cause = cmp.Or(c.addLeg(r, endpoint, variables), cause)
	}
	if len(r.legs) == 0 {
		report("-ERR " + cause + "\n")
		return
	}
	r.timer = c.afterSeconds(cmp.Or(leadingInt(variables["originate_timeout"]), 60), func() { r.cancel("NO_ANSWER") })
}

func assignAll(variables map[string]string, list string) {
	for _, assignment := range split(list, ',', 1024) {
		name, value, _ := strings.Cut(assignment, "=")
		variables[name] = value
	}
}

// resolve replaces each known user with their endpoints.
func (c *core) resolve(endpoints string) (resolved []string) {
	for endpoint := range strings.SplitSeq(endpoints, ",") {
		user, ok := strings.CutPrefix(endpoint, "user/")
		user, _, _ = strings.Cut(user, "@")
		if ok && len(c.Users[user]) > 0 {
			resolved = append(resolved, c.Users[user]...)
		} else {
			resolved = append(resolved, endpoint)
		}
	}
	return resolved
}

// addLeg returns the cause if it cannot even create the channel.
func (c *core) addLeg(r *ring, endpoint string, variables map[string]string) (cause string) {
	switch {
	case strings.HasPrefix(endpoint, "user/"):
		return "SUBSCRIBER_ABSENT"
	case strings.HasPrefix(endpoint, "sofia/gateway/"):
		return "INVALID_GATEWAY"
	case !strings.HasPrefix(endpoint, "sofia/"):
		return "CHAN_NOT_IMPLEMENTED"
	case !strings.HasPrefix(endpoint, profile):
		return "INVALID_PROFILE"
	case c.channels[variables["origination_uuid"]] != nil:
		// So with an origination_uuid, only the first of a user's phones rings.
		return outOfOrder
	}
	caller := telephony.Party{Number: variables["origination_caller_id_number"], Name: variables["origination_caller_id_name"]}
	shown, valid := displayedAs(caller)
	ch := c.newChannel(variables["origination_uuid"], shown)
	ch.outbound, ch.caller, ch.ring = true, caller, r
	ch.destination, _, _ = strings.Cut(strings.TrimPrefix(endpoint, profile), "@")
	for name, value := range variables {
		ch.set(name, value)
	}
	ch.callee = telephony.Party{Number: cmp.Or(variables["origination_callee_id_number"], ch.destination), Name: cmp.Or(variables["origination_callee_id_name"], "Outbound Call")}
	ch.emit("CHANNEL_CREATE")
	r.legs = append(r.legs, ch)
	c.later(func() {
		if valid {
			ch.invite(endpoint)
		} else {
			ch.hangup(outOfOrder)
		}
	})
	return ""
}

func (ch *channel) invite(endpoint string) {
	if !strings.HasSuffix(endpoint, "@"+phoneHost) {
		ch.refuse(503, "")
	} else if status := ch.core.Network.ring(endpoint, ch.leg); status != 0 {
		ch.refuse(status, phoneHost)
	} else {
		ch.rangAt = time.Now().UnixMicro()
		ch.set("sip_reply_host", phoneHost)
	}
}

func (r *ring) win(ch *channel) {
	if ch.state != idle {
		return
	}
	r.settle(ch, "+OK "+ch.uuid)
	r.cancel("LOSE_RACE")
	call, isApplication := strings.CutPrefix(r.target[0], "&")
	if !isApplication {
		ch.transfer(r.target...)
		return
	}
	name, data, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	ch.state, ch.plan = executing, []execution{{name: name, data: data}}
	ch.wake()
}

func (r *ring) lose(ch *channel, cause string) {
	if len(r.legs) == 1 {
		r.settle(ch, "-ERR "+cause)
	}
	r.release(ch)
}

// settle reports the first result that it is given.
func (r *ring) settle(ch *channel, result string) {
	r.release(ch)
	if r.timer.Stop(); r.report != nil {
		r.report(result + "\n")
		r.report = nil
	}
}

func (r *ring) release(ch *channel) {
	ch.ring = nil
	r.legs = slices.DeleteFunc(r.legs, func(other *channel) bool { return other == ch })
}

func (r *ring) cancel(cause string) {
	for len(r.legs) > 0 {
		r.legs[0].hangup(cause)
	}
}
