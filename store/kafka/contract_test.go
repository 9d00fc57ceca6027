package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"
	"go.uber.org/zap/zaptest"

	"holdfast/acd"
	"holdfast/internal/testserver"
)

func TestMain(m *testing.M) {
	// A connection outlives Close until its request ends or times out.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/segmentio/kafka-go.(*conn).run"))
}

// A broker is a Kafka, fake or real, and a proxy in front of it.
type broker struct {
	*testserver.KafkaAdmin
	addr  string
	proxy *testserver.Proxy
}

func newBroker(t *testing.T, addr string) broker {
	return broker{testserver.NewKafkaAdmin(t, addr), addr, testserver.StartProxy(t, addr)}
}

func open(t *testing.T, o Options) *Bus {
	t.Helper()
	o.Log = zaptest.NewLogger(t)
	b, err := Open(o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

// open returns a bus that dials the proxy, whatever address the broker advertises.
func (k broker) open(t *testing.T) *Bus {
	b := k.direct(t)
	b.transport.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, k.proxy.Addr)
	}
	return b
}

func (k broker) direct(t *testing.T) *Bus {
	return open(t, Options{Brokers: []string{k.addr}})
}

// numbered returns n messages on 20 keys. Each value is a number from start, padded to size.
func numbered(start, n, size int) []acd.Message {
	messages := make([]acd.Message, n)
	for i := range messages {
		messages[i] = acd.Message{Key: "key-" + strconv.Itoa((start+i)%20), Value: fmt.Appendf(nil, "%0*d", size, start+i)}
	}
	return messages
}

// requireFirstCopiesInOrder reads the events as a consumer that drops repeats would.
func requireFirstCopiesInOrder(t *testing.T, want []acd.Message, got []*kgo.Record) {
	t.Helper()
	wanted, seen, repeat := map[string][]string{}, map[string][]string{}, map[string]bool{}
	for _, m := range want {
		wanted[m.Key] = append(wanted[m.Key], strings.TrimLeft(string(m.Value), "0"))
	}
	for _, r := range got {
		if id := strings.TrimLeft(string(r.Value), "0"); !repeat[id] {
			repeat[id] = true
			seen[string(r.Key)] = append(seen[string(r.Key)], id)
		}
	}
	require.Equal(t, wanted, seen)
}

// A node follows the assignments until the test ends.
type node struct {
	t         *testing.T
	listening atomic.Bool
	mu        sync.Mutex
	heard     []acd.Message
}

func follow(t *testing.T, b *Bus) *node {
	t.Helper()
	n := &node{t: t}
	done := make(chan error)
	go func() {
		done <- b.FollowAssignments(t.Context(), func(m acd.Message) {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.heard = append(n.heard, m)
		}, n.listening.Store)
	}()
	t.Cleanup(func() {
		require.NoError(t, <-done)
		require.False(t, n.listening.Load())
	})
	return n
}

func (n *node) awaitListening(want bool) *node {
	n.t.Helper()
	require.Eventually(n.t, func() bool { return n.listening.Load() == want }, 30*time.Second, 5*time.Millisecond, "listening is %v", !want)
	return n
}

// requireHeard waits for exactly these messages since its last call.
func (n *node) requireHeard(want []acd.Message) {
	n.t.Helper()
	var heard []acd.Message
	testserver.Until(n.t, "every assignment is heard", func() error {
		n.mu.Lock()
		defer n.mu.Unlock()
		if len(n.heard) < len(want) {
			return fmt.Errorf("heard %d of %d", len(n.heard), len(want))
		}
		heard, n.heard = n.heard, nil
		return nil
	})
	require.ElementsMatch(n.t, want, heard)
}

func assign(t *testing.T, b *Bus, start, n int) []acd.Message {
	t.Helper()
	messages := numbered(start, n, 1)
	require.NoError(t, b.PublishAssignments(t.Context(), messages))
	return messages
}

// conform runs what must hold on any broker. Each test starts with no topics.
func conform(t *testing.T, start func(t *testing.T) broker) {
	for name, test := range map[string]func(*testing.T, broker){
		"events arrive once, in order, marked as CloudEvents": eventsArrive,
		"events follow an outage in order":                    eventsFollowAnOutage,
		"a deleted events topic is created again":             eventsTopicReturns,
		"a consumer goes on from its marks":                   consumerGoesOn,
		"events are read again from a time":                   eventsAreReadAgain,
		"a consumer is told of a recreated topic":             consumerNoticesANewTopic,
		"a consumer is told of expired events":                consumerNoticesExpiry,
		"every node hears every new assignment at once":       everyNodeHears,
		"a node catches up after an outage":                   nodeCatchesUp,
		"a node hears partitions that are added":              nodeHearsNewPartitions,
		"a node creates a deleted topic again":                nodeRecreatesTheTopic,
		"a node notices a topic recreated behind its back":    nodeNoticesANewTopic,
		"closing ends calls to a silent broker":               closingEndsCalls,
	} {
		t.Run(name, func(t *testing.T) { test(t, start(t)) })
	}
}

