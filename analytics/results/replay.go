package results

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
)

// A Stream gives a tenant's events again. An *acd.Tenant is one.
type Stream interface {
	Name() string
	// Reread returns some of the events since a time, and the cursor of the rest, which is empty after the last.
	Reread(ctx context.Context, from time.Time, cursor string) (events []acd.Event, next string, err error)
}

// ReplayProgress tells of one step of a replay.
type ReplayProgress struct {
	Events     int    `json:"events" doc:"Read again from Kafka, or from the store's log."`
	Added      int    `json:"added" doc:"Findings that were missing."`
	Judged     int    `json:"judged" doc:"Stored findings that met today's rules."`
	Changed    int    `json:"changed" doc:"Those of them that came out differently."`
	NextCursor string `json:"next_cursor" doc:"The cursor of the next step, or empty after the last."`
}

// A place is how far a replay has got: first through the stream, and then through the findings up to when it began.
type place struct {
	Stream    string
	Judging   bool
	At, Until int64
	ID        string
}

// Replay takes one short step, and keeps nothing between steps. It adds the findings that the stream has and the
// database lacks, and then gives every finding since the time to today's settings, imported ones too.
func (s *Store) Replay(ctx context.Context, stream Stream, from time.Time, cursor string) (done ReplayProgress, err error) {
	at := place{At: database.Micro(from), Until: database.Micro(s.now())}
	if cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(cursor)
		if err != nil || json.Unmarshal(text, &at) != nil {
			return done, database.ErrCursor
		}
	}
	if at.Judging {
		if err = s.judgeAgain(ctx, stream.Name(), &at, &done); done.Judged < atOnce {
			return done, err
		}
	} else {
		at.Stream, err = s.readAgain(ctx, stream, from, at.Stream, &done)
		at.Judging = at.Stream == ""
	}
	done.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(encode(at, "")))
	return done, err
}

func (s *Store) readAgain(ctx context.Context, stream Stream, from time.Time, cursor string, done *ReplayProgress) (string, error) {
	events, next, err := stream.Reread(ctx, from, cursor)
	if err != nil {
		return "", err
	}
	alone := *s
	alone.Outbox = nil // A stream job may have counted what a restored database lacks.
	for part := range slices.Chunk(events, atOnce) {
		outcomes, err := alone.process(ctx, inputsOf(part), nil)
		if err != nil {
			return "", err
		}
		done.Events, done.Added = done.Events+len(part), done.Added+len(findingsOf(outcomes, stored))
	}
	return next, nil
}

func (s *Store) judgeAgain(ctx context.Context, tenant string, at *place, done *ReplayProgress) error {
	settings, err := s.settings(ctx, tenant)
	if err != nil {
		return err
	}
	var items []*item
	err = s.db.Read(ctx, func(t *database.Tx) (err error) {
		items, err = load(t, "WHERE tenant = ? AND at >= ? AND at <= ? AND (at > ? OR id > ?) AND erased = 0 ORDER BY at, id LIMIT ?", tenant, at.At, at.Until, at.At, database.Name(at.ID), atOnce)
		return err
	})
	if err != nil || len(items) == 0 {
		return err
	}
	last := items[len(items)-1]
	done.Judged, at.At, at.ID = len(items), database.Micro(last.At), last.ID
	for _, it := range items {
		if it.Kind != finding.Order {
			if err := s.Pipeline.Again(ctx, &it.Finding); err != nil {
				return err
			}
		}
	}
	return s.db.Write(ctx, func(t *database.Tx) error {
		w, err := s.writer(ctx, t, tenant, settings)
		if err == nil {
			done.Changed, err = w.replace(items)
		}
		return err
	})
}

// replace writes the items that differ from what is stored, unless they have been erased or have expired since they were read.
func (w *writer) replace(items []*item) (changed int, err error) {
	old, err := w.byID(items)
	if err != nil {
		return 0, err
	}
	items = slices.DeleteFunc(items, func(it *item) bool {
		return old[it.ID] == nil || old[it.ID].erased || database.Micro(it.At) < w.horizon
	})
	var both []finding.Finding
	err = w.put(items, func(it *item) bool {
		differs := !slices.Equal(it.row(), old[it.ID].row())
		if differs {
			both = append(both, old[it.ID].Finding, it.Finding)
		}
		return differs
	})
	if err != nil {
		return 0, err
	}
	return len(both) / 2, series.Replaced(w.Tx, w.tenant, both)
}
