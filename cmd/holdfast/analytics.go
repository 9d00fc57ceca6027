package main

import (
	"cmp"
	"context"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"holdfast/analytics/pipeline"
	"holdfast/analytics/results"
)

// openAnalytics loads nothing until there is a record. Analytics is off wherever history is.
func (p *process) openAnalytics() error {
	outbox, err := p.openCluster()
	if err != nil || p.history == nil {
		return err
	}
	models := cmp.Or(p.past.models, filepath.Join(p.dataDir, "models"))
	p.results = results.New(results.Options{
		History: p.history, Outbox: outbox, Log: p.log, Metrics: p.registry,
		Pipeline: pipeline.New(pipeline.Options{Settings: pipeline.SettingsOf(p.service), Models: models, Log: p.log}),
	})
	return nil
}

// runAnalytics is the work of the analytics role.
func (p *process) runAnalytics(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.history.Keep(ctx, p.service) })
	if p.cluster != nil {
		group.Go(func() error { return p.cluster.Run(ctx, p.service, p.results) })
	} else {
		group.Go(func() error { return p.results.Feed(ctx, p.service) })
	}
	group.Go(func() error { return p.results.Tend(ctx, p.service) })
	group.Go(func() error { return p.series.Keep(ctx, p.service) })
	return group.Wait()
}
