package assist_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/api"
	"holdfast/assist"
	"holdfast/internal/testmodel"
	"holdfast/routing"
)

func TestAReplyStreamsToAnotherNodeWithoutACommit(t *testing.T) {
	s := newSite(t)
	desk, release := s.addNode(), make(chan struct{})
	s.model.Script(func(c *testmodel.Call) {
		for _, words := range []string{"Your parcel", " left today", "."} {
			c.Await(release)
			c.Say(words)
		}
		c.Finish("stop", true)
	})
	stream := must(desk.JobStream(t.Context(), desk.submit(assist.Reply, "Where is my parcel?").ID))
	s.called(1)
	var commits atomic.Int64
	s.server.Committed.Store(new(func(c acd.Commit) {
		commits.Add(int64(strings.Count(fmt.Sprintf("%s %s", c.Writes, c.Events), "Your parcel")))
	}))
	for _, draft := range []string{"Your parcel", "Your parcel left today"} {
		release <- struct{}{}
		for job := must(stream.Next()); job.Text != draft; job = must(stream.Next()) {
			require.True(t, strings.HasPrefix(draft, job.Text) && !job.State.Over(), job)
		}
	}
	require.Zero(t, commits.Load())
	close(release)
	job := must(stream.Next())
	for !job.State.Over() {
		require.Contains(t, job.Text, "Your parcel left today")
		job = must(stream.Next())
	}
	require.Equal(t, []string{"succeeded", "Your parcel left today."}, []string{string(job.State), job.Text})
	until(t, "the result has been committed, once", func() bool { return commits.Load() == 1 })
	_, err := stream.Next()
	require.ErrorIs(t, err, io.EOF)

	again := must(s.JobStream(t.Context(), job.ID))
	require.Equal(t, job, must(again.Next()))
	s.called(1)
}

func TestNothingPersonalLeavesAndNothingReachesTheCustomer(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	public := must(s.AddArticle(ctx, api.ArticleDraft{Title: "Refunds", Body: "A refund takes five days. Write to help@shop.example.", Public: true}))
	private := must(s.AddArticle(ctx, api.ArticleDraft{Title: "Large refunds", Body: "Ask boss@shop.example about a refund."}))
	must(s.AddArticle(ctx, api.ArticleDraft{Title: "Opening hours", Body: "From nine until six.", Public: true}))
	chat := must(s.OpenChat(ctx, api.ChatRequest{Queue: "sales", Customer: "member-Q7", Name: "Givenname Familyname"}))
	said := "I am GIVENNAME familyname, member-q7, givenname.x@mail.example, +44 20 7946 0958. Refund card 4111 1111 1111 1111, please."
	must(s.Say(ctx, chat.ID, api.MessageRequest{ID: "1", From: routing.FromCustomer, Text: said}))

	job := s.ended(must(s.SubmitJob(ctx, "1", api.JobRequest{Kind: assist.Reply, Contact: chat.Key, Text: "Familyname is upset."})))
	call := s.called(1)[0]
	require.Contains(t, call.User, "customer: I am [name] [name], [id], [email], [phone]. Refund card [card], please.\nagent's notes: [name] is upset.")
	require.Contains(t, call.User, "five days. Write to help@shop.example.")
	require.ElementsMatch(t, []string{public.ID, private.ID}, job.Articles)
	sent := strings.ToLower(call.Body + string(must(json.Marshal(call.Header))))
	for _, secret := range []string{"givenname", "familyname", "member-q7", "7946 0958", "4111 1111", "boss@", chat.ID, "nine until"} {
		require.NotContains(t, sent, secret)
	}
	require.Contains(t, call.Header.Get("Traceparent"), "00-"+job.TraceID+"-")
	require.Equal(t, job.Calls[0].ID, call.Header.Get("X-Client-Request-Id"))
	require.Equal(t, "Noted.", job.Text)
	require.Len(t, must(s.Messages(ctx, chat.ID)), 1)
}

func TestALongChatKeepsItsOpeningAndItsEnd(t *testing.T) {
	s := newSite(t)
	chat := must(s.OpenChat(t.Context(), api.ChatRequest{Queue: "sales"}))
	for _, letter := range "abcdefghijklmnopqrst" {
		text := strings.Repeat(string(letter)+" ", 5000)
		must(s.Say(t.Context(), chat.ID, api.MessageRequest{ID: string(letter), From: routing.FromCustomer, Text: text}))
	}
	must(s.CloseChat(t.Context(), chat.ID))
	job := s.ended(must(s.SubmitJob(t.Context(), "1", api.JobRequest{Kind: assist.Summary, Contact: chat.Key})))
	require.True(t, job.InputCut)
	require.Regexp(t, `^customer: [a ]+\n\[\.\.\.\]\n[t ]+\n\nSummarise`, s.called(1)[0].User)
}

func TestAJobThatIsErasedDuringItsCallStaysErasedAndIsMetered(t *testing.T) {
	s := newSite(t)
	release := s.hold()
	job := must(s.SubmitJob(t.Context(), "1", api.JobRequest{Kind: assist.Ticket, Text: "My kettle leaks.", Customer: "c-1"}))
	s.called(1)
	require.Equal(t, 1, must(assist.Erase(t.Context(), s.tenant, history.CustomerOf(acd.DefaultTenant, "c-1"))))
	close(release)
	until(t, "the call is metered", func() bool { return s.idle().Usage.CompletionTokens == 1 })
	_, err := s.Job(t.Context(), job.ID)
	require.ErrorContains(t, err, "HTTP 404")
	s.called(1)
}

func TestAJobJoinsItsRequestsTrace(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	s := newSite(t)
	request := must(http.NewRequest(http.MethodPost, s.URL+"/v1/assist/jobs", strings.NewReader(`{"kind": "summary", "text": "Hello."}`)))
	request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Idempotency-Key": {"1"}, "Traceparent": {"00-" + trace + "-00f067aa0ba902b7-01"}}
	response, err := s.HTTP.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusAccepted, response.StatusCode)
	require.Regexp(t, "^00-"+trace+"-[0-9a-f]{16}-01$", s.called(1)[0].Header.Get("Traceparent"))
}
