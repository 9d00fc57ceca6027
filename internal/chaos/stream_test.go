//go:build real

package chaos

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

const eventsTopic, assignmentsTopic = "holdfast.events", "holdfast.assignments"

// A stream is what has been read of the events topic, or what webhooks have brought.
type stream struct {
	// hooked guards events from the webhooks' requests.
	hooked sync.Mutex
	events []check.Event
	// seen holds when a live consumer got each event. It is that consumer's until stopFollowing.
	seen          map[string]time.Duration
	stopFollowing func()
}

// hookEvents has each tenant's events sent by a webhook, for a site with no Kafka.
func (s *site) hookEvents() {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil { // Otherwise the sender has been killed.
			s.hooked.Lock()
			defer s.hooked.Unlock()
			s.keepEvent(body, func(string) time.Duration { return s.now() })
		}
	}))
	s.Cleanup(receiver.Close)
	s.stopFollowing = receiver.Close
	for _, tn := range s.tenants {
		s.ask(tn, "POST", "/v1/webhooks", url.Values{}, fmt.Sprintf(`{"url": %q, "types": ["holdfast.contact.*", "holdfast.chat.*"]}`, receiver.URL), new(any))
	}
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

// readEvents keeps all that the topic holds, and lets history and analytics have it too.
func (s *site) readEvents() {
	s.stopFollowing()
	ends := map[int32]int64{}
	for _, record := range s.kafka.ReadTopic(eventsTopic) {
		s.keepEvent(record.Value, func(id string) time.Duration { return s.seen[id] })
		ends[record.Partition] = record.Offset + 1
	}
	s.awaitMarks("marks", ends)
	s.awaitMarks("analytics_marks", ends)
}

// keepEvent keeps those of contacts, messages and gaps.
func (s *site) keepEvent(text []byte, seen func(id string) time.Duration) {
	var e struct {
		ID, Type, Tenant string
		Time             time.Time
		Data             struct {
			Caller, Queue, Agent, Offer, Outcome string
			Visit                                int
			Callback, Chat                       bool
			Key                                  string
			check.Line
			Keys []string
		}
	}
	assert.NoError(s, json.Unmarshal(text, &e))
	for i, key := range e.Data.Keys {
		e.Data.Keys[i], _, _ = strings.Cut(key, ":")
	}
	step, ofContact := strings.CutPrefix(strings.TrimPrefix(e.Type, "holdfast."), "contact.")
	if step == "chat.message" {
		step, e.Data.Chat = "message", true
		e.Data.Caller, _, _ = strings.Cut(e.Data.Key, ":")
	}
	if ofContact || e.Data.Chat || step == "gap" {
		s.events = append(s.events, check.Event{
			ID: e.ID, Step: step, Tenant: e.Tenant, At: e.Time.Sub(s.began), Seen: seen(e.ID),
			Caller: e.Data.Caller, Queue: e.Data.Queue, Agent: e.Data.Agent, Offer: e.Data.Offer, Outcome: e.Data.Outcome, Unwitnessed: e.Data.Keys,
			Visit: e.Data.Visit, Callback: e.Data.Callback, Chat: e.Data.Chat, Line: e.Data.Line,
		})
	}
}

// allEvents waits until the workers say that every reader of the log has everything.
func (s *site) allEvents() []check.Event {
	workers := []*testcluster.Holdfast{s.hub}
	if s.cluster != nil {
		workers = s.workers
	}
	testserver.Until(s, "the backlog is empty", func() error {
		var leading, backlog float64
		for _, worker := range workers {
			leading, backlog = leading+worker.Metric("holdfast_worker_active"), backlog+worker.Metric("holdfast_event_backlog")
		}
		if int(leading) != len(s.tenants) || backlog > 0 {
			return fmt.Errorf("%v tenants have a worker, and %v commits wait", leading, backlog)
		}
		return nil
	})
	if s.cluster != nil {
		s.readEvents()
	} else {
		s.stopFollowing()
	}
	return s.events
}
