package webhook

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

// refusing answers some words with a status. A test event's word is empty, and that of a skip is its error.
func refusing(status int, words ...string) func(*http.Request, string) int {
	return func(_ *http.Request, word string) int {
		if slices.Contains(words, word) {
			return status
		}
		return http.StatusOK
	}
}

func (e *endpoint) hasTaken(word string) {
	e.Helper()
	e.await(word+" is taken", func() bool { return slices.Contains(e.taken, word) })
}

func (e *endpoint) skipping() *endpoint {
	e.transact(func(tx *acd.Tx) error {
		_, err := Edit(tx, e.hook.ID, Settings{URL: e.hook.URL, Types: e.hook.Types, SkipRefused: true})
		return err
	})
	return e
}

// failLong has a sender find the endpoint failing, and leaves it to another as if that had gone on for eventPatience.
func (e *endpoint) failLong() {
	stop := e.sender()
	e.is(Failing)
	stop()
	e.transact(func(tx *acd.Tx) error {
		status, _ := statuses.Get(tx.Rows, e.hook.ID)
		require.Zero(e, status.Skipped)
		now := tx.Rows.Now()
		return statuses.Put(tx, e.hook.ID, Status{Failure: &Failure{Since: now.Add(-eventPatience), Next: now}})
	})
	e.sender()
}

func TestAnEventThatIsAlwaysRefusedIsSkippedAndToldOf(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e, watcher := s.endpoint("holdfast.agent.*").skipping(), s.endpoint("holdfast.webhook.skipped")
	e.answers(refusing(http.StatusInternalServerError, "a1"))
	s.happen("a1", "a2")
	e.failLong()
	const notice = "it answered 500 Internal Server Error"
	e.hasTaken("a2")
	e.hasTaken(notice)
	watcher.takes(notice)
	done := e.stands("nothing waits", func(s Standing) bool { return s.Backlog == 0 })
	require.Equal(t, Working, done.State)
	require.Equal(t, 1, done.Skipped)
	require.Equal(t, "holdfast.agent.state_changed", done.LastSkipped.Type)
	require.NotEmpty(t, done.LastSkipped.ID)
}

func TestAnEndpointThatRefusesWhatItDoesNotKnowGoesOn(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e := s.endpoint().skipping()
	const refusal = "it answered 400 Bad Request"
	e.answers(refusing(http.StatusBadRequest, "a1", "", refusal))
	s.transact(func(tx *acd.Tx) error { return statuses.Put(tx, e.hook.ID, Status{LastSkipped: &Skip{Error: refusal}}) })
	s.happen("a1")
	s.sender()
	e.is(Failing)
	s.happen("b1", "a2")
	e.hasTaken("b1")
	e.hasTaken("a2")
	done := e.stands("the news of the skip is skipped", func(s Standing) bool { return s.Backlog == 0 && s.Skipped > 1 })
	require.Equal(t, 2, done.Skipped)
}

func TestAnEndpointThatRefusesEverythingLosesNothing(t *testing.T) {
	s := newSite(t, acd.DefaultBacklog)
	e := s.endpoint().skipping()
	e.answers(always(http.StatusBadRequest))
	s.happen("a1", "a2")
	e.failLong()
	e.stands("it has been tried again", func(s Standing) bool { return s.Failure != nil && s.Failure.Attempts > 0 })
	e.answers(nil)
	e.hasTaken("a1")
	e.hasTaken("a2")
	require.Zero(t, e.is(Working).Skipped)
}

// The endpoint ignores test events, so it passes the trial.
func TestAnEndpointWhoseDatabaseIsDownLosesNothingByDefaultAndOneEventIfItSkips(t *testing.T) {
	for name, lost := range map[string]int{"by default": 0, "skipping": 1} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, acd.DefaultBacklog)
			e := s.endpoint()
			if lost > 0 {
				e.skipping()
			}
			e.answers(refusing(http.StatusInternalServerError, "a1", "a2", "a3"))
			s.happen("a1", "a2", "a3")
			e.failLong()
			tried := e.stands("it has been tried again", func(s Standing) bool { return s.Skipped > 0 || s.Failure.Attempts > 0 })
			require.Equal(t, lost, tried.Skipped)
			e.answers(nil)
			for _, word := range []string{"a1", "a2", "a3"}[lost:] {
				e.hasTaken(word)
			}
		})
	}
}

func TestNoEventIsBlamedForAnEndpointThatIsBusyOrAway(t *testing.T) {
	for _, status := range []int{0, 204, 301, 401, 408, 410, 429, 502, 503, 504} {
		require.False(t, Status{Failure: &Failure{}}.mayBlameEvent(Attempt{Status: status}, time.Now()), status)
	}
	once := Status{LastSkipped: &Skip{Error: "the same"}}
	require.True(t, once.mayBlameEvent(Attempt{Status: 422, Error: "the same"}, time.Now()))
	require.False(t, once.mayBlameEvent(Attempt{Status: 500, Error: "the same"}, time.Now()), "each 500 gets its time")
}

func TestAStatusKeepsItsFormat(t *testing.T) {
	const stored = `{"skipped": 2, "last_skipped": {"id": "e", "type": "holdfast.audit", "time": "2026-03-01T00:00:00Z", "error": "no"}}`
	var s Status
	require.NoError(t, json.Unmarshal([]byte(stored), &s))
	require.Equal(t, Status{Skipped: 2, LastSkipped: &Skip{"e", "holdfast.audit", time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), "no"}}, s)
	var h Hook
	require.NoError(t, json.Unmarshal([]byte(`{"skip_refused": true}`), &h))
	require.True(t, h.SkipRefused)
}
