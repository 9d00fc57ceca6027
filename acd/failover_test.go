package acd_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/routing"
)

func TestAStandbyTakesOverDispatch(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node, first := c.node(), c.worker()
	first.staff(t, "a", "b")
	offered(t, node.Submit(node.report("before")), 1)
	c.worker()
	first.stop()
	require.Equal(t, "b", offered(t, node.Submit(node.report("after")), 1).Agent)
}

func TestAnOfferThatAFailoverLostIsNotMadeToAnother(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	worker.setState(t, "a", routing.Paused)
	older, younger := node.report("older"), node.report("younger")
	younger.JoinedAt = older.JoinedAt.Add(time.Second)
	worker.setState(t, "a", routing.Ready)
	mark := c.mark()
	talking := node.Submit(younger)
	node.rang(&younger, offered(t, talking, 1), routing.Answered)
	talking.Report(younger)
	worker.seesPhase(t, "younger", routing.Talking)

	// The new store thinks the agent free, and hears of the older caller first.
	other := c.node()
	node.link.cut.Store(true)
	c.failOver(mark)
	older.Owner.Node = other.service.ID
	waiting := other.Submit(older)
	recorded(t, waiting)
	node.link.cut.Store(false)

	require.Equal(t, younger.Legs[0].Offer.ID, worker.seesPhase(t, "younger", routing.Talking).Offers[0].ID)
	require.Empty(t, waiting.Standing().Offers)
	younger.Outcome, younger.EndedAt = routing.Completed, node.Now()
	talking.Report(younger)
	require.Equal(t, "a", offered(t, waiting, 1).Agent)
	c.bus.tells(t, "younger", "arrived", "queued", "offered", "answered", "ended")
	require.Equal(t, "failover", c.bus.about("gap")[0].Data["cause"])
}

func TestAnEndingThatAFailoverLostIsMadeAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	r := node.report("call")
	ticket := node.Submit(r)
	node.rang(&r, offered(t, ticket, 1), routing.Answered)
	ticket.Report(r)
	worker.seesPhase(t, "call", routing.Talking)
	mark := c.mark()
	r.Outcome, r.EndedAt = routing.Completed, node.Now()
	ticket.Report(r)
	worker.seesPhase(t, "call", routing.Ended)

	c.failOver(mark)
	require.Equal(t, "a", offered(t, node.Submit(node.report("next")), 1).Agent)
	c.bus.tells(t, "next", "arrived", "queued", "offered")
	c.bus.tells(t, "call", "arrived", "queued", "offered", "answered", "ended")
}

func TestAStoreThatComesBackEmptyGetsItsSettingsAndCallsBack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	node, worker := c.node(), c.worker()
	worker.staff(t, "a", "b", "c")
	worker.setState(t, "b", routing.Paused)
	worker.transact(t, func(tx *acd.Tx) error { return notes.Put(tx, "k", "kept") })
	r := node.report("call")
	ticket := node.Submit(r)
	node.rang(&r, offered(t, ticket, 1), "")
	ticket.Report(r)

	c.failOver(0)
	require.Equal(t, "c", offered(t, node.Submit(node.report("next")), 1).Agent)
	late := c.start(false, false)
	require.Equal(t, "call", late.agent(t, "a").Contact)
	require.Equal(t, routing.Paused, late.agent(t, "b").State)
	require.Equal(t, map[string]string{"k": "kept"}, late.notes(t))
}

func TestATakeoverKeepsTheOfferAndOverrulesTheOldOwner(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, second := c.node(), c.node()
	c.worker().staff(t, "a")
	r := first.report("call")
	old := first.Submit(r)
	offer := offered(t, old, 1)

	next := r
	next.Owner = routing.Owner{Node: second.service.ID, Token: "second", Claim: 2}
	require.Equal(t, offer.ID, offered(t, second.Submit(next), 1).ID)
	standing(t, old, func(s acd.Standing) bool { return s.Overruled != nil })
	r.Outcome, r.EndedAt = routing.Abandoned, first.Now()
	old.Report(r)
	recorded(t, first.Submit(first.report("later")))
	second.seesPhase(t, "call", routing.Ringing)
}

