package simswitch

import (
	"cmp"
	"fmt"
	"strings"
)

const notFound = "-ERR command not found"

// obey calls reply exactly once.
func (s *socket) obey(q request, reply func(string)) {
	verb, rest, _ := strings.Cut(q.line, " ")
	switch verb = strings.ToLower(verb); {
	case verb == "exit":
		s.core.later(s.close)
		reply(commandReply("+OK bye"))
	case !s.authorised:
		reply(commandReply(s.authorise(verb, rest)))
	case verb == "api":
		s.core.run(rest, func(result string) {
			result = cmp.Or(result, "-ERR no reply\n")
			reply(fmt.Sprintf("Content-Type: api/response\nContent-Length: %d\n\n%s", len(result), result))
		})
	case verb == "connect" && s.channel != nil:
		s.core.later(s.parkChannel)
		reply(s.core.spell(event{name: "CHANNEL_DATA", channel: s.channel, headers: []string{
			"Content-Type", "command/reply", "Reply-Text", okay, "Socket-Mode", "async", "Control", "full",
		}}))
	default:
		reply(commandReply(s.command(verb, rest, q)))
	}
}

func commandReply(text string) string {
	return "Content-Type: command/reply\nReply-Text: " + text + "\n\n"
}

func (s *socket) authorise(verb, password string) string {
	if verb != "auth" {
		return notFound
	}
	if s.authorised = password == s.core.Password; !s.authorised {
		s.core.later(s.close)
		return "-ERR invalid"
	}
	return "+OK accepted"
}

func (s *socket) command(verb, rest string, q request) string {
	switch verb {
	case "linger":
		return s.setLinger(rest)
	case "filter":
		return s.filter(rest)
	case "event":
		return s.subscribe(strings.Fields(rest))
	case "sendmsg":
		return s.sendMessage(rest, q)
	case "bgapi":
		s.jobs++
		job := s.core.startJob(q.headers["job-uuid"], rest, func() {
			s.core.later(func() {
				s.jobs--
				s.release()
			})
		})
		return "+OK Job-UUID: " + job + "\nJob-UUID: " + job
	}
	return notFound
}

func (s *socket) setLinger(seconds string) string {
	if s.channel == nil {
		return "-ERR not controlling a session"
	}
	if s.linger = leadingInt(seconds); s.linger > 0 {
		return fmt.Sprintf("+OK will linger %d seconds", s.linger)
	}
	s.linger = -1
	return "+OK will linger"
}

// filter takes "HEADER VALUE" or "delete HEADER [VALUE]". A socket that
// deletes its last filter gets the events of every call.
func (s *socket) filter(arguments string) string {
	arguments, deleting := strings.CutPrefix(arguments, "delete ")
	header, value, _ := strings.Cut(arguments, " ")
	f := filter{strings.ToLower(header), strings.ToLower(value)}
	if deleting {
		s.deleteFilters(f)
		return fmt.Sprintf("+OK filter deleted. [%s][%s]", header, value)
	}
	if value == "" {
		return "-ERR invalid syntax"
	}
	s.core.audience.remove(s, filter{})
	s.core.audience.add(s, f)
	return fmt.Sprintf("+OK filter added. [%s]=[%s]", header, value)
}

func (s *socket) deleteFilters(f filter) {
	if f.value != "" {
		s.core.audience.remove(s, f)
	} else {
		for old := range s.filters {
			if f.header == "all" || old.header == f.header {
				s.core.audience.remove(s, old)
			}
		}
	}
	if len(s.filters) == 0 {
		s.core.audience.add(s, filter{})
	}
}

func (s *socket) subscribe(words []string) string {
	if at(words, 0) != "plain" || len(words) < 2 {
		return "-ERR no keywords supplied"
	}
	if len(s.filters) == 0 {
		s.core.audience.add(s, filter{})
	}
	for _, name := range words[1:] {
		s.events[strings.ToUpper(name)] = true
	}
	return "+OK event listener enabled plain"
}

// sendMessage succeeds on the socket's own channel even after it has hung up.
func (s *socket) sendMessage(id string, q request) string {
	ch := s.core.channels[id]
	if s.channel != nil && (id == "" || id == s.channel.uuid) {
		ch = s.channel
	}
	if ch == nil {
		return "-ERR invalid session id [" + id + "]"
	}
	e := execution{id: q.headers["event-uuid"], locks: isTrue(q.headers["event-lock"])}
	switch q.headers["call-command"] {
	case "execute":
		e.name, e.data = q.headers["execute-app-name"], cmp.Or(q.headers["execute-app-arg"], q.body)
	case "hangup":
		e.name, e.data = "hangup", q.headers["hangup-cause"]
	default:
		return "+OK"
	}
	ch.queued = append(ch.queued, e)
	ch.wake()
	return "+OK"
}
