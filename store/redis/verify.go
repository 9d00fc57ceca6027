package redis

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"
)

// ErrUnsuitable means that Redis answered, and Holdfast must not use it.
// Unlike an outage, waiting does not mend it.
var ErrUnsuitable = errors.New("this Redis is unsuitable")

// format is the version of the layout in keys.go.
const format = 1

// Verify returns ErrUnsuitable if a master could evict our keys, or a newer
// Holdfast wrote them. Any other error means that it could not find out. It
// marks a new Redis with the format version, and fits the backlog to its memory.
func (s *Store) Verify(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	err := s.onEveryMaster(ctx, s.checkMemory)
	if err == nil {
		err = s.checkFormat(ctx)
	}
	if err != nil && !errors.Is(err, ErrUnsuitable) {
		return s.failed("verify", err)
	}
	return err
}

func (s *Store) onEveryMaster(ctx context.Context, check func(context.Context, goredis.Cmdable) error) error {
	if c, ok := s.calls.(*goredis.ClusterClient); ok {
		return c.ForEachMaster(ctx, func(ctx context.Context, master *goredis.Client) error { return check(ctx, master) })
	}
	return check(ctx, s.calls)
}

// checkMemory reads INFO, because hosted services disable CONFIG.
func (s *Store) checkMemory(ctx context.Context, master goredis.Cmdable) error {
	info, err := master.Info(ctx).Result()
	if err != nil {
		return err
	}
	for line := range strings.Lines(info) {
		if text, found := strings.CutPrefix(strings.TrimSpace(line), "maxmemory:"); found {
			size, _ := strconv.ParseInt(text, 10, 64) // Zero is no limit.
			s.fitInto(size)
		}
		policy, found := strings.CutPrefix(strings.TrimSpace(line), "maxmemory_policy:")
		if found && strings.HasPrefix(policy, "allkeys") {
			return fmt.Errorf("%w: its maxmemory-policy %s could discard live calls; set it to noeviction", ErrUnsuitable, policy)
		}
	}
	return nil
}

func (s *Store) checkFormat(ctx context.Context) error {
	stored, err := s.calls.Get(ctx, formatKey).Result()
	if errors.Is(err, goredis.Nil) {
		if err := s.calls.SetNX(ctx, formatKey, format, 0).Err(); err != nil {
			return err
		}
		stored, err = s.calls.Get(ctx, formatKey).Result() // another process may have been first
	}
	if err != nil {
		return err
	}
	if version, err := strconv.Atoi(stored); err != nil || version > format {
		return fmt.Errorf("%w: its data has format %q, and this version of Holdfast reads up to %d", ErrUnsuitable, stored, format)
	}
	return nil
}
