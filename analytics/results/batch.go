package results

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"holdfast/analytics/finding"
)

// Limits on one batch of other systems' records.
const (
	MaxBatchBytes   = 16 << 20
	MaxBatchRecords = 20_000
	maxListed       = 100
	// atOnce keeps each transaction of an import or a replay short, so that live events wait little for it.
	atOnce = 500
	// ordersAtOnce is fewer, since each takes queries of its own.
	ordersAtOnce = 100
)

// Why a whole batch is refused.
var (
	ErrBatchShape = errors.New("nothing was stored: send records as a JSON array, or one to a line")
	ErrBatchSize  = fmt.Errorf("nothing was stored: a batch has at most %d records", MaxBatchRecords)
)

// An ImportReport says what became of a batch's records.
type ImportReport struct {
	Stored   int             `json:"stored"`
	Repeated int             `json:"repeated" doc:"Stored before, and not counted again."`
	Refused  int             `json:"refused"`
	Refusals []RecordRefusal `json:"refusals" nullable:"false" doc:"The first 100."`
}

// A RecordRefusal says why one record of a batch was not stored.
type RecordRefusal struct {
	Record int    `json:"record" doc:"Its line, or its place in the array, from 1."`
	Reason string `json:"reason"`
}

// Import stores a batch of a tenant's records, whatever their age and order. A bad one does not lose the others.
// After an error, send the same batch again.
func (s *Store) Import(ctx context.Context, tenant string, batch []byte) (ImportReport, error) {
	report := ImportReport{Refusals: []RecordRefusal{}}
	records, err := split(batch)
	if err != nil {
		return report, err
	}
	// Orders go last and in order of time, so that each finds what came before it anywhere in the batch.
	now := s.now()
	input := func(r record) Input { return Input{Raw: r.raw, Source: FromBatch, At: now, tenant: tenant} }
	for i, r := range records {
		var head struct{ Type string }
		if json.Unmarshal(r.raw, &head) == nil && strings.EqualFold(strings.TrimSpace(head.Type), finding.Order) {
			if order, _ := s.analyze(ctx, input(r)); order != nil { // An error comes again below.
				records[i].ordered = order
			}
		}
	}
	slices.SortStableFunc(records, byOrder)
	others := sort.Search(len(records), func(i int) bool { return records[i].ordered != nil })
	for _, part := range slices.AppendSeq(slices.Collect(slices.Chunk(records[:others], atOnce)), slices.Chunk(records[others:], ordersAtOnce)) {
		inputs := make([]Input, len(part))
		for i, r := range part {
			inputs[i] = input(r)
		}
		outcomes, err := s.process(ctx, inputs, nil)
		if err != nil {
			return report, err
		}
		for i, o := range outcomes {
			report.add(part[i].place, o)
		}
	}
	return report, nil
}

func (r *ImportReport) add(place int, o outcome) {
	reason := "time is before what the site's retention has deleted"
	switch {
	case o.refusal != nil:
		reason = o.refusal.Reason
	case o.result == stored:
		r.Stored++
		return
	case o.result == repeated:
		r.Repeated++
		return
	}
	if r.Refused++; r.Refused <= maxListed {
		r.Refusals = append(r.Refusals, RecordRefusal{place, reason})
	}
}

type record struct {
	raw   []byte
	place int
	// ordered is set for an order.
	ordered *finding.Finding
}

func byOrder(a, b record) int {
	if a.ordered == nil || b.ordered == nil {
		return int(flag(a.ordered != nil) - flag(b.ordered != nil))
	}
	return byTime(&item{Finding: *a.ordered}, &item{Finding: *b.ordered})
}

// split takes an array, an object that has one as records, one record, or a record on each line.
func split(batch []byte) (records []record, err error) {
	batch = bytes.TrimPrefix(batch, []byte("\uFEFF"))
	if !bytes.Contains(batch, []byte("\n")) {
		batch = bytes.ReplaceAll(batch, []byte("\r"), []byte("\n"))
	}
	whole := bytes.TrimSpace(batch)
	first, _, _ := bytes.Cut(whole, []byte("\n"))
	var wrapper struct{ Records json.RawMessage }
	switch err := json.Unmarshal(whole, &wrapper); {
	case err == nil && wrapper.Records == nil:
		return []record{{raw: whole, place: 1}}, nil
	case err == nil:
		return splitArray(wrapper.Records)
	case bytes.HasPrefix(whole, []byte("[")), string(bytes.TrimSpace(first)) == "{":
		return splitArray(batch)
	}
	place, objects := 0, false
	for line := range bytes.Lines(batch) {
		place++
		if line = bytes.TrimSpace(line); len(line) > 0 {
			records, objects = append(records, record{raw: line, place: place}), objects || line[0] == '{'
		}
		if len(records) > MaxBatchRecords {
			return nil, ErrBatchSize
		}
	}
	if !objects {
		return nil, ErrBatchShape
	}
	return records, nil
}

func splitArray(array []byte) (records []record, err error) {
	if bad, is := errors.AsType[*json.SyntaxError](json.Unmarshal(array, new(struct{}))); is {
		return nil, fmt.Errorf("%w; the JSON is broken on line %d", ErrBatchShape, 1+bytes.Count(array[:bad.Offset], []byte("\n")))
	}
	items := json.NewDecoder(bytes.NewReader(array))
	if opening, _ := items.Token(); opening != json.Delim('[') { // The text is JSON.
		return nil, ErrBatchShape
	}
	for items.More() {
		var raw json.RawMessage
		if err := items.Decode(&raw); err != nil {
			return nil, ErrBatchShape
		}
		if records = append(records, record{raw: raw, place: len(records) + 1}); len(records) > MaxBatchRecords {
			return nil, ErrBatchSize
		}
	}
	return records, nil
}
