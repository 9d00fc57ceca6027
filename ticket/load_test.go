//go:build real && load

package ticket_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/testserver"
	"holdfast/store/redis"
	"holdfast/ticket"
)

func heap() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m.HeapAlloc >> 20
}

// This prints the figures in docs/performance.md.
func TestWhatTicketsCostAProcess(t *testing.T) {
	server, all := testserver.StartRedis(t), func(ticket.Brief) bool { return true }
	start := func() *acd.Tenant {
		store, err := redis.Open(redis.Options{URL: server.URL})
		require.NoError(t, err)
		service := acd.New(acd.Options{ID: ticket.NewID(), Store: store, StoreName: "redis", Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
		done := make(chan error)
		go func() { done <- service.Run(t.Context()) }()
		t.Cleanup(func() { require.NoError(t, <-done); require.NoError(t, store.Close()) })
		require.Eventually(t, func() bool { return service.Tenant(acd.DefaultTenant) != nil }, time.Minute, time.Millisecond)
		return service.Tenant(acd.DefaultTenant)
	}
	writer, raised := start(), 0
	for _, size := range []int{10_000, 100_000} {
		for ; raised < size; raised += 200 {
			ids := make([]string, 200)
			for step := range 3 {
				require.NoError(t, writer.Transact(t.Context(), func(tx *acd.Tx) (err error) {
					for i := 0; i < len(ids) && err == nil; i++ {
						if step == 0 {
							ids[i] = ticket.NewID()
							_, err = ticket.Raise(tx, ticket.Ticket{ID: ids[i], Subject: "A subject", Description: strings.Repeat("d", 300)}, ids[i])
						} else {
							_, err = ticket.Comment(tx, ids[i], all, "agent-1001", strings.Repeat("c", 200))
						}
					}
					tx.Events = nil // Nothing here would trim them from the log.
					return err
				}))
			}
		}
		before, began := heap(), time.Now()
		reader, register := start(), ticket.NewRegister()
		t.Logf("%d tickets: loaded in %v, into %d MiB", size, time.Since(began), heap()-before)
		for _, which := range []string{"first", "next"} {
			began = time.Now()
			require.Len(t, register.Find("t", reader.PeekRows(), all), size)
			t.Logf("the %s search took %v", which, time.Since(began))
		}
	}
}
