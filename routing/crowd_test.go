package routing_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// A crowd makes records directly. A world's few agents seldom leave a strategy much to choose from.
type crowd struct{ *rand.Rand }

func among[T any](c crowd, items ...T) T { return items[c.IntN(len(items))] }

func (c crowd) id() string          { return fmt.Sprint("a", c.IntN(12)) }
func (c crowd) recently() time.Time { return second(-c.IntN(12)) }

func (c crowd) skills(odds int) routing.Skills {
	skills := routing.Skills{}
	for _, skill := range []string{"x", "y", "z"} {
		if c.IntN(100) < odds {
			skills[skill] = 1 + c.IntN(2)
		}
	}
	return skills
}

func (c crowd) queue(name string, strategy routing.Strategy) routing.Queue {
	q := queue(name, c.skills(25))
	q.Strategy, q.RingStep = strategy, 3*time.Second
	q.Tiers = routing.TierRules{Wait: among(c, 0, 3*time.Second), Multiply: among(c, true, false), WaitWhenEmpty: among(c, true, false)}
	q.Widen = []routing.Widening{{After: 6 * time.Second, Skills: routing.Skills{"x": c.IntN(2), "y": 1}}}
	q.Classes = map[string]routing.Destination{"vip": {Skills: c.skills(30)}}
	return q
}

// agent returns the record that follows an old one, as often as not with the same profile.
func (c crowd) agent(id string, old *routing.Agent) *routing.Agent {
	a := &routing.Agent{
		Profile: profile(id, c.skills(70)), State: among(c, routing.Ready, routing.Ready, routing.Ready, routing.Paused), Activity: routing.Idle,
		IdleSince: c.recently(), OfferedAt: among(c, time.Time{}, c.recently()), Calls: c.IntN(3), TalkTime: time.Duration(c.IntN(3)),
	}
	a.Tiers = map[string]routing.Tier{}
	for _, name := range []string{"q1", "q2"} {
		a.Tiers[name] = routing.Tier{Level: 1 + c.IntN(3), Position: 1 + c.IntN(3)}
	}
	if old != nil {
		if a.RevisedAt = old.RevisedAt.Add(1); c.IntN(2) == 0 {
			a.Profile, a.RevisedAt = old.Profile, old.RevisedAt
		}
	}
	switch c.IntN(12) {
	case 0:
		a.Standby = &routing.Line{Switch: "s1"}
	case 1:
		a.Direct = []routing.Line{{Switch: "s1"}}
	case 2:
		a.State, a.Removed = routing.Offline, true
	case 3:
		a.State, a.Reason = routing.Paused, routing.AwaitingDemand
	}
	return a
}

func (c crowd) contact(key string) *routing.Contact {
	ct := &routing.Contact{
		Call: routing.Call{
			Key: key, Queue: among(c, "q1", "q2"), JoinedAt: c.recently(), Skills: c.skills(10),
			Class: among(c, "", "", "vip"), Switch: among(c, switchNames...),
		},
		Phase: routing.Waiting, Rank: c.recently(), AsOf: epoch,
	}
	for _, i := range c.Perm(12)[:among(c, 0, 1, 3, 12)] {
		ct.Tried = append(ct.Tried, fmt.Sprint("a", i))
	}
	switch c.IntN(10) {
	case 0:
		ct.KeptFor, ct.KeptUntil = c.id(), second(c.IntN(3))
		ct.Agent = among(c, "", ct.KeptFor)
	case 1:
		ct.Phase, ct.Offers = routing.Ringing, []routing.Offer{{Agent: "other", At: second(-c.IntN(6))}}
	case 2:
		ct.Callback = &routing.Callback{NotBefore: second(c.IntN(2))}
	case 3:
		ct.Stranded = true
	}
	return ct
}

func TestEveryStrategyMatchesAsTheReferenceDoesOnACrowdedFloor(t *testing.T) {
	for i, strategy := range routing.Strategies {
		t.Run(string(strategy), func(t *testing.T) {
			c, s := crowd{rand.New(rand.NewPCG(1, uint64(i)))}, newSite(t)
			for range 40 {
				all, floor := routing.NewRecords(), routing.NewFloor()
				all.Setup = &routing.Setup{Config: routing.Config{
					Queues: []routing.Queue{c.queue("q1", strategy), c.queue("q2", among(c, routing.Strategies...))},
					Site:   routing.Site{Callback: callbackRules()},
				}}
				floor.Apply(all)
				for range 60 {
					changed, id, key := routing.NewRecords(), c.id(), fmt.Sprint("c", c.IntN(8))
					changed.Agents[id], changed.Contacts[key] = c.agent(id, all.Agents[id]), among(c, c.contact(key), c.contact(key), nil)
					floor.Apply(changed)
					merge(all.Agents, changed.Agents)
					merge(all.Contacts, changed.Contacts)
					got := matchesIn(floor.Dispatch(epoch, 100, s.newID))
					require.Equal(t, referenceMatches(all, epoch, 100, got), got)
				}
			}
		})
	}
}
