package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/apitest"
	"holdfast/api/client"
	"holdfast/routing"
)

// BenchmarkStream times a change of 50 agents from its request to a wallboard, over HTTP, while 5,000 desks are connected.
// Each comes just after a picture, so it waits as long as any can.
func BenchmarkStream(b *testing.B) {
	const agents, changed = 5000, 50
	s, ctx := apitest.Start(b), b.Context()
	var file strings.Builder
	file.WriteString("queues: [{name: q}]\nagents:\n")
	for i := range agents {
		fmt.Fprintf(&file, "  - {id: a%d, endpoint: user/%d}\n", i, i)
	}
	must(s.Admin.Apply(ctx, []byte(file.String()), client.ApplyOptions{}))
	var desks sync.WaitGroup
	b.Cleanup(desks.Wait)
	for i := range agents {
		desk := must(s.Admin.Stream(ctx, fmt.Sprint("a", i)))
		desks.Go(func() {
			for err := error(nil); err == nil; {
				_, err = desk.Next()
			}
			if ctx.Err() == nil {
				b.Error("a desk was dropped")
			}
		})
	}
	wall := must(s.Admin.Stream(ctx, ""))
	require.Len(b, must(wall.Next()).Agents, agents)

	var commits, shown []time.Duration
	for round := 0; b.Loop(); round++ {
		edit, began := api.TeamEdit{State: routing.Paused, Reason: fmt.Sprint(round)}, time.Now()
		for i := range changed {
			edit.IDs = append(edit.IDs, fmt.Sprint("a", (round*changed+i)%agents))
		}
		must(s.Admin.EditTeam(ctx, edit))
		commits = append(commits, time.Since(began))
		for len(must(wall.Next()).Agents) == 0 {
		}
		shown = append(shown, time.Since(began))
	}
	b.ReportMetric(slices.Max(commits).Seconds()*1000, "ms/slowest-commit")
	b.ReportMetric(slices.Max(shown).Seconds()*1000, "ms/slowest")
}
