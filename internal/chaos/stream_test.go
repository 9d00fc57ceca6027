//go:build real

package chaos

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testserver"
)

const eventsTopic, assignmentsTopic = "holdfast.events", "holdfast.assignments"

// A stream is what has been read of the events topic.
type stream struct {
	events []check.Event
	// seen holds when a live consumer got each event. It is that consumer's until stopFollowing.
	seen          map[string]time.Duration
	stopFollowing func()
}

func (s *site) followEvents() {
	s.seen = map[string]time.Duration{}
	s.stopFollowing = s.kafka.Follow(eventsTopic, func(record *kgo.Record) {
		var e struct{ ID string }
		if json.Unmarshal(record.Value, &e) == nil && s.seen[e.ID] == 0 {
			s.seen[e.ID] = s.now()
		}
	})
}

// readEvents keeps all that the topic holds of contacts and gaps.
func (s *site) readEvents() {
	s.stopFollowing()
	for _, record := range s.kafka.ReadTopic(eventsTopic) {
		var e struct {
			ID, Type, Tenant string
			Time             time.Time
			Data             struct {
				Caller, Queue, Agent, Offer, Outcome string
				Visit                                int
				Callback                             bool
				Keys                                 []string
			}
		}
		require.NoError(s, json.Unmarshal(record.Value, &e))
		for i, key := range e.Data.Keys {
			e.Data.Keys[i], _, _ = strings.Cut(key, ":")
		}
		if step := strings.TrimPrefix(strings.TrimPrefix(e.Type, "holdfast."), "contact."); !strings.Contains(step, ".") {
			s.events = append(s.events, check.Event{
				ID: e.ID, Step: step, Tenant: e.Tenant, At: e.Time.Sub(s.began), Seen: s.seen[e.ID],
				Caller: e.Data.Caller, Queue: e.Data.Queue, Agent: e.Data.Agent, Offer: e.Data.Offer, Outcome: e.Data.Outcome, Unwitnessed: e.Data.Keys,
				Visit: e.Data.Visit, Callback: e.Data.Callback,
			})
		}
	}
}

// allEvents waits until the workers say that Kafka has everything.
func (s *site) allEvents() []check.Event {
	testserver.Until(s, "the backlog is empty", func() error {
		var leading, backlog float64
		for _, worker := range s.workers {
			leading, backlog = leading+worker.Metric("holdfast_worker_active"), backlog+worker.Metric("holdfast_event_backlog")
		}
		if int(leading) != len(s.tenants) || backlog > 0 {
			return fmt.Errorf("%v tenants have a worker, and %v commits wait", leading, backlog)
		}
		return nil
	})
	s.readEvents()
	return s.events
}
