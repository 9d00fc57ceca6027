// Package historytest makes events for history's tests, by playing calls on routing's own rules.
package historytest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

// A Site is a floor whose clock moves only in Wait.
type Site struct {
	*routing.Floor
	Tenant string
	Now    time.Time
	Config *routing.Config
	Events []acd.Event

	t   testing.TB
	ids int
}

// Config has these queues, each with a wrap-up of 5 s, two codes and recording, and allows callbacks.
func Config(queues ...string) *routing.Config {
	config := &routing.Config{Site: routing.Site{Callback: &routing.CallbackRules{Allow: ".*", Dial: "sofia/gateway/out/{number}", Attempts: 1, RetryDelay: time.Minute, Expire: time.Hour}}}
	for _, name := range queues {
		q := routing.NewQueue(name)
		q.WrapUp, q.WrapUpCodes, q.Record = 5*time.Second, []string{"sale", "complaint"}, "/recordings/{caller}-{uuid}.wav"
		config.Queues = append(config.Queues, q)
	}
	return config
}

// NewSite returns a site of the default tenant, with no agents.
func NewSite(t testing.TB, start time.Time, config *routing.Config) *Site {
	s := &Site{Floor: routing.NewFloor(), Tenant: acd.DefaultTenant, Now: start, Config: config, t: t}
	s.Do(func(c *routing.Change) error { c.Configure(*config, true); return nil })
	return s
}

// ID returns a new one, which no site that starts at another time has.
func (s *Site) ID() string {
	s.ids++
	return fmt.Sprintf("%x-%x", s.Now.Unix(), s.ids)
}

func (s *Site) commit(c *routing.Change) *routing.Change {
	s.Apply(c.Records)
	s.Events = append(s.Events, acd.NewEvents(s.Tenant, s.ID(), c.Events)...)
	return c
}

// Do makes a change, which must succeed.
func (s *Site) Do(fill func(*routing.Change) error) {
	c := s.Begin(s.Now)
	if err := fill(c); err != nil {
		require.NoError(s.t, err)
	}
	s.commit(c)
}

// Emit adds an event that is not routing's.
func (s *Site) Emit(kind string, data any) {
	s.commit(&routing.Change{Events: []routing.Event{{Type: kind, Subject: kind, Time: s.Now, Data: data}}})
}

// Wait moves the clock on.
func (s *Site) Wait(seconds float64) {
	s.Now = s.Now.Add(time.Duration(seconds * float64(time.Second)))
	s.commit(s.Expire(s.Now, 10_000))
}

// Set sets an agent's state, and adds them if need be.
func (s *Site) Set(agent string, state routing.State, reason string) {
	s.Do(func(c *routing.Change) error {
		if s.Agent(agent) == nil {
			c.PutAgent(routing.Profile{ID: agent, Endpoint: "user/" + agent, MaxMisses: new(0)})
		}
		return c.SetState(agent, state, reason)
	})
}

// Call brings a caller into a queue, or with "" into the menu, and returns their key.
func (s *Site) Call(number, queue string) string {
	channel := s.ID()
	call := routing.Call{Key: number + ":" + channel, Visit: 1, Caller: number, CallerName: "Name of " + number, Dialled: "5000", Channel: channel, ArrivedAt: s.Now}
	s.enter(call, queue)
	return call.Key
}

func (s *Site) enter(call routing.Call, queue string) {
	if call.Queue = queue; queue != "" {
		call.JoinedAt = s.Now
	}
	s.Do(func(c *routing.Change) error {
		c.Observe(routing.Report{Call: call, Owner: routing.Owner{Node: "node", Token: "token", Claim: 1}})
		return nil
	})
}

// Join puts a caller into a queue: from the menu, or else as their next visit.
func (s *Site) Join(key, queue string) {
	call := s.Contact(key).Call
	if call.Queue != "" {
		call.Visit, call.ArrivedAt = call.Visit+1, s.Now
	}
	s.enter(call, queue)
}

// Offer dispatches, and returns the keys of the contacts that now ring.
func (s *Site) Offer() (keys []string) {
	for key := range s.commit(s.Dispatch(s.Now, 1000, s.ID)).Contacts {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// Report tells routing what a test makes of the contact's state.
func (s *Site) Report(key string, alter func(*routing.Report)) {
	ct := s.Contact(key)
	r := ct.Report()
	r.Round = ct.Round
	for _, offer := range ct.Offers {
		if r.Legs = append(r.Legs, routing.Leg{Offer: offer, At: offer.AnsweredAt}); !offer.AnsweredAt.IsZero() {
			r.Legs[len(r.Legs)-1].Ring = routing.Answered
		}
	}
	alter(&r)
	s.Do(func(c *routing.Change) error { c.Observe(r); return nil })
}

// Ring says what became of an agent's leg, or with "" of the latest.
func (s *Site) Ring(key, agent string, result routing.Ring) {
	s.Report(key, func(r *routing.Report) {
		i := len(r.Legs) - 1
		if agent != "" {
			i = slices.IndexFunc(r.Legs, func(l routing.Leg) bool { return l.Offer.Agent == agent })
		}
		r.Legs[i].Ring, r.Legs[i].At = result, s.Now
	})
}

// Answer has whoever is free answer.
func (s *Site) Answer(key string) {
	require.Contains(s.t, s.Offer(), key)
	s.Ring(key, "", routing.Answered)
}

// End ends the visit.
func (s *Site) End(key string, outcome routing.Outcome) {
	s.Report(key, func(r *routing.Report) { r.Outcome, r.EndedAt = outcome, s.Now })
}

// Conduct asks something of a conversation, and gives it to the worker.
func (s *Site) Conduct(key string, wish func(*routing.Change) error) {
	s.Do(wish)
	s.Do(func(c *routing.Change) error { c.Conduct(key, "worker"); return nil })
}

// Hold has the caller put on hold, or taken off it.
func (s *Site) Hold(key string, held bool) {
	s.Conduct(key, func(c *routing.Change) error { return c.Hold(key, held) })
	s.Report(key, func(r *routing.Report) { r.Done.Held = held })
}

// Talk plays a whole call that is answered at once, and its wrap-up.
func (s *Site) Talk(number, queue string, seconds float64) string {
	key := s.Call(number, queue)
	s.Answer(key)
	s.Wait(seconds)
	s.End(key, routing.Completed)
	s.Wait(5)
	return key
}

// Abandon plays a whole call that nobody answers.
func (s *Site) Abandon(number, queue string, seconds float64) string {
	key := s.Call(number, queue)
	s.Wait(seconds)
	s.End(key, routing.Abandoned)
	return key
}

// Drain returns the events so far, and forgets them.
func (s *Site) Drain() (events []acd.Event) {
	events, s.Events = s.Events, nil
	return events
}
