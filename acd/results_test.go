package acd_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

func TestRepeatedSubmissionsMakeOneContactForEachKey(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	nodes := []*member{c.node(), c.node()}
	c.worker().staff(t)
	random := rand.New(rand.NewPCG(1, 2))
	var reports []routing.Report
	for i := range 700 {
		reports = append(reports, nodes[i%2].report(fmt.Sprint("100:", i)))
	}
	for range 300 {
		reports = append(reports, reports[random.IntN(700)])
	}
	random.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })

	tickets := make([]*acd.Ticket, len(reports))
	var submitting sync.WaitGroup
	for i, r := range reports {
		node := nodes[random.IntN(2)]
		submitting.Go(func() { tickets[i] = node.Submit(r) })
	}
	submitting.Wait()
	for _, ticket := range tickets {
		recorded(t, ticket)
	}

	require.NoError(t, nodes[0].View(t.Context(), func(f *routing.Floor) { require.Len(t, slices.Collect(f.Contacts()), 700) }))
	for i := range 700 {
		c.bus.tells(t, fmt.Sprint("100:", i), "arrived", "queued")
	}
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	require.Len(t, c.bus.events, 1+2*700, "the configuration's event, and no step committed twice")
}

func TestTheBusAloneDeliversAResultAndTheNodeReportsLater(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	first := node.report("first")
	ticket := node.Submit(first)
	node.rang(&first, offered(t, ticket, 1), "")
	worker.setState(t, "a", routing.Paused)
	first.Outcome, first.EndedAt = routing.Abandoned, node.Now()
	ticket.Report(first)
	r := node.report("call")
	ticket = node.Submit(r)
	recorded(t, ticket)
	won := node.metric(t, "holdfast_results_total", "kafka")

	node.link.cut.Store(true)
	worker.setState(t, "a", routing.Ready)
	node.rang(&r, offered(t, ticket, 1), "")
	require.Equal(t, won+1, node.metric(t, "holdfast_results_total", "kafka"))
	node.rang(&r, r.Legs[0].Offer, routing.Answered)
	r.Outcome, r.EndedAt = routing.Completed, node.Now()
	ticket.Report(r)
	require.Equal(t, routing.BeingRung, worker.agent(t, "a").Activity, "no timer releases an offer")

	node.link.cut.Store(false)
	c.bus.tells(t, "call", "arrived", "queued", "offered", "answered", "ended")
	require.Equal(t, routing.Idle, worker.agent(t, "a").Activity)
}

func TestTheStoreAloneDeliversAResultAndEventsFollowInOrder(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.bus.down.Store(true)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a", "b")
	r := node.report("call")
	ticket := node.Submit(r)
	node.rang(&r, offered(t, ticket, 1), routing.Busy)
	ticket.Report(r)
	node.rang(&r, offered(t, ticket, 2), routing.Answered)
	ticket.Report(r)
	require.Equal(t, "b", r.Legs[0].Offer.Agent)
	require.Equal(t, 2.0, node.metric(t, "holdfast_results_total", "redis"))
	eventually(t, "the backlog shows", func() bool { return worker.metric(t, "holdfast_event_backlog", "kafka") > 0 })

	c.bus.down.Store(false)
	c.bus.tells(t, "call", "arrived", "queued", "offered", "missed", "offered", "answered")
	eventually(t, "the backlog drains", func() bool { return worker.metric(t, "holdfast_event_backlog", "kafka") == 0 })
}

func TestLateAssignmentsRingNobody(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.bus.held = true
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	r := node.report("call")
	ticket := node.Submit(r)
	node.rang(&r, offered(t, ticket, 1), routing.NoAnswer)
	worker.setState(t, "a", routing.Paused)
	ticket.Report(r)
	node.seesPhase(t, "call", routing.Waiting)
	eventually(t, "the assignment is sent", func() bool { return len(c.bus.sent()) == 1 })

	// This ticket has never heard of the offer, as after a reconnect.
	r.Round, r.Legs = 0, nil
	fresh := node.Submit(r)
	c.bus.deliver(append(c.bus.sent(), acd.Message{Key: "call", Value: []byte("not JSON")}))
	require.Empty(t, fresh.Standing().Offers)
}

func TestACommitWhoseReplyIsLostIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node := c.node()
	c.worker().staff(t)
	node.link.mute.Store(true)
	recorded(t, node.Submit(node.report("call")))
	node.link.mute.Store(false)
	recorded(t, node.Submit(node.report("after")))
	c.bus.tells(t, "after", "arrived", "queued")
	c.bus.mu.Lock()
	defer c.bus.mu.Unlock()
	require.Len(t, slices.DeleteFunc(c.bus.events, func(m acd.Message) bool { return m.Key != "call" }), 2)
}

func TestAFullBacklogIsMarkedByAGapAndStopsNoRouting(t *testing.T) {
	t.Parallel()
	c := newClusterWith(t, 20)
	c.bus.down.Store(true)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	for range 20 {
		worker.setState(t, "a", routing.Paused)
		worker.setState(t, "a", routing.Ready)
	}
	offered(t, node.Submit(node.report("call")), 1)
	worker.stop() // Its relay may hold a batch that it read some commits ago.
	delivered, err := node.Cursor(t.Context(), "kafka")
	require.NoError(t, err)

	c.bus.down.Store(false)
	before := c.mark()
	c.worker()
	c.bus.tells(t, "call", "arrived", "queued", "offered")
	gaps := c.bus.about("gap")
	require.Len(t, gaps, 1)
	gap := gaps[0].Data
	require.Equal(t, "backlog_full", gap["cause"])
	// The relay read the newest 20 at some moment between the two marks.
	read := int(gap["commits"].(float64)) + 20 + int(delivered.Seq)
	require.GreaterOrEqual(t, read, before)
	require.LessOrEqual(t, read, c.mark())
}
