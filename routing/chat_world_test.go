package routing_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

const (
	mixCapacity    = 2
	mixLongestStep = 30 * time.Second
)

// A mix is a site under random use by callers and writers.
type mix struct {
	*site
	*rand.Rand
	exclusive    bool
	callerWaited time.Time
}

func newMix(t *testing.T, seed uint64) *mix {
	open, skilled := queue("q", nil), queue("x", routing.Skills{"x": 1})
	open.MaxWait, skilled.Priority = 3*time.Minute, 10*time.Second
	skilled.Overflow = []routing.Overflow{
		{On: routing.OnWait, After: time.Minute, To: routing.Destination{Queue: "q"}},
		{On: routing.OnNoAgents, After: 10 * time.Second, To: routing.Destination{Queue: "q"}},
	}
	m := &mix{Rand: rand.New(rand.NewPCG(seed, 0)), exclusive: seed%2 == 0}
	m.site = chatSite(t, mixCapacity, m.exclusive, open, skilled)
	for i := range 4 {
		m.hire(fmt.Sprint("a", i))
	}
	return m
}

func anyOf[T any](m *mix, items ...T) T { return items[m.IntN(len(items))] }

func (m *mix) hire(id string) {
	p := profile(id, anyOf(m, nil, routing.Skills{"x": 1}))
	p.Capacity = routing.Capacity{Call: anyOf(m, nil, nil, nil, new(0)), Chat: anyOf(m, nil, nil, new(0), new(1), new(4))}
	m.put(p)
	m.setState(id, routing.Ready, "")
}

// try makes a change that the rules may refuse, in which case it must change nothing.
func (m *mix) try(fill func(*routing.Change) error) {
	if c := m.Begin(m.now); fill(c) != nil {
		require.True(m.t, c.Empty())
	} else {
		m.commit(c)
	}
}

func (m *mix) step() {
	agent, queue := fmt.Sprint("a", m.IntN(4)), anyOf(m, "q", "x")
	live := slices.SortedFunc(m.Contacts(), func(a, b *routing.Contact) int { return strings.Compare(a.Key, b.Key) })
	switch n := m.IntN(100); {
	case n < 16 || len(live) == 0:
		m.open(routing.Opening{ID: m.newID(), To: routing.Destination{Queue: queue}, Bot: m.IntN(5) == 0})
	case n < 22:
		m.call(m.newID(), queue)
	case n < 30:
		m.pass(time.Duration(m.Int64N(int64(mixLongestStep))))
	case n < 34:
		m.hire(agent)
	case n < 40:
		m.try(func(c *routing.Change) error {
			return anyOf(m,
				func() error { return c.SetState(agent, anyOf(m, routing.Offline, routing.Paused, routing.Ready), "") },
				func() error { return c.SetDesk(agent, m.IntN(2) == 0) },
				func() error { return c.RemoveAgent(agent) },
				func() error { return c.Close(queue, routing.Closure{Clear: true, Until: m.now.Add(5 * time.Second)}) },
			)()
		})
	case n < 44:
		m.loseCommits()
	default:
		if ct := anyOf(m, live...); ct.Chat != nil {
			m.stepChat(ct, agent, queue)
		} else if ct.Phase == routing.Ringing {
			m.ring(ct.Key, anyOf(m, routing.Answered, routing.Answered, routing.NoAnswer))
		} else if ct.Phase == routing.Talking || m.IntN(4) == 0 {
			m.end(ct.Key, routing.Abandoned)
		}
	}
}

func (m *mix) stepChat(ct *routing.Contact, agent, queue string) {
	holder := agent
	if len(ct.Offers) > 0 {
		holder = ct.Offers[0].Agent
	}
	m.try(func(c *routing.Change) (err error) {
		switch n := m.IntN(12); {
		case ct.Phase == routing.InMenu && n < 8:
			return c.HandOver(ct.Key)
		case ct.Phase == routing.Ringing && n < 8:
			return c.AcceptChat(ct.Key, holder)
		case n < 3:
			return c.CloseChat(ct.Key)
		case n < 7:
			_, err = c.Say(ct.Key, routing.Message{ID: m.newID(), From: anyOf(m, routing.FromCustomer, routing.FromAgent), Text: m.newID()})
			return err
		case n < 8:
			return c.Transfer(ct.Key, routing.Transfer{Queue: queue, Agent: anyOf(m, "", agent)})
		case n < 9:
			return c.Prioritise(ct.Key, time.Minute)
		case n < 10:
			return c.Move(ct.Key, queue)
		}
		return c.DeclineChat(ct.Key, holder)
	})
}

// loseCommits fails over, and requires every chat to be as it was. It keeps the commits about calls, which are their nodes' to put back.
func (m *mix) loseCommits() {
	kept, isCall := len(m.log), func(ct *routing.Contact) bool { return ct == nil || ct.Chat == nil }
	for lose := m.IntN(12); lose > 0 && m.log[kept-1].Setup == nil && !slices.ContainsFunc(slices.Collect(maps.Values(m.log[kept-1].Contacts)), isCall); lose-- {
		kept--
	}
	before := m.failOver(kept)
	m.mend(before)
	require.Len(m.t, slices.Collect(m.Contacts()), len(slices.Collect(before.Contacts())))
	for was := range before.Contacts() {
		is := m.Contact(was.Key)
		require.Equal(m.t, []any{was.Visit, was.Queue}, []any{is.Visit, is.Queue})
		require.Equal(m.t, was.Phase == routing.Talking, is.Phase == routing.Talking)
		require.Equal(m.t, (&site{Floor: before}).transcript(was.Channel), m.transcript(was.Channel))
	}
}
