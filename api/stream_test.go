package api_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/routing"
)

// A screen keeps what a page would, from a stream's messages.
type screen struct {
	t        *testing.T
	stream   *client.Stream
	last     api.StreamMessage
	agents   map[string]api.LiveAgent
	contacts map[string]api.Contact
	queues   map[string]api.LiveQueue
	alerts   map[string]api.Alert
}

func (s site) as(token string) *client.Client { return &client.Client{URL: s.URL, Token: token} }

// watch opens a stream, and takes its snapshot.
func watch(t *testing.T, c *client.Client, agent string) *screen {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	stream, err := c.Stream(ctx, agent)
	t.Cleanup(cancel)
	require.NoError(t, err)
	sc := &screen{t: t, stream: stream}
	require.NotNil(t, sc.next().Site, "the first message is a snapshot")
	return sc
}

func merged[T any](into map[string]T, snapshot bool, items []T, removed []string, id func(T) string) map[string]T {
	if snapshot {
		into = map[string]T{}
	}
	for _, item := range items {
		into[id(item)] = item
	}
	for _, gone := range removed {
		delete(into, gone)
	}
	return into
}

func (sc *screen) next() api.StreamMessage {
	sc.t.Helper()
	m, err := sc.stream.Next()
	require.NoError(sc.t, err, "the screen shows %+v", sc)
	sc.agents = merged(sc.agents, m.Site != nil, m.Agents, m.Removed.Agents, func(a api.LiveAgent) string { return a.ID })
	sc.contacts = merged(sc.contacts, m.Site != nil, m.Contacts, m.Removed.Contacts, func(ct api.Contact) string { return ct.Key })
	sc.queues = merged(sc.queues, m.Site != nil, m.Queues, nil, func(q api.LiveQueue) string { return q.Name })
	sc.alerts = merged(sc.alerts, m.Site != nil, m.Alerts, m.Removed.Alerts, func(a api.Alert) string { return a.ID })
	sc.last = m
	return m
}

func (sc *screen) until(shown func() bool) {
	sc.t.Helper()
	for !shown() {
		sc.next()
	}
}

// ends waits for the server to end the stream.
func (sc *screen) ends() {
	sc.t.Helper()
	var err error
	for err == nil {
		_, err = sc.stream.Next()
	}
	require.NotErrorIs(sc.t, err, context.DeadlineExceeded)
}

// timeless returns what the screen shows, without what depends on when it was sent.
func (sc *screen) timeless() []any {
	contacts, queues := maps.Clone(sc.contacts), maps.Clone(sc.queues)
	for key, ct := range contacts {
		ct.WaitSeconds = 0
		contacts[key] = ct
	}
	for name, q := range queues {
		q.LongestWaitSeconds = 0
		queues[name] = q
	}
	return []any{sc.agents, contacts, queues}
}

func sorted[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// watching has the site raise alerts, and read today's figures.
func (s site) watching(read acd.DayReader) {
	var running sync.WaitGroup
	running.Go(func() { s.Options.Service.Watch(s.t.Context(), read) })
	s.t.Cleanup(running.Wait)
}

func TestAStreamSendsEverythingAndThenOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.observe(s.call("k", "sales", time.Minute))
	sc := watch(t, s.Admin, "")
	require.Equal(t, [][]string{{"a", "b"}, {"k"}, {"billing", "sales"}}, [][]string{sorted(sc.agents), sorted(sc.contacts), sorted(sc.queues)})
	require.Equal(t, []string{"sales"}, sc.agents["a"].Queues)
	require.Equal(t, sc.contacts["k"].JoinedAt, sc.queues["sales"].OldestJoinedAt)

	beat := sc.next()
	require.Equal(t, api.StreamMessage{Time: beat.Time}, beat, "a growing wait is no change")

	must(s.Admin.SetState(t.Context(), "b", routing.Paused, "lunch"))
	sc.until(func() bool { return sc.agents["b"].Reason == "lunch" })
	require.Equal(t, []int{1, 0, 1}, []int{len(sc.last.Agents), len(sc.last.Contacts), len(sc.last.Queues)})

	s.change(func(c *routing.Change) { require.NoError(t, errors.Join(c.Lose("k", false), c.RemoveAgent("a"))) })
	sc.until(func() bool { return len(sc.contacts) == 0 })
	require.Equal(t, api.Removed{Agents: []string{"a"}, Contacts: []string{"k"}}, sc.last.Removed)

	s.expect(204, admin, "DELETE /v1/config/queues/billing", "")
	sc.until(func() bool { return len(sc.queues) == 1 })
}

