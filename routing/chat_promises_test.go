package routing_test

import (
	"cmp"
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

func (m *mix) waiting() []*routing.Contact {
	waiting := only(slices.Collect(m.Contacts()), func(ct *routing.Contact) bool { return ct.Phase == routing.Waiting })
	slices.SortFunc(waiting, func(a, b *routing.Contact) int { return cmp.Or(a.Rank.Compare(b.Rank), strings.Compare(a.Key, b.Key)) })
	return waiting
}

// A desk is an agent as the promises see them, worked out from the contacts alone.
type desk struct {
	*routing.Agent
	chats, capacity int
	call            bool
}

func (m *mix) desks() map[string]*desk {
	desks := map[string]*desk{}
	for a := range m.Agents() {
		desks[a.ID] = &desk{Agent: a, capacity: *cmp.Or(a.Capacity.Chat, new(mixCapacity)), call: a.Activity == routing.WrappingUp}
	}
	for ct := range m.Contacts() {
		for _, offer := range ct.Offers {
			desks[offer.Agent].take(ct)
		}
	}
	return desks
}

func (d *desk) take(ct *routing.Contact) {
	if d != nil && ct.Chat != nil {
		d.chats++
	} else if d != nil {
		d.call = true
	}
}

func (d *desk) load() float64 {
	if d.call {
		return float64(d.chats+1) / float64(d.capacity)
	}
	return float64(d.chats) / float64(d.capacity)
}

func (m *mix) mayTake(d *desk, ct *routing.Contact) bool {
	q, _ := m.Setup().Queue(ct.Queue)
	suits := d.Skills.Meet(q.Skills)
	if ct.KeptUntil.After(m.now) {
		suits = d.ID == ct.KeptFor
	}
	if !suits || d.State != routing.Ready {
		return false
	}
	if ct.Chat == nil {
		return d.TakesCalls() && !d.call && d.Until.IsZero() && (d.chats == 0 || !m.exclusive)
	}
	return d.chats < d.capacity && !d.Chats.Off && d.Chats.Until.IsZero() && (!d.call || !m.exclusive)
}

// dispatch holds each offer to the promises: in order, within capacity, to the least loaded, and none left unmade.
func (m *mix) dispatch() {
	desks, got := m.desks(), matchesIn(m.Dispatch(m.now, 1000, m.newID))
	rebuilt, all := routing.NewFloor(), routing.NewRecords()
	for _, c := range m.log {
		all.Setup = cmp.Or(c.Setup, all.Setup)
		maps.Copy(all.Contacts, c.Contacts)
		maps.Copy(all.Agents, c.Agents)
	}
	rebuilt.Apply(all)
	require.Equal(m.t, got, matchesIn(rebuilt.Dispatch(m.now, 1000, m.newID)), "on a rebuilt floor")
	require.Equal(m.t, fmt.Sprint(m.NextWake()), fmt.Sprint(rebuilt.NextWake()), "on a rebuilt floor")
	require.Equal(m.t, m.Summary(), rebuilt.Summary(), "on a rebuilt floor")

	rest := got
	for _, ct := range m.waiting() {
		able := only(slices.Collect(maps.Values(desks)), func(d *desk) bool { return m.mayTake(d, ct) })
		if len(able) == 0 {
			continue
		}
		require.NotEmpty(m.t, rest, "%s waits while %s is free", ct.Key, able[0].ID)
		key, agent, _ := strings.Cut(rest[0], ">")
		require.Equal(m.t, ct.Key, key, "out of order")
		require.Contains(m.t, able, desks[agent], "%s may not take %s", agent, key)
		for _, other := range able {
			if ct.Chat != nil && !slices.Contains(ct.Tried, other.ID) {
				require.NotContains(m.t, ct.Tried, agent)
				require.LessOrEqual(m.t, desks[agent].load(), other.load(), "%s is less loaded than %s", other.ID, agent)
			}
		}
		desks[agent].take(ct)
		rest = rest[1:]
	}
	require.Empty(m.t, rest, "offers that nobody may take")
	m.expectOffers(got...)
}

// checkHolds holds that agents' chats are just the chats' offers, and that a rest has a cause.
func (m *mix) checkHolds() {
	offered, held := map[routing.HeldChat]string{}, map[routing.HeldChat]string{}
	for ct := range m.Contacts() {
		if ct.Chat != nil && len(ct.Offers) > 0 {
			require.Len(m.t, ct.Offers, 1)
			offered[routing.HeldChat{Key: ct.Key, Offer: ct.Offers[0].ID, Accepted: ct.Phase == routing.Talking}] = ct.Offers[0].Agent
		}
	}
	callerWaits := slices.ContainsFunc(m.waiting(), func(ct *routing.Contact) bool { return ct.Chat == nil })
	if callerWaits && m.exclusive {
		m.callerWaited = m.now
	}
	for a := range m.Agents() {
		for _, h := range a.Chats.Held {
			held[h] = a.ID
		}
		require.False(m.t, a.State == routing.Offline && len(a.Chats.Held) > 0, "%s has logged out with chats", a.ID)
		if a.Chats.Until.After(m.now.Add(2 * time.Second)) { // It is longer than the rest after a miss.
			require.LessOrEqual(m.t, a.Chats.Until.Sub(m.now), 5*time.Second)
			require.Less(m.t, m.now.Sub(m.callerWaited), mixLongestStep+5*time.Second, "%s rests for nobody", a.ID)
		}
	}
	require.Equal(m.t, offered, held)
}

func TestThePromisesHoldForCallsAndChatsTogether(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newMix(t, seed)
			for range 200 {
				m.checkHolds()
				m.step()
				m.checkHolds()
				if m.pass(time.Millisecond); m.IntN(3) > 0 {
					m.checkHolds()
					m.dispatch()
				}
			}
			for key, r := range m.reports {
				if r.Outcome == "" {
					m.end(key, routing.Abandoned)
				}
			}
			m.pass(2 * time.Hour)
			m.checkHolds()
			_, pending := m.NextWake()
			require.False(t, pending)
			require.Empty(t, slices.Collect(m.Contacts()), "stuck")
		})
	}
}

// A caller waits only for the chats that their agents hold or that outrank them, and for one filling of places that stood empty.
func TestNoStreamOfChatsStarvesACaller(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		agents, capacity, older := 1+random.IntN(3), 1+random.IntN(4), random.IntN(12)
		s := chatSite(t, capacity, true)
		for i := range agents {
			s.ready(fmt.Sprint("a", i), nil)
		}
		serve := func() (open []string) {
			s.commit(s.Dispatch(s.now, 1000, s.newID))
			for ct := range s.Contacts() {
				if ct.Chat != nil && len(ct.Offers) > 0 {
					open = append(open, ct.Channel)
				}
			}
			slices.Sort(open)
			s.accept(open...)
			return open
		}
		for range agents + older {
			s.write("q", s.newID())
		}
		serve()
		s.call("caller", "q")
		for ended := 0; s.Contact("caller").Phase == routing.Waiting; ended++ {
			require.LessOrEqual(t, ended, older+agents*capacity+1, "seed %d", seed)
			s.pass(time.Duration(1+random.IntN(10)) * time.Second)
			s.write("q", s.newID(), s.newID())
			if open := serve(); len(open) > 0 {
				s.closeChat(open[random.IntN(len(open))])
			}
			serve()
		}
	}
}
