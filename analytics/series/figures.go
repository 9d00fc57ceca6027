package series

import (
	"context"
	"maps"
	"slices"
	"time"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
)

// A View asks about one period, which is widened to whole minutes.
type View struct {
	Tenant string
	// Queues is empty for all.
	Queues []string
	history.Period
}

// totals adds up a view's whole period, and returns the period that it could cover.
func (s *Store) totals(ctx context.Context, v View, by By, metrics ...string) (map[Key]Sums, history.Period, error) {
	edges, _, err := Query{Period: v.Period}.edges()
	if err != nil {
		return nil, v.Period, err
	}
	r, err := s.read(ctx, Selection{Tenant: v.Tenant, Metrics: metrics, Queues: v.Queues, By: by}, edges, 0)
	if err != nil {
		return nil, v.Period, err
	}
	local := func(i int) time.Time { return time.UnixMicro(r.edges[i]).In(v.From.Location()) }
	return r.intervals[0], history.Period{From: local(0), To: local(1)}, nil
}

// ServiceFigures say how customers were served. A mean is null where there is nothing to take it of.
type ServiceFigures struct {
	Queued              int64    `json:"queued"`
	Answered            int64    `json:"answered"`
	Abandoned           int64    `json:"abandoned"`
	Missed              int64    `json:"missed" doc:"Offers that were not taken."`
	WaitSeconds         *float64 `json:"wait_seconds" doc:"The mean wait of those who were answered."`
	HandleSeconds       *float64 `json:"handle_seconds"`
	CustomerMessages    int64    `json:"customer_messages"`
	Replies             int64    `json:"replies"`
	ReplySeconds        *float64 `json:"reply_seconds" doc:"The mean time from a customer's first unanswered message to an agent's reply."`
	SlowestReplySeconds float64  `json:"slowest_reply_seconds"`
	Quality             *float64 `json:"quality" doc:"The mean score, from 0 to 100."`
	Sentiment           *float64 `json:"sentiment" doc:"The mean of customers' messages, from -1 to 1."`
	Ratings             int64    `json:"ratings"`
	Rating              *float64 `json:"rating"`
	// Rules has the built-in ones too, which a site may have changed.
	Rules map[string]RuleTally `json:"rules" doc:"Each rule that was met, such as angry, forbidden, courteous and sales_after_chat."`
}

// A RuleTally is how often a rule was met, and the sum of its values.
type RuleTally struct {
	Count int64   `json:"count"`
	Sum   float64 `json:"sum"`
}

func figuresOf(m map[string]Sums) ServiceFigures {
	f := ServiceFigures{
		Queued: m[finding.Queued].Count, Answered: m[finding.Answered].Count, Abandoned: m[finding.Abandoned].Count, Missed: m[finding.Missed].Count,
		WaitSeconds: m[finding.WaitSeconds].Mean(), HandleSeconds: m[finding.HandleSeconds].Mean(), CustomerMessages: m[finding.Sentiment].Count,
		Replies: m[finding.ReplySeconds].Count, ReplySeconds: m[finding.ReplySeconds].Mean(), SlowestReplySeconds: m[finding.ReplySeconds].Max,
		Quality: m[finding.Quality].Mean(), Sentiment: m[finding.Sentiment].Mean(), Ratings: m[finding.Rating].Count, Rating: m[finding.Rating].Mean(),
		Rules: map[string]RuleTally{},
	}
	builtIn := finding.Metrics()
	for metric, sums := range m {
		if !slices.Contains(builtIn, metric) {
			f.Rules[metric] = RuleTally{sums.Count, sums.Sum}
		}
	}
	return f
}

// figuresBy adds up the series to which name gives the same name.
func figuresBy(totals map[Key]Sums, name func(Key) string) map[string]ServiceFigures {
	metrics, figures := map[string]map[string]Sums{}, map[string]ServiceFigures{}
	for key, sums := range totals {
		n := name(key)
		if metrics[n] == nil {
			metrics[n] = map[string]Sums{}
		}
		metrics[n][key.Metric] = metrics[n][key.Metric].Merge(sums)
	}
	for n, m := range metrics {
		figures[n] = figuresOf(m)
	}
	return figures
}

// A Scorecard is one agent's figures.
type Scorecard struct {
	Agent string `json:"agent"`
	ServiceFigures
}

// Scorecards has one for each agent who did anything in the period, by id.
type Scorecards struct {
	From  time.Time      `json:"from"`
	To    time.Time      `json:"to"`
	Items []Scorecard    `json:"items" nullable:"false"`
	Total ServiceFigures `json:"total" doc:"Of all these agents."`
}

// Scorecards counts only the agents' work in the view's queues.
func (s *Store) Scorecards(ctx context.Context, v View) (Scorecards, error) {
	totals, p, err := s.totals(ctx, v, By{Agent: true})
	cards, all := Scorecards{From: p.From, To: p.To, Items: []Scorecard{}}, map[string]Sums{}
	maps.DeleteFunc(totals, func(key Key, _ Sums) bool { return key.Agent == "" })
	byAgent := figuresBy(totals, func(key Key) string { return key.Agent })
	for _, agent := range slices.Sorted(maps.Keys(byAgent)) {
		cards.Items = append(cards.Items, Scorecard{agent, byAgent[agent]})
	}
	for key, sums := range totals {
		all[key.Metric] = all[key.Metric].Merge(sums)
	}
	cards.Total = figuresOf(all)
	return cards, err
}
