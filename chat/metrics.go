package chat

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	opened, messages, away *prometheus.CounterVec
	streams                *prometheus.GaugeVec
	commits                prometheus.Histogram
}

func newMetrics(registry prometheus.Registerer) metrics {
	auto := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_" + name, Help: help}, labels)
	}
	return metrics{
		opened:   counter("chats_opened_total", "Chats that this process opened.", "tenant"),
		messages: counter("chat_messages_total", "Messages that this process stored, without repeats.", "tenant", "from"),
		away:     counter("chat_desks_away_total", "Agents whose desks this process judged to have gone.", "tenant"),
		streams:  auto.NewGaugeVec(prometheus.GaugeOpts{Name: "holdfast_chat_streams", Help: "Open streams, of one chat or of a desk."}, []string{"tenant", "of"}),
		commits: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "holdfast_chat_commit_seconds", Help: "Time to store one batch of messages.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 13),
		}),
	}
}
