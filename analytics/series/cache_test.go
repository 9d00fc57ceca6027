package series

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c, third := newCache(), make([]row, maxCachedRows/3)
	held := func(stamp int64) bool { _, ok := c.get(cacheKey{stamp: stamp}); return ok }
	c.put(cacheKey{stamp: 1}, third)
	c.put(cacheKey{stamp: 2}, third)
	c.put(cacheKey{stamp: 2}, third)
	require.True(t, held(1))
	c.put(cacheKey{stamp: 3}, third)
	require.Equal(t, []bool{true, false, true}, []bool{held(1), held(2), held(3)})
	require.Equal(t, 2*weigh(third), c.weight)
}