func eventsArrive(t *testing.T, k broker) {
	events := numbered(1, 4000, 3000) // several batches for a partition
	require.NoError(t, k.open(t).PublishEvents(t.Context(), events))
	records := k.ReadTopic(EventsTopic)
	require.Equal(t, len(events), len(records))
	requireFirstCopiesInOrder(t, events, records)

	partitions := k.Partitions(EventsTopic)
	require.Equal(t, eventsTopic().partitions, partitions)
	java := kgo.StickyKeyPartitioner(nil).ForTopic(EventsTopic)
	for _, r := range records {
		require.Equal(t, []kgo.RecordHeader{{Key: "content-type", Value: []byte("application/cloudevents+json")}}, r.Headers)
		require.EqualValues(t, java.Partition(r, partitions), r.Partition)
	}
}

func eventsFollowAnOutage(t *testing.T, k broker) {
	b, events := k.open(t), numbered(1, 200, 1)
	require.NoError(t, b.PublishEvents(t.Context(), events[:100]))
	k.proxy.Stall()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Error(t, b.PublishEvents(ctx, events[100:]))
	k.proxy.Restore() // the expired writes arrive now
	testserver.Until(t, "events are published", func() error { return b.PublishEvents(t.Context(), events[100:]) })
	requireFirstCopiesInOrder(t, events, k.ReadTopic(EventsTopic))
}

func eventsTopicReturns(t *testing.T, k broker) {
	b := k.open(t)
	require.NoError(t, b.PublishEvents(t.Context(), numbered(1, 50, 1)))
	k.deleteTopic(t, EventsTopic)
	events := numbered(100, 50, 1)
	require.NoError(t, b.PublishEvents(t.Context(), events))
	requireFirstCopiesInOrder(t, events, k.ReadTopic(EventsTopic))
}

// deleteTopic waits for the deletion, so nothing may be creating the topic.
func (k broker) deleteTopic(t *testing.T, topic string) {
	k.DeleteTopic(topic)
	testserver.Until(t, "the topic is gone", func() error {
		if k.Partitions(topic) > 0 {
			return errors.New("it has partitions")
		}
		return nil
	})
}

func everyNodeHears(t *testing.T, k broker) {
	worker := k.open(t)
	assign(t, worker, 0, 20)
	require.Equal(t, "300000", k.TopicSetting(AssignmentsTopic, "retention.ms"))
	nodes := []*node{follow(t, k.open(t)).awaitListening(true), follow(t, worker).awaitListening(true)}
	for i := range 20 {
		sent := assign(t, worker, 100+i, 1)
		for _, n := range nodes {
			n.requireHeard(sent)
		}
	}
}

// cutOff returns a node that has heard something on every partition, and then
// lost its connection.
func cutOff(t *testing.T, k broker) *node {
	n := follow(t, k.open(t)).awaitListening(true)
	n.requireHeard(assign(t, k.direct(t), 0, 20))
	k.proxy.Cut()
	return n.awaitListening(false)
}

func nodeCatchesUp(t *testing.T, k broker) {
	n := cutOff(t, k)
	missed := assign(t, k.direct(t), 100, 20)
	k.proxy.Restore()
	n.awaitListening(true).requireHeard(missed)
}

func nodeNoticesANewTopic(t *testing.T, k broker) {
	n := cutOff(t, k)
	k.deleteTopic(t, AssignmentsTopic)
	k.CreateTopic(AssignmentsTopic, 2)
	missed := assign(t, k.direct(t), 100, 200) // past the old offsets
	k.proxy.Restore()
	n.requireHeard(missed)
	n.awaitListening(true)
}

func nodeHearsNewPartitions(t *testing.T, k broker) {
	n := follow(t, k.open(t)).awaitListening(true)
	k.GrowTopic(AssignmentsTopic, 8)
	testserver.Until(t, "the topic has grown", func() error {
		if k.Partitions(AssignmentsTopic) < 8 {
			return errors.New("it has not")
		}
		return nil
	})
	n.requireHeard(assign(t, k.open(t), 0, 20))
}

func nodeRecreatesTheTopic(t *testing.T, k broker) {
	b := k.open(t)
	n := follow(t, b).awaitListening(true)
	n.requireHeard(assign(t, b, 0, 60))
	k.DeleteTopic(AssignmentsTopic)
	n.awaitListening(false).awaitListening(true)
	n.requireHeard(assign(t, b, 100, 20))
}

func closingEndsCalls(t *testing.T, k broker) {
	b := k.open(t)
	n := follow(t, b).awaitListening(true)
	k.proxy.Stall()
	published := make(chan error)
	go func() { published <- b.PublishEvents(t.Context(), numbered(0, 1, 1)) }()
	require.NoError(t, b.Close())
	require.ErrorIs(t, <-published, context.Canceled)
	n.awaitListening(false)
	k.proxy.Cut()
}
