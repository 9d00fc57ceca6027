package series_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/series"
)

// asking has n customers each write once, about a topic or with none.
func asking(at time.Duration, n int, topic string, terms ...string) (all []finding.Finding) {
	for i := range n {
		f := said(at, fmt.Sprint(at, topic, terms, i), "customer")
		f.Topic, f.Terms, f.Values[finding.Sentiment] = topic, terms, -0.5
		if topic != "" {
			f.Values[finding.Mentions] = 1
		}
		all = append(all, f)
	}
	return all
}

func TestASubjectRisesByItsShareAndNotWithTheTraffic(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		v := series.View{Tenant: tenant, Period: period(0, h)}
		r.add(asking(m, 120, "delivery", "parcel")...)
		r.add(asking(m, 50, "payment")...)
		r.add(asking(m, 26, "", "kettle", "hello")...)
		r.add(asking(m, 40, "", "hello")...)
		r.add(asking(m, 4, "rare")...)
		for i := range time.Duration(30) {
			rant := said(i*s, "one", "customer")
			rant.Terms = []string{"scam"}
			r.add(rant)
		}
		first := must(r.Topics(t.Context(), v, true))
		require.False(t, first.Items[1].Rising, "there is nothing to compare with")
		require.Empty(t, first.Terms)

		r.add(asking(-5*h, 57, "delivery")...)
		r.add(asking(-5*h, 1, "payment")...)
		r.add(asking(-5*h, 30, "", "hello")...)
		r.add(asking(-25*h, 50, "payment")...)
		hot := must(r.Topics(t.Context(), v, true))
		require.Equal(t, monday.Add(-d), hot.BaselineFrom)
		require.Len(t, hot.Items, 3)
		require.Equal(t, series.HotTopic{Topic: "payment", Mentions: 50, Share: 50.0 / 174, Expected: 3, Rising: true, Sentiment: new(-0.5)}, hot.Items[1])
		require.Equal(t, []any{"delivery", false, false}, []any{hot.Items[0].Topic, hot.Items[0].Rising, hot.Items[2].Rising})
		require.Equal(t, []series.RisingTerm{{Term: "kettle", Conversations: 26}}, hot.Terms)

		require.Empty(t, must(r.Topics(t.Context(), v, false)).Terms)
		v.Queues = []string{"refunds"}
		elsewhere := must(r.Topics(t.Context(), v, true))
		require.Zero(t, len(elsewhere.Items)+len(elsewhere.Terms))
	})
}

func in(queue, agent string, findings ...finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].ID, findings[i].Queue, findings[i].Agent = findings[i].ID+queue+agent, queue, agent
	}
	return findings
}

func TestReceptionPutsTheDrowningQueueFirst(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.add(in("calm", "agent-1", said(0, "a", "customer"), said(9*s, "a", "agent"), sample(0, finding.Abandoned, 1))...)
		r.add(in("imported", "agent-2", said(0, "b", "customer"), said(3*m, "b", "agent"))...)
		r.add(in("swamped", "", sample(0, finding.Abandoned, 1), sample(s, finding.Abandoned, 1), sample(2*s, finding.Abandoned, 1))...)
		got := must(r.Reception(t.Context(), series.View{Tenant: tenant, Period: period(0, 15*m)}, map[string]series.QueueLoad{
			"calm": {Waiting: 1, LongestWaitSeconds: 30, TargetSeconds: 20}, "idle": {TargetSeconds: 20}, "swamped": {Waiting: 9, LongestWaitSeconds: 41, TargetSeconds: 20},
		}, 2*m))
		var lines []string
		for _, q := range got.Queues {
			lines = append(lines, fmt.Sprint(q.Queue, q.Strains, q.Waiting, q.Abandoned))
		}
		require.Equal(t, []string{"swamped[long_wait abandons] 9 3", "imported[slow_replies] 0 0", "calm[] 1 1", "idle[] 0 0"}, lines)
		require.Len(t, got.Agents, 2)
		require.Equal(t, []any{"agent-2", 180.0}, []any{got.Agents[0].Agent, *got.Agents[0].ReplySeconds})
	})
}

func TestAScorecardWeighsEachSampleAlike(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.add(in("sales", "agent-1", sample(0, finding.Quality, 100), sample(s, finding.Quality, 100), sample(0, finding.SalesAfterChat, 19.5))...)
		r.add(in("refunds", "agent-1", sample(2*d, finding.Quality, 40))...)
		r.add(in("sales", "agent-2", sample(0, finding.Quality, 0))...)
		r.add(in("sales", "", sample(0, finding.Angry, 1))...)
		r.rollUp()
		v := series.View{Tenant: tenant, Period: period(-d, 3*d)}
		cards := must(r.Scorecards(t.Context(), v))
		sales := map[string]series.RuleTally{finding.SalesAfterChat: {Count: 1, Sum: 19.5}}
		require.Len(t, cards.Items, 2)
		require.Equal(t, series.Scorecard{Agent: "agent-1", ServiceFigures: series.ServiceFigures{Quality: new(80.0), Rules: sales}}, cards.Items[0])
		require.Equal(t, series.ServiceFigures{Quality: new(60.0), Rules: sales}, cards.Total)
		v.Queues = []string{"refunds"}
		require.Equal(t, 40.0, *must(r.Scorecards(t.Context(), v)).Total.Quality)
	})
}
