package assist_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/assist"
	"holdfast/internal/testmodel"
)

func capAt(n int) func(*assist.Options) { return func(o *assist.Options) { o.Concurrency = n } }

// flood sends every key at once, with one token, to each node in turn. It returns the job that each request got.
func flood(t *testing.T, nodes []*node, keys []int) []string {
	ids := make([]string, len(keys))
	var sending sync.WaitGroup
	for i, key := range keys {
		sending.Go(func() {
			job, err := nodes[i%len(nodes)].SubmitJob(t.Context(), fmt.Sprint(key), api.JobRequest{Kind: assist.Summary, Text: strings.Repeat("word ", 1+key%40)})
			ids[i] = job.ID
			assert.NoError(t, err)
		})
	}
	sending.Wait()
	return ids
}

func TestTheEndpointSeesExactlyTheCapFromThreeNodes(t *testing.T) {
	s := newSite(t, capAt(32))
	nodes, release, keys := []*node{s.node, s.addNode().run(), s.addNode().run()}, s.hold(), make([]int, 400)
	for i := range keys {
		keys[i] = i
	}
	flood(t, nodes, keys)
	s.called(32)
	close(release)
	require.Equal(t, 400, s.idle().Succeeded)
	s.called(400)
	require.Equal(t, 32, s.model.Seen().Peak)
}

func TestRepeatsCostNothingAndTheLedgerEqualsTheEndpoint(t *testing.T) {
	s := newSite(t)
	nodes, random := []*node{s.node, s.addNode().run(), s.addNode().run()}, rand.New(rand.NewPCG(1, 2))
	keys, distinct := []int{0}, 1
	for len(keys) < 1000 {
		if random.Float64() < 0.3 { // Half of the repeats race their first request.
			keys = append(keys, []int{distinct - 1, random.IntN(distinct)}[random.IntN(2)])
		} else {
			keys, distinct = append(keys, distinct), distinct+1
		}
	}
	var commits atomic.Int64
	s.server.Committed.Store(new(func(acd.Commit) { commits.Add(1) }))
	ids := flood(t, nodes, keys)
	total, seen := s.idle(), s.model.Seen()
	t.Logf("%d executed and %d suppressed, in %d commits; %+v", total.Executed, total.Suppressed, commits.Load(), total.Usage)

	require.Equal(t, []int{distinct, distinct, distinct, 1000 - distinct}, []int{len(seen.Calls), total.Executed, total.Succeeded, total.Suppressed})
	cost := float64(2*seen.PromptTokens+10*seen.CompletionTokens) / 1e6
	require.Equal(t, assist.Spend{PromptTokens: seen.PromptTokens, CompletionTokens: seen.CompletionTokens, Cost: cost}, total.Usage)
	require.LessOrEqual(t, commits.Load(), int64(4*distinct+total.Suppressed))

	first, saved := map[int]assist.Job{}, int64(0)
	for i, key := range keys {
		if job, repeat := first[key]; repeat {
			require.Equal(t, job.ID, ids[i])
			saved += job.Usage.Tokens()
		} else {
			first[key] = must(s.Job(t.Context(), ids[i]))
		}
	}
	require.Equal(t, saved, total.Saved.Tokens())
	until(t, "the metrics agree", func() bool {
		var requests, prompts float64
		for _, n := range nodes {
			requests += n.metric("jobs_total", "executed") + n.metric("jobs_total", "suppressed")
			prompts += n.metric("tokens_total", "prompt")
		}
		return requests == 1000 && prompts == float64(seen.PromptTokens)
	})
}

func TestTheCapSpansTenantsAndAFloodKeepsNobodyElseWaiting(t *testing.T) {
	s := newSite(t, capAt(2))
	acme := *s.node
	acme.Client = &client.Client{URL: s.URL, Token: s.Token, Tenant: "acme", HTTP: s.HTTP}
	must(acme.Apply(t.Context(), []byte(siteFile), client.ApplyOptions{}))
	release := s.hold()
	for range 5 {
		s.submit(assist.Summary, "backlog")
	}
	s.called(2)
	s.submit(assist.Reply, "urgent")
	acme.submit(assist.Summary, "neighbour")
	release <- struct{}{}
	require.Contains(t, s.called(3)[2].User, "neighbour")
	close(release)
	require.Equal(t, []int{6, 1}, []int{s.idle().Succeeded, acme.idle().Succeeded})
	require.Equal(t, 2, s.model.Seen().Peak)
}

