package redis

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/acd"
)

// Lease implements acd.Store.
func (s *Store) Lease(ctx context.Context, tenant, name, holder string, ttl time.Duration) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	held, err := leaseScript.run(ctx, s.calls.Process, []string{keysOf(tenant).leases}, name, holder, max(ttl, 0).Microseconds()).Bool()
	if err != nil {
		return false, s.failed("lease", err)
	}
	return held, nil
}

// Beat implements acd.Store.
func (s *Store) Beat(ctx context.Context, tenant, member string, note []byte) (time.Time, []acd.Beat, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := beatScript.run(ctx, s.calls.Process, []string{keysOf(tenant).beats}, member, note, acd.BeatLife.Microseconds()).StringSlice()
	if err != nil {
		return time.Time{}, nil, s.failed("beat", err)
	}
	var beats []acd.Beat
	for pair := range slices.Chunk(reply[1:], 2) {
		stamp, note, _ := strings.Cut(pair[1], " ")
		at, err := parseTime(stamp)
		if err != nil {
			return time.Time{}, nil, err
		}
		beats = append(beats, acd.Beat{Member: pair[0], At: at, Note: bytesOf(note)})
	}
	slices.SortFunc(beats, func(a, b acd.Beat) int { return strings.Compare(a.Member, b.Member) })
	now, err := parseTime(reply[0])
	return now, beats, err
}

func parseTime(microseconds string) (time.Time, error) {
	n, err := strconv.ParseInt(microseconds, 10, 64)
	if err != nil {
		return time.Time{}, errMalformed
	}
	return time.UnixMicro(n), nil
}
