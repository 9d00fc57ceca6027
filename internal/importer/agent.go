package importer

import (
	"strings"
	"time"

	"holdfast/routing"
)

const (
	// shortestRest stands for a delay of 0: mod_callcenter looks for work this often.
	shortestRest = 100 * time.Millisecond
	longestRest  = time.Hour
	// unregisteredRest is fixed in mod_callcenter.
	unregisteredRest = 5 * time.Second
	maxMisses        = 1000
)

var restSettings = map[routing.Ring]string{
	routing.NoAnswer: "no-answer-delay-time", routing.Busy: "busy-delay-time", routing.Rejected: "reject-delay-time",
}

func (c *callcenter) agent(name string, e *entry) (routing.Profile, bool) {
	p := routing.Profile{ID: name, RetryDelays: map[routing.Ring]time.Duration{routing.Unreachable: unregisteredRest}}
	contact := e.take("contact")
	switch kind := e.take("type").text; strings.ToLower(kind) {
	case "callback":
	case "uuid-standby":
		c.notes.add(e.at, "a uuid-standby agent now goes off-hook by dialling a number with `action: standby`; add one under numbers")
		if contact.text == "" {
			contact.text = "user/" + name
			c.notes.add(e.at, "the agent has no contact, so their endpoint is user/ and their name; make it the user that they dial from")
		}
	default:
		c.notes.add(e.at, "type %.80q is unknown, so mod_callcenter does not load this agent; callback is used", kind)
	}
	var err error
	if p.Endpoint, err = c.endpoint(contact); err != nil {
		c.notes.add(e.at, "agent %q is left out because of their contact: %v", name, err)
		return p, false
	}

	status := strings.ToLower(e.take("status").text)
	if p.OnDemand = status == "available (on demand)"; status != "" && status != "logged out" {
		c.notes.add(e.at, "status is not configuration: an agent starts offline, and logs in by phone or through the API")
	}
	if wrapUp, _ := c.seconds(e, "wrap-up-time", 0, routing.MaxWrapUp); wrapUp > 0 {
		p.WrapUp = &wrapUp
	}
	misses, _ := c.number(e, "max-no-answer", 0)
	if p.MaxMisses = new(min(misses, maxMisses)); misses > maxMisses {
		c.notes.add(e.at, "max-no-answer is cut to %d, the most that Holdfast allows", maxMisses)
	}
	for ring, setting := range restSettings {
		rest, _ := c.seconds(e, setting, 0, longestRest)
		p.RetryDelays[ring] = max(rest, shortestRest)
	}
	c.leftOver(e, "an agent")
	return p, true
}
