// Package apitest serves the API on a real service, over SQLite, for tests.
package apitest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/history"
	"holdfast/analytics/pipeline"
	"holdfast/analytics/results"
	"holdfast/analytics/series"
	"holdfast/api"
	"holdfast/api/client"
	"holdfast/assist"
	"holdfast/chat"
	"holdfast/internal/testserver"
	"holdfast/store/sqlite"
)

// AdminSecret is the admin token of every test server.
const AdminSecret = "admin-secret"

// ErrOutage is what the store says during an outage. No client may see it.
var ErrOutage = errors.New("dial redis://:store-password@127.0.0.1: refused")

// A Server has no worker, so records change only when a test changes them.
type Server struct {
	URL     string
	Options api.Options
	Admin   *client.Client
	// Recordings is the folder that stands for /r on the switch.
	Recordings string
	// Outage makes the store fail the call with which every view and update begins.
	Outage atomic.Bool
	// Skew is added to the store's clock, in nanoseconds.
	Skew atomic.Int64
	// Committed, if set, is called after each commit, before its maker hears of it.
	Committed atomic.Pointer[func(acd.Commit)]
}

type faultyStore struct {
	acd.Store
	*Server
}

func (s faultyStore) Head(ctx context.Context, tenant string) (acd.Position, error) {
	if s.Outage.Load() {
		return acd.Position{}, ErrOutage
	}
	return s.Store.Head(ctx, tenant)
}

func (s faultyStore) Beat(ctx context.Context, tenant, member string, note []byte) (time.Time, []acd.Beat, error) {
	now, beats, err := s.Store.Beat(ctx, tenant, member, note)
	return now.Add(time.Duration(s.Skew.Load())), beats, err
}

func (s faultyStore) Commit(ctx context.Context, tenant string, c acd.Commit) (acd.Position, error) {
	at, err := s.Store.Commit(ctx, tenant, c)
	if committed := s.Committed.Load(); committed != nil && err == nil {
		(*committed)(c)
	}
	return at, err
}

// Peer starts another process on the server's store, and returns what it would serve.
func (s *Server) Peer(t testing.TB) api.Options {
	peer, options := s.Options, s.Options.Service.Options
	options.ID, options.Metrics = rand.Text(), prometheus.NewRegistry()
	peer.Service = acd.New(options)
	peer.Chats = chat.New(peer.Service, options.Metrics)
	peer.Assist = assist.New(assist.Defaults(), peer.Service, peer.Chats.Library, options.Metrics)
	done := make(chan error)
	go func() { done <- peer.Service.Run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-done) })
	_, err := peer.Service.Open(t.Context(), acd.DefaultTenant)
	require.NoError(t, err)
	return peer
}

// New returns a server whose service is not running yet.
func New(t testing.TB) *Server {
	store, err := sqlite.Open(t.TempDir(), 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	s, registry := &Server{}, prometheus.NewRegistry()
	service := acd.New(acd.Options{ID: "test", Store: faultyStore{store, s}, StoreName: "sqlite", Log: zap.NewNop(), Metrics: registry})
	s.Recordings = t.TempDir()
	recordings, err := history.ParseRecordings("/r=" + s.Recordings)
	require.NoError(t, err)
	past, err := history.Open(history.Options{URL: "sqlite:" + filepath.Join(t.TempDir(), "history.db"), Recordings: recordings})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, past.Close()) })
	s.Options = api.Options{Service: service, Chats: chat.New(service, registry), History: past, Metrics: registry, REST: true, Version: "test", Log: zap.NewNop()}
	s.Options.Results = results.New(results.Options{History: past, Pipeline: pipeline.New(pipeline.Options{Settings: pipeline.SettingsOf(service)}), Metrics: registry})
	s.Options.Series = series.New(series.Options{DB: past.Database})
	s.Options.Assist = assist.New(assist.Defaults(), service, s.Options.Chats.Library, registry) // It takes jobs, and runs none.
	listener := httptest.NewServer(api.Handler(s.Options))
	t.Cleanup(listener.Close)
	s.URL, s.Admin = listener.URL, &client.Client{URL: listener.URL, Token: AdminSecret}
	return s
}

// Start returns a server that is ready, and stops it when the test ends.
func Start(t testing.TB) *Server {
	s := New(t)
	done := make(chan error)
	go func() { done <- s.Options.Service.Run(t.Context()) }()
	go func() { done <- s.Options.History.Keep(t.Context(), s.Options.Service) }()
	go func() { done <- s.Options.Results.Feed(t.Context(), s.Options.Service) }()
	go func() { done <- s.Options.Results.Tend(t.Context(), s.Options.Service) }()
	t.Cleanup(func() { require.NoError(t, errors.Join(<-done, <-done, <-done, <-done)) })
	_, err := api.StoreAdminToken(t.Context(), s.Options.Service, AdminSecret, true)
	require.NoError(t, err)
	testserver.Until(t, "history has been written to", func() error {
		_, _, err := s.Options.History.Audit(t.Context(), history.AuditSearch{Tenant: acd.DefaultTenant})
		return err
	})
	return s
}
