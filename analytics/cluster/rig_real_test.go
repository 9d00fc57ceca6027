//go:build real

package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap/zaptest"

	"holdfast/acd"
	"holdfast/analytics/database"
	"holdfast/analytics/finding"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/store/kafka"
)

// flinkPatience lets Flink plan its job and start on a starved machine.
const flinkPatience = 5 * time.Minute

// A site is the real servers of a cluster, with a node inside the test that does only what it is told.
type site struct {
	*Node
	t        *testing.T
	kafka    *testserver.Kafka
	flink    *testserver.Flink
	victoria *testserver.Victoria
	bus      *kafka.Bus
	// flags are those of a process in this cluster.
	flags []string
}

// startSite starts all but Flink.
func startSite(t *testing.T) *site {
	s := &site{t: t, victoria: testserver.StartVictoria(t)}
	redis, url := testserver.StartRedis(t), testserver.StartPostgres(t).NewDatabase()
	s.kafka = testserver.StartKafka(t, testserver.KafkaOptions{})
	s.kafka.CreateTopic(kafka.FindingsTopic, 4)
	s.kafka.CreateTopic(kafka.PointsTopic, 1)
	s.kafka.CreateTopic(kafka.EventsTopic, 4)
	s.kafka.CreateTopic(kafka.ImportsTopic, 4)
	s.flags = []string{
		"--redis", redis.URL, "--kafka", s.kafka.Addr, "--database", url,
		"--series-url", s.victoria.URL, "--opentsdb-url", s.victoria.OpenTSDB,
	}
	db := must(database.Open(url))
	s.bus = must(kafka.Open(kafka.Options{Brokers: []string{s.kafka.Addr}, Cluster: true, Log: zaptest.NewLogger(t)}))
	t.Cleanup(func() { require.NoError(t, errors.Join(s.bus.Close(), db.Close())) })
	s.Node = New(Options{DB: db, Bus: s.bus, Series: must(NewOpenTSDB(s.victoria.OpenTSDB))})
	return s
}

// writePoints has the test's own node write Flink's points, until it is stopped.
func (s *site) writePoints() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var writing sync.WaitGroup
	writing.Go(func() { s.bus.SharePoints(ctx, s.WritePoints) })
	stop = func() { cancel(); writing.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) startNode(name, roles string) *testcluster.Holdfast {
	h := testcluster.New(s.t, name, s.flags...).With("--roles", roles)
	h.Start()
	return h
}

func (s *site) publish(findings []finding.Finding) {
	s.t.Helper()
	messages := make([]acd.Message, len(findings))
	for i, f := range findings {
		messages[i] = must(Encode(f))
	}
	testserver.Until(s.t, "findings are published", func() error { return s.bus.PublishFindings(s.t.Context(), messages) })
}

func (s *site) close(minute time.Time) {
	s.t.Helper()
	testserver.Until(s.t, "a minute is closed", func() error { return s.CloseUpTo(s.t.Context(), minute) })
}

// awaitWritten returns once all that is due before a time has gone through Flink to VictoriaMetrics.
func (s *site) awaitWritten(to time.Time) {
	s.t.Helper()
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		var written time.Time
		err := s.DB.Read(s.t.Context(), func(tx *database.Tx) (err error) {
			written, err = readClock(tx, "written")
			return err
		})
		if err == nil && !written.Before(to) {
			return
		}
		require.True(s.t, s.flink.Running(), "Flink has ended")
		require.Less(s.t, time.Since(began), flinkPatience, "points are written up to %s, not %s: %v", written, to, err)
	}
}

// number runs a query of one number.
func (s *site) number(query string, args ...any) (n int64, err error) {
	err = s.DB.Read(s.t.Context(), func(tx *database.Tx) error { return tx.Row(query, args...).Scan(&n) })
	return n, err
}

// awaitStored waits until the database has a number of findings at or after a time.
func (s *site) awaitStored(since time.Time, want int) {
	s.t.Helper()
	testserver.Until(s.t, "the findings are stored", func() error {
		time.Sleep(100 * time.Millisecond) // Counting competes with storing.
		n, err := s.number("SELECT count(*) FROM findings WHERE at >= ?", database.Micro(since))
		if err == nil && n != int64(want) {
			err = fmt.Errorf("there are %d, not %d", n, want)
		}
		return err
	})
}

// plan returns the job's plan, as Flink printed it.
func (s *site) plan() string {
	_, plan, _ := strings.Cut(s.flink.Log(), "== Optimized Execution Plan ==")
	plan, _, _ = strings.Cut(plan, "\n\n")
	return plan
}
