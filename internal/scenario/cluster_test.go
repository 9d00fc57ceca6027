//go:build real

package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
	"holdfast/store/kafka"
)

// A link is a node with a way to Redis, and a way from the switch, that a test can cut.
type link struct {
	*testcluster.Holdfast
	toRedis, fromSwitch *testserver.Proxy
}

// startCluster makes the hub a worker on Redis, and prepares nodes without starting them.
func (c *centre) startCluster(redis *testserver.Redis, nodeCount int, flags ...string) (nodes []link) {
	var addresses []string
	for i := range nodeCount {
		n := link{toRedis: testserver.StartProxy(c, redis.Addr)}
		n.Holdfast = testcluster.New(c, fmt.Sprint("node", i), "--roles", "esl", "--redis", "redis://"+n.toRedis.Addr).With(flags...)
		n.fromSwitch = testserver.StartProxy(c, n.ESL)
		nodes, addresses = append(nodes, n), append(addresses, n.fromSwitch.Addr)
	}
	c.startSwitch(testswitch.Options{}, addresses...)
	for _, n := range nodes {
		n.WithSwitches(c.sw)
	}
	c.hub.With("--roles", "worker,api", "--redis", redis.URL).With(flags...).WithSwitches(c.sw).Start()
	return nodes
}

// tells waits until Kafka holds exactly these steps of a contact, once repeats are dropped.
func (c *centre) tells(broker *testserver.Kafka, key string, steps ...string) {
	c.Helper()
	testserver.Until(c, "the events of "+key, func() error {
		var ids, got []string
		for _, record := range broker.ReadTopic(kafka.EventsTopic) {
			var e struct{ ID, Type, SpecVersion, Subject string }
			require.NoError(c, json.Unmarshal(record.Value, &e))
			require.Equal(c, []string{"1.0", string(record.Key)}, []string{e.SpecVersion, e.Subject})
			if e.Subject == key && !slices.Contains(ids, e.ID) {
				ids, got = append(ids, e.ID), append(got, strings.TrimPrefix(e.Type, "holdfast.contact."))
			}
		}
		if !slices.Equal(got, steps) {
			return fmt.Errorf("they are %v", got)
		}
		return nil
	})
}

func TestEitherResultPathAloneConnectsTheCall(t *testing.T) {
	each(t, func(c *centre) {
		broker := testserver.StartKafka(c, testserver.KafkaOptions{})
		node := c.startCluster(testserver.StartRedis(c), 1, "--kafka", broker.Addr)[0]
		node.Start()
		node.AwaitMetric("holdfast_kafka_listening", 1)
		wholeCall := []string{"arrived", "queued", "offered", "answered", "ended"}

		from := c.hold("5000")
		key := c.contactIs(from, routing.Waiting).Key
		c.tells(broker, key, wholeCall[:2]...)
		node.toRedis.Cut()
		node.AwaitMetric("holdfast_store_up", 0)
		a := c.staff("a")
		talk := c.takes(a, from)
		require.Equal(c, 1.0, node.Metric(`holdfast_results_total{path="kafka"}`))
		require.Zero(c, node.Metric(`holdfast_results_total{path="redis"}`))
		_, err := node.Get("/readyz")
		require.NoError(c, err)
		node.toRedis.Restore()
		node.AwaitMetric("holdfast_store_up", 1)
		c.agentIs(a, routing.Ready, routing.OnCall)
		talk.Hangup()
		c.settles(a)
		c.tells(broker, key, wholeCall...)

		broker.Kill()
		var keys []string
		for range 3 {
			from = c.dial("5000")
			talk = c.takes(a, from)
			keys = append(keys, c.contactIs(from, routing.Talking).Key)
			talk.Hangup()
			c.settles(a)
		}
		require.Equal(c, 3.0, node.Metric(`holdfast_results_total{path="redis"}`))
		broker.Start()
		for _, key := range keys {
			c.tells(broker, key, wholeCall...)
		}
	})
}

