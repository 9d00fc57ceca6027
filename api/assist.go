package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"holdfast/acd"
	"holdfast/assist"
)

const (
	submitJobRoute = "POST /v1/assist/jobs"
	// submittedAtOnce is how many of a flood of jobs a process brings to the store together. The rest wait, so routing's commits do not.
	submittedAtOnce = 4
)

// AssistStatus says whether a model helps, and within what bounds.
type AssistStatus struct {
	Enabled     bool    `json:"enabled"`
	Model       string  `json:"model"`
	Concurrency int     `json:"concurrency" doc:"The whole cluster's."`
	DailyTokens int64   `json:"daily_tokens" doc:"Each tenant's budget in tokens, or 0 for none."`
	DailyBudget float64 `json:"daily_budget" doc:"Each tenant's budget in money, or 0 for none."`
}

type jobSearch struct {
	Scope
	Cursor  string       `query:"cursor" doc:"The next_cursor of the page before."`
	Limit   int          `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Contact string       `query:"contact" doc:"A contact's key."`
	Kind    assist.Kind  `query:"kind" enum:"reply,summary,ticket"`
	State   assist.State `query:"state" enum:"submitted,running,succeeded,failed"`
}

type usageRequest struct {
	Scope
	Days int `query:"days" default:"30" minimum:"1" maximum:"400" doc:"Counting today."`
}

func (s *server) assistRoutes() {
	s.lines[submitJobRoute] = make(chan struct{}, submittedAtOnce)
	route(s, everyRole, "GET /v1/assist", "get-assist", "Say whether a model helps", s.getAssist)
	route(s, staff, submitJobRoute, "submit-job", "Ask the model for a reply, a summary or a ticket, once. It needs an Idempotency-Key", s.submitJob,
		func(op *huma.Operation) { op.DefaultStatus = http.StatusAccepted }, confidential)
	route(s, staff, "GET /v1/assist/jobs", "list-jobs", "List the model's jobs, newest first", s.listJobs)
	route(s, staff, "GET /v1/assist/jobs/{id}", "get-job", "Get a job", s.getJob)
	route(s, staff, "GET /v1/assist/jobs/{id}/stream", "job-stream", "Follow a job to its end, and a reply as it is written", s.streamJob, describeStream[assist.Job](s))
	route(s, watchers.unscoped(), "GET /v1/assist/usage", "get-assist-usage", "Get the tokens, cost and savings of each day and kind", s.getAssistUsage)
}

var errAssistOff = huma.Error503ServiceUnavailable("model help is off: give the api role --model-url and --model-name")

// assistProblem returns nil for an error that is not about a job.
func assistProblem(err error) error {
	switch {
	case errors.Is(err, assist.ErrNoJob):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, assist.ErrBusy):
		return tooSoon(err.Error(), time.Second)
	}
	return nil
}

// seesJob lets an agent see only the jobs that they asked for.
func (p Principal) seesJob(b assist.Brief) bool {
	return b.By == p.actor() || p.Role != RoleAgent && p.seesQueue(b.Queue)
}

func (s *server) getAssist(context.Context, *Scope) (*reply[AssistStatus], error) {
	if a := s.Assist; a != nil {
		return &reply[AssistStatus]{AssistStatus{true, a.Name, a.Concurrency, a.DailyTokens, a.DailyBudget}}, nil
	}
	return &reply[AssistStatus]{}, nil
}

func (s *server) job(ctx context.Context, in *IDPath) (*acd.Tenant, assist.Job, error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, assist.Job{}, err
	}
	rows, err := t.Rows(ctx)
	if err != nil {
		return nil, assist.Job{}, err
	}
	job, err := assist.Get(rows, in.ID)
	if err == nil && !principalOf(ctx).seesJob(job.Brief()) {
		err = assist.ErrNoJob
	}
	return t, job, err
}

func (s *server) getJob(ctx context.Context, in *IDPath) (*reply[assist.Job], error) {
	_, job, err := s.job(ctx, in)
	return &reply[assist.Job]{job}, err
}

func (s *server) streamJob(ctx context.Context, in *IDPath) (*huma.StreamResponse, error) {
	if s.Assist == nil {
		return nil, errAssistOff
	}
	t, job, err := s.job(ctx, in)
	if err != nil {
		return nil, err
	}
	next, err := s.Assist.Watch(ctx, t, job)
	if err != nil {
		return nil, err
	}
	first := eventFrame("snapshot", job)
	return s.pour(ctx, func() (frame []byte, open bool) {
		if frame, first = first, nil; frame != nil {
			return frame, true
		}
		job, open = next()
		return eventFrame("update", job), open
	}), nil
}

func (s *server) listJobs(ctx context.Context, in *jobSearch) (*reply[List[assist.Job]], error) {
	if s.Assist == nil {
		return nil, errAssistOff
	}
	rows, err := s.rows(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	p := principalOf(ctx)
	var found []assist.Brief
	for _, b := range s.Assist.Briefs(in.meant(ctx), rows) {
		if cmp.Or(in.Contact, b.Contact) == b.Contact && cmp.Or(in.Kind, b.Kind) == b.Kind && cmp.Or(in.State, b.State) == b.State && p.seesJob(b) {
			found = append(found, b)
		}
	}
	newestFirst := func(b assist.Brief) string { return fmt.Sprintf("%019d%s", math.MaxInt64-b.At.UnixNano(), b.ID) }
	return page(Paging{in.Cursor, in.Limit}, found, newestFirst, func(b assist.Brief) assist.Job {
		job, _ := assist.Get(rows, b.ID) // It was found in these very rows.
		return job
	})
}

func (s *server) getAssistUsage(ctx context.Context, in *usageRequest) (*reply[assist.Ledger], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	rows, err := t.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return &reply[assist.Ledger]{assist.ReadLedger(t, rows, in.Days)}, nil
}
