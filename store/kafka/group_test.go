package kafka

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/internal/testserver"
)

// A sharer is a member of the analytics group that notes what it takes.
type sharer struct {
	stop func()

	mu       sync.Mutex
	refusing bool
	refused  int
	taken    map[string]acd.Delivery
}

func startSharer(t *testing.T, b *Bus, refusing bool) *sharer {
	s := &sharer{refusing: refusing, taken: map[string]acd.Delivery{}}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		b.ShareRecords(ctx, func(_ context.Context, batch []acd.Delivery) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.refusing {
				s.refused++
				return errors.New("the database is down")
			}
			for _, d := range batch {
				s.taken[string(d.Value)] = d
			}
			return nil
		})
	})
	s.stop = func() { cancel(); running.Wait() }
	t.Cleanup(s.stop)
	return s
}

func (s *sharer) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	testserver.Until(t, what, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !done() {
			return fmt.Errorf("it has taken %d records, and refused %d batches", len(s.taken), s.refused)
		}
		return nil
	})
}

func values(prefix string, n int) (messages []acd.Message) {
	for i := range n {
		messages = append(messages, acd.Message{Key: strconv.Itoa(i), Value: []byte(prefix + strconv.Itoa(i))})
	}
	return messages
}

func TestWhatAMemberFailedToTakeGoesToTheNextAndWhatWasTakenDoesNot(t *testing.T) {
	_, k := startFake(t, 1)
	k.CreateTopic(EventsTopic, 1)
	k.CreateTopic(ImportsTopic, 1)
	b := open(t, Options{Brokers: []string{k.addr}, Cluster: true})
	require.NoError(t, b.PublishEvents(t.Context(), values("event", 50)))
	require.NoError(t, b.publish(t.Context(), importsTopic(), values("import", 50), spread))

	failing := startSharer(t, b, true)
	failing.await(t, "it is offered batches again", func() bool { return failing.refused > 2 })
	failing.stop()
	first := startSharer(t, b, false)
	first.await(t, "the next member has them all", func() bool { return len(first.taken) == 100 })
	// A batch is offered only after the one before has been committed.
	require.NoError(t, b.PublishEvents(t.Context(), values("more", 1)))
	first.await(t, "it has a further event", func() bool { return len(first.taken) == 101 })
	first.stop()
	require.True(t, first.taken["import7"].Imported)
	require.False(t, first.taken["event7"].Imported)

	require.NoError(t, b.PublishEvents(t.Context(), values("last", 1)))
	second := startSharer(t, b, false)
	second.await(t, "a later member goes on", func() bool { return second.taken["last0"].Value != nil })
	second.stop()
	require.NotContains(t, second.taken, "event7")
}

func TestATickReachesEveryPartition(t *testing.T) {
	_, k := startFake(t, 1)
	k.CreateTopic(FindingsTopic, 3)
	require.NoError(t, open(t, Options{Brokers: []string{k.addr}, Cluster: true}).PublishTick(t.Context(), acd.Message{Value: []byte("tick")}))
	var partitions []int32
	for _, r := range k.ReadTopic(FindingsTopic) {
		partitions = append(partitions, r.Partition)
	}
	require.ElementsMatch(t, []int32{0, 1, 2}, partitions)
}
