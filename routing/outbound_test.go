package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func (s *site) place(agent, number string) (key string) {
	s.t.Helper()
	s.do(func(c *routing.Change) (err error) {
		key, err = c.Place(routing.Outbound{Agent: agent, Number: number, Queue: "q"}, s.newID(), s.newID())
		return err
	})
	return key
}

func TestAnOutboundCallBooksItsAgentAndStandsInNoLine(t *testing.T) {
	s := siteWith(t, func(*routing.Queue) {})
	s.ready("a1", nil)
	s.setState("a1", routing.Paused, "returning calls")
	s.ready("a2", nil)
	key := s.place("a1", "+15550100")
	s.expectAgent("a1", "paused returning calls ringing "+key)
	s.expectOffers()
	require.Zero(t, s.Summary()[0].Waiting)
	require.Equal(t, 1, s.Outlook("q", "").Position)

	s.wait(4)
	s.conduct(key, "a1", routing.Answered)
	s.expectAgent("a1", "paused returning calls talking "+key)
	require.Equal(t, []string{"0 contact.arrived", "0 contact.queued", "0 contact.offered", "4 contact.answered"}, s.story(key))
	data := s.log[len(s.log)-1].Events[0].Data.(routing.ContactData)
	require.Equal(t, []any{"+15550100", "q", true, true}, []any{data.Caller, data.Queue, data.Callback, data.Outbound})
}

func TestAnOutboundCallIsTriedOnceAndByNobodyElse(t *testing.T) {
	for name, fail := range map[string]func(s *site, key string){
		"the agent misses it":  func(s *site, key string) { s.conduct(key, "a1", routing.NoAnswer) },
		"the customer is away": func(s *site, key string) { s.conduct(key, "a1", routing.CustomerAway) },
		"the agent is released": func(s *site, _ string) {
			s.do(func(c *routing.Change) error { return c.ReleaseAgent("a1") })
		},
		"there is no switch": func(s *site, key string) {
			s.do(func(c *routing.Change) error { c.DeferCallback(key, s.Contact(key).Offers[0].ID); return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWith(t, func(*routing.Queue) {})
			s.ready("a1", nil)
			s.ready("a2", nil)
			key := s.place("a1", "+15550100")
			fail(s, key)
			require.Equal(t, routing.Unreached, s.Contact(key).Outcome)
			s.expectAgent("a1", "ready idle")
			s.expectOffersAfter(60)
		})
	}
}

func TestReachingACustomerCancelsTheirCallback(t *testing.T) {
	s := siteWith(t, func(*routing.Queue) {})
	s.put(profile("a1", nil))
	s.dial("c1", "+15550100")
	s.end("c1", routing.WillCallBack)
	s.wait(10)
	key := s.place("a1", "+15550100")
	require.Equal(t, 1, s.Summary()[0].Callbacks)
	s.conduct(key, "a1", routing.Answered)
	require.Zero(t, s.Summary()[0].Callbacks)
}

func TestAnOutboundCallShowsANumberOfItsQueue(t *testing.T) {
	s := newSite(t)
	s.configure(routing.Config{
		Queues: []routing.Queue{queue("other", routing.Skills{"x": 1}), queue("q", nil)}, Site: routing.Site{Callback: callbackRules()},
		Numbers: []routing.Number{
			{Number: "5000", Destination: routing.Destination{Queue: "other"}},
			{Number: "5001", Destination: routing.Destination{Menu: &routing.Menu{Options: map[string]routing.Destination{"1": {Queue: "q"}}}}},
		},
	}, false)
	s.put(profile("a1", nil))
	ct := s.Contact(s.place("a1", "+15550100"))
	require.Equal(t, []string{"q", "5001"}, []string{ct.Queue, ct.Dialled})
}

func TestAnOutboundCallIsRefusedWithTheReason(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Skills = routing.Skills{"x": 1} })
	s.ready("busy", routing.Skills{"x": 1})
	s.talk("c1", "busy")
	s.put(profile("unskilled", nil))
	for call, why := range map[routing.Outbound]error{
		{Agent: "nobody", Number: "+15550100"}:                      routing.ErrNoAgent,
		{Agent: "busy", Number: "+15550100"}:                        routing.ErrOnThePhone,
		{Agent: "unskilled", Number: "+19005550100", Queue: "q"}:    routing.ErrNotAllowed,
		{Agent: "unskilled", Number: "+15550100"}:                   routing.ErrNoOwnQueue,
		{Agent: "unskilled", Number: "+15550100", Queue: "nowhere"}: routing.ErrNoQueue,
	} {
		c := s.Begin(s.now)
		_, err := c.Place(call, "c", "o")
		require.ErrorIs(t, err, why)
		require.True(t, c.Empty())
	}
	s = newSite(t)
	s.ready("a1", nil)
	_, err := s.Begin(s.now).Place(routing.Outbound{Agent: "a1", Number: "+15550100"}, "c", "o")
	require.ErrorIs(t, err, routing.ErrNoDialling)
}
