package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"holdfast/acd"
	"holdfast/analytics/finding"
)

// version is the format of both of Flink's topics, whose tables are in deploy/flink/series.sql.
const version = 1

// A published is what Flink needs of a finding. It has nothing that an erasure would have to reach.
type published struct {
	V  int    `json:"v"`
	ID string `json:"id"`
	finding.Labels
	// Contact and Sender are empty unless the reply window takes it.
	Contact string `json:"contact"`
	Sender  string `json:"sender"`
	// Happened and Due are in microseconds.
	Happened int64    `json:"happened"`
	Due      int64    `json:"due"`
	Samples  []sample `json:"samples"`
}

type sample struct {
	Metric string  `json:"metric"`
	X      float64 `json:"x"`
}

// Encode returns a finding's message. Its key is the id, so no tenant or chat makes a hot partition.
func Encode(f finding.Finding) (acd.Message, error) {
	p := published{V: version, ID: f.ID, Labels: f.Labels, Happened: f.At.UnixMicro(), Due: f.Due.UnixMicro(), Samples: []sample{}}
	if !f.Late && f.Contact != "" && f.From != "" {
		p.Contact, p.Sender = f.Contact, f.From
	}
	for _, metric := range slices.Sorted(maps.Keys(f.Values)) {
		p.Samples = append(p.Samples, sample{metric, f.Values[metric]})
	}
	value, err := json.Marshal(p)
	return acd.Message{Key: f.ID, Value: value}, err
}

// tick is a finding of no tenant's, in the last instant before a whole minute. It closes its own window, and so has a point there.
func tick(closed time.Time) finding.Finding {
	last := closed.Add(-time.Microsecond)
	return finding.Finding{ID: "tick", At: last, Due: last, Values: map[string]float64{"tick": 1}}
}

// A point is the samples of one series that happened in one minute, and were due in one.
type point struct {
	V         int   `json:"v"`
	DueMinute int64 `json:"due_minute"`
	AtMinute  int64 `json:"at_minute"`
	finding.Labels
	Metric  string  `json:"metric"`
	N       int64   `json:"n"`
	Total   float64 `json:"total"`
	Squares float64 `json:"squares"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}
