package esl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/percipia/eslgo"
)

// maxFrame bounds a message's headers, and its body. A real one is about 10 KB.
const maxFrame = 1 << 20

var errOversized = fmt.Errorf("a message is larger than %d bytes", maxFrame)

// readFrame reads one message: headers, an empty line, and a body if they give a length.
func readFrame(r *bufio.Reader) (*eslgo.RawResponse, error) {
	var head []byte
	for read := 0; !bytes.HasSuffix(head, []byte("\n\n")); {
		part, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if read += len(part); read > maxFrame {
			return nil, errOversized
		}
		head = bytes.TrimLeft(append(head, part...), "\n")
	}
	frame := &eslgo.RawResponse{Headers: parseHeaders(string(head))}
	if text := frame.Headers.Get("Content-Length"); text != "" {
		length, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return nil, errors.New("a message has a Content-Length that is not a length")
		}
		if length > maxFrame {
			return nil, errOversized
		}
		frame.Body = make([]byte, length)
		if _, err := io.ReadFull(r, frame.Body); err != nil {
			return nil, err
		}
	}
	return frame, nil
}

// parseEvent reads the body of a text/event-plain message.
func parseEvent(text []byte) *eslgo.Event {
	head, body, _ := bytes.Cut(text, []byte("\n\n"))
	return &eslgo.Event{Headers: parseHeaders(string(head)), Body: body}
}

// parseHeaders refuses nothing, unlike net/textproto: the switch makes header
// names from SIP headers and variables, and an odd one must not cost the call.
func parseHeaders(text string) textproto.MIMEHeader {
	headers := make(textproto.MIMEHeader, strings.Count(text, "\n"))
	for line := range strings.SplitSeq(text, "\n") {
		if name, value, found := strings.Cut(line, ": "); found {
			headers.Add(name, value)
		}
	}
	return headers
}
