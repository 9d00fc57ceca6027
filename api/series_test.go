package api_test

import (
	"crypto/rand"
	"encoding/csv"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/series"
	"holdfast/analytics/series/seriestest"
	"holdfast/api"
)

var _ = allow(
	rule{route: "GET /v1/analytics/series", who: forWatchers, path: "/v1/analytics/series?by=queue,agent&metric=rating"},
	rule{route: "GET /v1/analytics/series", who: forWatchers &^ byScoped, path: "/v1/analytics/series?queue=billing"},
	rule{route: "GET /v1/analytics/topics", who: forWatchers},
	rule{route: "GET /v1/analytics/reception", who: forWatchers},
	rule{route: "GET /v1/analytics/scorecards", who: forWatchers},
	rule{route: "GET /v1/analytics/scorecards.csv", who: forWatchers},
)

// counted stores a customer's message, in a chat of its own.
func (s site) counted(at time.Time, queue, agent, topic string, values map[string]float64, terms ...string) {
	seriestest.Store(s.t, s.Options.History.Database, finding.Finding{
		ID: rand.Text(), Contact: rand.Text(), From: "customer", At: at, Due: at, Values: values, Terms: terms,
		Labels: finding.Labels{Tenant: acd.DefaultTenant, Queue: queue, Agent: agent, Topic: topic},
	})
}

func TestSeriesAreFilteredGroupedAndHeldToTheCallersQueues(t *testing.T) {
	s, at := newSite(t), time.Now().Add(-10*time.Minute)
	s.counted(at, "sales", "a", "late, again", map[string]float64{"sentiment": -1, "angry": 1})
	s.counted(at, "sales", "b", "refund", map[string]float64{"sentiment": 0.5})
	s.counted(at, "billing", "c", "refund", map[string]float64{"sentiment": 1, "removed_rule": 1})
	get := func(token, query string) []series.TimeSeries {
		return decode[series.SeriesSet](t, s.expect(200, token, "GET /v1/analytics/series?"+query, "")).Items
	}
	all := get(admin, "metric=sentiment")[0].Points[0]
	require.Equal(t, []any{int64(3), 0.5, time.Minute}, []any{all.Count, all.Sum, all.End.Sub(all.Start)})
	require.Len(t, get(admin, "metric=sentiment,angry&by=queue,agent&step=all&last=30d"), 4)
	require.Len(t, get(admin, "metric=sentiment&metric=angry&by=queue&by=agent,+topic"), 4)
	require.Len(t, get(admin, "metric=angry&window=5m")[0].Points, 5)
	require.Len(t, get(admin, "metric=sentiment&by=agent&agent=a&agent=c"), 2)
	require.Equal(t, -1.0, get(admin, "metric=sentiment&topic="+url.QueryEscape("late, again"))[0].Points[0].Sum)
	require.Len(t, get(admin, "metric=removed_rule,forbidden,late"), 1)
	require.Empty(t, get(admin, "last=5m"))
	require.Empty(t, get(admin, "from=2026-01-05&to=2026-02-20"))
	require.Equal(t, -0.5, get(s.token(api.RoleSupervisor, "", "sales"), "metric=sentiment")[0].Points[0].Sum)
	require.Empty(t, get(s.token(api.RoleSupervisor, "", "sales"), "agent=c"))
	require.Empty(t, get(s.tokenFor("acme"), ""))

	for query, cause := range map[string]string{
		"last=15": "such as 15m", "last=1h&from=2026-01-05": "either last", "last=500d": "400 days", "last=30d&step=1m": "10100 steps",
		"step=5m&window=7m": "whole steps", "step=all&window=5m": "needs a step", "by=customer": "by takes queue", "from=yesterday": "not a date",
		"metric=sentiment,mesages": "there are messages, mentions", "metric=unanswered": "there is no metric",
	} {
		require.Contains(t, s.expect(422, admin, "GET /v1/analytics/series?"+query, "").body, cause)
	}
}

func TestRisingTermsAreKeptFromThoseWhoMayNotReadChats(t *testing.T) {
	s := newSite(t)
	for range 6 {
		s.counted(time.Now().Add(-3*time.Hour), "sales", "a", "refund", map[string]float64{"mentions": 1})
		s.counted(time.Now().Add(-time.Minute), "sales", "a", "", nil, "kettle")
	}
	require.Contains(t, s.expect(200, s.token(api.RoleSupervisor, "", "sales"), "GET /v1/analytics/topics", "").body, `"term":"kettle"`)
	require.NotContains(t, s.expect(200, s.token(api.RoleReadOnly, ""), "GET /v1/analytics/topics", "").body, "kettle")
	require.NotContains(t, s.expect(200, s.token(api.RoleSupervisor, "", "billing"), "GET /v1/analytics/topics", "").body, "kettle")
}

func TestReceptionShowsWhoIsWaitingNow(t *testing.T) {
	s := newSite(t)
	s.observe(s.call("w", "sales", 5*time.Minute))
	queues := decode[series.Reception](t, s.expect(200, admin, "GET /v1/analytics/reception", "")).Queues
	require.Len(t, queues, 2)
	require.Equal(t, []any{"sales", 1, []series.Strain{series.LongWait}}, []any{queues[0].Queue, queues[0].Waiting, queues[0].Strains})
}

func TestScorecardsExportAsText(t *testing.T) {
	s, at := newSite(t), time.Now().Add(-time.Minute)
	const route = "GET /v1/analytics/scorecards.csv?last=2d"
	read := func() [][]string {
		return must(csv.NewReader(strings.NewReader(strings.TrimPrefix(s.expect(200, admin, route, "").body, "\uFEFF"))).ReadAll())
	}
	require.Len(t, read(), 1)
	s.counted(at, "sales", "=cmd()", "", map[string]float64{"quality": 90, "sales_after_chat": 19.5})
	s.counted(at, "sales", "a", "", map[string]float64{"sentiment": -0.5})
	rows := read()
	require.Equal(t, []string{"rules.sales_after_chat.count", "rules.sales_after_chat.sum"}, rows[0][13:])
	require.Equal(t, "'=cmd(),0,0,,,0,0,,0,90,,0,,1,19.5", strings.Join(rows[1], ","))
	require.Equal(t, "a,0,0,,,1,0,,0,,-0.5,0,,0,0", strings.Join(rows[2], ","))
}
