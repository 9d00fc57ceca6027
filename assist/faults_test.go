package assist_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/assist"
	"holdfast/assist/endpoint"
	"holdfast/internal/testmodel"
	"holdfast/internal/testserver"
)

func refuse(status int, body string, headers ...string) func(*testmodel.Call) {
	return func(c *testmodel.Call) { c.Refuse(status, body, headers...) }
}

func TestEachFaultOfTheEndpointHasItsOutcome(t *testing.T) {
	const answered, refused, unknown = "summary answered", "summary refused", "summary unknown"
	soon := []string{"Retry-After-Ms", "1"}
	for name, test := range map[string]struct {
		// fault is done to so many calls.
		fault     func(*testmodel.Call)
		times     int
		outcomes  []string
		fails     string
		estimated bool
	}{
		"rate limits":         {refuse(429, `{"error": {"code": "rate_limit_exceeded"}}`, soon...), 5, []string{answered}, "", false},
		"no quota":            {refuse(429, `{"error": {"code": "insufficient_quota"}}`), 1, []string{refused}, "no quota", false},
		"a long wait":         {refuse(429, "", "Retry-After", "86400"), 1, []string{refused}, "429", false},
		"one error":           {refuse(502, "<html>"), 1, []string{refused, answered}, "", false},
		"lasting errors":      {refuse(500, "{}", soon...), 3, []string{refused, refused, refused}, "500", false},
		"a wrong key":         {refuse(401, `{"error": {"message": "Incorrect API key: sk-abc"}}`), 1, []string{refused}, "--model-key", false},
		"a redirect":          {refuse(307, "", "Location", "/elsewhere"), 1, []string{refused}, "--model-url", false},
		"no stream":           {refuse(200, "<html>"), 1, []string{unknown}, "not a stream", true},
		"a stream that stops": {func(c *testmodel.Call) { c.Say("Half of") }, 1, []string{unknown, answered}, "", true},
		"a cut connection": {func(c *testmodel.Call) {
			c.Say("Half of")
			panic(http.ErrAbortHandler)
		}, 1, []string{unknown, answered}, "", true},
		"an error in the stream": {func(c *testmodel.Call) { c.Send(`{"error": {"message": "overloaded"}}`) }, 1, []string{unknown, answered}, "", true},
		"missing usage": {func(c *testmodel.Call) {
			c.Say("Noted.")
			c.Finish("stop", false)
		}, 1, []string{answered}, "", true},
		"a filter": {func(c *testmodel.Call) { c.Finish("content_filter", true) }, 1, []string{answered}, "filter", false},
		"no text":  {func(c *testmodel.Call) { c.Answer(" ") }, 1, []string{answered}, "no text", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.model.Script(func(c *testmodel.Call) {
				if c.N <= test.times {
					test.fault(c)
				} else {
					c.Answer("Noted.")
				}
			})
			job, seen := s.ended(s.submit(assist.Summary, "Hello.")), s.model.Seen()
			require.Equal(t, test.outcomes, outcomes(job))
			if test.fails == "" {
				require.Equal(t, []string{"succeeded", "Noted."}, []string{string(job.State), job.Text})
			} else {
				require.Equal(t, []string{"failed", ""}, []string{string(job.State), job.Text})
				require.Contains(t, job.Error, test.fails)
				require.NotContains(t, job.Error, "sk-")
				require.Len(t, seen.Calls, test.times)
			}
			total := s.idle()
			require.Equal(t, job.Usage, total.Usage)
			require.Equal(t, []int64{seen.PromptTokens, seen.CompletionTokens}, []int64{total.Usage.PromptTokens, total.Usage.CompletionTokens})
			require.Equal(t, test.estimated, total.Usage.EstimatedTokens > 0)
			require.Equal(t, strings.Count(strings.Join(test.outcomes, ""), unknown), total.UnknownCalls)
		})
	}
}

func TestRetryAfterRestsEveryJobEvenAcrossATakeover(t *testing.T) {
	for name, header := range map[string]func(time.Time) string{
		"seconds": func(time.Time) string { return "2" },
		"a date":  func(now time.Time) string { return now.Add(3 * time.Second).UTC().Format(http.TimeFormat) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, capAt(1))
			arrived := make(chan time.Time, 10) // The stop may cut a call off, which is then made again.
			s.model.Script(func(c *testmodel.Call) {
				now := time.Now()
				if arrived <- now; c.N == 1 {
					c.Refuse(429, "", "Retry-After", header(now))
				} else {
					c.Answer("Noted.")
				}
			})
			s.submit(assist.Summary, "first")
			s.submit(assist.Summary, "second")
			until(t, "the refusal is stored", func() bool { return s.metric("calls_total", "refused") == 1 })
			s.addNode().run()
			s.stop()
			require.Equal(t, 2, s.idle().Succeeded)
			first := <-arrived
			require.Greater(t, (<-arrived).Sub(first), 1500*time.Millisecond)
		})
	}
}

func TestAHungCallIsGivenUpAsUnknownAndFreesItsPlace(t *testing.T) {
	s := newSite(t, capAt(1), func(o *assist.Options) { o.Timeout = 2 * time.Second })
	s.model.Script(func(c *testmodel.Call) {
		if c.N == 2 {
			c.Say("Half of")
		}
		<-c.Gone
	})
	for _, job := range []assist.Job{s.submit(assist.Summary, "silent"), s.submit(assist.Summary, "stalled")} {
		job = s.ended(job)
		require.Equal(t, "the endpoint did not answer in time", job.Error)
		require.Contains(t, outcomes(job), "summary unknown")
	}
}