func TestRepairGoesByWhatTheSwitchSays(t *testing.T) {
	t.Parallel()
	ended := func(ct *routing.Contact) (routing.Report, error) {
		r := ct.Report()
		r.Outcome, r.EndedAt = routing.Abandoned, time.Now()
		return r, nil
	}
	failing := func(err error) inspector {
		return func(*routing.Contact) (routing.Report, error) { return routing.Report{}, err }
	}
	for name, test := range map[string]struct {
		says    inspector
		grip    routing.Grip // none means that the node dies
		outcome routing.Outcome
		state   routing.State
	}{
		"an ended call frees the agent":                 {ended, "", routing.Completed, routing.Ready},
		"a restarted switch has lost the call":          {failing(acd.ErrSwitchRestarted), "", routing.Lost, routing.Ready},
		"a closed port and a broken socket are a crash": {failing(acd.ErrSwitchRefuses), routing.Broken, routing.Lost, routing.Ready},
		"a closed port alone frees nobody":              {failing(acd.ErrSwitchRefuses), "", "", routing.Ready},
		"an unreachable switch frees nobody":            {failing(errCut), routing.Broken, "", routing.Ready},
		"with no switch to ask the agent is paused":     {failing(acd.ErrSwitchUnknown), "", routing.Lost, routing.Paused},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			var asked atomic.Int32
			c.switches = inspector(func(ct *routing.Contact) (routing.Report, error) {
				asked.Add(1)
				return test.says(ct)
			})
			node, worker := c.node(), c.worker()
			worker.staff(t, "a")
			r := node.report("call")
			ticket := node.Submit(r)
			node.rang(&r, offered(t, ticket, 1), routing.Answered)
			r.Owner.Grip = test.grip
			ticket.Report(r)
			worker.sees(t, "the answer", func(f *routing.Floor) bool { return !f.Contact("call").AnsweredAt.IsZero() })
			if test.grip == "" {
				node.stop()
			}

			if test.outcome == "" {
				eventually(t, "several passes", func() bool { return asked.Load() > 2 })
				require.Equal(t, routing.OnCall, worker.agent(t, "a").Activity)
				require.Equal(t, 1.0, worker.metric(t, "holdfast_contacts_unconfirmed", "default"))
				return
			}
			require.Equal(t, test.outcome, worker.seesPhase(t, "call", routing.Ended).Outcome)
			require.Equal(t, routing.Idle, worker.agent(t, "a").Activity)
			require.Equal(t, test.state, worker.agent(t, "a").State)
		})
	}
}

func TestACallThatEndsUnwitnessedWhileRingingIsMarkedByAGap(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.switches = inspector(func(ct *routing.Contact) (routing.Report, error) {
		r := ct.Report()
		r.Outcome, r.EndedAt = routing.Abandoned, time.Now()
		return r, nil
	})
	node, worker := c.node(), c.worker()
	worker.staff(t, "a")
	offered(t, node.Submit(node.report("ringing")), 1)
	recorded(t, node.Submit(node.report("waiting")))
	node.stop()

	c.bus.tells(t, "waiting", "arrived", "queued", "ended")
	eventually(t, "a gap", func() bool { return len(c.bus.about("gap")) > 0 })
	require.Equal(t, map[string]any{"cause": "unwitnessed", "keys": []any{"ringing"}}, c.bus.about("gap")[0].Data)
}

// A reclaimer tells how often it had been asked about a caller when it was told to move them.
type reclaimer struct {
	inspector
	asked atomic.Int32
	moved chan int32
}

func (r *reclaimer) Reclaim(context.Context, *routing.Contact) error {
	select {
	case r.moved <- r.asked.Load():
	default:
	}
	return nil
}

func TestACallerWhoseNodeHasLetGoIsMovedWithoutWaitingForIt(t *testing.T) {
	t.Parallel()
	c, switches := newCluster(t), &reclaimer{moved: make(chan int32, 1)}
	switches.inspector = func(ct *routing.Contact) (routing.Report, error) {
		switches.asked.Add(1)
		return ct.Report(), nil
	}
	c.switches = switches
	node := c.node()
	c.worker().staff(t)
	r := node.report("call")
	r.Owner.Grip = routing.Broken
	node.Submit(r)
	eventually(t, "the move", func() bool { return len(switches.moved) > 0 })
	require.LessOrEqual(t, <-switches.moved, int32(4), "passes of repair")
}
