package redis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"holdfast/acd"
	"holdfast/store/internal/writeset"
)

var errMalformed = errors.New("the stored data is malformed")

// Tenants implements acd.Store.
func (s *Store) Tenants(ctx context.Context, add ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	names, err := s.calls.SMembers(ctx, tenantsKey).Result()
	if err != nil {
		return nil, s.failed("list tenants", err)
	}
	for _, name := range add {
		if slices.Contains(names, name) {
			continue // a full Redis would refuse even this write
		}
		if err := s.calls.SAdd(ctx, tenantsKey, name).Err(); err != nil {
			return nil, s.failed("add a tenant", err)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names, nil
}

// Commit implements acd.Store.
func (s *Store) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	if c.ID == "" || strings.Contains(c.ID, " ") {
		return acd.Position{}, errors.New("a commit's ID must be one word")
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout+time.Duration(len(c.Writes))*timePerWrite)
	defer cancel()
	args := make([]any, 0, 7+3*len(c.Writes))
	args = append(args, c.ID, c.After.Seq, c.After.ID, s.backlog, writeset.Encode(c.Writes), c.Events, s.backlogBytes.Load())
	for _, w := range c.Writes {
		stored := ""
		if len(w.Value) > 0 {
			stored = c.ID + " " + string(w.Value)
		}
		args = append(args, w.Key, w.Version, stored)
	}
	k := keysOf(tenant)
	reply, err := commitScript.run(ctx, s.sendCommit, []string{k.head, k.log, k.records, k.marks}, args...).StringSlice()
	if err != nil {
		return acd.Position{}, s.failed("commit", err)
	}
	head, err := parsePosition(reply[1], reply[2])
	if err != nil {
		return acd.Position{}, err
	}
	return head, verdict(reply[0])
}

// verdict turns a script's word into the contract's error.
func verdict(word string) error {
	switch word {
	case "ok":
		return nil
	case "conflict":
		return acd.ErrConflict
	case "forked":
		return acd.ErrForked
	}
	return errMalformed
}
