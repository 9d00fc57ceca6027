package assist_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/api/client"
	"holdfast/assist"
	"holdfast/assist/endpoint"
	"holdfast/internal/testmodel"
	"holdfast/internal/testserver"
)

const siteFile = `
queues: [{name: sales, skills: {sales: 1}}]
departments: [{name: billing}, {name: returns}]
`

// A site is a store and an endpoint. Its first node serves REST and runs jobs.
type site struct {
	*node
	t       *testing.T
	server  *apitest.Server
	model   *testmodel.Server
	options assist.Options
}

// A node is one process.
type node struct {
	*client.Client
	t        *testing.T
	service  *assist.Service
	tenant   *acd.Tenant
	registry *prometheus.Registry
	// stop ends its running of jobs.
	stop func()
}

func newSite(t *testing.T, adjust ...func(*assist.Options)) *site {
	t.Parallel()
	s := &site{t: t, server: apitest.Start(t), model: testmodel.Start(t), options: assist.Defaults()}
	must(s.server.Admin.Apply(t.Context(), []byte(siteFile), client.ApplyOptions{}))
	s.options.Model, s.options.PromptPrice, s.options.CompletionPrice = must(endpoint.New(s.model.URL, "small", "")), 2, 10
	s.options.Timeout = time.Hour
	for _, change := range adjust {
		change(&s.options)
	}
	s.node = s.addNode()
	s.run()
	return s
}

// patient is a store whose leases end only when they are given up, however starved the test is.
type patient struct{ acd.Store }

func (p patient) Lease(ctx context.Context, tenant, name, holder string, ttl time.Duration) (bool, error) {
	return p.Store.Lease(context.WithoutCancel(ctx), tenant, name, holder, 1000*ttl)
}

func (s *site) addNode() *node { return s.addNodeOn(s.server.Options.Service.Store) }

func (s *site) addNodeOn(store acd.Store) *node {
	from := &apitest.Server{Options: s.server.Options}
	from.Options.Service = &acd.Service{Options: s.server.Options.Service.Options}
	from.Options.Service.Store = patient{store}
	o, n := from.Peer(s.t), &node{t: s.t, registry: prometheus.NewRegistry()}
	n.service = assist.New(s.options, o.Service, o.Chats.Library, n.registry)
	o.Assist, n.tenant = n.service, o.Service.Tenant(acd.DefaultTenant)
	listener := httptest.NewServer(api.Handler(o))
	s.t.Cleanup(listener.Close)
	n.Client = &client.Client{URL: listener.URL, Token: apitest.AdminSecret, HTTP: listener.Client()}
	return n
}

func (n *node) run() *node {
	ctx, cancel := context.WithCancel(n.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = n.service.Run(ctx) }) // It returns no error.
	n.stop = func() {
		cancel()
		running.Wait()
	}
	n.t.Cleanup(n.stop)
	return n
}

func (n *node) submit(kind assist.Kind, text string) assist.Job {
	return must(n.SubmitJob(n.t.Context(), rand.Text(), api.JobRequest{Kind: kind, Text: text}))
}

func (n *node) ended(job assist.Job) assist.Job {
	n.t.Helper()
	until(n.t, "the job has ended", func() bool {
		job = must(n.Job(n.t.Context(), job.ID))
		return job.State.Over()
	})
	return job
}

// idle returns the ledger's total once every job has ended.
func (n *node) idle() (total assist.Tally) {
	n.t.Helper()
	until(n.t, "no job is waiting", func() bool {
		l := must(n.Ledger(n.t.Context()))
		total = l.Total
		return l.Waiting == 0
	})
	return total
}

// metric sums the series of a counter that have a label with this value.
func (n *node) metric(name, label string) (sum float64) {
	for _, family := range must(n.registry.Gather()) {
		for _, m := range family.GetMetric() {
			for _, l := range m.GetLabel() {
				if family.GetName() == "holdfast_assist_"+name && l.GetValue() == label {
					sum += m.GetCounter().GetValue()
				}
			}
		}
	}
	return sum
}

func (s *site) called(times int) []*testmodel.Call {
	s.t.Helper()
	until(s.t, fmt.Sprint("the endpoint has had ", times, " calls"), func() bool { return len(s.model.Seen().Calls) >= times })
	calls := s.model.Seen().Calls
	require.Len(s.t, calls, times)
	return calls
}

// hold has each call wait for a value, or for the channel to close.
func (s *site) hold() chan struct{} {
	release := make(chan struct{})
	s.model.Script(func(c *testmodel.Call) {
		if c.Await(release) {
			c.Answer("Noted.")
		}
	})
	return release
}

func outcomes(job assist.Job) (all []string) {
	for _, c := range job.Calls {
		all = append(all, c.Step+" "+string(c.Outcome))
	}
	return all
}

func until(t *testing.T, what string, met func() bool) {
	t.Helper()
	testserver.Until(t, what, func() error {
		if !met() {
			return errors.New("not yet")
		}
		return nil
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
