package scenario

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/assist"
	"holdfast/internal/testcluster"
	"holdfast/internal/testmodel"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

func modelFlags(url string, concurrency int) []string {
	return []string{"--model-url", url, "--model-name", "small", "--model-concurrency", fmt.Sprint(concurrency)}
}

func hang(c *testmodel.Call) { <-c.Gone }

// floodWithJobs submits them all at once, to each node in turn.
func floodWithJobs(t *testing.T, count int, nodes ...*testcluster.Holdfast) {
	var sending sync.WaitGroup
	for i := range count {
		sending.Go(func() {
			patient := *nodes[i%len(nodes)].API
			patient.HTTP = nil
			var err error
			for range 10 {
				_, err = patient.SubmitJob(t.Context(), fmt.Sprint(i), api.JobRequest{Kind: assist.Summary, Text: strings.Repeat("Where is my parcel? ", 100)})
				if refusal, is := errors.AsType[*client.Error](err); !is || refusal.Status != http.StatusServiceUnavailable { // A starved store can time out.
					break
				}
			}
			assert.NoError(t, err)
		})
	}
	sending.Wait()
}

func awaitCalls(t *testing.T, model *testmodel.Server, count int) {
	t.Helper()
	testserver.Until(t, "the endpoint has been called", func() error {
		if got := len(model.Seen().Calls); got < count {
			return fmt.Errorf("it has had %d calls, not %d", got, count)
		}
		return nil
	})
}

func awaitJob(t *testing.T, h *testcluster.Holdfast, id string) (job assist.Job) {
	t.Helper()
	testserver.Until(t, "the job has ended", func() (err error) {
		if job, err = h.API.Job(t.Context(), id); err == nil && !job.State.Over() {
			err = fmt.Errorf("it is %+v", job)
		}
		return err
	})
	return job
}

func TestCallsAreRoutedWhileTheModelHangs(t *testing.T) {
	t.Parallel()
	c, model := newCentre(t, testswitch.Simulated(t)), testmodel.Start(t)
	model.Script(hang)
	c.startSwitch(testswitch.Options{}, c.hub.ESL)
	c.hub.With(modelFlags(model.URL, 32)...).With("--model-timeout", "1h").Start()
	floodWithJobs(t, 100, c.hub)
	awaitCalls(t, model, 32)
	a := c.staff("agent-1001")
	c.takes(a, c.dial("5000"))
	ledger, err := c.hub.API.Ledger(t.Context())
	require.NoError(t, err)
	require.Equal(t, 100, ledger.Waiting)
}

func TestAKilledJobResumesWithoutRepeatingAStep(t *testing.T) {
	t.Parallel()
	model := testmodel.Start(t)
	h := testcluster.New(t, "holdfast", modelFlags(model.URL, 1)...)
	h.Start()
	model.Script(func(c *testmodel.Call) {
		if c.N == 2 {
			hang(c)
		} else {
			c.Answer(fmt.Sprint("Answer ", c.N))
		}
	})
	request := api.JobRequest{Kind: assist.Ticket, Text: "My kettle leaks."}
	job, err := h.API.SubmitJob(t.Context(), "kettle", request)
	require.NoError(t, err)
	awaitCalls(t, model, 2)
	h.Kill()
	h.Start()

	job = awaitJob(t, h, job.ID)
	require.Equal(t, &assist.ProposedTicket{Description: "Answer 1", Subject: "Answer 3"}, job.Ticket)
	require.Len(t, job.Calls, 3)
	require.Equal(t, assist.Unknown, job.Calls[1].Outcome)
	again, err := h.API.SubmitJob(t.Context(), "kettle", request)
	require.NoError(t, err)
	require.Equal(t, job.Ticket, again.Ticket)

	ledger, err := h.API.Ledger(t.Context())
	require.NoError(t, err)
	seen, used := model.Seen(), ledger.Total.Usage
	require.Len(t, seen.Calls, 3)
	require.Equal(t, 1, ledger.Total.UnknownCalls)
	require.Equal(t, []int64{seen.PromptTokens, seen.CompletionTokens, job.Calls[1].Usage.EstimatedTokens}, []int64{used.PromptTokens, used.CompletionTokens, used.EstimatedTokens})
}
