package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/rules"
	"holdfast/analytics/series"
	"holdfast/routing"
)

// ViewQuery is what the series, and every view of them, take.
type ViewQuery struct {
	ReportQuery
	Last length `query:"last" pattern:"^[1-9][0-9]{0,3}[mhd]$" patternDescription:"a length such as 15m, 2h or 30d" doc:"In place of from and to: the time up to now, such as 15m, 2h or 30d."`
}

type seriesRequest struct {
	ViewQuery
	Metric []string `query:"metric,explode" doc:"Built-in metrics and names of rules, repeated or with commas between. By default all."`
	Agent  []string `query:"agent,explode" doc:"Only this agent. May be repeated."`
	Topic  []string `query:"topic,explode" doc:"Only this topic. May be repeated."`
	By     []string `query:"by,explode" doc:"Which of queue, agent and topic keep series apart, repeated or with commas between."`
	Step   length   `query:"step" enum:"1m,5m,15m,30m,1h,1d,all" doc:"By default 1m for up to 6 hours, 1h for up to 32 days, and 1d beyond. all makes one window of the period."`
	Window length   `query:"window" pattern:"^[1-9][0-9]{0,3}[mhd]$" patternDescription:"a length such as 15m, 2h or 30d" doc:"Makes windows slide: each point covers this much, up to the end of its step."`
}

// A length is a number of minutes, hours or days. Any other text is none.
type length string

func (l length) duration() time.Duration {
	if l == "" {
		return 0
	}
	n, _ := strconv.Atoi(string(l[:len(l)-1]))
	return time.Duration(n) * map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': series.Day}[l[len(l)-1]]
}

// The periods of a request that names none.
const (
	lastHour    length = "1h"
	lastQuarter length = "15m"
	today       length = ""
)

// manyPoints makes an answer a large report.
const manyPoints = 50_000

func (s *server) seriesRoutes() {
	route(s, watchers, "GET /v1/analytics/series", "query-series", "Query series, by default of the last hour", s.querySeries)
	route(s, watchers, "GET /v1/analytics/topics", "list-hot-topics", "List hot and rising topics, by default of the last hour", s.hotTopics)
	route(s, watchers, "GET /v1/analytics/reception", "get-reception", "Show reception by queue and agent, by default of the last 15 minutes", s.reception)
	route(s, watchers, "GET /v1/analytics/scorecards", "list-scorecards", "List agents' scorecards, by default of today", s.scorecards)
	route(s, watchers, "GET /v1/analytics/scorecards.csv", "export-scorecards", "Export the scorecards", s.exportScorecards, answers("text/csv"))
}

func seriesProblem(err error) error {
	if errors.Is(err, series.ErrQuery) {
		return invalid(err)
	}
	return nil
}

// seriesView holds a request to its principal's queues, and reads its period.
func (s *server) seriesView(ctx context.Context, in ViewQuery, usual length) (v series.View, p past, err error) {
	if p, err = s.past(ctx, in.Scope, in.Queue); err != nil {
		return v, p, err
	}
	zone := p.config.Site.Location()
	now, dated := p.tenant.Now().In(zone), in.Span != Span{}
	v.Tenant, v.Queues = p.Tenant, p.Queues
	if last := cmp.Or(in.Last, usual); !dated && last != today {
		v.Period = history.Period{From: now.Add(-last.duration()), To: now.Add(1)}
	} else if in.Last != "" {
		err = huma.Error422UnprocessableEntity("give either last, or from and to")
	} else {
		v.Period, err = history.ParseExactPeriod(in.From, in.To, zone, now)
	}
	return v, p, err
}

