package webhook

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func TestEachEventGoesOnceAndInOrderHoweverManyProcessesSend(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	s.happen("before it was made")
	e, choosy := s.endpoint(), s.endpoint("holdfast.contact.*")
	e.answers(func(*http.Request, string) int {
		time.Sleep(rand.N(2 * time.Millisecond)) // Without order, a later one would overtake.
		return http.StatusOK
	})
	var words []string
	for i := range 400 {
		words = append(words, fmt.Sprintf("%c%d", 'a'+i%20, i))
	}
	s.happen(words[:200]...)
	s.sender()
	s.sender()
	for some := range slices.Chunk(words[200:], 10) {
		s.happen(some...)
	}
	e.takes(words...)
	done := e.stands("nothing waits", func(s Standing) bool { return s.Backlog == 0 })
	require.WithinDuration(t, time.Now(), done.DeliveredAt, time.Minute)
	choosy.stands("nothing waits", func(s Standing) bool { return s.Backlog == 0 })
	choosy.takes()
	e.takes()
}

func TestARefusedEventHoldsBackItsSubjectAndSurvivesItsSender(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e := s.endpoint()
	e.answers(func(_ *http.Request, word string) int {
		return map[bool]int{true: http.StatusInternalServerError, false: http.StatusOK}[word == "a2"]
	})
	s.happen("a1", "a2", "a3", "b1")
	stop := s.sender()
	e.takes("a1", "b1")
	first := e.stands("it has been tried again", func(s Standing) bool { return s.Failure != nil && s.Failure.Attempts > 1 })
	require.Equal(t, "it answered 500 Internal Server Error", first.Failure.Error)
	require.Equal(t, Failing, first.State)
	require.Positive(t, first.Backlog)
	stop()
	require.NotContains(t, e.tried, "a3")

	e.answers(nil)
	s.sender()
	e.takes("a1", "a2", "a3", "b1")
	require.False(t, time.Now().Before(first.Failure.Next), "the new sender kept the old one's wait")
	e.is(Working)
}

func TestAnEndpointThatNeverAnswersDelaysNoOther(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	silent, sound := s.endpoint(), s.endpoint()
	silent.answers(func(r *http.Request, _ string) int {
		<-r.Context().Done()
		return http.StatusGatewayTimeout
	})
	s.sender()
	s.happen("a", "b", "c", "d", "e", "f", "g", "h", "i", "j")
	silent.await("every lane is stuck", func() bool { return len(silent.tried) == lanes })
	s.happen("k")
	sound.takes("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k")
	silent.await("its first requests are still open", func() bool { return len(silent.tried) == lanes })
}

func TestAHookThatIsGivenUpSaysSoAndLosesNothing(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e, watcher := s.endpoint(), s.endpoint("holdfast.webhook.given_up")
	e.answers(always(http.StatusGone))
	s.sender()
	s.happen("a1")
	e.is(GivenUp)
	watcher.takes("it answered 410 Gone")
	s.happen("a2")
	e.answers(nil)
	e.edit(false)
	e.takes("a1", "a2", "it answered 410 Gone")
	e.is(Working)
}

func TestAHookThatWasOffIsToldOfWhatTheLogDropped(t *testing.T) {
	s := newSite(t, 4)
	e, choosy := s.endpoint(), s.endpoint("holdfast.contact.ended")
	e.edit(true)
	for _, word := range []string{"a1", "a2", "a3", "a4", "a5"} {
		s.happen(word)
	}
	s.sender()
	choosy.takes("backlog_full")
	choosy.stands("its status is stored", func(s Standing) bool { return !s.DeliveredAt.IsZero() })
	require.Equal(t, Disabled, e.is(Disabled).State)
	e.takes()
	e.edit(false)
	e.takes("backlog_full", "a4", "a5")
}

func TestADeletedHookNoLongerKeepsTheLog(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e := s.endpoint()
	e.answers(always(http.StatusNotFound))
	s.sender()
	s.happen("a")
	e.is(Failing)
	s.transact(func(tx *acd.Tx) error { return Delete(tx, e.hook.ID) })
	e.await("its cursor goes", func() bool {
		cursors, err := s.store.Cursors(t.Context(), acd.DefaultTenant)
		return err == nil && len(cursors) == 0
	})
}

func TestTheWaitDoublesUntilPatienceRunsOut(t *testing.T) {
	began, refusal := time.Unix(1e9, 0), Attempt{Status: 503, Error: "down"}
	var s Status
	now := began
	for wait := firstWait; now.Sub(began) < patience; wait = min(2*wait, longestWait) {
		s = s.after(now, 0, refusal)
		require.WithinRange(t, s.Failure.Next, now.Add(wait*3/4), now.Add(wait))
		require.Equal(t, began, s.Failure.Since)
		now = s.Failure.Next
	}
	require.Equal(t, GivenUp, stateOf(Hook{}, s.after(now, 0, refusal)))
	require.Equal(t, 1, s.after(now, 1, refusal).Failure.Attempts, "an endpoint that takes some events starts afresh")
	require.Equal(t, Status{DeliveredAt: now}, s.after(now, 1, Attempt{}))
	for asked, wait := range map[time.Duration]time.Duration{time.Minute: time.Minute, time.Hour: longestWait} {
		refusal.retryAfter = asked
		require.Equal(t, now.Add(wait), Status{}.after(now, 0, refusal).Failure.Next)
	}
}
