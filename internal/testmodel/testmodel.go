// Package testmodel is an OpenAI-compatible endpoint for tests. It keeps its own count of calls and tokens.
package testmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A Server answers each call with "Noted.", until it is given a script.
type Server struct {
	// URL is for --model-url.
	URL string

	mu     sync.Mutex
	script func(*Call)
	seen   Seen
}

// Seen is what the endpoint itself has seen.
type Seen struct {
	Calls                          []*Call
	InFlight, Peak                 int
	PromptTokens, CompletionTokens int64
}

// A Call is one request, and the means to answer it. A script that returns without Finish or Refuse breaks the stream.
type Call struct {
	// N counts from 1.
	N                  int
	Header             http.Header
	Body, System, User string
	// Gone is closed once the caller has hung up, or the test has ended.
	Gone <-chan struct{}

	server *Server
	w      http.ResponseWriter
	words  int64
}

// Start returns a server that stops when the test ends.
func Start(t testing.TB) *Server {
	s := &Server{script: func(c *Call) { c.Answer("Noted.") }}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var raw json.RawMessage
		var body struct{ Messages []struct{ Content string } }
		if json.NewDecoder(r.Body).Decode(&raw) != nil { // Its caller has been stopped.
			return
		}
		if assert.Equal(t, "/v1/chat/completions", r.URL.Path) && assert.NoError(t, json.Unmarshal(raw, &body)) && assert.Len(t, body.Messages, 2) {
			s.serve(&Call{Header: r.Header, Body: string(raw), System: body.Messages[0].Content, User: body.Messages[1].Content, Gone: r.Context().Done(), server: s, w: w})
		}
	}))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.URL = listener.URL + "/v1"
	return s
}

func (s *Server) serve(c *Call) {
	var script func(*Call)
	s.locked(func() {
		s.seen.Calls, s.seen.InFlight = append(s.seen.Calls, c), s.seen.InFlight+1
		c.N, s.seen.Peak, script = len(s.seen.Calls), max(s.seen.Peak, s.seen.InFlight), s.script
	})
	defer s.locked(func() { s.seen.InFlight-- })
	script(c)
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Script says how later calls are answered.
func (s *Server) Script(script func(*Call)) { s.locked(func() { s.script = script }) }

// Seen returns the counts so far.
func (s *Server) Seen() (seen Seen) {
	s.locked(func() { seen, seen.Calls = s.seen, slices.Clone(s.seen.Calls) })
	return seen
}

// Await reports whether a channel was closed, or gave a value, before the caller hung up.
func (c *Call) Await(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	case <-c.Gone:
		return false
	}
}

// Send writes one event of the stream.
func (c *Call) Send(data string) {
	c.w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(c.w, "data: %s\n\n", data) // The caller may have hung up.
	_ = http.NewResponseController(c.w).Flush()
}

// Say streams a text, of which each word is a token.
func (c *Call) Say(text string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		quoted, _ := json.Marshal(word) // Any string can be.
		c.Send(fmt.Sprintf(`{"choices":[{"index":0,"delta":{"content":%s},"finish_reason":null}],"usage":null}`, quoted))
		c.words++
	}
}

// Finish ends the stream for a reason, such as stop, with or without its usage.
func (c *Call) Finish(reason string, usage bool) {
	c.Send(fmt.Sprintf(`{"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, reason))
	if prompt := int64(len(strings.Fields(c.System + " " + c.User))); usage {
		c.server.locked(func() {
			c.server.seen.PromptTokens += prompt
			c.server.seen.CompletionTokens += c.words
		})
		c.Send(fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`, prompt, c.words, prompt+c.words))
	}
	c.Send("[DONE]")
}

// Answer is a whole, ordinary answer.
func (c *Call) Answer(text string) {
	c.Say(text)
	c.Finish("stop", true)
}

// Refuse answers with an error. Headers are pairs of a name and a value.
func (c *Call) Refuse(status int, body string, headers ...string) {
	for pair := range slices.Chunk(headers, 2) {
		c.w.Header().Set(pair[0], pair[1])
	}
	c.w.WriteHeader(status)
	_, _ = c.w.Write([]byte(body)) // The caller may have hung up.
}
