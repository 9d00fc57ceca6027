package kafka

import (
	"context"
	"fmt"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"holdfast/acd"
)

var _ acd.Rereader = (*Bus)(nil)

// RereadEvents implements acd.Rereader. It takes the partitions one after another, each up to where it ended when its turn came.
func (b *Bus) RereadEvents(ctx context.Context, from time.Time, cursor string) (messages []acd.Message, next string, err error) {
	r := &reader{client: b.client, topic: EventsTopic}
	var offset, until int64
	if _, err := fmt.Sscan(cursor, &r.partition, &offset, &until); cursor != "" && (err != nil || r.partition < 0) {
		return nil, "", acd.ErrRereadCursor
	}
	partitions, err := b.partitionsOf(ctx, eventsTopic())
	if err != nil || r.partition >= partitions {
		return nil, "", err
	}
	first, end, err := r.bounds(ctx)
	if err == nil && until == 0 {
		until = end
		offset, err = r.offsetAt(ctx, from, end)
	}
	if err != nil {
		return nil, "", err
	}
	if offset, until = max(offset, first), min(until, end); offset < until {
		records, err := r.fetch(ctx, offset)
		if err != nil {
			return nil, "", err
		}
		if len(records) == 0 {
			return nil, "", errNoRecord
		}
		for _, rec := range records {
			messages, offset = append(messages, rec.Message), rec.offset+1
		}
	}
	if offset >= until {
		r.partition, offset, until = r.partition+1, 0, 0
	}
	return messages, fmt.Sprint(r.partition, offset, until), nil
}

// offsetAt returns that of the first record since a time, or else the end.
func (r *reader) offsetAt(ctx context.Context, at time.Time, end int64) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := r.client.ListOffsets(ctx, &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{r.topic: {kafkago.TimeOffsetOf(r.partition, at)}}})
	if err != nil {
		return 0, err
	}
	for _, p := range response.Topics[r.topic] {
		if p.Partition == r.partition {
			for offset := range p.Offsets {
				if offset >= 0 {
					end = min(end, offset)
				}
			}
			return end, p.Error
		}
	}
	return 0, protocol.ErrNoPartition
}
