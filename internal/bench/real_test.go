//go:build real

package bench

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

func TestMeasurementsUseOnlyEmptyServersAndLeaveThemSo(t *testing.T) {
	redis, kafka := testserver.StartRedis(t), testserver.StartKafka(t, testserver.KafkaOptions{})
	var out strings.Builder
	o := Options{Binary: testcluster.Binary(t), Redis: redis.URL, Kafka: []string{kafka.Addr}, Out: &out}
	few := Load{Rate: 10, For: 2 * time.Second}
	t.Setenv("HOLDFAST_CONFIG", "a site's file, which no process could read")

	require.NoError(t, Calls(t.Context(), o, few))
	require.Contains(t, out.String(), "Checked: 25 calls were whole")
	require.NoError(t, Hold(t.Context(), o, 120, time.Second))
	require.Contains(t, out.String(), "Checked: 120 calls were whole")
	require.NoError(t, Chat(t.Context(), o, 7, few))
	require.Contains(t, out.String(), "Checked: 21 messages each came once")

	o.Out = io.Discard
	err := o.onSite(t.Context(), queues, func(ctx context.Context, s *site) error {
		s.dial(ctx, 1, 1)
		testserver.Until(t, "the caller is queued", func() error {
			return s.worker.shows(ctx, `holdfast_queue_waiting{queue="queue-0",tenant="default"}`, 1)
		})
		s.locked(func() { s.calls[0].leg.Hangup() })
		return nil
	})
	require.ErrorContains(t, err, "no whole call")

	redis.Do("set", "holdfast:format", "1")
	require.ErrorContains(t, Calls(t.Context(), o, few), "--redis holds keys")
	require.EqualValues(t, 1, redis.Do("del", "holdfast:format"), "the key was left alone")

	kafka.CreateTopic("holdfast.events", 1)
	testserver.Until(t, "the broker lists the topic", func() error {
		s, err := claimScratch(t.Context(), o.Redis, o.Kafka)
		if err != nil {
			return nil
		}
		require.NoError(t, s.close())
		return io.EOF
	})
	require.ErrorContains(t, Calls(t.Context(), o, few), "--kafka has the topic holdfast.events")
	require.EqualValues(t, 0, redis.Do("dbsize"))
}
