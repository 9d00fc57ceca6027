package storetest

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
)

func presence() []behaviour {
	return []behaviour{
		{name: "a lease has one holder, who alone can give it up", check: func(f *fixture) {
			require.True(f, f.lease("worker", "node a", time.Minute))
			require.False(f, f.lease("worker", "node b", time.Minute))
			require.True(f, f.lease("relay", "node b", time.Minute))
			require.False(f, f.lease("worker", "node b", 0))
			require.False(f, f.lease("worker", "node b", time.Minute))
			require.True(f, f.lease("worker", "node a", time.Minute))
			require.False(f, f.lease("worker", "node a", 0))
			require.True(f, f.lease("worker", "node b", time.Minute))
		}},
		{name: "a lease ends after its ttl unless it is renewed", check: func(f *fixture) {
			const ttl = 200 * time.Millisecond
			require.True(f, f.lease("renewed", "a", ttl))
			require.True(f, f.lease("renewed", "a", time.Minute))
			start := time.Now()
			require.True(f, f.lease("left", "a", ttl))
			require.Eventually(f, func() bool {
				held, err := f.Lease(f.Context(), f.tenant, "left", "b", time.Minute)
				return err == nil && held
			}, 5*time.Second, 10*time.Millisecond)
			require.GreaterOrEqual(f, time.Since(start), ttl)
			require.False(f, f.lease("left", "a", ttl))
			require.False(f, f.lease("renewed", "b", ttl))
		}},
		{name: "one of many rivals gets a lease", check: func(f *fixture) {
			var rivals errgroup.Group
			var winners atomic.Int32
			for i := range 16 {
				rivals.Go(func() error {
					held, err := f.Lease(f.Context(), f.tenant, "worker", strconv.Itoa(i), time.Minute)
					if held {
						winners.Add(1)
					}
					return err
				})
			}
			require.NoError(f, rivals.Wait())
			require.EqualValues(f, 1, winners.Load())
		}},
		{name: "a beat replaces the member's last, and an empty member only reads", check: func(f *fixture) {
			f.beat("a", "old")
			atB, _ := f.beat("b", everyByte())
			atA, beats := f.beat("a", "new")
			require.WithinDuration(f, time.Now(), atA, 5*time.Second)
			want := []acd.Beat{{Member: "a", At: atA, Note: []byte("new")}, {Member: "b", At: atB, Note: []byte(everyByte())}}
			require.ElementsMatch(f, want, beats)
			now, beats := f.beat("", "ignored")
			require.ElementsMatch(f, want, beats)
			require.False(f, now.Before(atA))
		}},
		{name: "a beat is forgotten after BeatLife", check: func(f *fixture) {
			f.beat("stopped", "")
			f.AgeBeats(f.tenant, acd.BeatLife-10*time.Second)
			_, beats := f.beat("alive", "")
			require.Len(f, beats, 2)
			f.AgeBeats(f.tenant, 10*time.Second)
			for _, member := range []string{"", "alive"} {
				_, beats = f.beat(member, "")
				require.Len(f, beats, 1)
				require.Equal(f, "alive", beats[0].Member)
			}
		}},
	}
}
