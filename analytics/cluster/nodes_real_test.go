//go:build real

package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/routing"
	"holdfast/store/kafka"
)

const storedRecords = `holdfast_analytics_records_total{result="stored"}`

// throughNodes sends the same records, shuffled, repeated and late, through two processes, and kills one in mid-run.
func (s *site) throughNodes() {
	t, start := s.t, time.Now().Add(-time.Hour).Truncate(time.Minute)
	const messages = 2000
	records, late := chats(start, messages)
	doomed, survivor := s.startNode("doomed", "analytics"), s.startNode("survivor", "api,analytics")
	s.awaitShares(doomed, survivor)
	s.produce(records[:len(records)/2])
	doomed.Await("it has stored some", func() error {
		if doomed.Metric(storedRecords) == 0 {
			return errors.New("it has not")
		}
		return nil
	})
	doomed.Freeze() // So it surely dies with a share of the records undone.
	s.produce(records[len(records)/2:])
	doomed.Kill()
	s.awaitStored(start, messages)
	// The nodes close minutes by themselves, though the test does not wait for the clock to end this one.
	var closed time.Time
	survivor.Await("it has closed a minute", func() error {
		if closed = time.Unix(int64(survivor.Metric("holdfast_analytics_closed_timestamp_seconds")), 0); closed.Before(start) {
			return errors.New("it has not")
		}
		return nil
	})
	require.WithinRange(t, closed, start.Add(58*time.Minute), time.Now().Add(-15*time.Second-slack))
	end := database.Moment(must(s.number("SELECT max(due) FROM findings"))).Truncate(time.Minute).Add(time.Minute)
	s.close(end)
	s.awaitWritten(end)
	require.Equal(t, int64(1), must(s.number("SELECT count(*) FROM dead_letters")))

	period := seriestest.Minutes(acd.DefaultTenant, start, start.Add(20*time.Minute))
	want, counts := map[seriestest.Minute]series.Sums{}, map[string]int{}
	for _, line := range s.fromSQL(period).Items {
		for _, p := range line.Points {
			mean := p.Sum / float64(p.Count)
			at := seriestest.Minute{Key: series.Key{Metric: line.Metric, Queue: line.Queue, Agent: line.Agent, Topic: line.Topic}, Start: p.Start.Unix()}
			want[at] = series.Sums{Count: p.Count, Sum: p.Sum, Squares: float64(p.Count) * (p.Spread*p.Spread + mean*mean), Min: p.Min, Max: p.Max}
			counts[line.Metric] += int(p.Count)
		}
	}
	require.Equal(t, late, counts[finding.Late])
	require.Equal(t, messages-late, counts[finding.Messages])
	require.Positive(t, counts[finding.ReplySeconds])
	s.requireFromFlink(period, want)
}

// chats returns n messages as events and imports, shuffled, with repeats and one that is no record, and how many are late.
func chats(start time.Time, n int) (records []*kgo.Record, late int) {
	r := rand.New(rand.NewPCG(1, 2))
	says := map[string][]string{
		"customer": {"Where is my parcel?", "I want a refund, this is terrible!", "Great, thanks a lot"},
		"agent":    {"Hello, how can I help you?", "That is not my problem.", "Sorry for the wait."},
	}
	for i := range n {
		chat, from := i/10, []string{"customer", "agent"}[r.IntN(2)]
		at := start.Add(time.Duration(chat)*3*time.Second + time.Duration(i%10*9000+r.IntN(9000))*time.Millisecond)
		recorded := at.Add(time.Duration(r.IntN(15)) * time.Second)
		if r.IntN(10) == 0 {
			recorded, late = at.Add(time.Duration(16+r.IntN(200))*time.Second), late+1
		}
		contact := uuid.NewSHA1(uuid.Nil, fmt.Append(nil, chat)).String()
		data := map[string]any{"from": from, "text": says[from][r.IntN(3)], "queue": []string{"sales", "refunds"}[chat%2], "agent": fmt.Sprint("agent-100", chat%3)}
		if chat%4 == 0 {
			data["type"], data["id"], data["conversation"], data["time"] = "message", i, contact, at
			records = append(records, &kgo.Record{Topic: kafka.ImportsTopic, Key: []byte(contact), Value: must(json.Marshal(data)), Timestamp: recorded})
			continue
		}
		data["key"] = "visitor:" + contact
		e := acd.NewEvents(acd.DefaultTenant, fmt.Sprint(i), []routing.Event{{Type: routing.ChatMessage, Subject: contact, Time: at, Data: data}})[0]
		e.RecordedTime = recorded
		records = append(records, &kgo.Record{Topic: kafka.EventsTopic, Key: []byte(contact), Value: must(json.Marshal(e))})
	}
	for range n / 3 {
		records = append(records, new(*records[r.IntN(n)]))
	}
	r.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	return slices.Insert(records, 0, &kgo.Record{Topic: kafka.ImportsTopic, Value: []byte("no record")}), late
}

// produce writes as another system would, with another library and compressed.
func (s *site) produce(records []*kgo.Record) {
	s.t.Helper()
	client := must(kgo.NewClient(kgo.SeedBrokers(s.kafka.Addr)))
	defer client.Close()
	require.NoError(s.t, client.ProduceSync(s.t.Context(), records...).FirstErr())
}

// awaitShares waits until the processes have equal shares of the eight partitions.
func (s *site) awaitShares(nodes ...*testcluster.Holdfast) {
	testserver.Until(s.t, "the nodes share the partitions", func() error {
		share := fmt.Sprintf(`"group":%q,"partitions":%d`, kafka.AnalyticsGroup, 8/len(nodes))
		for _, node := range nodes {
			if !strings.Contains(node.Log(), share) {
				return errors.New("one has not logged its share")
			}
		}
		return nil
	})
}
