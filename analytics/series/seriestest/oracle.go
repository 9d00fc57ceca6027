package seriestest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/series"
)

// A Sample is one value that a series must count.
type Sample struct {
	series.Key
	At    time.Time
	Value float64
}

// Samples returns those of a tenant's findings, which may be repeated and in any order.
func Samples(tenant string, findings []finding.Finding) (all []Sample) {
	seen, unanswered := map[string]bool{}, map[string][]finding.Finding{}
	for _, f := range slices.SortedFunc(slices.Values(findings), inOrder) {
		if f.Tenant != tenant || seen[f.ID] {
			continue
		}
		seen[f.ID] = true
		for metric, value := range f.Values {
			all = append(all, Sample{series.KeyOf(metric, f.Labels), f.At, value})
		}
		switch {
		case f.Late || f.Contact == "" || f.From == "":
		case f.From == "customer":
			unanswered[f.Contact] = append(unanswered[f.Contact], f)
		default:
			run := unanswered[f.Contact]
			run = run[max(0, len(run)-100):]
			first := slices.IndexFunc(run, func(q finding.Finding) bool {
				return f.Due.Truncate(time.Minute).Sub(q.Due.Truncate(time.Minute)) < 24*time.Hour
			})
			if first >= 0 && f.From == "agent" {
				waited := max(0, f.At.Sub(run[first].At))
				all = append(all, Sample{series.KeyOf(finding.ReplySeconds, f.Labels), f.At, waited.Seconds()})
			}
			delete(unanswered, f.Contact)
		}
	}
	return all
}

// A Minute is one point of a series.
type Minute struct {
	series.Key
	// Start is in seconds of Unix time.
	Start int64
}

// Oracle returns every point that a tenant's findings must give.
func Oracle(tenant string, findings []finding.Finding) map[Minute]series.Sums {
	points := map[Minute]series.Sums{}
	for _, s := range Samples(tenant, findings) {
		at := Minute{s.Key, s.At.Truncate(time.Minute).Unix()}
		was, more := points[at]
		if !more {
			was.Min, was.Max = s.Value, s.Value
		}
		points[at] = series.Sums{Count: was.Count + 1, Sum: was.Sum + s.Value, Squares: was.Squares + s.Value*s.Value, Min: min(was.Min, s.Value), Max: max(was.Max, s.Value)}
	}
	return points
}

// Minutes is a query for all of a tenant's points in a period.
func Minutes(tenant string, from, to time.Time) series.Query {
	all := series.Selection{Tenant: tenant, By: series.By{Queue: true, Agent: true, Topic: true}}
	return series.Query{Selection: all, Period: history.Period{From: from, To: to}, Step: time.Minute}
}

// Differences lists where the answer to Minutes departs from the oracle's by more than rounding.
func Differences(want map[Minute]series.Sums, got series.SeriesSet) (found []string) {
	want = maps.Clone(want)
	near := func(a, b, slack float64) bool { return math.Abs(a-b) <= slack*max(1, math.Abs(a)) }
	for _, s := range got.Items {
		for _, p := range s.Points {
			at := Minute{series.Key{Metric: s.Metric, Queue: s.Queue, Agent: s.Agent, Topic: s.Topic}, p.Start.Unix()}
			w := want[at]
			if w.Count != p.Count || !near(w.Sum, p.Sum, 1e-9) || !near(w.Min, p.Min, 1e-9) || !near(w.Max, p.Max, 1e-9) || !near(w.Spread(), p.Spread, 1e-4) {
				found = append(found, fmt.Sprintf("%v is %+v, not %+v", at, p, w))
			}
			delete(want, at)
		}
	}
	for at, w := range want {
		found = append(found, fmt.Sprintf("%v is missing: %+v", at, w))
	}
	slices.Sort(found)
	return found
}
