package kafka

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"holdfast/acd"
)

const (
	// fetchWait is how long the broker holds a fetch that has nothing to return.
	fetchWait  = 500 * time.Millisecond
	fetchBytes = 1 << 20
	// blindTime is longer than two fetches take. A reader that has been held up
	// for longer may have missed the errors by which a deleted topic shows.
	blindTime = 3 * fetchWait
)

var errNoRecord = errors.New("the broker has yet to show a record that it lists")

// A reader follows one partition.
type reader struct {
	client    *kafkago.Client
	topic     string
	partition int
	// deliver is called once place has moved past the records.
	deliver func(records []record, skipped bool)
	skipOld bool // start at the end
	wary    bool // check the place after being held up, which costs a delay
	grouped bool // the first place is a consumer group's offset, and the topic may be another system's
	place   place
}

// A place is the next offset, and a digest of the record before it, or zero. kafka-go does
// not know topic ids, so finding that record again is the only proof that the topic is the same.
type place struct {
	next int64
	last uint64
}

const placeFormat = "v1 %d %x"

func (p place) String() string { return fmt.Sprintf(placeFormat, p.next, p.last) }

// parsePlace takes anything but a place for the start, which skips nothing.
func parsePlace(mark string) (p place) {
	if _, err := fmt.Sscanf(mark, placeFormat, &p.next, &p.last); err != nil {
		return place{}
	}
	return p
}

type record struct {
	acd.Message
	offset, millis int64
}

func messagesOf(records []record) (messages []acd.Message) {
	for _, r := range records {
		messages = append(messages, r.Message)
	}
	return messages
}

// after returns the place that follows the record.
func (r record) after() place {
	digest := fnv.New64a()
	_, _ = fmt.Fprint(digest, r.millis, r.Key, string(r.Value))
	return place{r.offset + 1, digest.Sum64()}
}

func (r *reader) run(ctx context.Context, report func(fault error)) {
	for {
		err := r.findPlace(ctx)
		if err == nil {
			report(nil)
			err = r.read(ctx)
		}
		report(err)
		if !pause(ctx, retryPause) {
			return
		}
	}
}

// findPlace sets an absolute offset. If the old place is gone, the topic was
// recreated or has expired past it: either way, all that it holds is new.
func (r *reader) findPlace(ctx context.Context) error {
	first, end, err := r.bounds(ctx)
	if err != nil {
		return err
	}
	next := r.place.next
	if r.skipOld {
		next = end
	}
	found := place{next: first}
	if first < next && next <= end {
		records, err := r.fetch(ctx, next-1)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			return errNoRecord
		}
		if after := records[0].after(); r.skipOld || after == r.place || r.grouped && r.place.last == 0 {
			found = after
		}
	}
	skipped := !r.skipOld && found.next != next
	if r.place, r.skipOld = found, false; skipped {
		r.deliver(nil, true)
	}
	return nil
}

func (r *reader) read(ctx context.Context) error {
	for before := time.Now(); ; {
		asked, from := time.Now(), r.place
		records, err := r.fetch(ctx, from.next)
		if err == nil && r.wary && time.Since(before) > blindTime {
			err = r.findPlace(ctx)
			asked = time.Now()
		}
		if err != nil {
			return err
		}
		if r.grouped && len(records) == 0 { // A transaction's marker ends a fetch at once, and is no record.
			pause(ctx, fetchWait-time.Since(asked))
		}
		if before = asked; len(records) == 0 || r.place.next != from.next {
			continue
		}
		r.place = records[len(records)-1].after()
		r.deliver(records, false)
	}
}

func (r *reader) bounds(ctx context.Context) (first, end int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := r.client.ListOffsets(ctx, &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{
		r.topic: {kafkago.FirstOffsetOf(r.partition), kafkago.LastOffsetOf(r.partition)},
	}})
	if err != nil {
		return 0, 0, err
	}
	for _, p := range response.Topics[r.topic] {
		if p.Partition == r.partition {
			return p.FirstOffset, p.LastOffset, p.Error
		}
	}
	return 0, 0, protocol.ErrNoPartition
}

func (r *reader) fetch(ctx context.Context, from int64) ([]record, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchWait+requestTimeout)
	defer cancel()
	response, err := r.client.Fetch(ctx, &kafkago.FetchRequest{
		Topic: r.topic, Partition: r.partition, Offset: from, MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
	})
	if err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, response.Error
	}
	var records []record
	for {
		raw, err := response.Records.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		key, keyErr := take(raw.Key)
		value, valueErr := take(raw.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		if raw.Offset >= from { // a batch comes whole, even if it starts earlier
			records = append(records, record{acd.Message{Key: string(key), Value: value}, raw.Offset, raw.Time.UnixMilli()})
		}
	}
}

// take copies bytes out of the library's pool, and gives them back.
func take(pooled kafkago.Bytes) ([]byte, error) {
	if pooled == nil {
		return nil, nil
	}
	data, err := kafkago.ReadAll(pooled)
	return data, errors.Join(err, pooled.Close())
}
