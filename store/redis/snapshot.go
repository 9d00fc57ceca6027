package redis

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"holdfast/acd"
)

// snapshotPage is how many records are read at once. Redis serves nobody else meanwhile.
const snapshotPage = 1000

var errTorn = errors.New("the store failed over, or trimmed its log, while the records were read")

// A page is some of the records, as they were at one position.
type page struct {
	records []acd.Record
	// next is the cursor of the following page, or "0" after the last.
	next  string
	total string
	at    acd.Position
}

// Snapshot implements acd.Store. It reads page by page, and between pages brings what it has up to date from the log.
func (s *Store) Snapshot(ctx context.Context, tenant string) ([]acd.Record, acd.Position, error) {
	records := map[string]acd.Record{}
	p, err := s.page(ctx, tenant, "0")
	for err == nil {
		for _, r := range p.records {
			records[r.Key] = r
		}
		if p.next == "0" {
			if strconv.Itoa(len(records)) == p.total { // A cursor means nothing to a new master, which may have skipped some.
				return slices.Collect(maps.Values(records)), p.at, nil
			}
			err = errTorn
			break
		}
		from := p.at
		if p, err = s.page(ctx, tenant, p.next); err == nil {
			err = s.replay(ctx, tenant, records, from, p.at)
		}
	}
	return nil, acd.Position{}, s.failed("take a snapshot", err)
}

func (s *Store) page(ctx context.Context, tenant, cursor string) (p page, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	k := keysOf(tenant)
	reply, err := snapshotScript.run(ctx, s.calls.Process, []string{k.head, k.records}, cursor, snapshotPage).StringSlice()
	if err != nil {
		return p, err
	}
	pairs, tail := reply[:len(reply)-4], reply[len(reply)-4:]
	for pair := range slices.Chunk(pairs, 2) {
		version, value, ok := strings.Cut(pair[1], " ")
		if !ok {
			return p, errMalformed
		}
		p.records = append(p.records, acd.Record{Key: pair[0], Version: strings.Clone(version), Value: []byte(value)})
	}
	p.next, p.total = tail[0], tail[1]
	p.at, err = parsePosition(tail[2], tail[3])
	return p, err
}

// replay makes the log's writes between two positions.
func (s *Store) replay(ctx context.Context, tenant string, records map[string]acd.Record, at, to acd.Position) error {
	if at.Seq < to.Seq {
		entries, err := s.Read(ctx, tenant, at.Seq, int(to.Seq-at.Seq), 0)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.Prev != at.ID {
				return errTorn
			}
			for _, r := range e.Writes {
				if records[r.Key] = r; len(r.Value) == 0 {
					delete(records, r.Key)
				}
			}
			at = e.Position
		}
	}
	if at != to {
		return errTorn
	}
	return nil
}
