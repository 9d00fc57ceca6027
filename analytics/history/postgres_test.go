//go:build real

package history

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/history/historytest"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

func init() {
	databases["postgres"] = func(t testing.TB) func() string { return testserver.StartPostgres(t).NewDatabase }
}

func TestHistoryOutlastsACrashAndAStallOfPostgreSQL(t *testing.T) {
	server := testserver.StartPostgres(t)
	proxy := testserver.StartProxy(t, server.Addr)
	server.Kill()
	r := &rig{Site: historytest.NewSite(t, monday, historytest.Config("sales")), t: t}
	r.db = r.open(strings.Replace(server.URL, server.Addr, proxy.Addr, 1))
	r.Set("agent-1", routing.Ready, "")
	r.Talk("5550001", "sales", 60)
	require.ErrorIs(t, r.db.Record(t.Context(), r.Events), ErrUnavailable)

	server.Start()
	require.Equal(t, 1, r.queues(r.today()).Total.Answered)
	server.Kill()
	_, err := r.db.Queues(t.Context(), r.today())
	require.ErrorIs(t, err, ErrUnavailable)
	server.Start()
	testserver.Until(t, "the report is back", func() error { _, err := r.db.Queues(t.Context(), r.today()); return err })
	require.Equal(t, 1, must(r.db.Queues(t.Context(), r.today())).Total.Answered)

	proxy.Stall()
	impatient, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = r.db.Queues(impatient, r.today())
	require.ErrorIs(t, err, ErrUnavailable)
}
