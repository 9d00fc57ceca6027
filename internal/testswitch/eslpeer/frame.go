package eslpeer

import (
	"bufio"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// A Frame is one message from the switch. An event's envelope is removed, but
// for its Content-Type.
type Frame struct {
	Headers map[string]string // as they were on the wire
	Body    string
}

// Get returns a header, percent-decoded.
func (f Frame) Get(name string) string {
	if decoded, err := url.PathUnescape(f.Headers[name]); err == nil {
		return decoded
	}
	return f.Headers[name]
}

// Matches reports whether the frame has these headers, given as name, value, name, value.
func (f Frame) Matches(headers ...string) bool {
	for i := 0; i+1 < len(headers); i += 2 {
		if f.Get(headers[i]) != headers[i+1] {
			return false
		}
	}
	return true
}

// IsReply reports whether the frame answers a command.
func (f Frame) IsReply() bool {
	return f.Matches("Content-Type", "command/reply") || f.Matches("Content-Type", "api/response")
}

// ReadFrame reads the switch's next message.
func ReadFrame(r *bufio.Reader) (Frame, error) {
	const eventType = "text/event-plain"
	f := Frame{Headers: map[string]string{}}
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return f, err
		}
		if line == "\n" {
			break
		}
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		f.Headers[name] = value
	}
	length, _ := strconv.ParseInt(f.Headers["Content-Length"], 10, 64)
	var body strings.Builder
	if _, err := io.CopyN(&body, r, length); err != nil {
		return f, err
	}
	f.Body = body.String()
	if f.Headers["Content-Type"] != eventType {
		return f, nil
	}
	event, err := ReadFrame(bufio.NewReader(strings.NewReader(f.Body)))
	event.Headers["Content-Type"] = eventType
	return event, err
}
