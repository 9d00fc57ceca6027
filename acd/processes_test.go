package acd_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

func TestEveryProcessIsListedAndOnlyNodesAreInTheRoster(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker, node, reader := c.worker(), c.node(), c.start(false, false)
	introduce := func(m *member, role string, switches map[string]bool) (stop func()) {
		return beside(t, func(ctx context.Context) {
			m.service.Introduce(ctx, []string{role}, "v1", func(p *acd.Process) { p.Switches = switches })
		})
	}
	stopWorker := introduce(worker, "worker", map[string]bool{"127.0.0.1:8021": true})
	introduce(node, "esl", nil)
	introduce(reader, "api", nil)
	byRole := map[string]acd.Process{}
	await := func(what string, met func() bool) {
		eventually(t, what, func() bool {
			processes, err := reader.service.Processes(t.Context())
			clear(byRole)
			for _, p := range processes {
				byRole[p.Roles[0]] = p
			}
			return err == nil && met()
		})
	}
	worker.staff(t)
	await("all three", func() bool { return len(byRole) == 3 && byRole["worker"].Kafka != nil })
	require.Equal(t, []any{[]string{acd.DefaultTenant}, map[string]bool{"127.0.0.1:8021": true}, true},
		[]any{byRole["worker"].Leads, byRole["worker"].Switches, *byRole["worker"].Kafka})
	require.Equal(t, []any{[]string(nil), (*bool)(nil)}, []any{byRole["api"].Leads, byRole["api"].Kafka})
	eventually(t, "one node is live", func() bool { return worker.metric(t, "holdfast_nodes_live", acd.DefaultTenant) == 1 })

	node.service.Drain()
	await("draining", func() bool { return byRole["esl"].Draining && !byRole["esl"].Silent })
	node.link.cut.Store(true)
	await("silent", func() bool { return byRole["esl"].Silent })
	stopWorker()
	await("a clean stop", func() bool { return len(byRole) == 2 })
}

func TestAnOutboundCallUsesTheDialplanOfEarlierCallers(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker, node := c.worker(), c.node()
	worker.staff(t)
	for _, entry := range []string{"holdfast XML inbound", "holdfast XML renamed"} {
		r := node.report(entry)
		r.Dialplan = entry
		ticket := node.Submit(r)
		eventually(t, entry, func() bool { return node.Entry(node.PeekRows()) == entry })
		r.Outcome, r.EndedAt = routing.Abandoned, node.Now()
		ticket.Report(r)
	}
	late := c.start(false, false)
	require.Equal(t, "holdfast XML renamed", late.Entry(late.PeekRows()))
}
