package series

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxCachedRows comes to about 40 MB.
const maxCachedRows = 250_000

// A cacheKey names its content: a piece whose windows have changed has another key.
type cacheKey struct {
	selection [sha256.Size]byte
	shelf
	stamp int64
}

func (s Selection) digest() [sha256.Size]byte { return sha256.Sum256(fmt.Appendf(nil, "%#v", s)) }

// A cache holds the rows of the pieces that were read last. Nobody changes them.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, []row]
	weight  int
}

// weigh counts an entry itself as two rows.
func weigh(rows []row) int { return cap(rows) + 2 }

func newCache() *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(maxCachedRows, func(_ cacheKey, rows []row) { c.weight -= weigh(rows) }) // The size is positive.
	return c
}

func (c *cache) get(key cacheKey) ([]row, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

func (c *cache) put(key cacheKey, rows []row) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, rows)
	for c.weight += weigh(rows); c.weight > maxCachedRows; {
		c.entries.RemoveOldest()
	}
}
