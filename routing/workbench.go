package routing

import (
	"slices"
	"time"
)

// A Bot answers a queue's chats from the knowledge base, until it hands them over.
type Bot struct {
	// Confidence is the least, in percent, at which it answers.
	Confidence int `json:"confidence"`
	// Greeting answers a hello, and Handover is its last message. If empty they are built in, in the customer's language.
	Greeting string `json:"greeting,omitempty"`
	Handover string `json:"handover,omitempty"`
}

// DefaultConfidence is a bot's unless its queue says otherwise. docs/performance.md shows what it trades.
const DefaultConfidence = 30

// A Department is who a ticket is for.
type Department struct {
	Name string `json:"name"`
	// Queue, if set, opens the department's tickets to that queue's agents and supervisors.
	Queue string `json:"queue,omitempty"`
}

// A Plugin is an endpoint of the site's that shows cards for a contact, and runs actions.
type Plugin struct {
	Name   string `json:"name"`
	Title  string `json:"title,omitempty"`
	URL    string `json:"url"`
	Secret string `json:"secret"`
	// Queues are those whose contacts it serves. None means all.
	Queues []string `json:"queues,omitempty"`
	// Actions names all that it may be asked to run.
	Actions []string      `json:"actions,omitempty"`
	Timeout time.Duration `json:"timeout"`
	// Concurrency caps one process's requests in flight.
	Concurrency int `json:"concurrency"`
}

// Serves reports whether the plug-in is for a queue's contacts.
func (p Plugin) Serves(queue string) bool {
	return len(p.Queues) == 0 || slices.Contains(p.Queues, queue)
}

// Department finds a department by name.
func (c *Config) Department(name string) (Department, bool) {
	return find(c.Departments, func(d Department) bool { return d.Name == name })
}

// Plugin finds a plug-in by name.
func (c *Config) Plugin(name string) (Plugin, bool) {
	return find(c.Plugins, func(p Plugin) bool { return p.Name == name })
}

// revealedPlugins is revealed for plug-ins.
func revealedPlugins(plugins []Plugin, inForce *Config) []Plugin {
	plugins = slices.Clone(plugins)
	for i, p := range plugins {
		if old, known := inForce.Plugin(p.Name); known && p.Secret == HiddenSecret {
			plugins[i].Secret = old.Secret
		}
	}
	return plugins
}
