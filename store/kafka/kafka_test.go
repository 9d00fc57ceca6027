package kafka

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func startFake(t *testing.T, brokers int) (*kfake.Cluster, broker) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(brokers))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster, newBroker(t, cluster.ListenAddrs()[0])
}

func TestKeepsTheBusContractOnAFakeBroker(t *testing.T) {
	conform(t, func(t *testing.T) broker {
		_, k := startFake(t, 1)
		return k
	})
}

func TestRepeatingAPartlyFailedCallKeepsEachKeysOrder(t *testing.T) {
	cluster, k := startFake(t, 1)
	k.CreateTopic(EventsTopic, 1)
	var batches atomic.Int32
	cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if batches.Add(1) != 2 {
			return nil, nil, false
		}
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		response.Topics = []kmsg.ProduceResponseTopic{{
			Topic: EventsTopic, Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.NotEnoughReplicas.Code}},
		}}
		return response, nil, true
	})
	b, events := k.open(t), numbered(1, 3000, 1000)
	require.ErrorContains(t, b.PublishEvents(t.Context(), events), "Not Enough Replicas")
	require.NoError(t, b.PublishEvents(t.Context(), events))
	records := k.ReadTopic(EventsTopic)
	require.Greater(t, len(records), len(events))
	requireFirstCopiesInOrder(t, events, records)
}

func TestAssignmentsOvertakeStuckEvents(t *testing.T) {
	cluster, k := startFake(t, 1)
	stuck, release := make(chan struct{}), make(chan struct{})
	var held atomic.Bool
	cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if !held.Swap(true) {
			close(stuck)
			cluster.SleepControl(func() { <-release })
		}
		return nil, nil, false
	})
	b := k.open(t)
	n := follow(t, b).awaitListening(true)
	published := make(chan error)
	go func() { published <- b.PublishEvents(t.Context(), numbered(1, 1, 1)) }()
	<-stuck
	n.requireHeard(assign(t, b, 0, 20))
	close(release)
	require.NoError(t, <-published)
}

func TestAssignmentsFollowAMovedLeader(t *testing.T) {
	cluster, k := startFake(t, 3)
	b := k.direct(t)
	n := follow(t, b).awaitListening(true)
	for round := range 3 {
		for partition := range int32(assignmentsTopic().partitions) {
			require.NoError(t, cluster.MoveTopicPartition(AssignmentsTopic, partition, int32(round)))
		}
		n.requireHeard(assign(t, b, 100*round, 20))
	}
}

func TestANodeThatStartsDuringAnOutageListensOnceItEnds(t *testing.T) {
	_, k := startFake(t, 1)
	k.proxy.Cut()
	b := k.open(t)
	n := follow(t, b)
	require.ErrorContains(t, b.PublishAssignments(t.Context(), numbered(0, 1, 1)), "refused")
	require.False(t, n.listening.Load())
	k.proxy.Restore()
	n.awaitListening(true).requireHeard(assign(t, b, 0, 20))
}

func TestOpenDoesNotConnect(t *testing.T) {
	cluster, k := startFake(t, 1)
	var asked atomic.Bool
	cluster.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		asked.Store(true)
		return nil, nil, false
	})
	require.NoError(t, k.open(t).PublishEvents(t.Context(), nil))
	require.Never(t, asked.Load, 100*time.Millisecond, 10*time.Millisecond)
}

func TestBadOptionsAreExplainedWithoutThePassword(t *testing.T) {
	brokers := []string{"127.0.0.1:9092"}
	for want, o := range map[string]Options{
		"no Kafka broker":          {},
		"host:port":                {Brokers: []string{"user:hunter2@127.0.0.1"}},
		"needs a SASL mechanism":   {Brokers: brokers, Password: "hunter2"},
		"needs a Kafka user":       {Brokers: brokers, SASLMechanism: "plain", Password: "hunter2"},
		`"gssapi" is not plain`:    {Brokers: brokers, SASLMechanism: "gssapi", Username: "u", Password: "hunter2"},
		"SCRAM forbids":            {Brokers: brokers, SASLMechanism: "scram-sha-256", Username: "u", Password: "hunter2\x07"},
		"holds no PEM certificate": {Brokers: brokers, CAFile: "kafka.go"},
	} {
		_, err := Open(o)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
