package main

import (
	"errors"
	"fmt"

	"holdfast/analytics/cluster"
	"holdfast/analytics/results"
)

// openCluster returns nil unless the flags ask for clustered analytics.
func (p *process) openCluster() (results.Outbox, error) {
	if p.past.seriesURL == "" && p.past.openTSDBURL == "" || !p.has("api") && !p.has("analytics") {
		return nil, nil
	}
	bus, hasBus := p.service.Bus.(cluster.Bus)
	if p.past.seriesURL == "" || p.past.openTSDBURL == "" || !hasBus || p.history == nil {
		return nil, errors.New("--series-url and --opentsdb-url go together, and need --kafka and a database")
	}
	series, err := cluster.NewOpenTSDB(p.past.openTSDBURL)
	if err != nil {
		return nil, fmt.Errorf("--opentsdb-url: %w", err)
	}
	p.cluster = cluster.New(cluster.Options{DB: p.history.Database, Bus: bus, Series: series, Log: p.log, Metrics: p.registry})
	return p.cluster, nil
}
