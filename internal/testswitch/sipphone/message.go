package sipphone

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"holdfast/internal/telephony"
)

// A message is a SIP request or response. The switch is the only peer, so
// compact and folded headers never occur.
type message struct {
	method, uri string // of a request
	status      int    // of a response
	headers     []string
	body        string
}

func parseMessage(packet string) (m message, ok bool) {
	head, body, _ := strings.Cut(packet, "\r\n\r\n")
	lines := strings.Split(head, "\r\n")
	first := strings.Fields(lines[0])
	if len(first) < 3 {
		return m, false
	}
	m = message{headers: lines[1:], body: body}
	if first[0] != "SIP/2.0" {
		m.method, m.uri = first[0], first[1]
		return m, true
	}
	status, err := strconv.Atoi(first[1])
	m.status = status
	return m, err == nil
}

func (m message) bytes() []byte {
	first := m.method + " " + m.uri + " SIP/2.0"
	if m.method == "" {
		first = fmt.Sprintf("SIP/2.0 %d Status", m.status)
	}
	return fmt.Appendf(nil, "%s\r\n%s\r\nContent-Length: %d\r\n\r\n%s", first, strings.Join(m.headers, "\r\n"), len(m.body), m.body)
}

func (m message) header(name string) string {
	for _, line := range m.headers {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// with returns the message carrying a body.
func (m message) with(contentType, body string) message {
	m.headers = append(m.headers, "Content-Type: "+contentType)
	m.body = body
	return m
}

// response answers the request m.
func (m message) response(status int) message {
	r := message{status: status}
	for _, name := range []string{"Via", "From", "To", "Call-ID", "CSeq"} {
		value := m.header(name)
		if name == "To" && !strings.Contains(value, ";tag=") {
			value += localTag
		}
		r.headers = append(r.headers, name+": "+value)
	}
	return r
}

// localTag can be constant because every leg has a Call-ID of its own.
const localTag = ";tag=phone"

// address returns the URI inside a From, To or Contact header.
func address(header string) string {
	uri, _, _ := strings.Cut(header[strings.LastIndex(header, "<")+1:], ">")
	return uri
}

func sipURI(user, host string) string {
	return "sip:" + strings.NewReplacer("@", "%40", ":", "%3A").Replace(url.PathEscape(user)) + "@" + host
}

func formatParty(p telephony.Party, host string) string {
	uri := "<" + sipURI(p.Number, host) + ">"
	if p.Name == "" {
		return uri
	}
	// A quoted string can carry anything but a line break.
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", " ", "\n", " ").Replace(p.Name) + `" ` + uri
}

func parseParty(header string) telephony.Party {
	name := strings.TrimSpace(header[:max(strings.LastIndex(header, "<"), 0)])
	if len(name) >= 2 && name[0] == '"' {
		name = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(name[1 : len(name)-1])
	}
	number, _, _ := strings.Cut(strings.TrimPrefix(address(header), "sip:"), "@")
	if decoded, err := url.PathUnescape(number); err == nil {
		number = decoded
	}
	return telephony.Party{Number: number, Name: name}
}
