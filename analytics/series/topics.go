package series

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
)

// A subject is rising if it has come up minRising times, its share has doubled, and chance is an unlikely cause:
// the two shares are minScore standard errors apart. Shares are compared, so that a busy morning raises nothing.
const (
	minRising = 5
	minScore  = 3
)

// A share is how often a subject came up, out of a total.
type share struct{ count, total int64 }

func (s share) fraction() float64 { return float64(s.count) / float64(max(1, s.total)) }

// rise returns how often a subject would have come up at its old share, and whether it is rising.
func rise(now, before share) (expected float64, rising bool) {
	expected = before.fraction() * float64(now.total)
	if now.count < minRising || before.total == 0 || float64(now.count) < 2*expected {
		return expected, false
	}
	both := share{now.count + before.count, now.total + before.total}.fraction()
	standardError := math.Sqrt(both * (1 - both) * (1/float64(now.total) + 1/float64(before.total)))
	return expected, now.fraction()-before.fraction() >= minScore*standardError
}

// A HotTopic is one that customers brought up in the period.
type HotTopic struct {
	Topic     string   `json:"topic"`
	Mentions  int64    `json:"mentions"`
	Share     float64  `json:"share" doc:"Of all mentions."`
	Expected  float64  `json:"expected" doc:"The mentions that its share in the baseline would have given."`
	Rising    bool     `json:"rising"`
	Sentiment *float64 `json:"sentiment"`
	Angry     int64    `json:"angry"`
}

// HotTopics is what customers are asking about.
type HotTopics struct {
	From         time.Time    `json:"from"`
	To           time.Time    `json:"to"`
	BaselineFrom time.Time    `json:"baseline_from" doc:"The period is compared with the time from this to its start."`
	Items        []HotTopic   `json:"items" nullable:"false" doc:"The most mentioned first."`
	Terms        []RisingTerm `json:"terms" nullable:"false" doc:"Words that are rising in messages that have no topic. Empty for the role read_only."`
}

// Topics compares a period with the day before it, or with as long a time if it is longer. Terms are customers' own words.
func (s *Store) Topics(ctx context.Context, v View, withTerms bool) (HotTopics, error) {
	now, p, err := s.totals(ctx, v, By{Topic: true}, finding.Mentions, finding.Sentiment, finding.Angry)
	if err != nil {
		return HotTopics{}, err
	}
	v.Period = p
	baseline := View{v.Tenant, v.Queues, history.Period{From: p.From.Add(-max(Day, p.To.Sub(p.From))), To: p.From}}
	before, p, err := s.totals(ctx, baseline, By{Topic: true}, finding.Mentions)
	if err != nil {
		return HotTopics{}, err
	}
	hot := HotTopics{From: v.From, To: v.To, BaselineFrom: p.From, Items: []HotTopic{}, Terms: []RisingTerm{}}
	total, totalBefore := mentions(now), mentions(before)
	for key, sums := range now {
		if key.Metric != finding.Mentions || key.Topic == "" {
			continue
		}
		t := HotTopic{Topic: key.Topic, Mentions: sums.Count, Share: share{sums.Count, total}.fraction()}
		t.Expected, t.Rising = rise(share{sums.Count, total}, share{before[key].Count, totalBefore})
		t.Sentiment, t.Angry = now[Key{Metric: finding.Sentiment, Topic: key.Topic}].Mean(), now[Key{Metric: finding.Angry, Topic: key.Topic}].Count
		hot.Items = append(hot.Items, t)
	}
	slices.SortFunc(hot.Items, func(a, b HotTopic) int {
		return cmp.Or(cmp.Compare(b.Mentions, a.Mentions), strings.Compare(a.Topic, b.Topic))
	})
	if withTerms {
		hot.Terms, err = s.risingTerms(ctx, v, baseline)
	}
	return hot, err
}

func mentions(totals map[Key]Sums) (n int64) {
	for key, sums := range totals {
		if key.Metric == finding.Mentions {
			n += sums.Count
		}
	}
	return n
}
