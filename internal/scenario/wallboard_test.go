//go:build real

package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

// wallboard returns a way to read a process's stream until a message meets a condition.
func (c *centre) wallboard(h *testcluster.Holdfast) (until func(func(api.StreamMessage) bool) api.StreamMessage) {
	ctx, cancel := context.WithTimeout(c.Context(), time.Minute)
	c.Cleanup(cancel)
	stream, err := (&client.Client{URL: h.API.URL, Token: h.API.Token}).Stream(ctx, "")
	require.NoError(c, err)
	return func(met func(api.StreamMessage) bool) api.StreamMessage {
		c.Helper()
		for {
			m, err := stream.Next()
			if require.NoError(c, err); met(m) {
				return m
			}
		}
	}
}

// nodesAre waits until the cluster is these processes, each as "roles health calls active switches kafka".
func (c *centre) nodesAre(want ...string) {
	c.Helper()
	testserver.Until(c, "the nodes", func() error {
		nodes, err := c.hub.API.Nodes(c.Context())
		var got []string
		for _, n := range nodes {
			up := len(slices.DeleteFunc(n.Switches, func(s api.SwitchLink) bool { return !s.Up }))
			got = append(got, fmt.Sprint(strings.Join(n.Roles, ","), " ", n.Health, " ", n.Calls, " ", n.ActiveWorker, " ", up, " ", n.Kafka))
		}
		if slices.Sort(got); err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("they are %q", got)
		}
		return err
	})
}

func TestAWallboardChangesNodesAndMissesNothing(t *testing.T) {
	each(t, func(c *centre) {
		redis, broker := testserver.StartRedis(c), testserver.StartKafka(c, testserver.KafkaOptions{})
		node := c.startCluster(redis, 1, "--kafka", broker.Addr)[0]
		toRedis := testserver.StartProxy(c, redis.Addr)
		other := testcluster.New(c, "api", "--roles", "api", "--redis", "redis://"+toRedis.Addr)
		node.Start()
		other.Start()

		until, from := c.wallboard(other), c.hold("5000")
		until(func(m api.StreamMessage) bool { return len(m.Alerts) == 1 && m.Alerts[0].ID == "unstaffed/refunds" })
		c.nodesAre("api live 0 false 0 unused", "esl live 1 false 0 up", "worker,api live 0 true 1 up")

		toRedis.Cut()
		until(func(m api.StreamMessage) bool { return m.Stale })
		key := c.contactIs(from, routing.Waiting).Key
		_, err := c.hub.API.Move(c.Context(), key, "orders")
		require.NoError(c, err)
		snapshot := c.wallboard(c.hub)(func(api.StreamMessage) bool { return true })
		require.Equal(c, "orders", snapshot.Contacts[0].Queue)
		toRedis.Restore()
		until(func(m api.StreamMessage) bool {
			return len(m.Contacts) == 1 && m.Contacts[0].Queue == "orders" && !m.Stale
		})

		c.tells(broker, "refunds", "holdfast.alert.raised", "holdfast.alert.cleared")
		other.Kill()
		broker.Kill()
		from.Hangup()
		c.nodesAre("api silent 0 false 0 unused", "esl live 0 false 0 down", "worker,api live 0 true 1 down")
	})
}
