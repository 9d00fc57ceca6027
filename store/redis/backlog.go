package redis

import (
	"sort"
	"strconv"
	"strings"
)

// DefaultBacklogMB bounds a tenant's log, whose commits grow as the site gets busier.
const DefaultBacklogMB = 2048

// fitInto keeps a log to half of a master's memory, since a full Redis would stop routing. Masters call it at once.
func (s *Store) fitInto(maxMemory int64) {
	for half := maxMemory / 2; half > 0; {
		if was := s.backlogBytes.Load(); was <= half || s.backlogBytes.CompareAndSwap(was, half) {
			return
		}
	}
}

// room returns how many entries the log can hold, at the size of those after seq. It is zero until they span two marks.
func (s *Store) room(marks []string, seq uint64) uint64 {
	marks = marks[sort.Search(len(marks), func(i int) bool {
		at, _ := parseMark(marks[i])
		return at > seq
	}):]
	if len(marks) < 2 {
		return 0
	}
	firstSeq, firstBytes := parseMark(marks[0])
	lastSeq, lastBytes := parseMark(marks[len(marks)-1])
	return (lastSeq - firstSeq) * uint64(s.backlogBytes.Load()) / max(lastBytes-firstBytes, 1)
}

// parseMark reads a malformed mark as zeros, which only spoil an estimate.
func parseMark(mark string) (seq, bytes uint64) {
	first, second, _ := strings.Cut(mark, " ")
	seq, _ = strconv.ParseUint(first, 10, 64)
	bytes, _ = strconv.ParseUint(second, 10, 64)
	return seq, bytes
}
