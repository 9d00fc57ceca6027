//go:build real

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/internal/testserver"
)

// One test has it all, because Flink is slow to start. First the test itself closes minutes, of
// findings from days ago. Then real processes take over, with events and the time of day.
func TestFlinkAndSQLGiveEqualSeriesThroughKills(t *testing.T) {
	s := startSite(t)
	s.flink = testserver.StartFlink(t, testserver.FlinkOptions{Kafka: s.kafka.Addr})
	start := time.Now().Add(-72 * time.Hour).Truncate(time.Hour)
	first, second, end := start.Add(5*time.Minute), start.Add(10*time.Minute), start.Add(25*time.Hour)
	past := append(seriestest.Generate(1, start, 15*time.Minute, 3000), atTheBounds(start)...)
	seriestest.Store(t, s.DB, past...)
	// deliver sends all that is due before a time, as a node must, with repeats and with some that is due later.
	deliver := func(seed uint64, before time.Time) {
		s.publish(seriestest.Deliver(seed, slices.DeleteFunc(slices.Clone(past), func(f finding.Finding) bool {
			return !f.Due.Before(before) && f.ID[0] > '3'
		})))
	}

	stopWriting := s.writePoints()
	deliver(1, first)
	s.close(first)
	s.awaitWritten(first)
	requireNoHotSpot(t, s.plan())

	s.flink.AwaitCheckpoint() // It holds open windows, and customers who wait for a reply.
	deliver(2, second)
	s.close(second)
	s.awaitWritten(second)
	deliver(3, end)
	s.flink.Kill()
	s.flink.Start()
	s.close(end)
	stopWriting()

	s.throughNodes()
	require.Contains(t, s.flink.Log(), "Restoring job")
	for _, tenant := range seriestest.Tenants {
		for _, from := range []time.Time{start.Add(-oldLog), start, start.Add(24 * time.Hour)} {
			period := seriestest.Minutes(tenant, from.Add(-time.Minute), from.Add(time.Hour))
			want := seriestest.Oracle(tenant, past)
			for at := range want {
				if at.Start < period.From.Unix() || at.Start >= period.To.Unix() {
					delete(want, at)
				}
			}
			require.NotEmpty(t, want)
			require.Empty(t, seriestest.Differences(want, s.fromSQL(period)), "from SQL")
			s.requireFromFlink(period, want)
		}
	}
}

// oldLog is longer than supplements can be told apart by their timestamps.
const oldLog = 50 * 24 * time.Hour

// atTheBounds returns chats on each side of the reply window's bounds, and a log of long ago.
func atTheBounds(start time.Time) (all []finding.Finding) {
	for _, tenant := range seriestest.Tenants {
		say := func(chat, from string, at, due time.Duration) {
			all = append(all, finding.Finding{
				ID: fmt.Sprint("bound-", len(all)), Labels: finding.Labels{Tenant: tenant, Queue: chat}, Contact: chat, From: from,
				At: start.Add(at), Due: start.Add(due), Values: map[string]float64{finding.Messages: 1},
			})
		}
		for i := range time.Duration(103) {
			say("talkative", "customer", i*time.Second, i*time.Second)
		}
		say("talkative", "agent", 11*time.Minute, 11*time.Minute)
		for chat, reply := range map[string]time.Duration{"slow": 24*time.Hour - time.Microsecond, "slower": 24 * time.Hour, "slowest": 24*time.Hour + time.Minute} {
			say(chat, "customer", 30*time.Second, 30*time.Second)
			say(chat, "customer", 90*time.Second, 90*time.Second)
			say(chat, "agent", reply, reply)
		}
		say("quick", "agent", 900*time.Microsecond, 900*time.Microsecond)
		say("quick", "customer", 100*time.Microsecond, 100*time.Microsecond)
		say("old", "customer", -oldLog, time.Minute)
		say("old", "agent", time.Second-oldLog, 12*time.Minute)
	}
	return all
}

// requireNoHotSpot checks that findings are only ever spread by their id or chat, until they have been summed.
func requireNoHotSpot(t *testing.T, plan string) {
	t.Helper()
	lines := strings.Split(plan, "\n")
	var spreads []string
	for i, line := range lines {
		if _, by, found := strings.Cut(line, "Exchange(distribution="); found {
			spreads = append(spreads, by)
			if strings.Contains(by, "metric") {
				require.Contains(t, lines[i-1], "GlobalWindowAggregate")
				require.Contains(t, lines[i+1], "LocalWindowAggregate")
			}
		}
	}
	require.Equal(t, []string{
		"[single])", "[hash[due_minute, at_minute, tenant, queue, agent, topic, metric]])", "[hash[id, tenant]])", "[hash[tenant, contact]])",
	}, spreads, plan)
}

func (s *site) fromSQL(q series.Query) (set series.SeriesSet) {
	s.t.Helper()
	testserver.Until(s.t, "the database answers", func() (err error) {
		set, err = series.New(series.Options{DB: s.DB}).Query(s.t.Context(), q)
		return err
	})
	return set
}

// requireFromFlink is for points that have all been written, so it waits only for them to become searchable.
func (s *site) requireFromFlink(q series.Query, want map[seriestest.Minute]series.Sums) {
	s.t.Helper()
	reader := must(series.NewVictoria(s.victoria.URL))
	reader.Timeout = time.Minute
	testserver.Until(s.t, "VictoriaMetrics has the same series", func() error {
		s.victoria.Flush()
		got, err := reader.Query(s.t.Context(), q)
		if found := seriestest.Differences(want, got); err == nil && len(found) > 0 {
			time.Sleep(time.Second)
			err = fmt.Errorf("%d of %d points differ, such as %s", len(found), len(want), strings.Join(found[:min(5, len(found))], "\n"))
		}
		return err
	})
	s.t.Logf("%s: %d points are equal", q.Tenant, len(want))
}
