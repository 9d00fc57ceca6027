package api

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/analytics/history"
	"holdfast/routing"
)

// ReportQuery is what every report takes. With no period it is today's.
type ReportQuery struct {
	Scope
	Span
	Queue string `query:"queue" doc:"Only this queue."`
}

// FiguresQuery is what the reports of figures take.
type FiguresQuery struct {
	ReportQuery
	Medium history.Medium `query:"medium" enum:"call,chat" default:"call" doc:"Whose visits and work the figures count."`
}

type intervalsRequest struct {
	FiguresQuery
	Interval string `query:"interval" enum:"15m,30m,1h,day" default:"30m"`
	ByQueue  bool   `query:"by_queue" doc:"A row for each queue in each interval."`
}

type unreturnedRequest struct {
	ReportQuery
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

var intervals = map[string]time.Duration{"15m": 15 * time.Minute, "30m": 30 * time.Minute, "1h": time.Hour, "day": 24 * time.Hour}

// maxLargeReports bounds those that may have more rows than history.MaxIntervals. Each is
// in memory until its client has it, in a process that may be routing calls.
const maxLargeReports = 2

// holdLargeReport takes one of their places until the request ends.
func (s *server) holdLargeReport(ctx context.Context) error {
	select {
	case s.largeReports <- struct{}{}:
		context.AfterFunc(ctx, func() { <-s.largeReports })
		return nil
	default:
		return tooSoon("other large reports are being sent", 5*time.Second)
	}
}

func (s *server) reportRoutes() {
	report(s, "queues", "by queue", s.queueReport, queuesCSV)
	report(s, "agents", "by agent", s.agentReport, agentsCSV)
	report(s, "intervals", "by interval", s.intervalReport, intervalsCSV)
	route(s, watchers, "GET /v1/reports/unreturned", "report-unreturned", "List the customers who hung up in a queue and have talked to nobody since", s.unreturned)
	route(s, watchers, "GET /v1/reports/unreturned.csv", "export-unreturned", "Export those customers", s.exportUnreturned, answers("text/csv"))
	route(s, watchers, "GET /v1/reports/calls", "export-calls", "Export incoming calls for holdfast simulate to replay", s.exportCalls, answers("text/csv"))
}

// report registers one report as JSON and as CSV.
func report[I, R any](s *server, name, summary string, make func(context.Context, *I) (R, error), export func(R) (*huma.StreamResponse, error)) {
	route(s, watchers, "GET /v1/reports/"+name, "report-"+name, "Report "+summary, func(ctx context.Context, in *I) (*reply[R], error) {
		r, err := make(ctx, in)
		return &reply[R]{r}, err
	})
	route(s, watchers, "GET /v1/reports/"+name+".csv", "export-"+name, "Export the report "+summary, func(ctx context.Context, in *I) (*huma.StreamResponse, error) {
		r, err := make(ctx, in)
		if err != nil {
			return nil, err
		}
		return export(r)
	}, answers("text/csv"))
}

func (s *server) question(ctx context.Context, in ReportQuery) (q history.Question, p past, err error) {
	if p, err = s.past(ctx, in.Scope, in.Queue); err != nil {
		return q, p, err
	}
	now := p.tenant.Now()
	q.Scope, q.Config = p.Scope, p.config
	p.tenant.Peek(func(f *routing.Floor) { q.Witness = history.Witness(f, now) })
	q.Period, err = history.ParsePeriod(in.From, in.To, p.config.Site.Location(), now)
	return q, p, err
}

func (s *server) queueReport(ctx context.Context, in *FiguresQuery) (history.QueueReport, error) {
	q, _, err := s.question(ctx, in.ReportQuery)
	if q.Medium = in.Medium; err != nil {
		return history.QueueReport{}, err
	}
	return s.History.Queues(ctx, q)
}

func (s *server) agentReport(ctx context.Context, in *FiguresQuery) (history.AgentReport, error) {
	q, p, err := s.question(ctx, in.ReportQuery)
	if q.Medium = in.Medium; err != nil {
		return history.AgentReport{}, err
	}
	var agents []*routing.Agent
	var v sight
	p.tenant.Peek(func(f *routing.Floor) {
		agents, v = slices.Collect(f.Agents()), Principal{Grant: Grant{Queues: q.Queues}}.sight(f)
	})
	members := map[string]bool{}
	for _, a := range agents {
		members[a.ID] = v.staffs(a)
	}
	return s.History.Agents(ctx, q, members)
}

func (s *server) intervalReport(ctx context.Context, in *intervalsRequest) (history.IntervalReport, error) {
	q, _, err := s.question(ctx, in.ReportQuery)
	if q.Medium = in.Medium; err != nil {
		return history.IntervalReport{}, err
	}
	queues := cmp.Or(len(q.Queues), len(q.Config.Queues))
	if in.ByQueue && queues*int(q.To.Sub(q.From)/intervals[in.Interval]) > history.MaxIntervals {
		if err := s.holdLargeReport(ctx); err != nil {
			return history.IntervalReport{}, err
		}
	}
	return s.History.Intervals(ctx, q, intervals[in.Interval], in.ByQueue)
}

func (s *server) unreturned(ctx context.Context, in *unreturnedRequest) (*reply[List[history.UnreturnedCall]], error) {
	q, _, err := s.question(ctx, in.ReportQuery)
	if err != nil {
		return nil, err
	}
	return list(s.History.Unreturned(ctx, q.Scope, history.Page{From: q.From, To: q.To, Cursor: in.Cursor, Limit: in.Limit}))
}

func (s *server) exportUnreturned(ctx context.Context, in *ReportQuery) (*huma.StreamResponse, error) {
	q, _, err := s.question(ctx, *in)
	if err != nil {
		return nil, err
	}
	var all iter.Seq2[history.UnreturnedCall, error] = func(yield func(history.UnreturnedCall, error) bool) {
		for page := (history.Page{From: q.From, To: q.To, Limit: 1000}); ; {
			calls, next, err := s.History.Unreturned(ctx, q.Scope, page)
			if err != nil {
				yield(history.UnreturnedCall{}, err)
				return
			}
			for _, call := range calls {
				if call.AbandonedAt = call.AbandonedAt.In(q.From.Location()); !yield(call, nil) {
					return
				}
			}
			if page.Cursor = next; next == "" {
				return
			}
		}
	}
	return streamCSV("unreturned", q.Period, all, unreturnedColumns)
}

func (s *server) exportCalls(ctx context.Context, in *ReportQuery) (*huma.StreamResponse, error) {
	q, _, err := s.question(ctx, *in)
	if err != nil {
		return nil, err
	}
	return streamCSV("calls", q.Period, s.History.Calls(ctx, q), callColumns)
}
