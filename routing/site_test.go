package routing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

var epoch = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func second(n int) time.Time { return epoch.Add(time.Duration(n) * time.Second) }

func profile(id string, skills routing.Skills) routing.Profile {
	return routing.Profile{ID: id, Endpoint: "user/" + id, Skills: skills}
}

// queue has a retry delay of 2 s and a wrap-up of 5 s.
func queue(name string, skills routing.Skills) routing.Queue {
	q := routing.NewQueue(name)
	q.Skills, q.WrapUp = skills, 5*time.Second
	return q
}

// A site plays scenarios on a floor. Its clock moves only in wait.
type site struct {
	*routing.Floor
	t       testing.TB
	now     time.Time
	offers  int
	log     []*routing.Change
	reports map[string]*routing.Report
}

// newSite has the given queues, or else one called "q" that needs no skill.
func newSite(t testing.TB, queues ...routing.Queue) *site {
	if queues == nil {
		queues = []routing.Queue{queue("q", nil)}
	}
	s := &site{Floor: routing.NewFloor(), t: t, now: epoch, reports: map[string]*routing.Report{}}
	s.configure(routing.Config{Queues: queues}, false)
	return s
}

func (s *site) commit(c *routing.Change) *routing.Change {
	s.Apply(c.Records)
	s.log = append(s.log, c)
	return c
}

func (s *site) do(fill func(*routing.Change) error) *routing.Change {
	s.t.Helper()
	c := s.Begin(s.now)
	require.NoError(s.t, fill(c))
	return s.commit(c)
}

func (s *site) configure(config routing.Config, force bool) ([]routing.Difference, bool) {
	c := s.Begin(s.now)
	defer s.commit(c)
	return c.Configure(config, force)
}

func (s *site) put(p routing.Profile) {
	s.do(func(c *routing.Change) error { c.PutAgent(p); return nil })
}

func (s *site) remove(id string) {
	s.do(func(c *routing.Change) error { return c.RemoveAgent(id) })
}

func (s *site) setState(id string, state routing.State, reason string) {
	s.do(func(c *routing.Change) error { return c.SetState(id, state, reason) })
}

// ready adds an agent who is ready from now.
func (s *site) ready(id string, skills routing.Skills) {
	s.put(profile(id, skills))
	s.setState(id, routing.Ready, "")
}

func (s *site) wait(seconds int) {
	s.now = s.now.Add(time.Duration(seconds) * time.Second)
	s.commit(s.Expire(s.now, 1000))
}

func (s *site) observe(r routing.Report) *routing.Change {
	return s.do(func(c *routing.Change) error { c.Observe(r); return nil })
}

func (s *site) report(key string) *routing.Change { return s.observe(*s.reports[key]) }

// call brings a caller into a queue, or with "" into the menu.
func (s *site) call(key, queue string) {
	r := &routing.Report{
		Call:  routing.Call{Key: key, Visit: 1, ArrivedAt: s.now, Queue: queue},
		Owner: routing.Owner{Node: "n1", Token: "t1", Claim: 1},
	}
	if queue != "" {
		r.JoinedAt = s.now
	}
	s.reports[key] = r
	s.report(key)
}

func (s *site) newID() string {
	s.offers++
	return fmt.Sprint("o", s.offers)
}

// expectOffers dispatches, requires these "contact>agent" matches in order, and has their phones ring.
func (s *site) expectOffers(want ...string) {
	s.t.Helper()
	c := s.commit(s.Dispatch(s.now, 1000, s.newID))
	require.Equal(s.t, want, matchesIn(c))
	for key, ct := range c.Contacts {
		s.reports[key].Offer, s.reports[key].Ring = ct.Offer, ""
	}
}

func (s *site) ring(key string, result routing.Ring) {
	s.reports[key].Ring, s.reports[key].RingAt = result, s.now
	s.report(key)
}

func (s *site) end(key string, outcome routing.Outcome) {
	s.reports[key].Outcome, s.reports[key].EndedAt = outcome, s.now
	s.report(key)
}

// talk brings a caller into "q" and has the agent answer.
func (s *site) talk(key, agent string) {
	s.t.Helper()
	s.call(key, "q")
	s.expectOffers(key + ">" + agent)
	s.ring(key, routing.Answered)
}

// failOver keeps only the first commits, and returns the floor as it was.
func (s *site) failOver(kept int) *routing.Floor {
	before := s.Floor
	s.Floor, s.log = routing.NewFloor(), s.log[:kept]
	for _, c := range s.log {
		s.Apply(c.Records)
	}
	return before
}

// story tells a subject's events, each as "second type".
func (s *site) story(subject string) (lines []string) {
	for _, c := range s.log {
		for _, e := range c.Events {
			if e.Subject == subject {
				lines = append(lines, fmt.Sprint(e.Time.Sub(epoch).Seconds(), " ", e.Type))
			}
		}
	}
	return lines
}

// expectAgent requires an agent's "state reason activity contact", without the empty parts.
func (s *site) expectAgent(id, want string) {
	s.t.Helper()
	a := s.Agent(id)
	require.NotNil(s.t, a)
	got := string(a.State)
	for _, part := range []string{a.Reason, string(a.Activity), a.Contact} {
		if part != "" {
			got += " " + part
		}
	}
	require.Equal(s.t, want, got)
}
