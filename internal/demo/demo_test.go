package demo

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/text"
	"holdfast/routing"
)

func TestItIsAfternoonAtTheSiteWheneverTheDemoStarts(t *testing.T) {
	for at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() == 2026; at = at.Add(1013 * time.Minute) {
		hour := at.In(routing.Site{TimeZone: afternoonZone(at)}.Location()).Hour()
		require.Contains(t, []int{14, 15, 16}, hour, at)
	}
}

func TestThePastIsADayOfWholeCallsAndChatsThatEndsAsTheDemoBegins(t *testing.T) {
	start, folder := time.Date(2026, 3, 29, 0, 10, 0, 0, time.UTC), t.TempDir()
	f, err := New(Options{Node: "127.0.0.1:1", Recordings: folder}, start)
	require.NoError(t, err)
	defer f.Switch.Kill()
	events, orders, err := f.Past(t.Context())
	require.NoError(t, err)

	seen := map[string]int{}
	for _, e := range events {
		require.WithinRange(t, e.Time, start.Add(-25*time.Hour), start)
		var data struct{ Outcome, Recording, State, Reason string }
		require.NoError(t, json.Unmarshal(e.Data, &data))
		seen[e.Type[len(acd.EventPrefix):]]++
		seen[data.Outcome]++
		seen[data.Reason]++
		require.False(t, data.State == string(routing.Ready) && (e.Subject == missingAgent || e.Subject == supervisor))
		if data.Recording != "" {
			_, err := os.Stat(filepath.Join(folder, data.Recording))
			require.NoError(t, err)
		}
	}
	require.Greater(t, seen[routing.ContactArrived], 4000)
	require.Equal(t, seen[routing.ContactArrived], seen[routing.ContactEnded])
	require.Equal(t, seen[string(routing.Completed)], seen[routing.ContactCoded])
	require.Greater(t, seen[routing.ChatMessage], 5000)
	require.Greater(t, bytes.Count(orders, []byte("\n")), 200)
	for _, what := range []string{routing.ChatRated, string(routing.Abandoned), "lunch", routing.ShiftEnded} {
		require.NotZero(t, seen[what], what)
	}
}

func TestOnlyTheChatsThatGoWrongRaiseAlerts(t *testing.T) {
	r, err := readRepertoire()
	require.NoError(t, err)
	analyzer := text.New(text.Options{})
	angry := func(said string) bool { return analyzer.Solve(said).Sentiment <= text.Angry }
	for _, topic := range slices.Concat(r.Everyday, slices.Concat(r.Incidents...)) {
		require.Contains(t, lastPages, topic.Queue)
		require.Zero(t, len(topic.Lines)%2, "the agent has the last word")
		for line := range topic.Lines {
			for _, said := range topic.ways(line) {
				if line == 0 {
					assert.Equal(t, topic, r.openedBy(said))
				}
				if line%2 == 0 {
					assert.Equal(t, topic.Sour && line == 0, angry(said), said)
				} else {
					assert.Empty(t, analyzer.Solve(said).Forbidden, said)
				}
			}
		}
	}
	for _, q := range r.Quarrels {
		assert.NotEmpty(t, analyzer.Solve(q.Curt).Forbidden, q.Curt)
		assert.True(t, angry(q.Retort), q.Retort)
	}
}
