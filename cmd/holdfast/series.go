package main

import (
	"fmt"

	"holdfast/analytics/series"
)

// openSeries follows openHistory, whose database it shares.
func (p *process) openSeries() (err error) {
	options := series.Options{Log: p.log}
	if p.past.seriesURL != "" {
		if options.Victoria, err = series.NewVictoria(p.past.seriesURL); err != nil {
			return fmt.Errorf("--series-url: %w", err)
		}
	}
	if p.history != nil {
		options.DB = p.history.Database
		p.series = series.New(options)
	}
	return nil
}
