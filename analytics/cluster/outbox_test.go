package cluster

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/routing"
)

func anHourAgo() time.Time { return time.Now().Add(-time.Hour).Truncate(time.Minute) }

func TestAFindingIsPublishedOnceHoweverOftenItsRecordComes(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	r.take("1", at)
	r.take("1", at)
	require.Len(t, r.bus.sent, 1)
	require.Equal(t, at.UnixMicro(), r.bus.sent[0].Due)

	require.NoError(t, r.CloseUpTo(t.Context(), at.Add(time.Minute)))
	require.Len(t, r.bus.sent, 2)
	require.Equal(t, at.Add(time.Minute).UnixMicro()-1, r.bus.sent[1].Due)
}

func TestNoTickOvertakesAFindingThatKafkaHasRefused(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	r.bus.down = true
	r.take("1", at)
	r.take("2", at.Add(time.Second))
	require.Error(t, r.CloseUpTo(t.Context(), at.Add(time.Minute)))
	require.Empty(t, r.bus.sent)

	r.bus.down = false
	require.NoError(t, New(r.Options).CloseUpTo(t.Context(), at.Add(time.Minute)), "another node, as the first has died")
	require.Len(t, r.bus.sent, 3)
	require.ElementsMatch(t, []int64{at.UnixMicro(), at.Add(time.Second).UnixMicro()}, []int64{r.bus.sent[0].Due, r.bus.sent[1].Due})
	require.Equal(t, "tick", r.bus.sent[2].ID)
}

func TestAFindingThatWasHeldUpCountsInItsOwnMinuteAndIsDueInAnOpenOne(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	closed := at.Add(10 * time.Minute)
	require.NoError(t, r.CloseUpTo(t.Context(), closed))
	require.NoError(t, r.CloseUpTo(t.Context(), at), "a node whose clock is behind")
	r.take("1", at)

	sent := r.bus.sent[2]
	require.Equal(t, at.UnixMicro(), sent.Happened)
	require.Equal(t, closed.UnixMicro(), sent.Due)
	require.Contains(t, sent.Samples, sample{finding.Messages, 1})
	var stored int64
	require.NoError(t, r.DB.Read(t.Context(), func(tx *database.Tx) error { return tx.Row("SELECT due FROM findings").Scan(&stored) }))
	require.Equal(t, sent.Due, stored)
}

func TestAnImportIsLateByItsTimestampOrElseByTheClock(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	for name, sent := range map[string]time.Time{"late": at.Add(16 * time.Second), "none": time.UnixMilli(-1), "future": at.AddDate(1, 0, 0)} {
		r.bus.sent = nil
		require.NoError(t, taker(r.store)(t.Context(), []acd.Delivery{{Value: record(name, at), Sent: sent, Imported: true}}))
		require.Equal(t, []sample{{finding.Late, 1}}, r.bus.sent[0].Samples, name)
		require.Less(t, r.bus.sent[0].Due, time.Now().UnixMicro(), name)
	}
}

func TestVersion1OfAFindingHoldsNoWordsAndNoCustomer(t *testing.T) {
	const sample = `{"v":1,"id":"e1","tenant":"acme","queue":"sales","agent":"","topic":"refund","contact":"c1","sender":"customer",` +
		`"happened":1767603600000001,"due":1767603660000000,"samples":[{"metric":"messages","x":1},{"metric":"sentiment","x":-0.5}]}`
	at := time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	message := must(Encode(finding.Finding{
		ID: "e1", At: at.Add(time.Microsecond), Due: at.Add(time.Minute), Labels: finding.Labels{Tenant: "acme", Queue: "sales", Topic: "refund"},
		Contact: "c1", Customer: "digest", From: "customer", Text: "a refund", Terms: []string{"refund"},
		Values: map[string]float64{finding.Sentiment: -0.5, finding.Messages: 1},
	}))
	require.Equal(t, acd.Message{Key: "e1", Value: []byte(sample)}, message)
	require.Equal(t, []acd.Message{message}, must(decodeRow("["+sample+"]")))
}

func TestALogSentToTheBatchEndpointGoesThroughTheOutbox(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	must(r.store.Import(t.Context(), acd.DefaultTenant, record("1", at)))
	require.Len(t, r.bus.sent, 1)
	require.Equal(t, at.UnixMicro(), r.bus.sent[0].Happened)
	require.Contains(t, r.bus.sent[0].Samples, sample{finding.Messages, 1})
}

func TestWhatIsStoredWithTheClusterOffIsNeverSoughtInTheTimeSeriesDatabase(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	r.take("1", at)
	r.store.Outbox = nil
	r.take("2", at.Add(time.Minute))
	var due int64
	var dues []int64
	require.NoError(t, r.DB.Read(t.Context(), func(tx *database.Tx) error {
		return tx.Each([]any{&due}, func() { dues = append(dues, due) }, "SELECT due FROM series_windows WHERE span = 60000000 ORDER BY start")
	}))
	require.Equal(t, []int64{at.UnixMicro(), math.MaxInt64}, dues)
}

// A stream is the default tenant's events.
type stream []acd.Event

func (stream) Name() string { return acd.DefaultTenant }

func (s stream) Reread(context.Context, time.Time, string) ([]acd.Event, string, error) {
	return s, "", nil
}

func TestAReplaySendsFlinkNothing(t *testing.T) {
	r, at := newRig(t), anHourAgo()
	said := routing.Event{Type: routing.ChatMessage, Time: at, Data: map[string]string{"key": "visitor:1", "from": "customer", "text": "hello"}}
	done := must(r.store.Replay(t.Context(), stream(acd.NewEvents(acd.DefaultTenant, "1", []routing.Event{said})), at, ""))
	require.Equal(t, 1, done.Added)
	require.NoError(t, r.CloseUpTo(t.Context(), at.Add(time.Minute)))
	require.Len(t, r.bus.sent, 1, "only the tick")
}
