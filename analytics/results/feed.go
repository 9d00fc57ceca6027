package results

import (
	"context"
	"maps"
	"slices"

	"holdfast/acd"
	"holdfast/analytics/database"
)

// consumerName is that of analytics among the readers of events.
const consumerName = "analytics"

// Feed processes the service's events until ctx ends. Processes take turns at it, and it waits out a database that is down.
func (s *Store) Feed(ctx context.Context, service *acd.Service) error {
	return service.Feed(ctx, consumerName, s)
}

// Marks implements acd.Consumer.
func (s *Store) Marks(ctx context.Context) (map[string]string, error) {
	marks := map[string]string{}
	var stream, mark string
	return marks, s.db.Read(ctx, func(t *database.Tx) error {
		return t.Each([]any{&stream, &mark}, func() { marks[stream] = mark }, "SELECT stream, mark FROM analytics_marks")
	})
}

// Take implements acd.Consumer.
func (s *Store) Take(ctx context.Context, b acd.Batch) error {
	inputs := inputsOf(b.Events)
	for _, raw := range b.Unreadable {
		inputs = append(inputs, Input{Raw: raw, Source: FromEvents})
	}
	_, err := s.process(ctx, inputs, b.Marks)
	return err
}

func inputsOf(events []acd.Event) []Input {
	inputs := make([]Input, len(events))
	for i := range events {
		inputs[i] = Input{Source: FromEvents, event: &events[i], tenant: events[i].Tenant}
	}
	return inputs
}

func putMarks(t *database.Tx, marks map[string]string) error {
	var rows [][]any
	for _, stream := range slices.Sorted(maps.Keys(marks)) {
		rows = append(rows, []any{stream, marks[stream]})
	}
	return t.Insert("analytics_marks (stream, mark)", rows, database.Replacing("stream", "mark"))
}
