package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"go.uber.org/zap"
)

// The topics' names.
const (
	EventsTopic      = "holdfast.events"
	AssignmentsTopic = "holdfast.assignments"
)

// eventsTimeout bounds the write of one batch of events, which may be large.
const eventsTimeout = 10 * time.Second

// A topic is how one is created and written.
type topic struct {
	name       string
	partitions int
	settings   []kafkago.ConfigEntry
	headers    []kafkago.Header
	timeout    time.Duration
}

func eventsTopic() topic {
	return topic{
		name:       EventsTopic,
		partitions: 12,
		headers:    []kafkago.Header{{Key: "content-type", Value: []byte("application/cloudevents+json")}},
		timeout:    eventsTimeout,
	}
}

func assignmentsTopic() topic {
	const fiveMinutes = "300000"
	return topic{
		name: AssignmentsTopic,
		// Few, because every node keeps a fetch open on each.
		partitions: 3,
		settings: []kafkago.ConfigEntry{
			{ConfigName: "retention.ms", ConfigValue: fiveMinutes},
			{ConfigName: "segment.ms", ConfigValue: fiveMinutes}, // only whole segments expire
		},
		timeout: requestTimeout,
	}
}

// partitionsOf returns how many partitions the topic has, and creates it if it
// is missing. For a topic that exists it reads only the transport's cache.
func (b *Bus) partitionsOf(ctx context.Context, t topic) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	n, err := b.lookUp(ctx, t.name)
	if !errors.Is(err, kafkago.UnknownTopicOrPartition) {
		return n, err
	}
	if err := b.create(ctx, t); err != nil {
		return 0, fmt.Errorf("create the topic: %w", err)
	}
	for {
		// The cache may lag behind a topic that another process has just created.
		n, err = b.lookUp(ctx, t.name)
		if !isMisdirected(err) || !pause(ctx, redirectPause) {
			return n, err
		}
	}
}

func (b *Bus) lookUp(ctx context.Context, name string) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err // a closed transport must not be used, as it would connect again
	}
	metadata, err := b.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{name}})
	if err != nil {
		return 0, err
	}
	found := metadata.Topics[0]
	if found.Error == nil && len(found.Partitions) == 0 {
		return 0, kafkago.LeaderNotAvailable
	}
	return len(found.Partitions), found.Error
}

func (b *Bus) create(ctx context.Context, t topic) error {
	const brokersDefault = -1
	response, err := b.client.CreateTopics(ctx, &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{
		{Topic: t.name, NumPartitions: t.partitions, ReplicationFactor: brokersDefault, ConfigEntries: t.settings},
	}})
	if err != nil {
		return err
	}
	err = response.Errors[t.name]
	if err == nil {
		b.log.Info("created a Kafka topic", zap.String("topic", t.name))
	} else if errors.Is(err, kafkago.TopicAlreadyExists) {
		return nil
	}
	return err
}