func TestAnEndpointThatIsDownCostsNothing(t *testing.T) {
	s := newSite(t, func(o *assist.Options) { o.Model = must(endpoint.New("http://"+testserver.FreeAddr(t), "small", "")) })
	job := s.ended(s.submit(assist.Summary, "Hello."))
	require.Equal(t, "the endpoint could not be reached", job.Error)
	require.Len(t, job.Calls, 3)
	require.Zero(t, job.Usage)
}

func TestAnInputThatOverrunsTheContextIsHalved(t *testing.T) {
	s := newSite(t)
	s.model.Script(func(c *testmodel.Call) {
		if len(c.User) > 3000 {
			c.Refuse(400, `{"error": {"code": 400, "type": "exceed_context_size_error"}}`)
		} else {
			c.Answer("Noted.")
		}
	})
	job := s.ended(s.submit(assist.Summary, "Opening "+strings.Repeat("word ", 1000)+"ending"))
	require.Equal(t, []string{"summary refused", "summary answered"}, outcomes(job))
	require.True(t, job.InputCut)
	require.Regexp(t, `(?s)^Opening .*\[\.\.\.\].*ending\n\nSummarise`, s.called(2)[1].User)
}

func TestAnEndlessAnswerIsCut(t *testing.T) {
	s := newSite(t)
	s.model.Script(func(c *testmodel.Call) {
		c.Say(strings.Repeat(strings.Repeat("字", 100)+" ", 50))
		<-c.Gone
	})
	job := s.ended(s.submit(assist.Summary, "Hello."))
	require.True(t, job.OutputCut && job.State == assist.Succeeded && job.Usage.EstimatedTokens > 0, job.Error)
	require.InDelta(t, 9999, len(job.Text), 1)
}

// ticketScript answers a ticket's steps, but hangs at one call.
func ticketScript(hangAt int) func(*testmodel.Call) {
	return func(c *testmodel.Call) {
		switch {
		case c.N == hangAt:
			<-c.Gone
		case strings.Contains(c.User, "Describe the"):
			c.Answer("The kettle leaks.")
		case strings.Contains(c.User, "a subject"):
			c.Answer("**Subject:** \"Leaking kettle\"\nI hope that helps.")
		default:
			c.Answer("Returns.")
		}
	}
}

func TestASuccessorResumesAJobWithoutRepeatingAStep(t *testing.T) {
	s := newSite(t)
	s.model.Script(ticketScript(2))
	job := s.submit(assist.Ticket, "My kettle leaks.")
	s.called(2)
	s.addNode().run()
	s.stop()
	job = s.ended(job)
	require.Equal(t, []string{"description answered", "subject unknown", "subject answered", "department answered"}, outcomes(job))
	require.Equal(t, &assist.ProposedTicket{Subject: "Leaking kettle", Description: "The kettle leaks.", Department: "returns"}, job.Ticket)
	s.called(4)
}

// usurped is a store that tells everyone that they have the lease, as it seems to a process that was frozen.
type usurped struct{ acd.Store }

func (usurped) Lease(context.Context, string, string, string, time.Duration) (bool, error) {
	return true, nil
}

func TestADeposedRunnersResultIsRefusedAndCounted(t *testing.T) {
	s := newSite(t)
	release := make(chan struct{})
	s.model.Script(func(c *testmodel.Call) {
		if c.N == 1 && c.Await(release) {
			c.Answer("Stale.")
		} else {
			c.Answer("Fresh.")
		}
	})
	job := s.submit(assist.Summary, "Hello.")
	s.called(1)
	s.addNodeOn(usurped{s.server.Options.Service.Store}).run()
	job = s.ended(job)
	require.Equal(t, []string{"summary unknown", "summary answered"}, outcomes(job))
	close(release)
	until(t, "the move is counted", func() bool { return s.metric("illegal_moves_total", "default") == 1 })
	require.Equal(t, job, must(s.Job(t.Context(), job.ID)))
	require.Equal(t, "Fresh.", job.Text)
}

// unsure is a store that loses its reply to the first commit that holds a text.
type unsure struct {
	acd.Store
	text string
	lost *atomic.Bool
}

func (u unsure) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	at, err := u.Store.Commit(ctx, tenant, c)
	for _, w := range c.Writes {
		if err == nil && strings.Contains(string(w.Value), u.text) && u.lost.CompareAndSwap(false, true) {
			return acd.Position{}, context.DeadlineExceeded
		}
	}
	return at, err
}

func TestACommitWhoseReplyIsLostCountsOnce(t *testing.T) {
	for _, state := range []string{"submitted", "succeeded"} {
		t.Run(state, func(t *testing.T) {
			s, lost := newSite(t), &atomic.Bool{}
			s.stop()
			n := s.addNodeOn(unsure{s.server.Options.Service.Store, `"state":"` + state, lost}).run()
			request := api.JobRequest{Kind: assist.Summary, Text: "Hello."}
			_, err := n.SubmitJob(t.Context(), "key", request)
			require.Equal(t, state == "submitted", err != nil, err)
			s.ended(must(s.SubmitJob(t.Context(), "key", request)))
			n.ended(n.submit(assist.Summary, "The runner has gone on."))
			total := s.idle()
			require.True(t, lost.Load())
			require.Equal(t, []int64{2, 2, s.model.Seen().PromptTokens}, []int64{int64(total.Executed), int64(total.Succeeded), total.Usage.PromptTokens})
		})
	}
}
