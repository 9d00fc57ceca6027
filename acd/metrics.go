package acd

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"holdfast/routing"
)

type metrics struct {
	results, offers, relayed *prometheus.CounterVec
	conflicts, unsent        prometheus.Counter
	listening                prometheus.Gauge
	firstOffer               prometheus.Histogram
	fed                      *prometheus.CounterVec
	feedUp                   *prometheus.GaugeVec

	service *Service
	gauges  map[string]*prometheus.Desc
}

func newMetrics(s *Service) *metrics {
	auto := promauto.With(s.Metrics)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: "holdfast_" + name, Help: help}, labels)
	}
	m := &metrics{
		results:   counter("results_total", "Offers that reached this node, by the path that was first.", "path"),
		offers:    counter("offers_total", "Offers that this worker made.", "tenant"),
		relayed:   counter("events_published_total", "Events that this worker gave to Kafka.", "tenant"),
		conflicts: counter("commit_conflicts_total", "Commits that were made again because another came first.").WithLabelValues(),
		unsent:    counter("assignments_unsent_total", "Results that Kafka did not take, and only the store carried.").WithLabelValues(),
		listening: prometheus.NewGauge(prometheus.GaugeOpts{Name: "holdfast_kafka_listening", Help: "Whether this node hears Kafka's results."}),
		fed:       counter("feed_events_total", "Events that a consumer in this process has taken.", "consumer"),
		feedUp: auto.NewGaugeVec(prometheus.GaugeOpts{
			Name: "holdfast_feed_up", Help: "Whether a consumer whose turn it is hears events and takes them.",
		}, []string{"consumer"}),
		firstOffer: auto.NewHistogram(prometheus.HistogramOpts{
			Name: "holdfast_first_offer_seconds", Help: "From this node's submitting a caller to a queue until it had their first offer.",
			Buckets: []float64{.0005, .001, .002, .003, .004, .005, .006, .008, .01, .015, .02, .05, .1, .25, 1, 5, 20, 60, 300},
		}),
		service: s,
		gauges:  map[string]*prometheus.Desc{},
	}
	gauge := func(name, help string, labels ...string) {
		m.gauges[name] = prometheus.NewDesc("holdfast_"+name, help, append([]string{"tenant"}, labels...), nil)
	}
	gauge("store_up", "Whether the store answers this process.")
	gauge("worker_active", "Whether this process holds the tenant's lease.")
	gauge("nodes_live", "Nodes whose heartbeats the active worker sees.")
	gauge("contacts_unconfirmed", "Contacts that neither a node nor a switch vouches for.")
	gauge("event_backlog", "Commits whose events a reader of the log has yet to take.", "reader")
	gauge("event_backlog_limit", "The backlog at which the oldest events are dropped.")
	gauge("queue_waiting", "Callers not yet answered.", "queue")
	gauge("queue_chats_waiting", "Those of queue_waiting who write.", "queue")
	gauge("queue_chats_open", "Chats that an agent has accepted.", "queue")
	gauge("queue_longest_wait_seconds", "The wait of the oldest caller not yet answered.", "queue")
	gauge("agents", "Agents by state and activity.", "state", "activity")
	m.results.WithLabelValues(s.StoreName)
	if s.Bus != nil && s.Node {
		m.results.WithLabelValues(busPath)
		s.Metrics.MustRegister(m.listening)
	}
	s.Metrics.MustRegister(m)
	return m
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range m.gauges {
		out <- desc
	}
}

// Collect implements prometheus.Collector. Only the active worker describes a
// tenant's floor, so that a sum over processes counts it once.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	var samples []prometheus.Metric
	for _, t := range m.service.Tenants() {
		t.locked(func() {
			t.measure(func(name string, value float64, labels ...string) {
				labels = append([]string{t.name}, labels...)
				samples = append(samples, prometheus.MustNewConstMetric(m.gauges[name], prometheus.GaugeValue, value, labels...))
			})
		})
	}
	for _, sample := range samples {
		out <- sample
	}
}

func (t *Tenant) measure(set func(name string, value float64, labels ...string)) {
	set("store_up", oneIf(t.connected))
	set("worker_active", oneIf(t.leading))
	if !t.leading {
		return
	}
	live := 0.0
	for node := range t.roster.nodes {
		live += oneIf(!t.roster.silent(node))
	}
	set("nodes_live", live)
	set("contacts_unconfirmed", float64(t.unconfirmed))
	limit := uint64(t.service.Backlog)
	for _, c := range t.cursors {
		set("event_backlog", float64(t.behind(c.Position)), c.Reader)
		if c.Room > 0 {
			limit = min(limit, c.Room)
		}
	}
	set("event_backlog_limit", float64(limit))
	for _, q := range t.state.floor.Summary() {
		set("queue_waiting", float64(q.Waiting), q.Name)
		set("queue_chats_waiting", float64(q.ChatsWaiting), q.Name)
		set("queue_chats_open", float64(q.Chatting), q.Name)
		set("queue_longest_wait_seconds", q.LongestWait(t.Now()).Seconds(), q.Name)
	}
	type kind struct {
		routing.State
		routing.Activity
	}
	agents := map[kind]float64{}
	for a := range t.state.floor.Agents() {
		agents[kind{a.State, a.Doing()}]++
	}
	for k, count := range agents {
		set("agents", count, string(k.State), string(k.Activity))
	}
}
