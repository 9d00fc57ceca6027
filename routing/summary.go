package routing

import "time"

// A QueueSummary is a queue at a glance.
type QueueSummary struct {
	Queue
	// Waiting counts the callers not yet answered, including those for whom a phone rings.
	Waiting int
	// Callbacks counts those of them who are to be called back.
	Callbacks int
	Talking   int
	// ChatsWaiting and Chatting count those of Waiting and Talking who write.
	ChatsWaiting, Chatting int
	Newcomer               Outlook
	// ChatsUnstaffed is set while chats wait and nobody who takes them is at work.
	ChatsUnstaffed bool
	// OldestJoin is when the longest-waiting contact joined, or zero. OldestCall leaves out the chats.
	OldestJoin, OldestCall time.Time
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
		h := f.index.halls[q.Name]
		summaries[i] = QueueSummary{Queue: q, Newcomer: f.Outlook(q.Name, ""), States: named(states[:], h.states[1:]), Activities: named(activities[:], h.activities[1:])}
		byName[q.Name] = &summaries[i]
	}
	for ct := range f.Contacts() {
		switch s := byName[ct.Queue]; {
		case s == nil:
		case ct.Phase == Talking:
			if s.Talking++; ct.Chat != nil {
				s.Chatting++
			}
		case ct.inLine():
			if ct.Callback != nil {
				s.Callbacks++
			} else if ct.Chat != nil {
				s.ChatsWaiting, s.ChatsUnstaffed = s.ChatsWaiting+1, f.index.chatHall(ct.Queue).rate == 0
			}
			if ct.Chat == nil {
				s.OldestCall = sooner(s.OldestCall, ct.JoinedAt)
			}
			if s.Waiting++; s.Waiting == 1 || ct.JoinedAt.Before(s.OldestJoin) {
				s.OldestJoin = ct.JoinedAt
			}
		}
	}
	return summaries
}

// named pairs names with their counts, and keeps no zero.
func named[K comparable](names []K, counts []int) map[K]int {
	pairs := map[K]int{}
	for i, count := range counts {
		if count != 0 {
			pairs[names[i]] = count
		}
	}
	return pairs
}

// LongestWait returns how long the oldest caller has waited.
func (s QueueSummary) LongestWait(now time.Time) time.Duration {
	if s.Waiting == 0 {
		return 0
	}
	return max(0, now.Sub(s.OldestJoin))
}
