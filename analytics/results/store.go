// Package results keeps the findings of analytics in history's database, with the alerts
// that they raise and the records that were refused.
//
// Every record takes one way: process.go runs it through the pipeline, outside any lock, and
// write.go stores its finding, holding the tenant's. The first finding of an id stands, so
// repeats and rival writers count nothing twice. Only a replay and an erasure alter one.
package results

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"holdfast/analytics/database"
	"holdfast/analytics/history"
	"holdfast/analytics/pipeline"
	"holdfast/routing"
)

// ErrNotFound means that nothing in the scope has an id.
var ErrNotFound = errors.New("analytics has nothing with that id")

// Options says what a store works with.
type Options struct {
	// History shares its database and its erasures. It must not have been written to yet.
	History  *history.DB
	Pipeline *pipeline.Pipeline
	// Outbox is nil but in a cluster.
	Outbox Outbox
	// Log and Metrics may be nil.
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

// A Store is safe for concurrent use, and any number of processes may share its database.
type Store struct {
	Options
	db *database.DB

	records *prometheus.CounterVec
	capped  prometheus.Counter
	delay   prometheus.Histogram
}

// New returns a store, and has history's erasures reach it.
func New(o Options) *Store {
	o.Log = cmp.Or(o.Log, zap.NewNop())
	o.History.AlsoErase = func(t *database.Tx, tenant, customer string, at time.Time) error {
		w, err := lock(t, tenant)
		if err != nil {
			return err
		}
		return w.erase(customer, database.Micro(at))
	}
	auto := promauto.With(o.Metrics)
	return &Store{
		Options: o, db: o.History.Database,
		records: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "holdfast_analytics_records_total", Help: "Events and records of interest to analytics, by what this process did with them.",
		}, []string{"result"}),
		capped: auto.NewCounter(prometheus.CounterOpts{
			Name: "holdfast_analytics_capped_total", Help: "Findings that lost their labels to the cap on series.",
		}),
		delay: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "holdfast_analytics_delay_seconds", Help: "From the time of one of Holdfast's events until this process had stored its finding and alerts.",
			Buckets: []float64{.05, .1, .25, .5, 1, 2, 5, 15, 60, 300, 3600},
		}),
	}
}

func (s *Store) now() time.Time { return s.History.Now() }

func (s *Store) settings(ctx context.Context, tenant string) (routing.Analytics, error) {
	a, err := s.Pipeline.Settings(ctx, tenant)
	if err != nil {
		return routing.Analytics{}, err
	}
	return a.WithDefaults(), nil
}

// A Scope is what a reader may see.
type Scope struct {
	Tenant string
	// Queues is empty for all of them.
	Queues []string
	// Wordless leaves out all that anyone wrote.
	Wordless bool
}

// of returns the condition that a table's row is in the scope.
func (s Scope) of(table string) (string, []any) {
	condition, args := table+".tenant = ?", []any{s.Tenant}
	if len(s.Queues) > 0 {
		condition += " AND " + table + ".queue IN " + database.Placeholders(len(s.Queues))
	}
	for _, queue := range s.Queues {
		args = append(args, database.Name(queue))
	}
	return condition, args
}

func (s Scope) where(table string) *database.Where {
	condition, args := s.of(table)
	w := new(database.Where)
	w.Add(condition, args...)
	return w
}

// equal narrows a query by a column, unless the value is empty.
func equal(w *database.Where, column, value string) {
	if value != "" {
		w.Add(column+" = ?", database.Name(value))
	}
}
