package endpoint

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"

	"holdfast/assist"
	"holdfast/callout"
)

// failure explains a call that gave no whole answer. It quotes nothing, since an endpoint's messages can hold its address or a part of the key.
func (x *exchange) failure(err error) assist.Answer {
	switch {
	case x.status >= http.StatusMultipleChoices:
		return x.refusal(err)
	case !x.sent.Load():
		return assist.Answer{Outcome: assist.Refused, Problem: "the endpoint could not be reached", Remedy: assist.Retry}
	case errors.Is(err, callout.ErrLate): // It may still be at work, and another call would add to its load.
		return assist.Answer{Outcome: assist.Unknown, Problem: "the endpoint did not answer in time"}
	case x.status != 0 && !strings.HasPrefix(x.header.Get("Content-Type"), "text/event-stream"):
		return assist.Answer{Outcome: assist.Unknown, Problem: "the endpoint's answer is not a stream of events; check --model-url"}
	case errors.Is(err, callout.ErrTooLarge):
		return assist.Answer{Outcome: assist.Unknown, Problem: "the endpoint's answer is too large"}
	}
	return assist.Answer{Outcome: assist.Unknown, Problem: "the stream broke off before its end", Remedy: assist.Retry}
}

func (x *exchange) refusal(err error) assist.Answer {
	a := assist.Answer{Outcome: assist.Refused, Problem: fmt.Sprintf("the endpoint answered %d %s", x.status, http.StatusText(x.status)), RetryAfter: retryAfter(x.header)}
	is := func(name string) bool {
		said, found := errors.AsType[*openai.Error](err)
		return found && (said.Code == name || said.Type == name)
	}
	switch {
	case is("insufficient_quota"): // It comes as a 429, but waiting does not help.
		a.Problem = "the endpoint's account has no quota left"
	case is("context_length_exceeded") || is("exceed_context_size_error") || x.status == http.StatusRequestEntityTooLarge:
		a.Problem, a.Remedy = "the input overran the model's context; lower --model-context", assist.Shorten
	case x.status == http.StatusTooManyRequests || x.status == http.StatusServiceUnavailable && a.RetryAfter > 0:
		a.Remedy = assist.Wait
	case x.status == http.StatusGatewayTimeout: // A proxy has given up on a model that may have gone on.
		a.Outcome, a.Remedy = assist.Unknown, assist.Retry
	case x.status == http.StatusRequestTimeout || x.status == http.StatusConflict || x.status >= http.StatusInternalServerError:
		a.Remedy = assist.Retry
	case x.status == http.StatusUnauthorized || x.status == http.StatusForbidden:
		a.Problem += "; check --model-key"
	case x.status != http.StatusBadRequest:
		a.Problem += "; check --model-url and --model-name"
	}
	return a
}

// retryAfter reads OpenAI's header in milliseconds, or the standard one in seconds or as a date.
func retryAfter(h http.Header) time.Duration {
	const longest = 1e9 // A Duration holds this many of either unit.
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms, longest) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}