func TestAReplyGoesBeforeWaitingSummaries(t *testing.T) {
	s := newSite(t, capAt(1))
	release := s.hold()
	s.submit(assist.Summary, "first")
	s.called(1)
	s.submit(assist.Summary, "second")
	s.submit(assist.Reply, "urgent")
	close(release)
	require.Contains(t, s.called(3)[1].User, "urgent")
}

func TestAJobThatWaitsPastItsDeadlineFailsWithoutACall(t *testing.T) {
	s := newSite(t, capAt(1))
	s.hold()
	s.submit(assist.Summary, "first")
	s.called(1)
	late := s.submit(assist.Reply, "late")
	s.server.Skew.Store(int64(11 * time.Minute))
	late = s.ended(late)
	require.Equal(t, assist.Failed, late.State)
	require.Contains(t, late.Error, "deadline")
	s.called(1)
}

func TestTheBudgetIsNeverPassedAndComesBackTomorrow(t *testing.T) {
	const eachCall = 500 // Of the 512 tokens allowed.
	for name, limit := range map[string]func(*assist.Options){
		"tokens": func(o *assist.Options) { o.DailyTokens = 2000 }, "money": func(o *assist.Options) { o.DailyBudget = 0.018 },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, limit)
			s.server.Skew.Store(int64(time.Until(time.Now().Truncate(24 * time.Hour).Add(36 * time.Hour)))) // Noon, so that no midnight falls in the test.
			until(t, "the clock has moved", func() bool { return time.Until(s.tenant.Now()) > time.Hour })
			release := make(chan struct{})
			s.model.Script(func(c *testmodel.Call) {
				c.Await(release)
				c.Answer(strings.TrimSpace(strings.Repeat("word ", eachCall)))
			})
			var last assist.Job
			for range 8 {
				last = s.submit(assist.Summary, "Hello.")
			}
			close(release)
			total := s.idle()
			require.Equal(t, []int{3, 5}, []int{total.Succeeded, total.Failed})
			require.True(t, total.Usage.Tokens() <= 2000 && total.Usage.Cost <= 0.018, total.Usage)
			require.Equal(t, assist.ErrBudget.Error(), s.ended(last).Error)
			_, err := s.SubmitJob(t.Context(), "more", api.JobRequest{Kind: assist.Summary, Text: "Hello."})
			require.ErrorContains(t, err, "HTTP 429")
			s.called(3)

			s.server.Skew.Add(int64(13 * time.Hour))
			until(t, "it is tomorrow", func() bool { return must(s.Ledger(t.Context())).Today == assist.Tally{} })
			require.Equal(t, assist.Succeeded, s.ended(s.submit(assist.Summary, "Hello.")).State)
			require.Len(t, must(s.Ledger(t.Context())).Lines, 2)
		})
	}
}

func TestAFullQueueRefusesAJobUntilThereIsRoom(t *testing.T) {
	s := newSite(t)
	s.stop()
	require.NoError(t, s.tenant.Transact(t.Context(), func(tx *acd.Tx) (err error) {
		for i := 0; i < 5000 && err == nil; i++ { // Rows whose jobs have gone, as a failover might leave.
			err = acd.Table[struct{}]{Name: "waiting job"}.Put(tx, fmt.Sprint("9/", i), struct{}{})
		}
		return err
	}))
	request := api.JobRequest{Kind: assist.Summary, Text: "Hello."}
	_, err := s.SubmitJob(t.Context(), "key", request)
	require.ErrorContains(t, err, "at most 5000 waiting jobs; try again in 10 s (HTTP 429)")
	s.run()
	until(t, "there is room", func() bool { return must(s.Ledger(t.Context())).Waiting < 5000 })
	require.Equal(t, assist.Succeeded, s.ended(must(s.SubmitJob(t.Context(), "key", request))).State)
}
