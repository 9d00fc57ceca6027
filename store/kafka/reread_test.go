package kafka

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func eventsAreReadAgain(t *testing.T, k broker) {
	b := k.direct(t)
	reread := func(from time.Time) (all []acd.Message) {
		for cursor, more := "", true; more; more = cursor != "" {
			messages, next, err := b.RereadEvents(t.Context(), from, cursor)
			require.NoError(t, err)
			all, cursor = append(all, messages...), next
		}
		return all
	}
	early := publishEvents(t, k, numbered(0, 40, 10))
	between := time.Now().Add(2 * time.Millisecond)
	time.Sleep(time.Until(between) + time.Millisecond) // Kafka's times are in milliseconds.
	late := publishEvents(t, k, numbered(40, 40, 10))

	require.ElementsMatch(t, append(early, late...), reread(between.Add(-time.Hour)))
	require.ElementsMatch(t, late, reread(between))
	require.Empty(t, reread(between.Add(time.Hour)))
	_, _, err := b.RereadEvents(t.Context(), between, "nonsense")
	require.ErrorIs(t, err, acd.ErrRereadCursor)
}
