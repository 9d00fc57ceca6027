package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestAFileWithoutAnalyticsKeepsTheDigestOfTheFirstRelease(t *testing.T) {
	c := routing.NewFloor().Begin(epoch)
	differences, _ := c.Configure(routing.Config{}, false)
	require.Empty(t, differences)
	require.Equal(t, []string{"63240889c1f691aa19c4abb9"}, c.Setup.History)
}

func TestEachRuleIsMergedApartFromTheRestOfAnalytics(t *testing.T) {
	file := func(word string, rules ...routing.Rule) routing.Config {
		return routing.Config{Analytics: routing.Analytics{Dictionary: []string{word}, Rules: rules}}
	}
	filed, made := routing.Rule{Name: "filed", On: "order"}, routing.Rule{Name: "made", On: "message"}
	s := newSite(t)
	s.configure(file("a", filed), false)
	s.do(func(c *routing.Change) error { return c.Edit(file("a", filed, made)) })

	differences, _ := s.configure(file("b"), false)
	require.Equal(t, []routing.Difference{{Action: "remove", Kind: "rule", Name: "filed"}, {Action: "change", Kind: "analytics", Name: "analytics"}}, differences)
	require.Equal(t, file("b", made), s.Live())

	differences, applied := s.configure(file("b", routing.Rule{Name: "made", On: "rating"}), false)
	require.Equal(t, []routing.Difference{{Action: routing.Conflict, Kind: "rule", Name: "made"}}, differences)
	require.False(t, applied)
}

func TestADefaultRetentionYieldsToThoseThatAreSet(t *testing.T) {
	days := func(d [3]time.Duration) routing.AnalyticsRetention {
		return routing.AnalyticsRetention{Findings: d[0] * 24 * time.Hour, Minutes: d[1] * 24 * time.Hour, Hours: d[2] * 24 * time.Hour}
	}
	for set, want := range map[[3]time.Duration][3]time.Duration{
		{}: {90, 35, 400}, {7, 0, 0}: {7, 35, 400}, {500, 0, 0}: {500, 35, 500}, {0, 7, 0}: {90, 7, 400}, {0, 200, 0}: {90, 200, 400}, {0, 0, 30}: {30, 30, 30},
	} {
		require.Equal(t, days(want), routing.Analytics{Retention: days(set)}.WithDefaults().Retention)
	}
}

func TestAMenuChoiceThatLeadsToNoQueueIsInTheCallsEnding(t *testing.T) {
	s, r := newSite(t), routing.Report{Call: routing.Call{Key: "c1", Visit: 1}}
	observe := func(c *routing.Change) error { c.Observe(r); return nil }
	s.do(observe)
	r.Menu, r.Outcome, r.EndedAt = "5001/3", routing.Transferred, epoch
	ended := s.do(observe).Events[0]
	require.Equal(t, []string{routing.ContactEnded, "5001/3"}, []string{ended.Type, ended.Data.(routing.ContactData).Menu})
}
