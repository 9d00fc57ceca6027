package series

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// A Strain is a sign that a queue is drowning.
type Strain string

// The strains.
const (
	// LongWait means that someone has now waited more than twice the queue's service target.
	LongWait Strain = "long_wait"
	// Abandons means that at least minAbandons gave up, and a fifth of those whose wait ended.
	Abandons Strain = "abandons"
	// SlowReplies means that the mean reply took longer than a message may go unanswered.
	SlowReplies Strain = "slow_replies"

	minAbandons = 3
)

// A QueueLoad is a queue as it is now.
type QueueLoad struct {
	Waiting            int     `json:"waiting"`
	LongestWaitSeconds float64 `json:"longest_wait_seconds"`
	TargetSeconds      float64 `json:"target_seconds" doc:"The queue's service target."`
	ReadyAgents        int     `json:"ready_agents"`
}

// A QueueReception has no load if only another system's records name the queue.
type QueueReception struct {
	Queue   string   `json:"queue"`
	Strains []Strain `json:"strains" nullable:"false" enum:"long_wait,abandons,slow_replies" doc:"Why the queue is drowning. Empty if it is not."`
	QueueLoad
	ServiceFigures
}

// Reception is how customers are being received.
type Reception struct {
	From   time.Time        `json:"from"`
	To     time.Time        `json:"to"`
	Queues []QueueReception `json:"queues" nullable:"false" doc:"The most strained first."`
	Agents []Scorecard      `json:"agents" nullable:"false" doc:"The slowest to reply first."`
}

// Reception sets each queue's recent figures beside its load. Replies are slow beyond the time unanswered.
func (s *Store) Reception(ctx context.Context, v View, loads map[string]QueueLoad, unanswered time.Duration) (Reception, error) {
	totals, p, err := s.totals(ctx, v, By{Queue: true, Agent: true})
	r := Reception{From: p.From, To: p.To, Queues: []QueueReception{}, Agents: []Scorecard{}}
	byQueue := figuresBy(totals, func(key Key) string { return key.Queue })
	for queue := range loads {
		if _, counted := byQueue[queue]; !counted {
			byQueue[queue] = figuresOf(nil)
		}
	}
	for queue, f := range byQueue {
		if queue != "" {
			r.Queues = append(r.Queues, QueueReception{queue, strains(loads[queue], f, unanswered), loads[queue], f})
		}
	}
	for agent, f := range figuresBy(totals, func(key Key) string { return key.Agent }) {
		if agent != "" {
			r.Agents = append(r.Agents, Scorecard{agent, f})
		}
	}
	slices.SortFunc(r.Queues, func(a, b QueueReception) int {
		return cmp.Or(len(b.Strains)-len(a.Strains), cmp.Compare(b.LongestWaitSeconds, a.LongestWaitSeconds), strings.Compare(a.Queue, b.Queue))
	})
	slices.SortFunc(r.Agents, func(a, b Scorecard) int {
		return cmp.Or(cmp.Compare(b.replySeconds(), a.replySeconds()), strings.Compare(a.Agent, b.Agent))
	})
	return r, err
}

func (f ServiceFigures) replySeconds() float64 { return *cmp.Or(f.ReplySeconds, new(0.0)) }

func strains(now QueueLoad, f ServiceFigures, unanswered time.Duration) []Strain {
	found := []Strain{}
	if now.LongestWaitSeconds > 2*now.TargetSeconds {
		found = append(found, LongWait)
	}
	if f.Abandoned >= minAbandons && 5*f.Abandoned >= f.Abandoned+f.Answered {
		found = append(found, Abandons)
	}
	if f.replySeconds() > unanswered.Seconds() {
		found = append(found, SlowReplies)
	}
	return found
}
