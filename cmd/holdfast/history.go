package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"holdfast/analytics/history"
)

const historyFile = "history.db"

// historySettings holds the flags that say where history, recordings, and the models and series of analytics are.
type historySettings struct{ database, recordings, models, seriesURL, openTSDBURL string }

func (h *historySettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&h.database, "database", "", "where history is kept, as postgres://... or sqlite:PATH; prefer HOLDFAST_DATABASE (default: SQLite in the data folder, or with --redis nowhere)")
	flags.StringVar(&h.recordings, "recordings", "", "the switches' folder of recordings, as FOLDER or FOLDER_ON_SWITCH=FOLDER_HERE, for playing and deleting them")
	flags.StringVar(&h.models, "models", "", "the folder of the model files that analytics settings name (default: models in the data folder)")
	flags.StringVar(&h.seriesURL, "series-url", "", "the VictoriaMetrics from which a cluster's series are read, as http://HOST:8428 (default: the database alone)")
	flags.StringVar(&h.openTSDBURL, "opentsdb-url", "", "where a cluster's series are written by the OpenTSDB protocol, as http://HOST:4242; it goes with --series-url")
}

// openHistory does not wait for the database, so that routing starts without it.
func (p *process) openHistory() (err error) {
	if !p.has("api") && !p.has("analytics") {
		return nil
	}
	options := history.Options{URL: p.past.database, Log: p.log}
	if p.past.recordings != "" {
		if options.Recordings, err = history.ParseRecordings(p.past.recordings); err != nil {
			return fmt.Errorf("--recordings: %w", err)
		}
	}
	if options.URL == "" && p.redis.URL != "" { // Each process would have its own, and its own answers.
		p.log.Warn("history and reports are off: processes that share a Redis need a shared --database")
		return nil
	} else if options.URL == "" {
		options.URL = "sqlite:" + filepath.Join(p.dataDir, historyFile)
	}
	if p.history, err = history.Open(options); err != nil {
		return fmt.Errorf("--database: %w", err)
	}
	p.closers = append(p.closers, p.history.Close)
	return nil
}
