package chat

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// judgeInterval is that of the processes' beats, and so also how late one may tell of a desk's return.
	judgeInterval = time.Second
	// blindAfter is a pause between readings so long that desks may have come and gone, or been unable to beat.
	blindAfter = 3 * judgeInterval
	// deskBatch is how many agents share one commit.
	deskBatch = 32
)

// desks has a row for each agent whose desk has been open, and has not been judged away since. It is written only
// when that changes, and lets a desk be missed although every process that saw it has died.
var desks = acd.Table[struct{}]{Name: "desk"}

// Desks lists, by tenant, the agents whose desks are open on this process, for its beat.
func (s *Service) Desks() map[string][]string {
	s.mu.Lock()
	rooms := maps.Clone(s.rooms)
	s.mu.Unlock()
	open := map[string][]string{}
	for t, r := range rooms {
		if agents := r.present(); len(agents) > 0 {
			open[t.Name()] = agents
		}
	}
	return open
}

// JudgeDesks gives back the chats of agents whose desks have gone, until ctx ends. Every process
// that serves desks runs it, so the death of one restarts no clock. The first to commit decides.
func (s *Service) JudgeDesks(ctx context.Context) {
	ticker := time.NewTicker(judgeInterval)
	defer ticker.Stop()
	for j := (judge{}); ; {
		select {
		case <-ticker.C:
			s.review(ctx, &j)
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) review(ctx context.Context, j *judge) {
	processes, err := s.cluster.Processes(ctx)
	if err != nil { // The tenants log an outage.
		*j = judge{}
		return
	}
	j.begin(time.Now())
	processes = append(processes, acd.Process{Desks: s.Desks()})
	for _, t := range s.cluster.Tenants() {
		open, rules := map[string]bool{}, routing.DefaultChatRules()
		for _, p := range processes {
			for _, agent := range p.Desks[t.Name()] {
				open[agent] = open[agent] || !p.Silent
			}
		}
		if config := t.Config(); config != nil {
			rules = config.Site.ChatRules()
		}
		back, gone := j.weigh(t.Name(), slices.Collect(desks.Keys(t.PeekRows(), "")), open, rules.Away)
		_, _ = setDesks(ctx, t, back, true) // The tenant logs an outage, and the next review is the retry.
		gone, _ = setDesks(ctx, t, gone, false)
		for _, agent := range gone {
			s.metrics.away.WithLabelValues(t.Name()).Inc()
			s.cluster.Log.Info("a desk has gone", zap.String("tenant", t.Name()), zap.String("agent", agent))
		}
	}
}

// A judge knows since when each desk has been missing from an unbroken run of readings.
type judge struct {
	readAt  time.Time
	missing map[string]map[string]time.Time
}

func (j *judge) begin(now time.Time) {
	if now.Sub(j.readAt) > blindAfter {
		j.missing = map[string]map[string]time.Time{}
	}
	j.readAt = now
}

// weigh compares the desks that a tenant counts on, in order, with those that are open.
func (j *judge) weigh(tenant string, known []string, open map[string]bool, away time.Duration) (back, gone []string) {
	missing := map[string]time.Time{}
	for _, agent := range known {
		if open[agent] {
			continue
		}
		since, missed := j.missing[tenant][agent]
		if !missed {
			since = j.readAt
		}
		if missing[agent] = since; j.readAt.Sub(since) >= away+judgeInterval {
			gone = append(gone, agent)
		}
	}
	j.missing[tenant] = missing
	for agent, there := range open {
		if _, counted := slices.BinarySearch(known, agent); there && !counted {
			back = append(back, agent)
		}
	}
	return back, gone
}

// setDesks records that desks are there, or have gone, and returns those of which that was news.
func setDesks(ctx context.Context, t *acd.Tenant, agents []string, there bool) (changed []string, err error) {
	for batch := range slices.Chunk(agents, deskBatch) {
		var news []string
		if err := t.Transact(acd.WithoutRiders(ctx), func(tx *acd.Tx) error {
			news = slices.DeleteFunc(slices.Clone(batch), func(agent string) bool {
				_, known := desks.Get(tx.Rows, agent)
				return known == there
			})
			for _, agent := range news {
				_ = tx.SetDesk(agent, there) // An agent who has been removed has nothing to give back.
				if !there {
					desks.Delete(tx, agent)
				} else if err := desks.Put(tx, agent, struct{}{}); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return changed, err
		}
		changed = append(changed, news...)
	}
	return changed, nil
}
