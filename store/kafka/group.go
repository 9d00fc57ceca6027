package kafka

import (
	"context"
	"errors"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"holdfast/acd"
)

const (
	// sessionTimeout is how long a dead member's partitions wait. Brokers allow no less than 6 s by default.
	sessionTimeout = 10 * time.Second
	// groupPause spaces heartbeats, and attempts to join or to have a batch taken.
	groupPause = time.Second
)

// share reads the partitions that a consumer group gives this process, until ctx ends or the bus is closed.
// It calls take from a goroutine for each, in order, again after an error, and commits only after a success.
// So every record is taken at least once. A new group starts from the oldest.
//
// The library's ConsumerGroup decides who reads what, and our own readers do the reading.
func (b *Bus) share(ctx context.Context, group string, take func(context.Context, []acd.Delivery) error, topics ...topic) {
	ctx, cancel := b.untilClosed(ctx)
	defer cancel()
	m := &member{bus: b, group: group, topics: topics, take: take, log: b.log.With(zap.String("group", group))}
	for live := true; live; live = pause(ctx, groupPause) {
		m.warn(ctx, "cannot join a consumer group", m.run(ctx))
	}
}

type member struct {
	bus    *Bus
	group  string
	topics []topic
	take   func(context.Context, []acd.Delivery) error
	log    *zap.Logger

	mu     sync.Mutex
	warned time.Time
}

// warn logs a fault, but only one in a while, since every partition meets the same.
func (m *member) warn(ctx context.Context, what string, fault error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if fault != nil && ctx.Err() == nil && time.Since(m.warned) > sessionTimeout {
		m.warned = time.Now()
		m.log.Warn(what, zap.Error(fault))
	}
}

func (m *member) createTopics(ctx context.Context) (names []string, err error) {
	for _, t := range m.topics {
		if _, err := m.bus.partitionsOf(ctx, t); err != nil {
			return nil, err
		}
		names = append(names, t.name)
	}
	return names, nil
}

func (m *member) run(ctx context.Context) error {
	names, err := m.createTopics(ctx)
	if err != nil {
		return err
	}
	t := m.bus.transport
	group, err := kafkago.NewConsumerGroup(kafkago.ConsumerGroupConfig{
		ID: m.group, Brokers: m.bus.brokers, Topics: names, WatchPartitionChanges: true,
		Dialer:         &kafkago.Dialer{ClientID: t.ClientID, Timeout: t.DialTimeout, TLS: t.TLS, SASLMechanism: t.SASL},
		SessionTimeout: sessionTimeout, RebalanceTimeout: sessionTimeout, HeartbeatInterval: groupPause, JoinGroupBackoff: groupPause,
	})
	if err != nil {
		return err
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	// Close waits for a join that is under way, which must not hold up a process that is stopping.
	defer func() {
		left := make(chan struct{})
		go func() {
			defer close(left)
			_ = group.Close() // The broker drops a member that fails to leave.
		}()
		select {
		case <-left:
		case <-time.After(requestTimeout):
		}
	}()
	for {
		generation, err := group.Next(ctx)
		if err == nil {
			reading.Add(1)
			generation.Start(func(term context.Context) {
				defer reading.Done()
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				defer context.AfterFunc(term, cancel)()
				m.serve(ctx, generation)
			})
		} else if !errors.Is(err, kafkago.RebalanceInProgress) {
			return err
		}
	}
}

// serve reads one generation's partitions. It returns only when ctx ends, since that ends the generation.
func (m *member) serve(ctx context.Context, generation *kafkago.Generation) {
	var readers sync.WaitGroup
	defer readers.Wait()
	partitions := 0
	for topic, assigned := range generation.Assignments {
		for _, a := range assigned {
			r := &reader{client: m.bus.client, topic: topic, partition: a.ID, grouped: true, place: place{next: max(0, a.Offset)}}
			r.deliver = func(records []record, skipped bool) {
				if skipped && a.Offset > 0 {
					m.log.Warn("records expired or were deleted before they were read", zap.String("topic", topic), zap.Int("partition", a.ID))
				}
				if m.deliver(ctx, topic, records) {
					m.warn(ctx, "cannot commit an offset", generation.CommitOffsets(map[string]map[int]int64{topic: {a.ID: r.place.next}}))
				}
			}
			partitions++
			readers.Go(func() { r.run(ctx, func(fault error) { m.warn(ctx, "cannot hear from Kafka", fault) }) })
		}
	}
	m.log.Info("reading a share of a consumer group", zap.Int("partitions", partitions))
	for pause(ctx, groupPause) {
		_, err := m.createTopics(ctx) // One may have been deleted.
		m.warn(ctx, "cannot hear from Kafka", err)
	}
}

// deliver reports whether the records were taken before ctx ended. Once one batch was not, none follows it.
func (m *member) deliver(ctx context.Context, topic string, records []record) bool {
	batch := make([]acd.Delivery, len(records))
	for i, r := range records {
		batch[i] = acd.Delivery{Value: r.Value, Sent: time.UnixMilli(r.millis), Imported: topic == ImportsTopic}
	}
	for ; ctx.Err() == nil; pause(ctx, groupPause) {
		err := m.take(ctx, batch)
		if err == nil {
			return true
		}
		m.warn(ctx, "records wait for their consumer", err)
	}
	return false
}
