package simswitch

import "strings"

// A variableIndex finds channels by the value of a variable. It covers only
// the names that hupall has been asked about, so that it never scans twice.
type variableIndex map[string]index[string, *channel]

func (c *core) channelsWith(name, value string) map[*channel]struct{} {
	name = strings.ToLower(name)
	if c.variables[name] == nil {
		c.variables[name] = index[string, *channel]{}
		for _, ch := range c.channels {
			ch.set(name, ch.variables[name])
		}
	}
	return c.variables[name][value]
}

// forget makes a channel that has hung up invisible to commands.
func (c *core) forget(ch *channel) {
	delete(c.channels, ch.uuid)
	for name, byValue := range c.variables {
		byValue.remove(ch.variables[name], ch)
	}
}

// set removes the variable if the value is empty.
func (ch *channel) set(name, value string) {
	name = strings.ToLower(name)
	if byValue := ch.core.variables[name]; byValue != nil && ch.cause == "" {
		byValue.remove(ch.variables[name], ch)
		if value != "" {
			byValue.add(value, ch)
		}
	}
	if value == "" {
		delete(ch.variables, name)
	} else {
		ch.variables[name] = value
	}
}

// assign takes NAME=VALUE. The switch ignores a value that could be expanded later.
func (ch *channel) assign(assignment string) {
	if name, value, _ := strings.Cut(assignment, "="); !strings.Contains(value, "${") {
		ch.set(name, value)
	}
}

// get falls back on the caller's profile and then on the global variables.
func (ch *channel) get(name string) string {
	name = strings.ToLower(name)
	if value, ok := ch.variables[name]; ok {
		return value
	}
	switch name {
	case "destination_number":
		return ch.destination
	case "rdnis":
		return ch.redirectedFrom
	case "context":
		return ch.context
	case "caller_id_name":
		return ch.caller.Name
	case "caller_id_number":
		return ch.caller.Number
	}
	return ch.core.global(name)
}

func (c *core) global(name string) string {
	if name == "core_uuid" {
		return c.uuid
	}
	return c.globals[strings.ToLower(name)]
}

// setGlobal takes NAME=VALUE, or NAME to remove one.
func (c *core) setGlobal(assignment string) {
	if name, value, _ := strings.Cut(assignment, "="); value == "" {
		delete(c.globals, strings.ToLower(name))
	} else {
		c.globals[strings.ToLower(name)] = value
	}
}
