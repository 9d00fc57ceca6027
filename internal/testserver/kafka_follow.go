package testserver

import (
	"context"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Follow passes on a topic's messages, from its first, as they arrive. It waits
// for a missing topic and outlasts a restart, but not the topic's deletion.
func (a *KafkaAdmin) Follow(topic string, deliver func(*kgo.Record)) (stop func()) {
	a.t.Helper()
	const soon = 200 * time.Millisecond
	client, err := kgo.NewClient(kgo.SeedBrokers(a.addr), kgo.ConsumeTopics(topic), kgo.FetchMaxWait(soon),
		kgo.MetadataMinAge(soon), kgo.MetadataMaxAge(time.Second), kgo.RetryBackoffFn(func(int) time.Duration { return soon }))
	require.NoError(a.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		for ctx.Err() == nil {
			client.PollFetches(ctx).EachRecord(deliver)
		}
	})
	stop = sync.OnceFunc(func() {
		cancel()
		following.Wait()
		client.Close()
	})
	a.t.Cleanup(stop)
	return stop
}
