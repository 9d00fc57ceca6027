package esl

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func frames(text string) *bufio.Reader { return bufio.NewReader(strings.NewReader(text)) }

func TestAnEventKeepsItsBodyAndSurvivesOddHeaderNames(t *testing.T) {
	event := "Event-Name: BACKGROUND_JOB\nvariable_sip_h_X (odd) 名: 1\nCaller-Caller-ID-Name: a%7Db%20%2B\nContent-Length: 15\n\n-ERR USER_BUSY\n"
	r := frames(fmt.Sprintf("Content-Length: %d\nContent-Type: text/event-plain\n\n%s\nReply-Text: +OK\n\n", len(event), event))

	frame, err := readFrame(r)
	require.NoError(t, err)
	parsed := parseEvent(frame.body)
	require.Equal(t, "BACKGROUND_JOB", parsed.name())
	require.Equal(t, "a}b +", parsed.header("Caller-Caller-ID-Name"))
	require.Equal(t, "-ERR USER_BUSY\n", parsed.body)

	frame, err = readFrame(r)
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(frame.header("Reply-Text"), "+OK"))
}

func TestBrokenFramesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"Content-Length: -1\n\n":                   "not a length",
		"Content-Length: many\n\n":                 "not a length",
		"Content-Length: 99999999999\n\n":          "larger than",
		"Content-Length: 5\n\nabc":                 io.ErrUnexpectedEOF.Error(),
		"Content-Type: command/reply\n":            io.EOF.Error(),
		"Long: " + strings.Repeat("x", 2*maxFrame): "larger than",
		strings.Repeat("A: b\n", maxFrame):         "larger than",
		strings.Repeat("\n", 2*maxFrame):           "larger than",
	} {
		_, err := readFrame(frames(text))
		require.ErrorContains(t, err, want, "%.40q", text)
	}
}

// However the bytes are split, the same frames come out, and none is larger than what went in.
func FuzzReadFrame(f *testing.F) {
	f.Add([]byte("Content-Type: command/reply\nReply-Text: +OK\n\n"))
	f.Add([]byte("Content-Length: 31\nContent-Type: text/event-plain\n\nEvent-Name: DTMF\nDTMF-Digit: 1\n\n"))
	f.Add([]byte("\n\nContent-Length: -1\n\n"))
	f.Add([]byte("Content-Type: api/response\nContent-Length: 4\n\ntrueContent-Length: 0\n\n: \n%zz\n\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		whole := bufio.NewReader(bytes.NewReader(input))
		dribbled := bufio.NewReaderSize(iotest.OneByteReader(bytes.NewReader(input)), 16)
		for left := len(input); ; {
			frame, err := readFrame(whole)
			again, againErr := readFrame(dribbled)
			require.Equal(t, err, againErr)
			require.Equal(t, frame, again)
			if err != nil {
				return
			}
			left -= len(frame.body) + len("x\n\n")
			require.GreaterOrEqual(t, left, 0)
			require.True(t, strings.HasSuffix(frame.body, parseEvent(frame.body).body))
		}
	})
}
