package routing_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAMessageIsSafeToSendTwice(t *testing.T) {
	s, key := newSite(t), keyOf("c1")
	s.write("q", "c1")
	first := s.say("c1", routing.FromCustomer, "1")
	require.True(t, s.say("c1", routing.FromCustomer, "1").Empty())
	require.NotEqual(t, first.Events[0].Identity, s.say("c1", routing.FromAgent, "1").Events[0].Identity)
	s.closeChat("c1")
	require.True(t, s.say("c1", routing.FromCustomer, "1").Empty())
	require.Equal(t, []string{"1", "1"}, s.transcript("c1"))
	require.Len(t, s.Transcript("c1", 1), 1)
	require.Empty(t, s.Transcript("c1", 99))

	for m, want := range map[routing.Message]error{
		{ID: "1", From: routing.FromCustomer, Text: "other"}:                                         routing.ErrMessageDiffers,
		{ID: "2", From: routing.FromCustomer, Text: strings.Repeat("好", routing.MaxMessageLength)}:   routing.ErrChatEnded,
		{ID: "2", From: routing.FromCustomer, Text: strings.Repeat("a", routing.MaxMessageLength+1)}: routing.ErrMessageShape,
		{ID: "2", From: routing.FromCustomer, Text: "\xff"}:                                          routing.ErrMessageShape,
		{ID: "2", From: routing.FromCustomer}:                                                        routing.ErrMessageShape,
		{ID: "2", From: "nobody", Text: "a"}:                                                         routing.ErrMessageShape,
		{From: routing.FromCustomer, Text: "a"}:                                                      routing.ErrMessageShape,
	} {
		c := s.Begin(s.now)
		_, err := c.Say(key, m)
		require.ErrorIs(t, err, want)
		require.True(t, c.Empty())
	}
}

func TestTimesRiseAlongATranscriptWhateverTheClocksSay(t *testing.T) {
	s := newSite(t)
	s.write("q", "c1")
	s.say("c1", routing.FromCustomer, "1")
	s.say("c1", routing.FromBot, "2")
	s.now = s.now.Add(-time.Second)
	s.say("c1", routing.FromCustomer, "3")
	var times []int64
	for _, m := range s.Transcript("c1", 0) {
		times = append(times, m.At.UnixMicro())
	}
	require.IsIncreasing(t, times)
}

// The store compares only the records that a commit writes.
func TestWritersToOneChatConflict(t *testing.T) {
	s := newSite(t)
	s.write("q", "c1")
	saying, closing := s.Begin(s.now), s.Begin(s.now)
	_, err := saying.Say(keyOf("c1"), routing.Message{ID: "1", From: routing.FromAgent, Text: "a"})
	require.NoError(t, err)
	require.NoError(t, closing.CloseChat(keyOf("c1")))
	for _, c := range []*routing.Change{saying, closing, s.say("c1", routing.FromCustomer, "b")} {
		require.Contains(t, c.Messages, "c1/1")
	}
}

func TestAFullChatCanStillEnd(t *testing.T) {
	s := newSite(t)
	s.write("q", "c1")
	for i := range routing.MaxMessages {
		s.say("c1", routing.FromCustomer, strconv.Itoa(i))
	}
	_, err := s.Begin(s.now).Say(keyOf("c1"), routing.Message{ID: "more", From: routing.FromCustomer, Text: "a"})
	require.ErrorIs(t, err, routing.ErrChatFull)
	s.closeChat("c1")
	s.pass(10 * time.Minute)
	require.Empty(t, s.transcript("c1"))
}
