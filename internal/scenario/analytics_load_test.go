//go:build real && load

package scenario

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/internal/testcluster"
)

// TestAlertDelay measures from opening a chat with an angry message until the API lists its alert, and from an unanswered message's deadline likewise.
func TestAlertDelay(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *testcluster.Holdfast{
		"one process": func(t *testing.T) *testcluster.Holdfast {
			h := testcluster.New(t, "holdfast")
			h.WithConfig(analyzedSite)
			h.Start()
			return h
		},
		"a cluster": func(t *testing.T) *testcluster.Holdfast {
			hub, _ := startAnalytics(t, analyzedSite)
			return hub
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t)
			seen := func(chat, rule string) (due, now time.Time) {
				for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
					alert, err := alertOf(t, h, chat, rule)
					if err == nil {
						return alert.At, time.Now()
					}
					require.True(t, time.Now().Before(deadline), err)
				}
			}
			angry := func(text string) time.Duration {
				time.Sleep(rand.N(200 * time.Millisecond)) // Out of step with the feed.
				began := time.Now()
				_, now := seen(says(t, h, text), finding.Angry)
				return now.Sub(began).Round(time.Millisecond)
			}
			angry(angryMessage) // The feed has started.
			t.Log("the first in Chinese, which loads the dictionary:", angry("太差了，气死我了，垃圾服务，我要投诉！"))
			var delays []time.Duration
			for range 40 {
				delays = append(delays, angry(angryMessage))
			}
			slices.Sort(delays)
			t.Log("angry: half within", delays[len(delays)/2], "and all within", slices.Max(delays))

			var chats []string
			for range 10 {
				chats = append(chats, says(t, h, "hello"))
				time.Sleep(330 * time.Millisecond)
			}
			var slowest time.Duration
			for _, chat := range chats {
				due, now := seen(chat, finding.Unanswered)
				slowest = max(slowest, now.Sub(due))
			}
			t.Log("unanswered: all within", slowest.Round(time.Millisecond))
		})
	}
}