func TestCallersMoveToAnotherNodeAndNobodyNotices(t *testing.T) {
	type fault struct{ begin, end func(link) }
	for name, f := range map[string]fault{
		"killed":                  {func(n link) { n.Kill() }, func(n link) { n.Start() }},
		"stopped":                 {func(n link) { n.Terminate() }, func(n link) { n.Wait() }},
		"frozen":                  {func(n link) { n.Freeze() }, func(n link) { n.Thaw() }},
		"cut off from Redis":      {func(n link) { n.toRedis.Stall() }, func(n link) { n.toRedis.Restore() }},
		"cut off from the switch": {func(n link) { n.fromSwitch.Stall() }, func(n link) { n.fromSwitch.Restore() }},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(c *centre) {
				nodes := c.startCluster(testserver.StartRedis(c), 2)
				nodes[0].Start()
				p := c.callersInEveryPhase()
				home := c.contactIs(p.older, routing.Waiting).Node
				nodes[1].Start()

				f.begin(nodes[0])
				newcomers := []caller{c.dial("5000"), c.dial("5000"), c.dial("5000"), c.dial("5000")}
				for _, from := range slices.Concat([]caller{p.ringer, p.older, p.younger, p.chooser}, newcomers) {
					c.contactWhere(from, func(ct api.Contact) bool { return ct.Node != home })
				}
				c.answer(p.ring, p.ringer)
				f.end(nodes[0])
				for _, from := range newcomers {
					testswitch.HearsTone(c, from, musicHz)
					from.Hangup()
				}
				c.nobodyNoticed(p)
			})
		})
	}
}

func TestCallsGoOnWhileRedisIsDown(t *testing.T) {
	each(t, func(c *centre) {
		redis := testserver.StartRedis(c)
		for _, n := range c.startCluster(redis, 2) {
			n.Start()
		}
		p, quitter := c.callersInEveryPhase(), c.hold("5000")

		redis.Kill()
		quitter.Hangup()
		c.answer(p.ring, p.ringer)
		newcomer, impatient := c.dial("5001"), c.dial("5005")
		testswitch.HearsTone(c, newcomer, promptHz)
		testswitch.HearsTone(c, impatient, voicemailHz)
		testswitch.HearsTone(c, newcomer, promptHz)
		require.NoError(c, newcomer.Press('1'))
		testswitch.HearsTone(c, newcomer, musicHz)

		redis.Start()
		c.contactIs(newcomer, routing.Waiting)
		newcomer.Hangup()
		c.nobodyNoticed(p)
	})
}

func TestTenantsShareNodesAndNothingElse(t *testing.T) {
	each(t, func(c *centre) {
		c.startSwitch(testswitch.Options{Dialplan: testcluster.Dialplan(c, `^6000$`, []string{c.hub.ESL}, "--tenant", "other") +
			testcluster.Dialplan(c, `^500\d$`, []string{c.hub.ESL})})
		c.hub.With("--redis", testserver.StartCluster(c).URL).Start()
		c.hub.API.Tenant = "other"
		_, err := c.hub.API.Apply(c.Context(), []byte("queues: [{name: refunds}]\nnumbers: [{number: 6000, queue: refunds}]"), client.ApplyOptions{})
		require.NoError(c, err)
		theirs := c.staff("theirs")
		c.hub.API.Tenant = ""
		ourCaller := c.hold("5000")

		theirCaller := c.dial("6000")
		c.takes(theirs, theirCaller)
		c.takes(c.staff("ours"), ourCaller).Hangup()
		c.settles()
		c.hub.API.Tenant = "other"
		c.contactIs(theirCaller, routing.Talking)
	})
}

func TestANodeWithAnOldFileRollsNothingBack(t *testing.T) {
	t.Parallel()
	h := testcluster.New(t, "holdfast", "--redis", testserver.StartRedis(t).URL)
	h.WithConfig("queues: [{name: old}]")
	h.Start()
	_, err := h.API.Apply(t.Context(), []byte("queues: [{name: new}]"), client.ApplyOptions{})
	require.NoError(t, err)
	h.Kill()
	h.Start()

	queues, err := h.API.Queues(t.Context())
	require.NoError(t, err)
	require.Equal(t, "new", queues[0].Name)
	require.Contains(t, h.Log(), "this configuration is old")
}

func TestARedisThatEvictsIsRefused(t *testing.T) {
	t.Parallel()
	h := testcluster.New(t, "holdfast", "--redis", testserver.StartRedis(t, "maxmemory-policy allkeys-lru", "maxmemory 1gb").URL)
	h.Process.Start()
	require.Equal(t, 1, h.Wait())
	require.Contains(t, h.Log(), "allkeys-lru")
}
