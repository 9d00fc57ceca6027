//go:build real

package scenario

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/assist"
	"holdfast/internal/testcluster"
	"holdfast/internal/testmodel"
	"holdfast/internal/testserver"
)

func TestThreeProcessesShareTheModelsCapAndADeadOnesPlaces(t *testing.T) {
	t.Parallel()
	redis, model, release := testserver.StartRedis(t), testmodel.Start(t), make(chan struct{})
	model.Script(func(c *testmodel.Call) {
		if c.Await(release) {
			c.Answer("Noted.")
		}
	})
	var nodes []*testcluster.Holdfast
	for i := range 3 {
		nodes = append(nodes, testcluster.New(t, fmt.Sprint("api", i), "--roles", "api", "--redis", redis.URL).With(modelFlags(model.URL, 32)...))
		nodes[i].Start()
	}
	floodWithJobs(t, 400, nodes...)
	awaitCalls(t, model, 32)
	var caller int
	testserver.Until(t, "one process has every place", func() error {
		if caller = slices.IndexFunc(nodes, func(n *testcluster.Holdfast) bool { return n.Metric("holdfast_assist_calls_in_flight") == 32 }); caller < 0 {
			return errors.New("none has")
		}
		return nil
	})
	before := len(model.Seen().Calls)
	nodes[caller].Kill()
	survivor, killed := nodes[(caller+1)%3], time.Now()
	awaitCalls(t, model, before+32)
	t.Log("all its places were in use again after", time.Since(killed))
	close(release)
	var total assist.Tally
	testserver.Until(t, "every job has ended", func() error {
		ledger, err := survivor.API.Ledger(t.Context())
		if total = ledger.Total; err == nil && ledger.Waiting > 0 {
			err = fmt.Errorf("%d are waiting", ledger.Waiting)
		}
		return err
	})
	seen := model.Seen()
	t.Logf("%d calls, of which %d are unknown", len(seen.Calls), total.UnknownCalls)
	require.Equal(t, []int{32, 400, 400}, []int{seen.Peak, total.Executed, total.Succeeded})
	require.GreaterOrEqual(t, total.UnknownCalls, max(32, len(seen.Calls)-400)) // A starved process can lose its lease too.
	require.Equal(t, []int64{seen.PromptTokens, seen.CompletionTokens}, []int64{total.Usage.PromptTokens, total.Usage.CompletionTokens})
}

// llamaCount reads one of the server's own counters.
func llamaCount(t *testing.T, url, name string) (int64, error) {
	response, err := http.Get(url + "/metrics")
	if err != nil {
		return 0, err
	}
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	_, rest, _ := strings.Cut(string(text), "\nllamacpp:"+name+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseInt(value, 10, 64)
}

func TestLlamaCppDoesEachKindOfJob(t *testing.T) {
	program, gguf := os.Getenv("LLAMA_SERVER"), os.Getenv("LLAMA_MODEL")
	if program == "" || gguf == "" {
		t.Skip("LLAMA_SERVER and LLAMA_MODEL do not name llama.cpp's server and a GGUF file")
	}
	port, ctx := strconv.Itoa(testserver.FreePort(t)), t.Context()
	url := "http://127.0.0.1:" + port
	// With its cache on, the server would leave the tokens that it reuses out of its count.
	llama := testserver.NewProcess(t, "llama-server", program, "--model", gguf, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", "2048", "--parallel", "2", "--threads", "1", "--temp", "0", "--metrics", "--no-cache-prompt")
	llama.Start()
	llama.Await("the model is loaded", func() error {
		_, err := llamaCount(t, url, "prompt_tokens_total")
		return err
	})
	h := testcluster.New(t, "holdfast", modelFlags(url+"/v1", 2)...).With("--model-context", "1024", "--model-max-output", "64")
	h.WithConfig("queues: [{name: sales, skills: {sales: 1}}]\ndepartments: [{name: billing}, {name: returns}]\n")
	h.Start()
	_, err := h.API.AddArticle(ctx, api.ArticleDraft{Title: "Refunds", Body: "A refund takes five working days to reach your card.", Public: true})
	require.NoError(t, err)
	submit := func(kind assist.Kind, text string) string {
		job, err := h.API.SubmitJob(ctx, rand.Text(), api.JobRequest{Kind: kind, Text: text})
		require.NoError(t, err)
		return job.ID
	}
	succeeds := func(id string) assist.Job {
		job := awaitJob(t, h, id)
		t.Logf("%s in %s, %+v: %q %+v", job.Kind, job.EndedAt.Sub(job.StartedAt), job.Usage, job.Text, job.Ticket)
		require.Equal(t, assist.Succeeded, job.State, job.Error)
		require.Zero(t, job.Usage.EstimatedTokens)
		for _, call := range job.Calls {
			require.LessOrEqual(t, call.Usage.CompletionTokens, int64(64))
		}
		return job
	}

	stream, err := h.API.JobStream(ctx, submit(assist.Reply, "customer: How long does a refund take?"))
	require.NoError(t, err)
	var job assist.Job
	drafts := 0
	for !job.State.Over() {
		job, err = stream.Next()
		require.NoError(t, err)
		if job.State == assist.Running && job.Text != "" {
			drafts++
		}
	}
	t.Logf("the reply came in %d drafts", drafts)
	require.Len(t, succeeds(job.ID).Articles, 1)

	const chat = "customer: My kettle leaks from its base.\nagent: I am sorry. Please send it back, and we will replace it.\n"
	succeeds(submit(assist.Summary, chat))
	long := succeeds(submit(assist.Summary, strings.Repeat(chat, 200)))
	require.True(t, long.InputCut)
	require.Len(t, long.Calls, 1, "the input did not fit at the first try")
	require.Len(t, succeeds(submit(assist.Ticket, chat)).Calls, 3)

	// A site that overstates the context gets the server's refusal, and then an answer.
	h.Kill()
	h.With("--model-context", "2048").Start()
	halved := succeeds(submit(assist.Summary, strings.Repeat("a1 ", 550)))
	require.Equal(t, assist.Refused, halved.Calls[0].Outcome)

	ledger, err := h.API.Ledger(ctx)
	require.NoError(t, err)
	for name, ours := range map[string]int64{"prompt_tokens_total": ledger.Total.Usage.PromptTokens, "tokens_predicted_total": ledger.Total.Usage.CompletionTokens} {
		theirs, err := llamaCount(t, url, name)
		require.NoError(t, err)
		t.Logf("%s: %d in the ledger, and %d by the server", name, ours, theirs)
		require.Equal(t, theirs, ours, name)
	}
}