func TestUpdatesAddUpToWhatAReconnectionWouldShow(t *testing.T) {
	t.Parallel()
	s, random := newSite(t), rand.New(rand.NewPCG(1, 2))
	clients := []*client.Client{s.Admin, s.as(s.token(api.RoleSupervisor, "", "sales")), s.as(s.token(api.RoleAgent, "a"))}
	var screens []*screen
	for _, c := range clients {
		screens = append(screens, watch(t, c, ""))
	}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for round := range 8 {
		for i := range 5 {
			agent, call := pick("a", "b"), s.call(fmt.Sprint("k", round, i), pick("sales", "billing"), 0)
			s.change(func(c *routing.Change) {
				switch pick("call", "answer", "release", "skills", "state") {
				case "call":
					c.Observe(call)
				case "answer":
					require.NoError(t, c.ReleaseAgent(agent))
					c.Observe(answered(call, agent, 0))
				case "release":
					require.NoError(t, c.ReleaseAgent(agent))
				case "skills":
					c.PutAgent(routing.Profile{ID: agent, Endpoint: "user/1", Skills: routing.Skills{pick("sales", "billing"): 1}})
				default:
					require.NoError(t, c.SetState(agent, routing.State(pick("ready", "paused", "offline")), ""))
				}
			})
		}
		// Every viewpoint sees this, so all have the round once they show it.
		s.change(func(c *routing.Change) {
			c.PutAgent(routing.Profile{ID: "a", Endpoint: "user/1", Skills: routing.Skills{"sales": round + 2}})
		})
		for i, sc := range screens {
			sc.until(func() bool { return sc.agents["a"].Skills["sales"] == round+2 })
			require.Equal(t, watch(t, clients[i], "").timeless(), sc.timeless(), "viewer %d in round %d", i, round)
		}
	}
}

func TestAStreamShowsOnlyWhatItsHolderMaySee(t *testing.T) {
	t.Parallel()
	s := guarded(t)
	s.observe(s.call("other", "billing", 0))
	s.change(func(c *routing.Change) { require.NoError(t, c.Monitor("k", "c", routing.Listen, "listener")) })

	scoped := watch(t, s.as(s.token(api.RoleReadOnly, "", "billing")), "")
	require.Equal(t, [][]string{{"c"}, {"other"}, {"billing"}, {"billing"}},
		[][]string{sorted(scoped.agents), sorted(scoped.contacts), sorted(scoped.queues), scoped.last.Site.Queues})
	require.Empty(t, scoped.agents["c"].Contact, "a key holds the number of another queue's caller")

	desk := watch(t, s.as(s.token(api.RoleAgent, "a")), "")
	require.Equal(t, [][]string{{"a"}, {"k"}, nil}, [][]string{sorted(desk.agents), sorted(desk.contacts), sorted(desk.queues)})
	require.Equal(t, []string{"sale"}, desk.agents["a"].WrapUpCodes)
	require.NotZero(t, desk.contacts["k"].AnsweredAt)
	require.Len(t, desk.contacts["k"].Offers, 1, "the listener is hidden")

	overShoulder := watch(t, s.Admin, "a")
	require.Equal(t, [][]string{{"a"}, {"k"}}, [][]string{sorted(overShoulder.agents), sorted(overShoulder.contacts)})

	must(s.Admin.EditTeam(t.Context(), api.TeamEdit{IDs: []string{"c"}, RemoveSkills: []string{"billing"}}))
	scoped.until(func() bool { return len(scoped.agents) == 0 })
}

func TestAStreamSaysWhenItsNodeHasLostTheStore(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sc := watch(t, s.Admin, "")
	s.Outage.Store(true)
	sc.until(func() bool { return sc.last.Stale })
	require.Len(t, sc.agents, 2)
	s.Outage.Store(false)
	sc.until(func() bool { return !sc.last.Stale })
}

func TestAStreamEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	secret := decode[api.NewToken](t, s.expect(201, admin, "POST /v1/tokens", `{"name": "wall"}`)).Secret
	sc := watch(t, s.as(secret), "")
	s.expect(204, admin, "DELETE /v1/tokens/wall", "")
	sc.ends()
	s.expect(401, secret, "GET /v1/stream", "")
}

