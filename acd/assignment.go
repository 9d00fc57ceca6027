package acd

import (
	"context"
	"time"

	"github.com/goccy/go-json"
	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	assignmentFormat = 1
	busPath          = "kafka"
	// assignmentBuffer is how many results may wait for a slow bus. The rest
	// are dropped: the log carries them too.
	assignmentBuffer = 4096
	// assignmentPause gathers a busy worker's results into batches. A request for each would cost Kafka more than the whole call costs a node.
	assignmentPause = 50 * time.Millisecond
	// assignmentTimeout gives up on a result that is too late to win any race.
	assignmentTimeout = 5 * time.Second
)

// An assignment is the bus's copy of a result.
type assignment struct {
	Format int    `json:"v"`
	Tenant string `json:"tenant"`
	Key    string `json:"key"`
	Visit  int    `json:"visit"`
	// Token is the owner's for whom the offer was made. A later owner learns of it from the log.
	Token string `json:"token"`
	// Term and Seq place the commit, so that a node whose replica is past it ignores this copy.
	Term time.Time `json:"term"`
	Seq  uint64    `json:"seq"`
	// Offers are all that the contact has, so a copy that is dropped leaves no hole.
	Offers []routing.Offer `json:"offers"`
}

// broadcast hands a result to the bus without waiting for it.
func (s *Service) broadcast(a assignment) {
	if s.Bus == nil {
		return
	}
	select {
	case s.outgoing <- Message{Key: a.Key, Value: mustJSON(a)}:
	default:
		s.metrics.unsent.Inc()
	}
}

func (s *Service) publishAssignments(ctx context.Context) error {
	for {
		var batch []Message
		select {
		case <-ctx.Done():
			return nil
		case first := <-s.outgoing:
			batch = append(batch, first)
		}
		for range len(s.outgoing) {
			batch = append(batch, <-s.outgoing)
		}
		attempt, cancel := context.WithTimeout(ctx, assignmentTimeout)
		if err := s.Bus.PublishAssignments(attempt, batch); err != nil {
			s.metrics.unsent.Add(float64(len(batch)))
			s.Log.Debug("results were not broadcast", zap.Error(err))
		}
		cancel()
		pause(ctx, assignmentPause)
	}
}

func (s *Service) followAssignments(ctx context.Context) error {
	err := s.Bus.FollowAssignments(ctx, s.receive, func(listening bool) {
		s.metrics.listening.Set(oneIf(listening))
		s.busHealth.listening.Store(&listening)
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (s *Service) receive(m Message) {
	var a assignment
	if err := json.Unmarshal(m.Value, &a); err != nil || a.Format != assignmentFormat {
		s.Log.Debug("ignoring an unreadable assignment", zap.String("key", m.Key))
		return
	}
	t := s.Tenant(a.Tenant)
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.state.term.Began; a.Term.Before(known) || a.Term.Equal(known) && a.Seq <= t.state.at.Seq {
		return
	}
	for _, ticket := range t.desk.tickets[a.Key] {
		if ticket.report.Visit == a.Visit && ticket.report.Owner.Token == a.Token {
			ticket.deliver(a.Offers, busPath)
		}
	}
}
