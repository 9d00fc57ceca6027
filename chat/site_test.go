package chat_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/api/client"
	"holdfast/chat"
	"holdfast/routing"
)

const siteFile = `
site: {chat: {away: 1s}}
queues: [{name: sales, skills: {sales: 1}, ring_timeout: 5m}]
agents:
  - {id: a, endpoint: user/1, skills: {sales: 1}}
  - {id: b, endpoint: user/2, skills: {sales: 1}}
`

// A node is one process. No worker runs, so a chat is offered only when a test says so.
type node struct {
	*chat.Service
	t       *testing.T
	server  *apitest.Server
	cluster *acd.Service
	tenant  *acd.Tenant
}

func newNode(t *testing.T) node {
	t.Parallel()
	s := apitest.Start(t)
	must(s.Admin.Apply(t.Context(), []byte(siteFile), client.ApplyOptions{}))
	must(s.Admin.SetState(t.Context(), "a", routing.Ready, ""))
	return node{t: t, server: s}.on(s.Options)
}

func (n node) on(o api.Options) node {
	return node{o.Chats, n.t, n.server, o.Service, o.Service.Tenant(acd.DefaultTenant)}
}

func (n node) peer() node { return n.on(n.server.Peer(n.t)) }

// beside runs work until the test ends, or it is stopped.
func (n node) beside(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(n.t.Context())
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	stop = func() {
		cancel()
		working.Wait()
	}
	n.t.Cleanup(stop)
	return stop
}

func (n node) open() string {
	return must(n.Open(n.t.Context(), n.tenant, routing.Opening{To: routing.Destination{Queue: "sales"}})).Channel
}

func (n node) dispatch() {
	require.NoError(n.t, n.tenant.Update(n.t.Context(), func(c *routing.Change) error {
		*c = *c.Floor().Dispatch(n.tenant.Now(), 10, uuid.NewString)
		return nil
	}))
}

// answered returns a chat that the only ready agent has accepted.
func (n node) answered() string {
	id := n.open()
	n.dispatch()
	n.update(id, func(c *routing.Change, ct *routing.Contact) error { return c.AcceptChat(ct.Key, chat.AgentOf(ct)) })
	return id
}

func (n node) update(id string, change func(*routing.Change, *routing.Contact) error) {
	must(n.Update(n.t.Context(), n.tenant, id, change))
}

func (n node) read(id string) chat.View { return must(n.Read(n.t.Context(), n.tenant, id)) }

func (n node) say(id, text string) *routing.Message {
	return must(n.Say(n.t.Context(), n.tenant, id, fromCustomer(text)))
}

func fromCustomer(text string) routing.Message {
	return routing.Message{ID: text, From: routing.FromCustomer, Text: text}
}

func texts(messages []*routing.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

// news skips heartbeats.
func news(w *chat.Watcher) chat.News {
	for {
		if n := must(w.Next()); n.Whole || len(n.Chats)+len(n.Gone) > 0 {
			return n
		}
	}
}

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	require.Eventually(t, met, time.Minute, 10*time.Millisecond, what)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
