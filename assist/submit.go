package assist

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/routing"
)

// replyDeadline is sooner than the others, since an agent is waiting. That puts replies first in the queue.
const replyDeadline = 10 * time.Minute

// A Request asks for a job. Its text is as people wrote it.
type Request struct {
	// ID comes from NewID.
	ID                 string
	Kind               Kind
	By, Contact, Queue string
	// TraceID is made up if it is empty.
	TraceID  string
	Messages []*routing.Message
	Text     string
	// Customer is the digest by which an erasure finds the job.
	Customer string
	// Name and IDs are masked wherever they appear.
	Name string
	IDs  []string
}

// NewID returns an id that sorts by time.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// Submit queues a job, in a commit that carries the context's riders. It fails with ErrBudget, or with acd.ErrTableFull.
func (s *Service) Submit(ctx context.Context, t *acd.Tenant, r Request) (Job, error) {
	job := record{Customer: r.Customer, Job: Job{
		ID: r.ID, Kind: r.Kind, State: Submitted, Contact: r.Contact, Queue: r.Queue, SubmittedBy: r.By,
		TraceID: cmp.Or(r.TraceID, strings.ReplaceAll(uuid.NewString(), "-", "")), Calls: []ModelCall{},
	}}
	in, zone, life := s.gather(t, r, &job.Job), zoneOf(t), s.Deadline
	if r.Kind == Reply {
		life = min(life, replyDeadline)
	}
	_, first := s.prompt(&job, in)
	most := s.estimated(first.tokens(), first.MaxOutput)
	err := t.Transact(ctx, func(tx *acd.Tx) error {
		if !s.affords(today(tx.Rows, zone).Usage.plus(1, most)) {
			return ErrBudget
		}
		job.SubmittedAt, job.Deadline = tx.Rows.Now(), tx.Rows.Now().Add(life)
		job.Until = job.Deadline.Add(shortLife) // In case no process is left to end it.
		return cmp.Or(waiting.PutUntil(tx, job.place(), in, job.Until), newJobs.PutUntil(tx, job.ID, job, job.Until))
	})
	if errors.Is(err, ErrBudget) || errors.Is(err, acd.ErrTableFull) {
		s.metrics.jobs.WithLabelValues(t.Name(), string(r.Kind), "refused").Inc()
	}
	return job.Job, err
}

// Get returns a job.
func Get(rows acd.Rows, id string) (Job, error) {
	if r, found := jobs.Get(rows, id); found {
		return r.Job, nil
	}
	return Job{}, ErrNoJob
}

// A Brief is what a job is found by.
type Brief struct {
	ID, By, Contact, Queue string
	Kind                   Kind
	State                  State
	At                     time.Time
}

// Brief returns the job's.
func (j Job) Brief() Brief {
	return Brief{j.ID, j.SubmittedBy, j.Contact, j.Queue, j.Kind, j.State, j.SubmittedAt}
}

// Briefs returns every job's, oldest first. Nobody may alter the slice.
func (s *Service) Briefs(tenant string, rows acd.Rows) []Brief { return s.briefs.Of(tenant, rows) }
