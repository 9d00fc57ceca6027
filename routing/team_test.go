package routing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestATeamEditChangesOnlyWhatItNames(t *testing.T) {
	s := newSite(t, queue("q", routing.Skills{"y": 2}))
	s.put(profile("a1", routing.Skills{"x": 1, "y": 1}))
	s.put(profile("a2", routing.Skills{"z": 3}))
	s.put(profile("a3", routing.Skills{"x": 1}))
	s.call("c1", "q")
	before := s.Agent("a1")
	edit := func(c *routing.Change) error {
		return c.EditTeam([]string{"a1", "a2", "a1"}, routing.TeamEdit{State: routing.Ready, Set: routing.Skills{"y": 2}, Remove: []string{"x"}})
	}

	require.Len(t, s.do(edit).Events, 4)
	require.Equal(t, routing.Skills{"y": 2}, s.Agent("a1").Skills)
	require.Equal(t, routing.Skills{"y": 2, "z": 3}, s.Agent("a2").Skills)
	require.Equal(t, routing.Skills{"x": 1, "y": 1}, before.Skills, "altered in place")
	s.expectAgent("a3", "offline idle")
	s.expectOffers("c1>a1")
	require.True(t, s.do(edit).Empty())

	s.do(func(c *routing.Change) error {
		return c.EditTeam([]string{"a1"}, routing.TeamEdit{Remove: []string{"y"}})
	})
	s.expectAgent("a1", "ready ringing c1")
}

func TestATeamEditNamesTheAgentWhoStopsIt(t *testing.T) {
	s := newSite(t)
	s.put(profile("a1", routing.Skills{"x": 1}))
	err := s.Begin(s.now).EditTeam([]string{"a1", "a9"}, routing.TeamEdit{State: routing.Ready})
	require.ErrorIs(t, err, routing.ErrNoAgent)
	require.ErrorContains(t, err, "a9")

	many := routing.Skills{}
	for i := range routing.MaxSkills {
		many[fmt.Sprint("s", i)] = 1
	}
	require.ErrorIs(t, s.Begin(s.now).EditTeam([]string{"a1"}, routing.TeamEdit{Set: many}), routing.ErrTooManySkills)
}