func TestAStreamOutlastsTheServersTimeouts(t *testing.T) {
	t.Parallel()
	for _, http2 := range []bool{false, true} {
		server := httptest.NewUnstartedServer(api.Handler(newSite(t).Options))
		server.EnableHTTP2, server.Config.ReadTimeout, server.Config.WriteTimeout = http2, time.Second, time.Second
		server.StartTLS()
		t.Cleanup(server.Close)
		sc := watch(t, &client.Client{URL: server.URL, Token: admin, HTTP: server.Client()}, "")
		began := sc.last.Time
		sc.until(func() bool { return sc.last.Time.Sub(began) > 1500*time.Millisecond })
	}
}

func TestADeskHasOnlySoManyStreams(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var streams []*client.Stream
	for range 20 {
		streams = append(streams, must(s.Admin.Stream(t.Context(), "a")))
	}
	s.expect(429, admin, "GET /v1/stream?agent=a", "")
	watch(t, s.Admin, "b")
	require.NoError(t, streams[0].Close())
	require.Eventually(t, func() bool {
		_, err := s.Admin.Stream(t.Context(), "a")
		return err == nil
	}, 10*time.Second, 10*time.Millisecond)
}

func TestWhoIsAbsentAndWhatIsWrongStandOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.apply(`
site: {alerts: {service_level: 80%}}
queues: [{name: sales, skills: {sales: 1}, alerts: {waiting: 2}}, {name: billing, skills: {billing: 1}}]
agents:
  - id: a
    endpoint: user/1
    skills: {sales: 1}
    time_zone: UTC
    shifts: ["mon-sun 00:00-24:00"]
  - {id: b, endpoint: user/2, skills: {sales: 1}}
`, client.ApplyOptions{})
	s.watching(func(context.Context, string, *routing.Config) (map[string]acd.Day, error) {
		return map[string]acd.Day{
			"sales": {
				Calls: acd.Visits{Tally: routing.Tally{Offered: 30, Answered: 30, AnsweredInTime: 27}, AnswerWait: 150 * time.Second},
				Chats: acd.Visits{Tally: routing.Tally{Offered: 4, Answered: 2, AnsweredInTime: 1, Abandoned: 2}, AnswerWait: 60 * time.Second},
			},
			"billing": {Calls: acd.Visits{Tally: routing.Tally{Offered: 10, Answered: 6, AnsweredInTime: 3, Abandoned: 4}, AnswerWait: 210 * time.Second}},
		}, nil
	})
	s.observe(s.call("k1", "sales", 0), s.call("k2", "sales", 0))
	sc := watch(t, s.Admin, "")
	sc.until(func() bool { return len(sc.alerts) == 3 && sc.last.Today != nil })
	require.Equal(t, []string{"service_level/billing", "unstaffed/sales", "waiting/sales"}, sorted(sc.alerts))
	require.ElementsMatch(t, slices.Collect(maps.Values(sc.alerts)), must(s.Admin.Alerts(t.Context())))
	require.Equal(t, []bool{true, false, true, false}, []bool{sc.queues["sales"].Overloaded, sc.queues["billing"].Overloaded, sc.agents["a"].Absent, sc.agents["b"].Absent})
	require.Equal(t, &api.Today{Offered: 40, Answered: 36, Abandoned: 4, ServiceLevel: new(0.75), Abandonment: new(0.1), AnswerSeconds: new(10.0)}, sc.last.Today)
	require.Equal(t, &api.Today{Offered: 4, Answered: 2, Abandoned: 2, ServiceLevel: new(0.25), Abandonment: new(0.5), AnswerSeconds: new(30.0)}, sc.last.ChatsToday)
	require.Equal(t, sc.last.ChatsToday, sc.queues["sales"].ChatsToday)

	billing := s.as(s.token(api.RoleReadOnly, "", "billing"))
	scoped := watch(t, billing, "")
	require.Equal(t, sc.queues["billing"].Today, scoped.last.Today)
	require.Nil(t, scoped.last.ChatsToday)
	require.Equal(t, []api.Alert{sc.alerts["service_level/billing"]}, must(billing.Alerts(t.Context())))
	require.Len(t, scoped.alerts, 1)

	must(s.Admin.SetState(t.Context(), "a", routing.Paused, ""))
	sc.until(func() bool { return !sc.agents["a"].Absent })
}
