package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"holdfast/acd"
	"holdfast/analytics/results"
)

const (
	// maxBatches is how many partitions are worked on at once. It leaves history one of the database's writers.
	maxBatches = 3
	// maxRecords bounds a transaction, since a compressed fetch can hold any number.
	maxRecords = 2000
)

// Run does the work of the analytics role until ctx ends, and waits out any server that is down.
func (n *Node) Run(ctx context.Context, service *acd.Service, store *results.Store) error {
	var working sync.WaitGroup
	working.Go(func() { n.Bus.ShareRecords(ctx, taker(store)) })
	working.Go(func() { n.Bus.SharePoints(ctx, n.WritePoints) })
	working.Go(func() { n.keepClosing(ctx, func() time.Time { return closable(service) }) })
	working.Wait()
	return nil
}

// taker stores a partition's records, whose new findings the store puts into the outbox.
func taker(store *results.Store) func(context.Context, []acd.Delivery) error {
	turns := semaphore.NewWeighted(maxBatches)
	return func(ctx context.Context, batch []acd.Delivery) error {
		if err := turns.Acquire(ctx, 1); err != nil {
			return err
		}
		defer turns.Release(1)
		inputs, now := make([]results.Input, len(batch)), time.Now()
		for i, d := range batch {
			inputs[i] = results.Input{Raw: d.Value, Source: results.FromEvents}
			if d.Imported {
				inputs[i].Source, inputs[i].At = results.FromImports, now
				if d.Sent.Unix() > 0 && d.Sent.Before(now) { // A producer may give no timestamp, or one from a wrong clock.
					inputs[i].At = d.Sent
				}
			}
		}
		for part := range slices.Chunk(inputs, maxRecords) {
			if _, err := store.Process(ctx, part); err != nil {
				return err
			}
		}
		return nil
	}
}
