package history

import (
	"context"
	"iter"
	"time"

	"holdfast/routing"
)

// callsAtOnce bounds an export's memory, and how long it holds a snapshot.
const callsAtOnce = 2000

// A Call is one incoming call as the simulator needs it.
type Call struct {
	// Arrival is when it joined Queue, its first.
	Arrival time.Time
	Queue   string
	// Talk is nil unless it was answered, and Patience unless it was abandoned.
	Talk, Patience *float64
	// Priority leaves out the queue's own, which the simulator adds.
	Priority float64
}

// call returns false for a chat, and for a call that no queue saw or that Holdfast placed.
func (j *journal) call(q Question) (c Call, ok bool) {
	var wait, talk int64
	for i := range j.Visits {
		v := &j.Visits[i]
		if j.Chat || !v.incoming() || v.Number >= firstCallbackVisit {
			return c, false
		}
		if !ok && v.Joined != 0 {
			queue, _ := q.Config.Queue(v.Queue)
			c, ok = Call{Arrival: q.local(v.Joined), Queue: v.Queue, Priority: v.find("queued").Seconds}, true
			if v.find("queued").At != 0 {
				c.Priority -= queue.Priority.Seconds()
			}
		}
		wait, talk = wait+v.wait(), talk+v.talk()
		if outcome, _ := v.ending(); v.Answered != 0 && outcome != "" {
			c.Talk = new(seconds(talk))
		} else if outcome == routing.Abandoned && c.Talk == nil && v.Joined != 0 {
			c.Patience = new(seconds(wait))
		}
	}
	return c, ok && q.has(c.Queue)
}

// Calls yields the calls that arrived in a period, in that order. An error ends them.
func (db *DB) Calls(ctx context.Context, q Question) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		at, id := micro(q.From), ""
		for rows := callsAtOnce; rows == callsAtOnce; {
			var calls []Call
			var text []byte
			rows = 0
			err := db.view(ctx, func(t *tx) error {
				return t.Each([]any{&at, &id, &text}, func() {
					rows++
					if j := db.decodeJournal(text); j != nil {
						if c, ok := j.call(q); ok {
							calls = append(calls, c)
						}
					}
				}, "SELECT arrived, id, journal FROM contacts WHERE tenant = ? AND (arrived, id) > (?, ?) AND arrived < ? ORDER BY arrived, id LIMIT ?",
					q.Tenant, at, id, micro(q.To), callsAtOnce)
			})
			if err != nil {
				yield(Call{}, err)
				return
			}
			for _, c := range calls {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
}
