//go:build real

package journey

import (
	"strings"
	"testing"
	"errors"

	"holdfast/internal/testbrowser"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

func TestZZ(t *testing.T) {
	addr := testserver.FreeAddr(t)
	p := testserver.NewProcess(t, "demo", testcluster.Binary(t), "demo", "--http-listen", addr, "--admin-token", testcluster.Token)
	p.Start()
	p.Await("banner", func() error { if !strings.Contains(p.Log(), "Console:") { return errors.New("no") }; return nil })
	b := testbrowser.Open(t, "http://"+addr, testbrowser.English)
	b.Button("Token").Click()
	b.Field("Token").Fill(testcluster.Token)
	b.Button("Sign in").Click()
	b.Link("Reports").Click()
	b.Row("Total").Await()
	b.Look("z-queues")
	b.Button("By agent").Click()
	b.Row("agent-1002").Await()
	b.Look("z-agents")
	b.Button("By interval").Click()
	b.Role("figure", "Calls").Await()
	b.Look("z-intervals")
	b.Go("#/reports/intervals?period=week&interval=15m")
	b.Shows("Dec 2026 09:15")
	b.Look("z-long")
	b.Button("Unreturned calls").Click()
	b.Role("table", "Unreturned calls").Await()
	b.Look("z-unreturned")
	b.Link("History").Click()
	b.Field("Outcome").Choose("Answered")
	b.Button("Show more").Await()
	b.Look("z-history")
	b.Field("Number").Fill("abc")
	b.Shows("Nothing matches")
}
