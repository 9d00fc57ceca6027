package esl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// maxFrame bounds a message's headers, and its body. A real one is about 10 KB.
const maxFrame = 1 << 20

var errOversized = fmt.Errorf("a message is larger than %d bytes", maxFrame)

// A message is a frame from the switch, or the event in one. Its headers stay as
// text, since an event has up to hundreds and a call reads a handful.
type message struct{ head, body string }

// readFrame reads one message: headers, an empty line, and a body if they give a length.
func readFrame(r *bufio.Reader) (*message, error) {
	head := make([]byte, 0, 256)
	for read := 0; !bytes.HasSuffix(head, []byte("\n\n")); {
		part, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if read += len(part); read > maxFrame {
			return nil, errOversized
		}
		if len(head) > 0 || string(part) != "\n" {
			head = append(head, part...)
		}
	}
	frame := &message{head: string(head)}
	text := frame.header("Content-Length")
	if text == "" {
		return frame, nil
	}
	length, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return nil, errors.New("a message has a Content-Length that is not a length")
	}
	if length > maxFrame {
		return nil, errOversized
	}
	frame.body, err = readText(r, int(length))
	return frame, err
}

// readText is io.ReadFull for a string, which spares a copy of every event.
func readText(r *bufio.Reader, length int) (string, error) {
	var text strings.Builder
	for text.Grow(length); text.Len() < length; {
		part, err := r.Peek(min(length-text.Len(), r.Size()))
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return "", err
		}
		text.Write(part)
		_, _ = r.Discard(len(part)) // Peek has buffered them.
	}
	return text.String(), nil
}

// parseEvent reads the body of a text/event-plain message.
func parseEvent(text string) *message {
	head, body, _ := strings.Cut(text, "\n\n")
	return &message{head, body}
}

// header returns the first value of that name in any letter case, or "". It passes over
// odd lines: the switch makes names from SIP headers and variables, and one must not cost the call.
func (m *message) header(name string) string {
	for line := range strings.SplitSeq(m.head, "\n") {
		if n := len(name); len(line) >= n+2 && line[n:n+2] == ": " && strings.EqualFold(line[:n], name) {
			value, _ := url.PathUnescape(line[n+2:]) // A broken escape leaves nothing.
			return value
		}
	}
	return ""
}

// detail is header for a value that is kept, and must not keep the whole message in memory.
func (m *message) detail(name string) string { return strings.Clone(m.header(name)) }

func (m *message) variable(name string) string { return m.detail("variable_" + name) }
func (m *message) name() string                { return m.header("Event-Name") }
