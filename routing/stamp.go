package routing

import (
	"time"

	"github.com/google/btree"
)

// A stamp orders a record by a time: its rank, or its timer. It does not point at
// the record, so comparing touches no other memory, and a new record needs no new stamp.
type stamp struct {
	at  time.Time
	key string
}

func (s stamp) before(o stamp) bool {
	order := s.at.Compare(o.at)
	return order < 0 || order == 0 && s.key < o.key
}

type stamps = btree.BTreeG[stamp]

func newStamps() *stamps { return btree.NewG(treeDegree, stamp.before) }

// retime moves a record's timer. The zero time is none.
func retime(timers *stamps, key string, from, to time.Time) {
	if from.Equal(to) {
		return
	}
	if !from.IsZero() {
		timers.Delete(stamp{from, key})
	}
	if !to.IsZero() {
		timers.ReplaceOrInsert(stamp{to, key})
	}
}
