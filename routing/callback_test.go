package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// callbacks returns the keys of the live callbacks.
func (s *site) callbacks() (keys []string) {
	for ct := range s.Contacts() {
		if ct.Callback != nil {
			keys = append(keys, ct.Key)
		}
	}
	return keys
}

// newCallback has a caller join at 0 s and ask to be called back at 10 s.
func newCallback(t *testing.T) (s *site, key string) {
	s = siteWith(t, func(*routing.Queue) {})
	s.dial("c1", customer)
	s.wait(10)
	s.end("c1", routing.WillCallBack)
	require.Len(t, s.callbacks(), 1)
	return s, s.callbacks()[0]
}

func TestACallbackRetriesAtNoCostToTheAgentAndThenGivesUp(t *testing.T) {
	s, key := newCallback(t)
	s.ready("a1", nil)
	s.expectOffersAfter(5, key+">a1")
	s.conduct(key, "a1", routing.NoAnswer) // The customer was never dialled, so it is no attempt.
	s.expectOffersAfter(2, key+">a1")
	s.conduct(key, "a1", routing.CustomerAway)
	s.expectAgent("a1", "ready idle")
	s.expectOffersAfter(30, key+">a1")
	s.conduct(key, "a1", routing.CustomerAway)
	require.Equal(t, routing.Unreached, s.Contact(key).Outcome)
	require.Equal(t, 1, s.Agent("a1").Misses)
}

func TestACallbackLapsesWithTimeOrWithItsQueue(t *testing.T) {
	s, key := newCallback(t)
	s.wait(299)
	require.Equal(t, routing.Waiting, s.Contact(key).Phase)
	s.wait(1)
	require.Equal(t, routing.TimedOut, s.Contact(key).Outcome)

	s, key = newCallback(t)
	s.configure(routing.Config{Site: routing.Site{Callback: callbackRules()}}, false)
	s.wait(0)
	require.Equal(t, routing.TimedOut, s.Contact(key).Outcome)
}

func TestOnlyNumbersThatTheSiteAllowsAreCalledBack(t *testing.T) {
	for _, number := range []string{"+19005550100", "9+15550100", "+15550100,user/1", "anonymous", ""} {
		s := siteWith(t, func(*routing.Queue) {})
		s.dial("c1", number)
		s.end("c1", routing.WillCallBack)
		require.Empty(t, s.callbacks(), number)
	}
}

func TestThereIsOneCallbackForEachNumberAndQueue(t *testing.T) {
	s := newSite(t)
	s.configure(routing.Config{Queues: []routing.Queue{queue("q", nil), queue("other", nil)}, Site: routing.Site{Callback: callbackRules()}}, false)
	s.dial("first", customer)
	s.dial("same", customer)
	s.dial("another number", "+15550101")
	s.enter(routing.Call{Key: "another queue", Queue: "other", Caller: customer})
	for i, key := range []string{"first", "same", "another number", "another queue"} {
		s.wait(1)
		s.end(key, routing.WillCallBack)
		require.Len(t, s.callbacks(), []int{1, 1, 2, 3}[i], key)
	}
}

func TestACallerWhoRingsAgainTakesTheirCallbacksPlace(t *testing.T) {
	s, key := newCallback(t)
	s.wait(20)
	s.dial("c2", customer)
	s.expectRank("c2", 0)
	require.Empty(t, s.callbacks())
	s.end("c2", routing.WillCallBack)
	s.expectRank(key, 0)
}

func TestALostCallbackGoesBackInItsQueue(t *testing.T) {
	s, key := newCallback(t)
	s.ready("a1", nil)
	s.expectOffersAfter(5, key+">a1")
	s.do(func(c *routing.Change) error { c.PlaceCallback(key, "o1", "s1", "leg"); return c.Lose(key, false) })
	require.Empty(t, s.Contact(key).Switch)
	s.expectOffersAfter(2, key+">a1")
}

func TestAFailoverNeitherLosesACallbackNorLetsTheWorkerInventOne(t *testing.T) {
	s, key := newCallback(t)
	booked := s.Contact(key)
	s.failOver(len(s.log) - 1)
	require.True(t, s.observe(booked.Report()).Empty())
	s.report("c1")
	require.Equal(t, booked, s.Contact(key))
	later := booked.Report()
	later.Visit++
	require.True(t, s.observe(later).Empty())
}

func TestACustomerWhoRingsInDuringATryIsCalledBackOnlyIfTheyAskAgain(t *testing.T) {
	for _, asksAgain := range []bool{true, false} {
		s, key := newCallback(t)
		s.ready("a1", nil)
		s.expectOffersAfter(5, key+">a1")
		s.conduct(key, "a1", routing.CustomerAway)
		s.expectOffersAfter(30, key+">a1") // The last try.
		s.dial("c2", customer)
		if s.wait(1); asksAgain {
			s.end("c2", routing.WillCallBack)
			s.conduct(key, "a1", routing.CustomerAway)
			require.Equal(t, []string{key}, s.callbacks())
			continue
		}
		s.ready("a2", nil)
		s.talk("c2", "a2")
		s.conduct(key, "a1", routing.Busy)
		s.end("c2", routing.Completed)
		require.Empty(t, s.callbacks())
	}
}

func TestACallbackWithNoSwitchLeavesTheAgentToLiveCallers(t *testing.T) {
	s, key := newCallback(t)
	s.call("live", "q")
	s.wait(5)
	s.ready("a1", nil)
	s.expectOffers(key + ">a1")
	s.do(func(c *routing.Change) error {
		c.DeferCallback(key, s.Contact(key).Offers[0].ID)
		return nil
	})
	s.expectOffers("live>a1")
}
