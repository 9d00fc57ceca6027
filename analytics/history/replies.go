package history

import (
	"cmp"
	"strconv"

	"holdfast/routing"
)

// countReplies adds a chat's reply times and its rating, each under the visit in which it came.
func (l *ledger) countReplies(j *journal, sign int64) {
	// queued is when the chat first joined a queue, and asked when the customer began what nobody has answered.
	var queued, asked int64
	var replied bool
	for i := range j.Visits {
		v := &j.Visits[i]
		queued = cmp.Or(queued, v.Joined)
		for _, s := range v.Steps {
			add := func(count, total measure, amount int64) {
				for m, amount := range map[measure]int64{count: sign, total: sign * amount} {
					if l.add(byQueue, v.Queue, v.filedAt(), counter{m, ""}, amount); s.Agent != "" && v.Queue != "" {
						l.add(byAgent, s.Agent+apart+v.Queue, v.filedAt(), counter{m, ""}, amount)
					}
				}
			}
			switch {
			case s.Kind == rated:
				add(ratings, ratingPoints, int64(s.rating()))
			case s.Kind != said:
			case s.Detail == string(routing.FromCustomer):
				asked = cmp.Or(asked, s.At)
			case s.Detail != string(routing.FromAgent) || v.Joined == 0 || s.At < v.Joined:
				asked = 0
			default:
				if !replied {
					add(firstReplies, firstReplyTime, s.At-queued)
				}
				if asked != 0 {
					add(replies, replyTime, s.At-max(asked, v.theirsSince(s.At)))
				}
				asked, replied = 0, true
			}
		}
	}
}

// theirsSince is when whoever wrote at a time could first have. An integration may write for an agent before any has accepted.
func (v *visit) theirsSince(at int64) int64 {
	if v.Answered != 0 && v.Answered <= at {
		return v.Answered
	}
	return v.Joined
}

// rating is that of a step of that kind, or 0.
func (s step) rating() int {
	rating, _ := strconv.Atoi(s.Detail)
	return rating
}
