package results

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/pipeline"
	"holdfast/routing"
)

// A Source is a way by which records come.
type Source string

// The sources.
const (
	FromEvents  Source = "events"
	FromImports Source = "imports"
	FromBatch   Source = "batch"
)

// An Input is one of Holdfast's events, or another system's record, in JSON.
type Input struct {
	Raw    []byte
	Source Source
	// At is when another system's record was received.
	At time.Time

	// tenant is the only one that a record may name, and event stands for Raw where that has been decoded.
	tenant string
	event  *acd.Event
}

// An item is a finding on its way into the database.
type item struct {
	finding.Finding
	imported, erased bool
	// ahead says that its row was inserted before its tenant's lock was taken.
	ahead bool
	// result is set once it has been written.
	result result
}

// A result is what became of a record.
type result string

const (
	stored   result = "stored"
	repeated result = "repeated"
	expired  result = "expired"
	refused  result = "refused"
)

// An outcome has an item or a refusal, or neither for an input of no interest.
type outcome struct {
	*item
	refusal *pipeline.Refusal
}

// Process stores the findings of some inputs with their alerts, and the bad inputs as dead letters.
// It returns each finding as it is stored, which for a repeat is as it was the first time, and leaves
// out those that retention has passed. After an error, give it the same inputs again.
func (s *Store) Process(ctx context.Context, inputs []Input) ([]finding.Finding, error) {
	outcomes, err := s.process(ctx, inputs, nil)
	return findingsOf(outcomes, stored, repeated), err
}

func findingsOf(outcomes []outcome, wanted ...result) (all []finding.Finding) {
	for _, o := range outcomes {
		if o.item != nil && slices.Contains(wanted, o.result) {
			all = append(all, o.Finding)
		}
	}
	return all
}

// process returns an outcome for each input, and commits a feed's marks with them.
func (s *Store) process(ctx context.Context, inputs []Input, marks map[string]string) ([]outcome, error) {
	outcomes, items, settings := make([]outcome, len(inputs)), map[string][]*item{}, map[string]routing.Analytics{}
	var letters []DeadLetter
	for i, in := range inputs {
		f, err := s.analyze(ctx, in)
		if refusal, bad := errors.AsType[*pipeline.Refusal](err); bad {
			outcomes[i].refusal, letters = refusal, append(letters, s.letter(ctx, in, refusal))
		} else if err != nil {
			return nil, err
		} else if f != nil {
			outcomes[i].item = &item{Finding: *f, imported: in.Source != FromEvents}
			items[f.Tenant] = append(items[f.Tenant], outcomes[i].item)
		}
	}
	if len(items)+len(letters)+len(marks) == 0 {
		return outcomes, nil
	}
	for tenant := range items {
		var err error
		if settings[tenant], err = s.settings(ctx, tenant); err != nil {
			return nil, err
		}
	}
	write := func(tenants []string, letters []DeadLetter, marks map[string]string) error {
		var all []*item
		for _, tenant := range tenants {
			all = append(all, items[tenant]...)
		}
		return s.writeItems(ctx, all, func(t *database.Tx) error {
			for _, tenant := range tenants {
				if s.Outbox != nil && t.Postgres {
					if err := s.insertAhead(t, tenant, items[tenant]); err != nil {
						return err
					}
				}
				w, err := s.writer(ctx, t, tenant, settings[tenant])
				if err == nil {
					err = w.add(items[tenant])
				}
				if err != nil {
					return err
				}
			}
			if err := bury(t, letters); err != nil {
				return err
			}
			return putMarks(t, marks)
		})
	}
	tenants := slices.Sorted(maps.Keys(items)) // One order, so that writers cannot deadlock.
	// A cluster's nodes would work one at a time if each held every tenant's lock.
	for ; s.Outbox != nil && len(tenants) > 1; tenants = tenants[1:] {
		if err := write(tenants[:1], nil, nil); err != nil {
			return nil, err
		}
	}
	if err := write(tenants, letters, marks); err != nil {
		return nil, err
	}
	s.count(outcomes)
	return outcomes, nil
}

// analyze turns a panic into a refusal, since this process may be routing calls, and would meet the same record again after a crash.
func (s *Store) analyze(ctx context.Context, in Input) (f *finding.Finding, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			s.Log.Error("analytics failed on a record", zap.Any("fault", fault), zap.Stack("stack"))
			f, err = nil, &pipeline.Refusal{Tenant: in.tenant, Reason: "Holdfast failed on it; its log says where"}
		}
	}()
	switch {
	case in.event != nil:
		return s.Pipeline.Event(ctx, *in.event)
	case in.Source == FromEvents:
		return s.Pipeline.Raw(ctx, in.Raw)
	}
	return s.Pipeline.Record(ctx, in.Raw, pipeline.Arrival{Tenant: in.tenant, At: in.At, Log: in.Source == FromBatch})
}

func (s *Store) count(outcomes []outcome) {
	now := s.now()
	for _, o := range outcomes {
		if o.refusal != nil {
			s.records.WithLabelValues(string(refused)).Inc()
		} else if o.item != nil {
			s.records.WithLabelValues(string(o.result)).Inc()
			if o.result == stored && !o.imported {
				s.delay.Observe(max(0, now.Sub(o.At)).Seconds())
			}
		}
	}
}
