package simswitch

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// An event is spelled out only if some socket wants it.
type event struct {
	name    string
	channel *channel // if it is about one
	headers []string // name, value, name, value
	body    string
}

// A filter admits the events that have a header. Both fields are in lower
// case. The zero filter admits all: it stands for a socket that has subscribed and has none.
type filter struct{ header, value string }

// anyValue is the one regular expression that a filter may be here.
const anyValue = "/./"

// An audience is the sockets by the header that they filter on and then by its
// value, so that an event costs the same however many sockets are open.
type audience map[string]index[string, *socket]

func (a audience) add(s *socket, f filter) {
	if a[f.header] == nil {
		a[f.header] = index[string, *socket]{}
	}
	a[f.header].add(f.value, s)
	s.filters[f] = true
}

func (a audience) remove(s *socket, f filter) {
	a[f.header].remove(f.value, s)
	delete(s.filters, f)
}

func (ch *channel) emit(name string, headers ...string) {
	ch.core.publish(event{name: name, channel: ch, headers: headers})
}

func (c *core) publish(e event) {
	var readers []*socket
	admit := func(sockets map[*socket]struct{}) {
		for s := range sockets {
			if (s.events[e.name] || s.events["ALL"]) && !slices.Contains(readers, s) {
				readers = append(readers, s)
			}
		}
	}
	for header, byValue := range c.audience {
		if len(byValue) == 0 {
			continue
		}
		value := strings.ToLower(e.header(header))
		if admit(byValue[value]); value != "" {
			admit(byValue[anyValue])
		}
	}
	if len(readers) == 0 {
		return
	}
	text := c.spell(e)
	head := "Content-Length: " + strconv.Itoa(len(text)) + "\nContent-Type: text/event-plain\n\n"
	for _, s := range readers {
		s.notify(head, text)
	}
}

// header takes a name in lower case.
func (e event) header(name string) (value string) {
	if variable, ok := strings.CutPrefix(name, "variable_"); ok && e.hasVariables() {
		return e.channel.variables[variable]
	}
	switch ch := e.channel; { // The first three are asked of every event.
	case ch != nil && name == "unique-id":
		return ch.uuid
	case ch != nil && name == "channel-presence-id":
		return ch.variables["presence_id"]
	case ch != nil && name == "job-uuid":
	case name != "":
		e.eachHeader(func(n, v string) {
			if len(n) == len(name) && strings.EqualFold(n, name) {
				value = v
			}
		})
	}
	return value
}

func (e event) hasVariables() bool { return e.channel != nil && e.name != "DTMF" }

func (e event) eachHeader(visit func(name, value string)) {
	visit("Event-Name", e.name)
	if ch := e.channel; ch != nil {
		direction, answerState := "inbound", "ringing"
		if ch.outbound {
			direction = "outbound"
		}
		switch {
		case ch.cause != "":
			answerState = "hangup"
		case ch.leg.Up():
			answerState = "answered"
		case ch.media:
			answerState = "early"
		}
		visit("Unique-ID", ch.uuid)
		visit("Call-Direction", direction)
		visit("Channel-Presence-ID", ch.variables["presence_id"])
		visit("Answer-State", answerState)
		visit("Hangup-Cause", ch.cause)
		visit("Caller-Unique-ID", ch.uuid)
		visit("Caller-Caller-ID-Name", ch.caller.Name)
		visit("Caller-Caller-ID-Number", ch.caller.Number)
		visit("Caller-Destination-Number", ch.destination)
		visit("Caller-Context", ch.context)
		visit("Caller-RDNIS", ch.redirectedFrom)
		visit("Caller-Channel-Progress-Time", strconv.FormatInt(ch.rangAt, 10))
		visit("Caller-Channel-Progress-Media-Time", strconv.FormatInt(ch.earlyMediaAt, 10))
	}
	for i := 0; i < len(e.headers); i += 2 {
		visit(e.headers[i], e.headers[i+1])
	}
}

// spell writes an event in the plain format.
func (c *core) spell(e event) string {
	var out strings.Builder
	out.Grow(3072)
	write := func(name, value string) {
		if value != "" {
			out.WriteString(name)
			out.WriteString(": ")
			percentEncode(&out, value)
			out.WriteByte('\n')
		}
	}
	e.eachHeader(write)
	write("Core-UUID", c.uuid)
	write("Event-Date-Timestamp", strconv.FormatInt(time.Now().UnixMicro(), 10))
	if e.hasVariables() {
		for name, value := range e.channel.variables {
			out.WriteString("variable_")
			write(name, value)
		}
	}
	if e.body != "" {
		write("Content-Length", strconv.Itoa(len(e.body)))
	}
	out.WriteString("\n" + e.body)
	return out.String()
}
