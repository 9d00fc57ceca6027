package kafka

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
)

// retryPause is the wait after a failure, and between looks for new partitions.
const retryPause = 250 * time.Millisecond

var errStarting = errors.New("a partition is not being read yet")

// FollowAssignments implements acd.Bus. "Now" is the first time it reaches a
// partition, which is before it calls listening(true). It calls listening from
// one goroutine, and returns nil when ctx ends or the bus is closed.
func (b *Bus) FollowAssignments(ctx context.Context, deliver func(acd.Message), listening func(bool)) error {
	b.follow(ctx, assignmentsTopic(), listening, func(r *reader, late bool) {
		// Whatever a partition holds that appears later was published after we began.
		r.skipOld = !late
		r.deliver = func(records []record, _ bool) {
			for _, rec := range records {
				deliver(rec.Message)
			}
		}
	})
	return nil
}

// FollowEvents implements acd.Bus. It uses no consumer group, so marks are the only memory.
func (b *Bus) FollowEvents(ctx context.Context, marks map[string]string, deliver func(acd.Stretch), listening func(bool)) error {
	b.follow(ctx, eventsTopic(), listening, func(r *reader, _ bool) {
		stream := "kafka/" + strconv.Itoa(r.partition)
		r.place, r.wary = parsePlace(marks[stream]), true
		r.deliver = func(records []record, skipped bool) {
			deliver(acd.Stretch{Stream: stream, Mark: r.place.String(), Messages: messagesOf(records), Skipped: skipped})
		}
	})
	return nil
}

func (b *Bus) follow(ctx context.Context, t topic, listening func(bool), prepare func(r *reader, late bool)) {
	ctx, cancel := b.untilClosed(ctx)
	defer cancel()
	f := &follower{bus: b, topic: t, prepare: prepare, listening: listening, reports: make(chan report)}
	f.run(ctx)
}

// A follower keeps one reader on each partition, and sums up how they fare.
type follower struct {
	bus       *Bus
	topic     topic
	prepare   func(r *reader, late bool)
	listening func(bool)
	reports   chan report
	readers   sync.WaitGroup

	faults     []error // for each partition ever seen, why it is not being heard
	partitions int     // how many the topic has now
	topicFault error
	hearing    bool
	warned     bool
}

// A report says that a partition is being heard, or why not.
type report struct {
	partition int
	fault     error
}

func (f *follower) run(ctx context.Context) {
	look := time.NewTicker(retryPause)
	defer look.Stop()
	f.discover(ctx)
	for ctx.Err() == nil {
		f.announce()
		select {
		case r := <-f.reports:
			f.faults[r.partition] = r.fault
		case <-look.C:
			f.discover(ctx)
		case <-ctx.Done():
		}
	}
	f.readers.Wait()
	if f.hearing {
		f.listening(false)
	}
}

// discover starts readers for new partitions. Those of vanished partitions
// keep trying, and so keep their place in case the metadata was wrong.
func (f *follower) discover(ctx context.Context) {
	f.partitions, f.topicFault = f.bus.partitionsOf(ctx, f.topic)
	late := len(f.faults) > 0
	for partition := len(f.faults); partition < f.partitions; partition++ {
		f.faults = append(f.faults, errStarting)
		r := &reader{client: f.bus.client, topic: f.topic.name, partition: partition}
		f.prepare(r, late)
		f.readers.Go(func() {
			r.run(ctx, func(fault error) {
				select {
				case f.reports <- report{partition, fault}:
				case <-ctx.Done():
				}
			})
		})
	}
}

func (f *follower) announce() {
	fault := cmp.Or(f.topicFault, cmp.Or(f.faults[:f.partitions]...))
	if fault == nil && f.warned {
		f.bus.log.Info("hearing from Kafka again", zap.String("topic", f.topic.name))
		f.warned = false
	}
	if fault != nil && !f.warned && !errors.Is(fault, errStarting) {
		f.bus.log.Warn("cannot hear from Kafka", zap.String("topic", f.topic.name), zap.Error(fault))
		f.warned = true
	}
	if hearing := fault == nil; hearing != f.hearing {
		f.hearing = hearing
		f.listening(hearing)
	}
}
