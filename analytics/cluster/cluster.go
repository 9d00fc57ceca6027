// Package cluster is analytics at the scale where Flink does the windows.
//
//	events, imports -> records.go -> the database -> outbox.go -> Flink -> points.go -> a time-series database
//
// Flink closes a minute when a tick says so, and drops whatever is due before that. So the database
// keeps the time up to which minutes are closed, and these hold whatever fails and however clocks differ:
//
//   - A finding enters the outbox in the transaction that first stores it, and is never due before that time.
//   - A tick is sent only once that time has passed it, and all that was due before it has left the outbox.
//
// Every step can be repeated, so every node takes every step, and none leads.
package cluster

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
)

// A Bus is Kafka.
type Bus interface {
	// ShareRecords and SharePoints pass on this process's share of their topics until ctx ends: at least once,
	// in order for each partition, and from several goroutines. A batch that take refuses is offered again.
	ShareRecords(ctx context.Context, take func(context.Context, []acd.Delivery) error)
	SharePoints(ctx context.Context, take func(context.Context, []acd.Delivery) error)
	// PublishFindings and PublishTick return nil only when all is durable. A tick goes to every partition.
	PublishFindings(ctx context.Context, findings []acd.Message) error
	PublishTick(ctx context.Context, tick acd.Message) error
}

// Options says what a node works with.
type Options struct {
	DB  *database.DB
	Bus Bus
	// Series is needed only to write points.
	Series *OpenTSDB
	// Log and Metrics may be nil.
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

// A Node is one process's part in the cluster. It is the results.Outbox of any process that stores findings.
type Node struct {
	Options
	ticked, written prometheus.Gauge
}

// New waits for nothing.
func New(o Options) *Node {
	o.Log = cmp.Or(o.Log, zap.NewNop())
	auto := promauto.With(o.Metrics)
	return &Node{
		Options: o,
		ticked: auto.NewGauge(prometheus.GaugeOpts{
			Name: "holdfast_analytics_closed_timestamp_seconds", Help: "The time up to which this process has told Flink to close windows.",
		}),
		written: auto.NewGauge(prometheus.GaugeOpts{
			Name: "holdfast_analytics_written_timestamp_seconds", Help: "The time up to which this process has written Flink's points to the time-series database.",
		}),
	}
}
