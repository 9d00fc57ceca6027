package series

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"sync"
	"time"

	"go.uber.org/zap"
)

// progressLife is how long VictoriaMetrics' progress is taken as it was, or it is left alone after a failure.
const progressLife = 10 * time.Second

// progress says what VictoriaMetrics holds: every finding that is at since or later, and due before closed.
type progress struct{ since, closed int64 }

func (p progress) has(w state) bool {
	return w.start >= p.since && w.start+w.span <= p.closed && w.due < p.closed
}

// progressQuery reads the marks that the job's writers leave. It passes over the newest, since a new series is slow to become searchable.
// The oldest mark tells when the job began, or what the server's retention has left.
const progressQuery = `union(
	label_set(max(min_over_time(holdfast_closed[400d] offset 30s)), "part", "since"),
	label_set(min(max_over_time(holdfast_closed[400d] offset 30s)), "part", "closed"))`

// warmUp is how long after its first mark the job may have lacked findings.
const warmUp = 3 * minute

func (v *Victoria) progress(ctx context.Context) (p progress, err error) {
	flags, err := v.post(ctx, "flags", nil)
	if err != nil {
		return p, err
	}
	// With none, a sample that was sent twice counts twice. With more, a supplement replaces its minute.
	if !bytes.Contains(flags, []byte(`-dedup.minScrapeInterval="1ms"`)) {
		return p, fmt.Errorf("%w must run with -dedup.minScrapeInterval=1ms", errVictoria)
	}
	found, err := v.ask(ctx, "query", url.Values{"query": {progressQuery}})
	for _, r := range found {
		if at := int64(r.Value.number(1)) * 1e6; r.Metric["part"] == "since" {
			p.since = at + warmUp
		} else {
			p.closed = at
		}
	}
	return p, err
}

// A watch remembers the progress. One that is out of date only leaves more to the database.
type watch struct {
	mu    sync.Mutex
	last  progress
	asked time.Time
}

// progress has one query in a while ask VictoriaMetrics. No other waits for it.
func (s *Store) progress(ctx context.Context) progress {
	s.watch.mu.Lock()
	last, due := s.watch.last, s.Victoria != nil && time.Since(s.watch.asked) >= progressLife
	if due {
		s.watch.asked = time.Now()
	}
	s.watch.mu.Unlock()
	if !due {
		return last
	}
	p, err := s.Victoria.progress(ctx)
	if ctx.Err() != nil {
		return last
	}
	return s.note(p, err)
}

// note takes a failure to mean that VictoriaMetrics holds nothing.
func (s *Store) note(p progress, err error) progress {
	if err != nil {
		s.Log.Warn("series are read from the database alone", zap.Error(err))
		p = progress{}
	}
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	s.watch.last, s.watch.asked = p, time.Now()
	return p
}
