package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	goredis "github.com/redis/go-redis/v9"

	"holdfast/acd"
	"holdfast/store/internal/writeset"
)

// Head implements acd.Store.
func (s *Store) Head(ctx context.Context, tenant string) (acd.Position, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	head, err := s.calls.HGetAll(ctx, keysOf(tenant).head).Result()
	if err != nil {
		return acd.Position{}, s.failed("read the head", err)
	}
	return parsePosition(cmp.Or(head["seq"], "0"), head["id"])
}

// Read implements acd.Store.
func (s *Store) Read(ctx context.Context, tenant string, after uint64, limit int, wait time.Duration) ([]acd.Entry, error) {
	wait = min(max(wait, 0), maxWait)
	args := &goredis.XReadArgs{
		Streams: []string{keysOf(tenant).log, strconv.FormatUint(after, 10) + "-0"},
		Count:   int64(max(limit, 1)),
		Block:   wait,
	}
	if wait < time.Millisecond {
		args.Block = -1 // BLOCK 0 would wait for ever
	}
	// go-redis does not interrupt a read when ctx is cancelled, so it is left to run out.
	done := make(chan *goredis.XStreamSliceCmd, 1)
	s.aside(func() {
		ctx, cancel := context.WithTimeout(ctx, wait+callTimeout)
		defer cancel()
		done <- s.reads.XRead(ctx, args)
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case cmd := <-done:
		entries, err := parseEntries(cmd)
		if err != nil {
			return nil, s.failed("read the log", err)
		}
		return entries, nil
	}
}

// aside runs a job on another goroutine, and keeps that for the next. A new
// one would have to grow its stack, which costs as much as the read itself.
func (s *Store) aside(job func()) {
	select {
	case s.jobs <- job:
	default:
		go func() {
			for {
				job()
				select {
				case job = <-s.jobs:
				case <-s.closed:
					return
				}
			}
		}()
	}
}

func parseEntries(cmd *goredis.XStreamSliceCmd) ([]acd.Entry, error) {
	if err := cmd.Err(); err != nil && !errors.Is(err, goredis.Nil) {
		return nil, err
	}
	var entries []acd.Entry
	for _, stream := range cmd.Val() {
		for _, message := range stream.Messages {
			entry, err := parseEntry(message)
			if err != nil {
				return nil, fmt.Errorf("entry %s: %w", message.ID, err)
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func parseEntry(message goredis.XMessage) (e acd.Entry, err error) {
	field := func(name string) string {
		value, _ := message.Values[name].(string)
		return value
	}
	if e.Position, err = parsePosition(strings.TrimSuffix(message.ID, "-0"), field("id")); err != nil {
		return e, err
	}
	e.Prev, e.Events = field("prev"), bytesOf(field("events"))
	e.Writes, err = writeset.Decode(bytesOf(field("writes")), e.ID)
	return e, err
}

// Cursors implements acd.Store.
func (s *Store) Cursors(ctx context.Context, tenant string) (cursors []acd.Cursor, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	pipe, k := s.calls.Pipeline(), keysOf(tenant)
	places, marks := pipe.HGetAll(ctx, k.cursors), pipe.LRange(ctx, k.marks, 0, -1)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, s.failed("read the cursors", err)
	}
	stored := places.Val()
	for _, reader := range slices.Sorted(maps.Keys(stored)) {
		seq, rest, _ := strings.Cut(stored[reader], " ")
		stamp, id, _ := strings.Cut(rest, " ")
		position, positionErr := parsePosition(seq, id)
		at, timeErr := parseTime(stamp)
		if err := errors.Join(positionErr, timeErr); err != nil {
			return nil, err
		}
		cursors = append(cursors, acd.Cursor{Reader: reader, Position: position, At: at, Room: s.room(marks.Val(), position.Seq)})
	}
	return cursors, nil
}

// Release implements acd.Store.
func (s *Store) Release(ctx context.Context, tenant, reader string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := s.calls.HDel(ctx, keysOf(tenant).cursors, reader).Err(); err != nil {
		return s.failed("release a cursor", err)
	}
	return nil
}

// Advance implements acd.Store.
func (s *Store) Advance(ctx context.Context, tenant, reader string, to acd.Position) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	k := keysOf(tenant)
	word, err := advanceScript.run(ctx, s.calls.Process, []string{k.head, k.log, k.cursors}, reader, to.Seq, to.ID, s.tail).Text()
	if err != nil {
		return s.failed("advance a cursor", err)
	}
	return verdict(word)
}

func parsePosition(seq, id string) (acd.Position, error) {
	n, err := strconv.ParseUint(seq, 10, 64)
	if err != nil {
		return acd.Position{}, fmt.Errorf("%w: %q is no sequence number", errMalformed, seq)
	}
	return acd.Position{Seq: n, ID: id}, nil
}

// bytesOf returns nil for the empty string, as Redis cannot tell the two apart.
// It makes no copy: go-redis reads each reply into memory of its own, and nothing writes to a stored value.
func bytesOf(s string) []byte {
	if s == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
