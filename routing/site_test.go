package routing_test

import (
	"fmt"
	"slices"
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
func (s *site) call(key, queue string) { s.enter(routing.Call{Key: key, Queue: queue}) }

// enter is call, for a caller with more to them.
func (s *site) enter(call routing.Call) {
	call.Visit, call.ArrivedAt = max(call.Visit, 1), s.now
	if call.Queue != "" {
		call.JoinedAt = s.now
	}
	s.reports[call.Key] = &routing.Report{Call: call, Owner: routing.Owner{Node: "n1", Token: "t1", Claim: 1}}
	s.report(call.Key)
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
		for _, offer := range ct.Offers {
			if r := s.reports[key]; r != nil && offer.Round > r.Round {
				r.Round, r.Legs = offer.Round, append(slices.Clip(r.Legs), routing.Leg{Offer: offer})
			}
		}
	}
}

// ring gives the result of a contact's latest ring.
func (s *site) ring(key string, result routing.Ring) {
	legs := s.reports[key].Legs
	s.ringOf(key, legs[len(legs)-1].Offer.Agent, result)
}

// ringOf gives the result of an agent's ring. An answer cancels the others.
func (s *site) ringOf(key, agent string, result routing.Ring) {
	r := s.reports[key]
	settle(r, slices.IndexFunc(r.Legs, func(l routing.Leg) bool { return l.Ring == "" && l.Offer.Agent == agent }), result, s.now)
	if result == routing.Answered {
		settleAll(r, routing.Cancelled, s.now)
	}
	s.report(key)
}

// settle gives a leg its result, and leaves earlier copies of the report alone.
func settle(r *routing.Report, i int, result routing.Ring, at time.Time) {
	r.Legs = slices.Clone(r.Legs)
	r.Legs[i].Ring, r.Legs[i].At = result, at
}

func settleAll(r *routing.Report, result routing.Ring, at time.Time) {
	for i, leg := range r.Legs {
		if leg.Ring == "" {
			settle(r, i, result, at)
		}
	}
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

// daily is a schedule with the same span on every day.
func daily(zone string, from, to time.Duration) routing.Schedule {
	return routing.Schedule{Zone: zone, Spans: []routing.Span{{Days: []time.Weekday{0, 1, 2, 3, 4, 5, 6}, From: from, To: to}}}
}

// callbackRules make two attempts, 30 s apart, within 5 minutes.
func callbackRules() *routing.CallbackRules {
	return &routing.CallbackRules{Allow: `\+1555\d+`, Dial: "sofia/gateway/trunk/{number}", Attempts: 2, RetryDelay: 30 * time.Second, Expire: 5 * time.Minute}
}

// siteWith has one queue, "q", as edit leaves it, and makes callbacks.
func siteWith(t testing.TB, edit func(*routing.Queue)) *site {
	q := queue("q", nil)
	edit(&q)
	s := newSite(t)
	s.configure(routing.Config{Queues: []routing.Queue{q}, Site: routing.Site{Callback: callbackRules()}}, false)
	return s
}

// dial brings a caller with a number into "q".
func (s *site) dial(key, number string) {
	s.enter(routing.Call{Key: key, Queue: "q", Caller: number, Class: s.ClassOf(number)})
}

// placed adds a ready agent with a place in "q".
func (s *site) placed(id string, level, position int) {
	p := profile(id, nil)
	p.Tiers = map[string]routing.Tier{"q": {Level: level, Position: position}}
	s.put(p)
	s.setState(id, routing.Ready, "")
}

// expectOffersAfter requires no offer until the seconds have passed, and then these.
func (s *site) expectOffersAfter(seconds int, want ...string) {
	s.t.Helper()
	s.wait(seconds - 1)
	s.expectOffers()
	s.wait(1)
	s.expectOffers(want...)
}

// conduct reports, as the worker, what has become of an agent's leg.
func (s *site) conduct(key, agent string, result routing.Ring) {
	s.do(func(c *routing.Change) error { c.Conduct(key, "worker"); return nil })
	ct := s.Contact(key)
	r := ct.Report()
	r.Done = ct.Wish.Handling
	for _, offer := range only(ct.Offers, func(o routing.Offer) bool { return o.Agent == agent }) {
		r.Legs = append(r.Legs, routing.Leg{Offer: offer, Ring: result, At: s.now})
	}
	s.observe(r)
}
