package routing

import (
	"slices"
	"strings"
)

// maxDirect bounds the direct calls that are tracked for one agent.
const maxDirect = 16

// A Line is a leg to an agent's phone that no offer made.
type Line struct {
	Switch  string `json:"switch"`
	Channel string `json:"channel"`
}

// address is the endpoint without its settings.
func (p *Profile) address() string {
	if _, rest, found := strings.Cut(p.Endpoint, "]"); found && strings.HasPrefix(p.Endpoint, "[") {
		return rest
	}
	return p.Endpoint
}

// AgentAt returns the agent whose endpoint is "user/NAME" or "user/NAME@DOMAIN", or nil. With
// several it takes one who is logged in, as at a shared desk, and else the first by id.
func (f *Floor) AgentAt(name, domain string) (found *Agent) {
	for _, endpoint := range []string{"user/" + name + "@" + domain, "user/" + name} {
		for _, a := range f.index.byEndpoint[endpoint] {
			if found == nil || (a.State == Offline) == (found.State == Offline) && a.ID < found.ID || a.State != Offline && found.State == Offline {
				found = a.Agent
			}
		}
	}
	return found
}

// BeginDirect makes an agent busy with a call that Holdfast did not route.
func (c *Change) BeginDirect(id string, line Line) {
	a, err := c.present(id)
	if err == nil && line.Channel != a.Offer && !a.on(line) && len(a.Direct) < maxDirect {
		a.Direct = append(slices.Clip(a.Direct), line)
		c.saveAgent(a, AgentLinesChanged, c.now)
	}
}

// Lines returns the agent's direct calls and their open line.
func (a *Agent) Lines() []Line {
	if a.Standby == nil {
		return a.Direct
	}
	return append(slices.Clip(a.Direct), *a.Standby)
}

func (a *Agent) on(line Line) bool {
	return slices.Contains(a.Direct, line) || a.Standby != nil && *a.Standby == line
}

// GoOffHook makes an agent ready, on a line that stays open between callers.
func (c *Change) GoOffHook(id string, line Line) error {
	a, err := c.present(id)
	if err != nil {
		return err
	}
	if a.Standby == nil || *a.Standby != line {
		a.Standby, a.Direct, a.EditedAt = &line, without(a.Direct, line), c.now
		c.saveAgent(a, AgentLinesChanged, c.now)
	}
	c.setState(a, Ready, "")
	return nil
}

// EndLine records that a line has hung up. An off-hook agent is logged out by that.
func (c *Change) EndLine(id string, line Line) {
	a, known := c.agent(id)
	if !known || !a.on(line) {
		return
	}
	offHook := a.Standby != nil && *a.Standby == line
	if a.Direct = without(a.Direct, line); offHook {
		a.Standby, a.EditedAt = nil, c.now
	}
	c.saveAgent(a, AgentLinesChanged, c.now)
	if offHook && a.State != Offline {
		c.setState(a, Offline, HungUp)
	}
}
