//go:build real

package scenario

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/history"
	"holdfast/api"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

func TestHistoryIsRebuiltFromKafkaWithoutAnErasedCustomer(t *testing.T) {
	c := newCentre(t, testswitch.Simulated(t))
	broker, redis, postgres := testserver.StartKafka(c, testserver.KafkaOptions{}), testserver.StartRedis(c), testserver.StartPostgres(c)
	c.startCluster(redis, 1, "--kafka", broker.Addr, "--database", postgres.URL)[0].Start()
	start := func(name string, flags ...string) *testcluster.Holdfast {
		h := testcluster.New(c, name, "--redis", redis.URL, "--kafka", broker.Addr).With(flags...)
		h.Start()
		return h
	}
	_, err := ask(c.hub, "GET /v1/reports/queues", "")
	require.ErrorContains(c, err, "the analytics role")
	_, err = ask(start("apart", "--roles", "api"), "GET /v1/reports/queues", "")
	require.ErrorContains(c, err, "the same --database")

	writers := []*testcluster.Holdfast{start("writer0", "--roles", "analytics", "--database", postgres.URL), start("writer1", "--roles", "analytics", "--database", postgres.URL)}
	a := c.staff("a")
	talk := func() caller {
		from := c.dial("5000")
		leg := c.takes(a, from)
		c.contactIs(from, routing.Talking)
		leg.Hangup()
		c.settles(a)
		return from
	}
	erased := talk()
	c.reports(c.hub, 1, 0)

	postgres.Kill()
	writers[0].Kill()
	kept := talk()
	_, err = ask(c.hub, "GET /v1/reports/queues", "")
	require.ErrorContains(c, err, "503")
	postgres.Start()
	before := c.reports(c.hub, 2, 0)
	_, err = ask(c.hub, "POST /v1/history/erasures", `{"number": "`+erased.number+`"}`)
	require.NoError(c, err)
	writers[1].Kill()

	rebuilt := start("rebuilt", "--roles", "api,analytics", "--database", postgres.NewDatabase())
	require.Equal(c, before.Items, c.reports(rebuilt, 2, 0).Items)
	contacts := awaitAnswer(c, rebuilt, "/v1/history/contacts", func(api.List[history.PastContact]) bool { return true }).Items
	require.Equal(c, []string{kept.number, ""}, []string{contacts[0].Caller, contacts[1].Caller})
}
