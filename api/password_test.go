package api

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestAFloodOfStrangersLeavesRoomForThoseWhoAreKnown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, release := newHashers(), make(chan struct{})
		var mu sync.Mutex
		running, refused := 0, 0
		count := func(n *int) {
			mu.Lock()
			defer mu.Unlock()
			*n++
		}
		ask := func(who asker, times int) (newlyRefused int) {
			before := refused
			for range times {
				go func() {
					if h.do(context.Background(), who, func() error { count(&running); <-release; return nil }) != nil {
						count(&refused)
					}
				}()
			}
			synctest.Wait()
			return refused - before
		}
		for i := range maxStrangers / maxWaitingEach {
			require.Equal(t, 10, ask(asker{stranger: fmt.Sprint(i)}, maxWaitingEach+10))
		}
		require.Equal(t, 1, ask(asker{stranger: "another"}, 1))
		require.Equal(t, 1, ask(asker{account: "known"}, maxWaitingEach+1))
		require.LessOrEqual(t, running, maxHashers)

		close(release)
		synctest.Wait()
		require.Equal(t, maxStrangers+maxWaitingEach, running)
		require.Empty(t, h.waiting)
	})
}
