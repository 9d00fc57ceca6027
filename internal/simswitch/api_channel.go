package simswitch

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	okay          = "+OK\n"
	noSuchChannel = "-ERR No such channel!\n"
)

// callOnChannel runs the commands whose first argument is a channel's UUID.
func (c *core) callOnChannel(name, arguments string) (result string, known bool) {
	command, missing := channelCommand(name), noSuchChannel
	if command == nil {
		return "", false
	}
	if name == "uuid_setvar_multi" {
		missing += "-USAGE: <uuid> <var>=<value>;<var>=<value>...\n"
	}
	if name == "uuid_record" {
		missing = "-ERR Cannot locate session!\n"
	}
	id, rest, _ := strings.Cut(arguments, " ")
	if c.channels[id] == nil {
		return missing, true
	}
	return command(c.channels[id], rest), true
}

func channelCommand(name string) func(ch *channel, arguments string) string {
	switch name {
	case "uuid_getvar":
		return func(ch *channel, arguments string) string {
			return cmp.Or(ch.get(at(split(arguments, ' ', 3), 0)), "_undef_")
		}
	case "uuid_setvar":
		return func(ch *channel, arguments string) string {
			words := split(arguments, ' ', 2)
			ch.set(at(words, 0), at(words, 1))
			return okay
		}
	case "uuid_setvar_multi":
		return func(ch *channel, arguments string) string {
			for _, assignment := range split(arguments, ';', 64) {
				ch.assign(assignment)
			}
			return okay
		}
	case "uuid_kill":
		return func(ch *channel, cause string) string {
			ch.hangup(cmp.Or(cause, normalClearing))
			return okay
		}
	case "uuid_break":
		return func(ch *channel, arguments string) string {
			if strings.Contains(arguments, "all") {
				ch.queued = nil
			}
			ch.breakPlayback()
			return okay
		}
	case "uuid_record":
		return (*channel).record
	case "uuid_transfer":
		return func(ch *channel, arguments string) string {
			if arguments == "" || !ch.transfer(split(arguments, ' ', 4)...) {
				return "-ERR\n"
			}
			return okay
		}
	}
	return nil
}

// record takes an action and a path. It keeps track of recordings, and writes none.
func (ch *channel) record(arguments string) string {
	words := split(arguments, ' ', 4)
	switch action, path := at(words, 0), at(words, 1); {
	case action == "start":
		if ch.recordings[path] = true; ch.core.Record != nil {
			ch.core.Record(path)
		}
	case !ch.recordings[path] && action == "stop":
		return "-ERR Cannot stop record session!\n"
	case !ch.recordings[path]:
		return "-ERR Cannot " + action + " recording session!\n"
	case action == "stop":
		delete(ch.recordings, path)
	}
	return "+OK Success\n"
}

// hangUpAll takes a cause, a variable and a value. If the value is missing it
// ends every call on the switch.
func (c *core) hangUpAll(arguments []string) string {
	cause, name, value := cmp.Or(at(arguments, 0), "MANAGER_REQUEST"), at(arguments, 1), at(arguments, 2)
	if value == "" {
		for _, ch := range c.channels {
			ch.hangup(cause)
		}
		return "+OK hangup all channels with cause " + cause + "\n"
	}
	for ch := range c.channelsWith(name, value) {
		ch.hangup(cause)
	}
	return fmt.Sprintf("+OK hangup all channels matching [%s]=[%s] with cause: %s\n", name, value, cause)
}
