package acd

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestRecordsOfFormat1OpenWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/records-v1.json")
	require.NoError(t, err)
	var values map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &values))
	var stored []Record
	for key, value := range values {
		stored = append(stored, Record{Key: key, Value: value})
	}

	decoded, err := decodeAll(stored)
	require.NoError(t, err)
	commit, _ := newState().commit("id", DefaultTenant, &draft{Change: &routing.Change{Records: decoded.Records}, term: decoded.term, runs: decoded.runs, rows: decoded.rows})
	require.Len(t, commit.Writes, len(values))
	for _, w := range commit.Writes {
		require.JSONEq(t, string(values[w.Key]), string(w.Value), w.Key)
	}
}

func TestARecordThatCannotBeReadIsNotPassedOver(t *testing.T) {
	for value, want := range map[string]string{`{"v":2,"data":[]}`: "from a newer release", `{"v":1}`: "damaged", `{`: "damaged"} {
		_, err := decodeAll([]Record{{Key: "agent/a", Value: []byte(value)}})
		require.ErrorIs(t, err, ErrFormat)
		require.ErrorContains(t, err, want)
	}
}

func TestAnEventIsACloudEventWhoseIDFollowsFromItsStep(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	change := routing.NewFloor().Begin(at)
	change.Observe(routing.Report{
		Call:    routing.Call{Key: "100:u", Visit: 1, Caller: "100", Dialled: "5000", Channel: "u", ArrivedAt: at, Queue: "q", JoinedAt: at},
		Outcome: routing.Abandoned, EndedAt: at.Add(time.Second),
	})
	for _, commitID := range []string{"one commit", "another"} {
		events, err := DecodeEvents(encodeEvents("default", commitID, at.Add(2*time.Second), change.Events))
		messages := eventMessages(events)
		require.NoError(t, err)
		require.Equal(t, "100:u", messages[2].Key)
		require.JSONEq(t, `{
			"specversion": "1.0", "id": "3a07a75a-5086-58ec-8790-82ceb203c46f", "source": "/holdfast/default", "type": "holdfast.contact.ended",
			"subject": "100:u", "time": "2026-01-02T03:04:06Z", "recordedtime": "2026-01-02T03:04:07Z", "tenant": "default", "schemaversion": 1,
			"data": {"key": "100:u", "visit": 1, "channel": "u", "caller": "100", "dialled": "5000", "queue": "q",
				"joined_at": "2026-01-02T03:04:05Z", "outcome": "abandoned"}}`, string(messages[2].Value))
	}
}
