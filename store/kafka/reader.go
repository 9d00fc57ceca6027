package kafka

import (
	"context"
	"errors"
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
)

// A reader follows one partition of the assignments.
type reader struct {
	client    *kafkago.Client
	partition int
	deliver   func(acd.Message)
	skipOld   bool // start at the end

	next int64
	// last is the record before next. kafka-go does not know topic ids, so
	// finding it there again is the only proof that the topic is the same.
	last record
}

type record struct {
	offset, millis int64
	key, value     string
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
	next := r.next
	if r.skipOld {
		next = end
	}
	var before record
	if first < next && next <= end {
		records, err := r.fetch(ctx, next-1)
		if err != nil {
			return err
		}
		if len(records) > 0 {
			before = records[0]
		}
	}
	switch {
	case r.skipOld:
		r.next, r.last, r.skipOld = end, before, false
	case before != r.last || before == record{}:
		r.next, r.last = first, record{}
	}
	return nil
}

func (r *reader) read(ctx context.Context) error {
	for {
		records, err := r.fetch(ctx, r.next)
		if err != nil {
			return err
		}
		for _, rec := range records {
			r.deliver(acd.Message{Key: rec.key, Value: []byte(rec.value)})
			r.next, r.last = rec.offset+1, rec
		}
	}
}

func (r *reader) bounds(ctx context.Context) (first, end int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := r.client.ListOffsets(ctx, &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{
		AssignmentsTopic: {kafkago.FirstOffsetOf(r.partition), kafkago.LastOffsetOf(r.partition)},
	}})
	if err != nil {
		return 0, 0, err
	}
	for _, p := range response.Topics[AssignmentsTopic] {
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
		Topic: AssignmentsTopic, Partition: r.partition, Offset: from, MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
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
			records = append(records, record{raw.Offset, raw.Time.UnixMilli(), key, value})
		}
	}
}

// take copies bytes out of the library's pool, and gives them back.
func take(pooled kafkago.Bytes) (string, error) {
	if pooled == nil {
		return "", nil
	}
	data, err := kafkago.ReadAll(pooled)
	return string(data), errors.Join(err, pooled.Close())
}
