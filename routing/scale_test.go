package routing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func team(i, agents int) string { return fmt.Sprint("q", i%(agents/20)) }

// largeSite has a queue for each 20 agents, with every agent free and callers in every queue.
func largeSite(t testing.TB, strategy routing.Strategy, agents int) *site {
	queues := make([]routing.Queue, agents/20)
	for i := range queues {
		queues[i] = queue(team(i, agents), routing.Skills{team(i, agents): 1})
		queues[i].Strategy = strategy
	}
	s := newSite(t, queues...)
	for i := range agents {
		s.ready(fmt.Sprint("a", i), routing.Skills{team(i, agents): 1, team(i+1, agents): 2, team(i+2, agents): 3})
		s.call(fmt.Sprint("c", i), team(i, agents))
	}
	s.log = nil
	return s
}

func benchmarkSites(b *testing.B, run func(b *testing.B, strategy routing.Strategy, agents int)) {
	for _, strategy := range []routing.Strategy{routing.LongestIdle, routing.MostSkilled, routing.SpecialistsLast} {
		for _, agents := range []int{100, 10_000} {
			b.Run(fmt.Sprint(strategy, "/agents=", agents), func(b *testing.B) {
				b.ReportAllocs()
				run(b, strategy, agents)
			})
		}
	}
}

// BenchmarkDispatch draws up one offer.
func BenchmarkDispatch(b *testing.B) {
	benchmarkSites(b, func(b *testing.B, strategy routing.Strategy, agents int) {
		s := largeSite(b, strategy, agents)
		for b.Loop() {
			if s.Dispatch(epoch, 1, s.newID).Empty() {
				b.Fatal("no offer")
			}
		}
	})
}

// BenchmarkStaffing adds every agent and caller one at a time, which keeps changing how scarce skills are.
func BenchmarkStaffing(b *testing.B) {
	benchmarkSites(b, func(b *testing.B, strategy routing.Strategy, agents int) {
		for b.Loop() {
			largeSite(b, strategy, agents)
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*agents), "µs/agent")
	})
}

func TestPoolsDoNotOutliveTheirCallersWithoutBound(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	for i := range 3000 {
		s.enter(routing.Call{Key: "c1", Visit: i + 1, Queue: "q", Skills: routing.Skills{fmt.Sprint("s", i): 1}})
	}
	require.Less(t, s.Pools(), 1100)
}

func TestAPoolForOneAgentGoesWithItsCaller(t *testing.T) {
	s := newSite(t)
	s.ready("a1", nil)
	s.ready("a2", nil)
	s.enter(routing.Call{Key: "c1", Queue: "q", Agent: "a2"})
	s.expectOffers("c1>a2")
	s.ring("c1", routing.Answered)
	s.consult("a1")
	require.Equal(t, 1, s.Pools())
}

func TestAChangeInScarcityKeepsTheIndex(t *testing.T) {
	s := largeSite(t, routing.SpecialistsLast, 20)
	index := s.Index()
	for i := range 100 {
		s.ready(fmt.Sprint("new", i), routing.Skills{"q0": 1})
	}
	require.Same(t, index, s.Index())
}

// BenchmarkSummary is how long a summary keeps routing waiting, with as many callers as agents.
func BenchmarkSummary(b *testing.B) {
	s := largeSite(b, routing.LongestIdle, 5000)
	for b.Loop() {
		s.Summary()
	}
}
