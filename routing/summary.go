package routing

import "time"

// A QueueSummary is a queue at a glance.
type QueueSummary struct {
	Queue
	// Waiting counts the callers not yet answered, including those for whom a phone rings.
	Waiting int
	Talking int
	// OldestJoin is when the longest-waiting caller joined, or zero.
	OldestJoin time.Time
	// States and Activities count the agents who have the queue's skills.
	// Only ready agents count as idle.
	States     map[State]int
	Activities map[Activity]int
}

// Summary describes every queue, in the order of the configuration.
func (f *Floor) Summary() []QueueSummary {
	if f.Setup() == nil {
		return nil
	}
	summaries := make([]QueueSummary, len(f.Setup().Queues))
	byName := map[string]*QueueSummary{}
	for i, q := range f.Setup().Queues {
		summaries[i] = QueueSummary{Queue: q, States: map[State]int{}, Activities: map[Activity]int{}}
		byName[q.Name] = &summaries[i]
	}
	for ct := range f.Contacts() {
		switch s := byName[ct.Queue]; {
		case s == nil:
		case ct.Phase == Talking:
			s.Talking++
		default:
			if s.Waiting++; s.Waiting == 1 || ct.JoinedAt.Before(s.OldestJoin) {
				s.OldestJoin = ct.JoinedAt
			}
		}
	}
	for a := range f.Agents() {
		f.index.eachPool(a, func(p *pool) {
			if s := byName[p.queue]; p == p.hall.base {
				s.States[a.State]++
				if a.Doing() != Idle || a.State == Ready {
					s.Activities[a.Doing()]++
				}
			}
		})
	}
	return summaries
}

// LongestWait returns how long the oldest caller has waited.
func (s QueueSummary) LongestWait(now time.Time) time.Duration {
	if s.Waiting == 0 {
		return 0
	}
	return max(0, now.Sub(s.OldestJoin))
}