func (s *server) querySeries(ctx context.Context, in *seriesRequest) (*reply[series.SeriesSet], error) {
	v, p, err := s.seriesView(ctx, in.ViewQuery, lastHour)
	if err != nil {
		return nil, err
	}
	if in.Step == "" {
		switch period := v.To.Sub(v.From).Truncate(time.Minute); {
		case period <= 6*time.Hour:
			in.Step = "1m"
		case period <= 32*series.Day:
			in.Step = "1h"
		default:
			in.Step = "1d"
		}
	}
	var by series.By
	for _, label := range listed(in.By) {
		grouped := map[string]*bool{"queue": &by.Queue, "agent": &by.Agent, "topic": &by.Topic}[label]
		if grouped == nil {
			return nil, huma.Error422UnprocessableEntity("by takes queue, agent and topic")
		}
		*grouped = true
	}
	set, err := s.Series.Query(ctx, series.Query{
		Selection: series.Selection{Tenant: v.Tenant, Metrics: listed(in.Metric), Queues: v.Queues, Agents: in.Agent, Topics: in.Topic, By: by},
		Period:    v.Period, Step: in.Step.duration(), Window: in.Window.duration(),
	})
	if err != nil {
		return nil, err
	}
	points, known := 0, finding.Metrics()
	for _, rule := range rules.InForce(p.config.Analytics.Rules) {
		known = append(known, rule.Name)
	}
	unknown := slices.DeleteFunc(listed(in.Metric), func(metric string) bool { return slices.Contains(known, metric) })
	for _, item := range set.Items { // A rule that has been removed leaves its series.
		points, unknown = points+len(item.Points), slices.DeleteFunc(unknown, func(metric string) bool { return metric == item.Metric })
	}
	if len(unknown) > 0 {
		return nil, invalid(fmt.Errorf("there is no metric %q; there are %s", unknown[0], strings.Join(known, ", ")))
	}
	if points > manyPoints {
		err = s.holdLargeReport(ctx)
	}
	return &reply[series.SeriesSet]{set}, err
}

// listed returns the names in a parameter that may be repeated, or have commas.
func listed(values []string) []string {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func (s *server) hotTopics(ctx context.Context, in *ViewQuery) (*reply[series.HotTopics], error) {
	v, p, err := s.seriesView(ctx, *in, lastHour)
	if err != nil {
		return nil, err
	}
	hot, err := s.Series.Topics(ctx, v, !p.Wordless)
	return &reply[series.HotTopics]{hot}, err
}

func (s *server) reception(ctx context.Context, in *ViewQuery) (*reply[series.Reception], error) {
	v, p, err := s.seriesView(ctx, *in, lastQuarter)
	if err != nil {
		return nil, err
	}
	var queues []routing.QueueSummary
	p.tenant.Peek(func(f *routing.Floor) { queues = f.Summary() })
	loads := map[string]series.QueueLoad{}
	for _, q := range queues {
		if len(v.Queues) == 0 || slices.Contains(v.Queues, q.Name) {
			loads[q.Name] = series.QueueLoad{
				Waiting: q.Waiting, LongestWaitSeconds: q.LongestWait(p.tenant.Now()).Seconds(),
				TargetSeconds: q.ServiceLevel(p.config.Site).Target.Seconds(), ReadyAgents: q.States[routing.Ready],
			}
		}
	}
	r, err := s.Series.Reception(ctx, v, loads, p.config.Analytics.WithDefaults().Unanswered)
	return &reply[series.Reception]{r}, err
}

func (s *server) scorecards(ctx context.Context, in *ViewQuery) (*reply[series.Scorecards], error) {
	v, _, err := s.seriesView(ctx, *in, today)
	if err != nil {
		return nil, err
	}
	cards, err := s.Series.Scorecards(ctx, v)
	return &reply[series.Scorecards]{cards}, err
}

func (s *server) exportScorecards(ctx context.Context, in *ViewQuery) (*huma.StreamResponse, error) {
	r, err := s.scorecards(ctx, in)
	if err != nil {
		return nil, err
	}
	met := slices.Sorted(maps.Keys(r.Body.Total.Rules))
	return streamCSV("scorecards", history.Period{From: r.Body.From, To: r.Body.To}, rowsOf(r.Body.Items), func(c series.Scorecard) []cell {
		cells := []cell{
			{"agent", c.Agent}, {"answered", c.Answered}, {"missed", c.Missed}, {"wait_seconds", c.WaitSeconds}, {"handle_seconds", c.HandleSeconds},
			{"customer_messages", c.CustomerMessages}, {"replies", c.Replies}, {"reply_seconds", c.ReplySeconds}, {"slowest_reply_seconds", c.SlowestReplySeconds},
			{"quality", c.Quality}, {"sentiment", c.Sentiment}, {"ratings", c.Ratings}, {"rating", c.Rating},
		}
		for _, rule := range met {
			cells = append(cells, cell{"rules." + rule + ".count", c.Rules[rule].Count}, cell{"rules." + rule + ".sum", c.Rules[rule].Sum})
		}
		return cells
	})
}
