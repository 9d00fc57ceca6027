package assist

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	jobs, calls, tokens, cost, illegal *prometheus.CounterVec
	waiting                            *prometheus.GaugeVec
	inFlight                           prometheus.Gauge
	seconds                            prometheus.Histogram
}

func newMetrics(registry prometheus.Registerer) metrics {
	auto := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_assist_" + name, Help: help}, append([]string{"tenant"}, labels...))
	}
	return metrics{
		jobs:     counter("jobs_total", "Jobs that were executed, succeeded or failed, and requests that were suppressed as repeats or refused.", "kind", "event"),
		calls:    counter("calls_total", "Calls to the model that have ended.", "kind", "outcome"),
		tokens:   counter("tokens_total", "Tokens that were used for prompts or completions, were estimated, or were saved by suppressing repeats.", "kind", "type"),
		cost:     counter("cost_total", "What was spent, and what was saved, in the currency of the prices.", "kind", "type"),
		illegal:  counter("illegal_moves_total", "Changes to a job that were refused, since its state did not allow them."),
		waiting:  auto.NewGaugeVec(prometheus.GaugeOpts{Name: "holdfast_assist_jobs_waiting", Help: "Jobs that have yet to end, on the process that makes the calls."}, []string{"tenant"}),
		inFlight: auto.NewGauge(prometheus.GaugeOpts{Name: "holdfast_assist_calls_in_flight", Help: "This process's calls to the model."}),
		seconds: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "holdfast_assist_call_seconds", Help: "How long a call to the model took.", Buckets: prometheus.ExponentialBuckets(0.1, 2, 12),
		}),
	}
}

// count repeats what has been committed to the ledger.
func (m metrics) count(tenant string, e entries) {
	for kind, t := range e {
		add := func(counter *prometheus.CounterVec, label string, n float64) {
			counter.WithLabelValues(tenant, string(kind), label).Add(n)
		}
		add(m.jobs, "executed", float64(t.Executed))
		add(m.jobs, "suppressed", float64(t.Suppressed))
		add(m.jobs, "succeeded", float64(t.Succeeded))
		add(m.jobs, "failed", float64(t.Failed))
		add(m.tokens, "prompt", float64(t.Usage.PromptTokens))
		add(m.tokens, "completion", float64(t.Usage.CompletionTokens))
		add(m.tokens, "estimated", float64(t.Usage.EstimatedTokens))
		add(m.tokens, "saved", float64(t.Saved.Tokens()))
		add(m.cost, "spent", t.Usage.Cost)
		add(m.cost, "saved", t.Saved.Cost)
	}
}
