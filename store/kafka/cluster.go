package kafka

import (
	"context"

	"holdfast/acd"
)

// The topics and consumer groups of clustered analytics.
const (
	ImportsTopic  = "holdfast.imports"
	FindingsTopic = "holdfast.findings"
	PointsTopic   = "holdfast.points"

	AnalyticsGroup = "holdfast-analytics"
	PointsGroup    = "holdfast-points"
)

func importsTopic() topic { return topic{name: ImportsTopic, partitions: 12, timeout: eventsTimeout} }

func findingsTopic() topic { return topic{name: FindingsTopic, partitions: 12, timeout: eventsTimeout} }

func pointsTopic() topic { return topic{name: PointsTopic, partitions: 1, timeout: eventsTimeout} }

// ShareRecords gives take this process's share of the events and the imports, as share does.
func (b *Bus) ShareRecords(ctx context.Context, take func(context.Context, []acd.Delivery) error) {
	b.share(ctx, AnalyticsGroup, take, eventsTopic(), importsTopic())
}

// SharePoints gives take the stream job's output whenever it is this process's turn, as share does.
func (b *Bus) SharePoints(ctx context.Context, take func(context.Context, []acd.Delivery) error) {
	b.share(ctx, PointsGroup, take, pointsTopic())
}

// PublishFindings returns nil only when every one is durable.
func (b *Bus) PublishFindings(ctx context.Context, findings []acd.Message) error {
	return b.publish(ctx, findingsTopic(), findings, spread)
}

// PublishTick puts one message into every partition of the findings.
func (b *Bus) PublishTick(ctx context.Context, tick acd.Message) error {
	return b.publish(ctx, findingsTopic(), []acd.Message{tick}, func(all []acd.Message, partitions int) map[int][]acd.Message {
		shares := map[int][]acd.Message{}
		for id := range partitions {
			shares[id] = all
		}
		return shares
	})
}
