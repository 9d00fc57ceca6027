package routing_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestExplainGivesEachAgentsReasonNearestMissFirst(t *testing.T) {
	s := siteWith(t, func(q *routing.Queue) { q.Tiers.Wait = time.Minute })
	skilled := routing.Skills{"x": 2}
	for _, id := range []string{"busy", "wrapping", "resting"} {
		s.ready(id, skilled)
		s.call(id, "q")
		s.expectOffers(id + ">" + id)
	}
	s.ring("wrapping", routing.Answered)
	s.end("wrapping", routing.Completed)
	s.ring("resting", routing.Busy)
	s.end("resting", routing.Abandoned)
	s.ready("rung", skilled)
	s.enter(routing.Call{Key: "c1", Queue: "q", Switch: "s2", Skills: skilled})
	s.expectOffers("c1>rung")
	for _, id := range []string{"next", "direct", "senior", "remote", "paused"} {
		s.ready(id, skilled)
	}
	s.put(routing.Profile{ID: "senior", Skills: skilled, Tiers: map[string]routing.Tier{"q": {Level: 2, Position: 1}}})
	s.do(func(c *routing.Change) error {
		c.BeginDirect("direct", openLine)
		return c.GoOffHook("remote", openLine)
	})
	s.setState("paused", routing.Paused, "lunch")
	s.put(profile("away", skilled))
	s.ready("novice", routing.Skills{"x": 1})

	e, err := s.Explain("c1")
	require.NoError(t, err)
	require.Equal(t, []any{skilled, 1, second(60)}, []any{e.Needs, e.OpenTier, e.WidensAt})
	require.Equal(t, []string{
		"rung offered ", "next contact_not_ready ", "resting resting until 2026-01-05T09:00:02Z", "wrapping wrap_up until 2026-01-05T09:00:05Z",
		"busy busy ringing", "direct direct_call ", "senior tier_closed tier 2", "remote other_switch s1", "paused paused lunch",
		"away offline ", "novice lacks_skill x: has 1, needs 2",
	}, named(slices.Values(e.Agents), func(p routing.PassedOver) string { return p.Agent + " " + p.Why + " " + p.Detail }))
}
