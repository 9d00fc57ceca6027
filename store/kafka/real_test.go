//go:build real

package kafka

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

func TestKeepsTheBusContractOnApacheKafka(t *testing.T) {
	server := testserver.StartKafka(t, testserver.KafkaOptions{})
	conform(t, func(t *testing.T) broker {
		k := newBroker(t, server.Addr)
		k.deleteTopic(t, EventsTopic)
		k.deleteTopic(t, AssignmentsTopic)
		return k
	})
}

func TestABusOutlastsAKilledBrokerAndASilentOne(t *testing.T) {
	server := testserver.StartKafka(t, testserver.KafkaOptions{Proxied: true})
	b, events := open(t, Options{Brokers: []string{server.Addr}}), numbered(1, 300, 1)
	n := follow(t, b).awaitListening(true)
	n.requireHeard(assign(t, b, 0, 20))
	require.NoError(t, b.PublishEvents(t.Context(), events[:100]))

	server.Kill()
	n.awaitListening(false)
	require.Error(t, b.PublishEvents(t.Context(), events[100:]))
	server.Start()
	testserver.Until(t, "events are published", func() error { return b.PublishEvents(t.Context(), events[100:]) })
	requireFirstCopiesInOrder(t, events, server.ReadTopic(EventsTopic))
	n.awaitListening(true).requireHeard(assign(t, b, 100, 20))

	server.Proxy.Stall()
	n.awaitListening(false)
	server.Proxy.Restore()
	n.awaitListening(true).requireHeard(assign(t, b, 200, 20))
}

func TestOverTLSAndSASL(t *testing.T) {
	const user, password = "holdfast", "hunter2"
	server := testserver.StartKafka(t, testserver.KafkaOptions{User: user, Password: password})
	server.Allow(user, EventsTopic)
	server.Allow(user, AssignmentsTopic)
	options := func(mechanism, password string) Options {
		return Options{Brokers: []string{server.Addr}, CAFile: server.CAFile, SASLMechanism: mechanism, Username: user, Password: password}
	}
	event := numbered(1, 1, 1)

	t.Run("an account that may not create a missing topic is told so", func(t *testing.T) {
		require.ErrorContains(t, open(t, options("plain", password)).PublishEvents(t.Context(), event), "Authorization Failed")
	})
	server.CreateTopic(EventsTopic, 2)
	server.CreateTopic(AssignmentsTopic, 2)
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism+" works on topics that exist, with the right password only", func(t *testing.T) {
			b := open(t, options(mechanism, password))
			require.NoError(t, b.PublishEvents(t.Context(), event))
			follow(t, b).awaitListening(true).requireHeard(assign(t, b, 0, 20))

			err := open(t, options(mechanism, password+"x")).PublishEvents(t.Context(), event)
			require.ErrorContains(t, err, "Authentication Failed")
			require.NotContains(t, err.Error(), password)
		})
	}
	t.Run("an unknown authority is refused", func(t *testing.T) {
		o := options("plain", password)
		o.TLS, o.CAFile = true, ""
		require.ErrorContains(t, open(t, o).PublishEvents(t.Context(), event), "certificate")
	})
}
