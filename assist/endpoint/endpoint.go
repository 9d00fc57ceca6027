// Package endpoint asks an OpenAI-compatible server for chat completions, and says how each call ended.
package endpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"holdfast/assist"
	"holdfast/callout"
)

const (
	// maxText is the bytes that are kept of an answer, whatever the endpoint makes of the limit on tokens. It fits a message or a ticket.
	maxText = 10_000
	// drainTime is how long the endpoint has to end a response, after the end of its stream.
	drainTime = time.Second
)

// An Endpoint is an assist.Model.
type Endpoint struct {
	completions openai.ChatCompletionService
	model       string
}

// New takes the URL to which /chat/completions is added. Its error never quotes that.
func New(address, model, key string) (*Endpoint, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, errors.New("it must be a URL such as http://127.0.0.1:8081/v1, with no password or query")
	}
	if base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"); base.Path == "" {
		base.Path = "/v1"
	}
	options := []option.RequestOption{option.WithBaseURL(base.String()), option.WithMaxRetries(0)}
	if key = strings.TrimSpace(key); key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	// Unlike openai.NewClient, this takes no key, URL or header from the environment.
	return &Endpoint{openai.NewChatCompletionService(options...), model}, nil
}

// An exchange is the library's HTTP client for one call.
type exchange struct {
	place *callout.Place
	// sent says that the endpoint may have the request.
	sent   atomic.Bool
	status int
	header http.Header
}

func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }}))
	request.Close = true // A call on a connection that the server had just dropped would have an unknown outcome.
	response, err := x.place.Open(request)
	if err == nil {
		x.status, x.header, response.Body = response.StatusCode, response.Header, drained{response.Body}
	}
	return response, err
}

// A drained body is read to its end, so that a call keeps its place for as long as the endpoint counts it.
type drained struct{ io.ReadCloser }

func (d drained) Close() error {
	defer time.AfterFunc(drainTime, func() { _ = d.ReadCloser.Close() }).Stop()
	_, _ = io.Copy(io.Discard, d.ReadCloser) // All that matters has been read.
	return d.ReadCloser.Close()
}

// Complete implements assist.Model.
func (e *Endpoint) Complete(ctx context.Context, place *callout.Place, p assist.Prompt, grew func(string)) assist.Answer {
	var span [8]byte
	_, _ = rand.Read(span[:]) // It cannot fail.
	x := &exchange{place: place}
	ctx, cancel := context.WithCancel(ctx)
	stream := e.completions.NewStreaming(ctx, openai.ChatCompletionNewParams{
		Model: e.model, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(p.System), openai.UserMessage(p.User)},
		MaxCompletionTokens: openai.Int(int64(p.MaxOutput)), StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}, option.WithHTTPClient(x), option.WithHeader("X-Client-Request-Id", p.CallID), option.WithHeader("traceparent", fmt.Sprintf("00-%s-%x-01", p.TraceID, span)))
	defer func() { _ = stream.Close() }() // All that matters has been read.
	defer cancel()

	a := assist.Answer{Outcome: assist.Answered}
	var text strings.Builder
	var finish string
	for text.Len() <= maxText && stream.Next() {
		chunk := stream.Current()
		if len(chunk.Choices) > 0 {
			if choice := chunk.Choices[0]; choice.FinishReason != "" {
				finish = choice.FinishReason
			}
			text.WriteString(chunk.Choices[0].Delta.Content)
			grew(text.String()[:min(text.Len(), maxText)])
		}
		// Some servers give a running count with every chunk. Only the last is the call's.
		if u := chunk.Usage; u.PromptTokens > 0 && u.CompletionTokens >= 0 && (finish != "" || len(chunk.Choices) == 0) {
			a.Counted, a.PromptTokens, a.CompletionTokens = true, u.PromptTokens, u.CompletionTokens
		}
	}
	a.Text, a.Cut = strings.TrimSpace(strings.ToValidUTF8(text.String()[:min(text.Len(), maxText)], "")), finish == "length" || text.Len() > maxText
	switch {
	case finish == "" && !a.Counted && !a.Cut: // The library does not tell a stream that ended from one that stopped.
		return x.failure(errors.Join(stream.Err(), context.Cause(ctx)))
	case finish == "content_filter":
		a.Problem = "the endpoint's content filter withheld the answer"
	case a.Text == "" && a.Cut:
		a.Problem = "the model used up --model-max-output before it gave any text"
	case a.Text == "":
		a.Problem = "the model gave no text"
	}
	return a
}
