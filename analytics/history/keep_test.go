package history

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/testserver"
	"holdfast/routing"
	"holdfast/store/sqlite"
)

func startService(t *testing.T) (*acd.Service, *acd.Tenant) {
	store := must(sqlite.Open(t.TempDir(), 0))
	service := acd.New(acd.Options{ID: "test", Store: store, StoreName: "sqlite", Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	done := make(chan error)
	go func() { done <- service.Run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, errors.Join(<-done, store.Close())) })
	return service, must(service.Open(t.Context(), acd.DefaultTenant))
}

func TestANewDatabaseLearnsOfErasuresWithoutTheirEvents(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		service, tenant := startService(t)
		r.Now = tenant.Now().Add(-time.Hour)
		r.Abandon("+5550001", "sales", 1)
		kept := r.Abandon("+5550002", "sales", 1)
		must(Publish(t.Context(), tenant, "555 0001"))

		must((&keeper{DB: r.db, service: service}).Marks(t.Context()))
		require.Empty(t, r.find(Search{Number: "5550001"}))
		require.Equal(t, []string{kept}, r.find(Search{Number: "5550002"}))
	})
}

func TestTheSitesRetentionIsApplied(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		service, tenant := startService(t)
		file := r.mount()
		r.Now = tenant.Now().Add(-53 * time.Hour)
		r.Set("agent-1", routing.Ready, "")
		old := file(r.Talk("5550001", "sales", 1))
		r.Wait(6 * 3600)
		kept := r.Talk("5550002", "sales", 1)
		r.record()
		r.Drain()
		r.Config.Site.Retention = 48 * time.Hour
		require.NoError(t, tenant.Update(t.Context(), func(c *routing.Change) error { c.Configure(*r.Config, true); return nil }))

		done := make(chan error)
		go func() { done <- r.db.Keep(t.Context(), service) }()
		t.Cleanup(func() { require.NoError(t, <-done) })
		testserver.Until(t, "the old contact has gone", func() error {
			if keys, noted := r.find(Search{}), dump(t, r.db, "discards"); len(keys) != 1 || keys[0] != kept || len(noted) > 0 {
				return fmt.Errorf("there are %v and %v", keys, noted)
			}
			return nil
		})
		require.NoFileExists(t, old)
	})
}
