package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"holdfast/acd"
)

const (
	// batchBytes keeps a batch well under a broker's default limit of 1 MB.
	batchBytes = 512 << 10
	// recordOverhead covers a record's framing and headers.
	recordOverhead = 64
	// redirectPause is the wait for fresh metadata after a broker has turned a request away.
	redirectPause = 50 * time.Millisecond
)

// PublishEvents implements acd.Bus.
func (b *Bus) PublishEvents(ctx context.Context, events []acd.Message) error {
	return b.publish(ctx, eventsTopic(), events, spread)
}

// PublishAssignments implements acd.Bus.
func (b *Bus) PublishAssignments(ctx context.Context, assignments []acd.Message) error {
	return b.publish(ctx, assignmentsTopic(), assignments, spread)
}

// publish sends a partition's next batch only once the one before is durable.
// So whichever attempts reach the log, and however late, the first copies are in order.
func (b *Bus) publish(ctx context.Context, t topic, messages []acd.Message, deal func([]acd.Message, int) map[int][]acd.Message) error {
	if len(messages) == 0 {
		return nil
	}
	ctx, cancel := b.untilClosed(ctx)
	defer cancel()
	partitions, err := b.partitionsOf(ctx, t)
	if err != nil {
		return fmt.Errorf("kafka: publish to %s: %w", t.name, err)
	}
	errs := make([]error, partitions)
	var writers sync.WaitGroup
	for partition, share := range deal(messages, partitions) {
		writers.Go(func() {
			for len(share) > 0 && errs[partition] == nil {
				n := batchLength(share)
				errs[partition] = b.write(ctx, t, partition, share[:n])
				share = share[n:]
			}
		})
	}
	writers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return fmt.Errorf("kafka: publish to %s: %w", t.name, err)
	}
	return nil
}

// spread gives each key the partition that the Java client would.
func spread(messages []acd.Message, partitions int) map[int][]acd.Message {
	ids := make([]int, partitions)
	for i := range ids {
		ids[i] = i
	}
	balancer := kafkago.Murmur2Balancer{Consistent: true}
	shares := map[int][]acd.Message{}
	for _, m := range messages {
		id := balancer.Balance(kafkago.Message{Key: []byte(m.Key)}, ids...)
		shares[id] = append(shares[id], m)
	}
	return shares
}

// batchLength returns how many messages make the next batch: one at least.
func batchLength(messages []acd.Message) int {
	size := 0
	for i, m := range messages {
		size += len(m.Key) + len(m.Value) + recordOverhead
		if size > batchBytes && i > 0 {
			return i
		}
	}
	return len(messages)
}

// write sends a batch again only when it was misdirected, as happens while a
// leader moves or a topic is new.
func (b *Bus) write(ctx context.Context, t topic, partition int, batch []acd.Message) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	for {
		records, now := make([]kafkago.Record, len(batch)), time.Now()
		for i, m := range batch {
			records[i] = kafkago.Record{Time: now, Key: kafkago.NewBytes([]byte(m.Key)), Value: kafkago.NewBytes(m.Value), Headers: t.headers}
		}
		response, err := b.client.Produce(ctx, &kafkago.ProduceRequest{
			Topic: t.name, Partition: partition, RequiredAcks: kafkago.RequireAll, Records: kafkago.NewRecordReader(records...),
		})
		if err == nil {
			err = response.Error
		}
		if !isMisdirected(err) || !pause(ctx, redirectPause) {
			return err
		}
		partitions, lookUpErr := b.partitionsOf(ctx, t)
		if lookUpErr != nil {
			return lookUpErr
		}
		if partition >= partitions {
			return err // the topic was recreated smaller, and keys must be spread anew
		}
	}
}

// isMisdirected reports whether a request failed for want of current metadata.
func isMisdirected(err error) bool {
	return slices.ContainsFunc([]error{
		kafkago.NotLeaderForPartition, kafkago.LeaderNotAvailable, kafkago.UnknownTopicOrPartition,
		protocol.ErrNoTopic, protocol.ErrNoPartition, protocol.ErrNoLeader,
	}, func(target error) bool { return errors.Is(err, target) })
}
