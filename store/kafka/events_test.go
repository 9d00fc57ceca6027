package kafka

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"holdfast/acd"
	"holdfast/internal/testserver"
)

// consume follows the events from the marks, which it moves, until it has these, each key's in order.
// It publishes them meanwhile if it is told how. It returns how often it was told of a loss.
func consume(t *testing.T, b *Bus, marks map[string]string, want []acd.Message, meanwhile ...func()) (skips int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var mu sync.Mutex
	var got []*kgo.Record
	done := make(chan error)
	go func() {
		done <- b.FollowEvents(ctx, maps.Clone(marks), func(s acd.Stretch) {
			mu.Lock()
			defer mu.Unlock()
			if marks[s.Stream] = s.Mark; s.Skipped {
				skips++
			}
			for _, m := range s.Messages {
				got = append(got, &kgo.Record{Key: []byte(m.Key), Value: m.Value})
			}
		}, func(bool) {})
	}()
	for _, do := range meanwhile {
		do()
	}
	testserver.Until(t, "every event is heard", func() error {
		mu.Lock()
		defer mu.Unlock()
		if len(got) < len(want) {
			return fmt.Errorf("heard %d of %d", len(got), len(want))
		}
		return nil
	})
	cancel()
	require.NoError(t, <-done)
	require.Len(t, got, len(want))
	requireFirstCopiesInOrder(t, want, got)
	return skips
}

func publishEvents(t *testing.T, k broker, events []acd.Message) []acd.Message {
	t.Helper()
	require.NoError(t, k.direct(t).PublishEvents(t.Context(), events))
	return events
}

func consumerGoesOn(t *testing.T, k broker) {
	k.CreateTopic(EventsTopic, 2)
	b, marks := k.open(t), map[string]string{}
	require.Zero(t, consume(t, b, marks, publishEvents(t, k, numbered(1, 2000, 2000)))) // several fetches
	require.Zero(t, consume(t, b, marks, publishEvents(t, k, numbered(3000, 100, 1))))

	later := numbered(4000, 100, 1)
	require.Zero(t, consume(t, b, marks, later, func() {
		k.GrowTopic(EventsTopic, 5)
		testserver.Until(t, "the topic has grown", func() error {
			if n := k.Partitions(EventsTopic); n < 5 {
				return fmt.Errorf("it has %d partitions", n)
			}
			return nil
		})
		publishEvents(t, k, later)
	}))
	require.Len(t, marks, 5)
}

func consumerNoticesANewTopic(t *testing.T, k broker) {
	k.CreateTopic(EventsTopic, 1)
	marks := map[string]string{}
	consume(t, k.open(t), marks, publishEvents(t, k, numbered(1, 50, 1)))
	for _, size := range []int{200, 10} { // past the old offset, and short of it
		k.deleteTopic(t, EventsTopic)
		k.CreateTopic(EventsTopic, 1)
		require.Equal(t, 1, consume(t, k.open(t), marks, publishEvents(t, k, numbered(100+size, size, 1))))
	}
}

func TestAConsumerThatWasHeldUpNoticesANewTopic(t *testing.T) {
	_, k := startFake(t, 1)
	k.CreateTopic(EventsTopic, 1)
	publishEvents(t, k, numbered(1, 5, 1))
	stretches, done := make(chan acd.Stretch, 3), make(chan error)
	resume, b := make(chan struct{}), k.open(t)
	go func() {
		done <- b.FollowEvents(t.Context(), nil, func(s acd.Stretch) {
			stretches <- s
			<-resume
		}, func(bool) {})
	}()
	t.Cleanup(func() { require.NoError(t, <-done) })
	<-stretches
	k.deleteTopic(t, EventsTopic)
	k.CreateTopic(EventsTopic, 1)
	events := publishEvents(t, k, numbered(100, 20, 1))
	time.AfterFunc(blindTime, func() { close(resume) })
	require.True(t, (<-stretches).Skipped)
	require.Equal(t, events, (<-stretches).Messages)
}

func consumerNoticesExpiry(t *testing.T, k broker) {
	k.CreateTopic(EventsTopic, 1)
	admin, err := kgo.NewClient(kgo.SeedBrokers(k.addr))
	require.NoError(t, err)
	defer admin.Close()
	expire := func(before int64) {
		request := kmsg.NewPtrDeleteRecordsRequest()
		request.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: EventsTopic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: before}}}}
		response, err := request.RequestWith(t.Context(), admin)
		require.NoError(t, err)
		require.Zero(t, response.Topics[0].Partitions[0].ErrorCode)
	}
	b, marks := k.open(t), map[string]string{}
	consume(t, b, marks, publishEvents(t, k, numbered(1, 50, 1)))
	expire(50)
	require.Zero(t, consume(t, b, marks, publishEvents(t, k, numbered(100, 50, 1))), "all that went had been read")
	unread := publishEvents(t, k, numbered(200, 50, 1))
	expire(110)
	require.Equal(t, 1, consume(t, b, marks, unread[10:]))
}
