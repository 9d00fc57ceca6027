package assist

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast/acd"
)

// Why a job cannot be had, or changed.
var (
	ErrNoJob       = errors.New("no such job")
	errIllegalMove = errors.New("illegal move")
)

// A Kind is a job's purpose.
type Kind string

// The kinds.
const (
	Reply   Kind = "reply"
	Summary Kind = "summary"
	Ticket  Kind = "ticket"
)

// A State is how far a job has got.
type State string

// The states.
const (
	Submitted State = "submitted"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
)

// moves lists where each state may lead. A job fails unstarted if its deadline or the budget comes first.
var moves = map[State][]State{Submitted: {Running, Failed}, Running: {Succeeded, Failed}}

// Over reports whether a state is final.
func (s State) Over() bool { return s == Succeeded || s == Failed }

// A Job is one piece of help. Nothing in it reaches a customer or a department unless an agent sends it.
type Job struct {
	ID          string `json:"id"`
	Kind        Kind   `json:"kind" enum:"reply,summary,ticket"`
	State       State  `json:"state" enum:"submitted,running,succeeded,failed"`
	Contact     string `json:"contact,omitempty" doc:"The key of the contact that it is about."`
	Queue       string `json:"queue,omitempty" doc:"That contact's queue."`
	SubmittedBy string `json:"submitted_by"`
	TraceID     string `json:"trace_id" doc:"The endpoint gets it in traceparent."`

	Text      string          `json:"text" doc:"The reply, the summary or the ticket's description, once the job has succeeded. In a stream, also a running reply so far."`
	Ticket    *ProposedTicket `json:"ticket,omitempty"`
	Articles  []string        `json:"articles,omitempty" nullable:"false" doc:"The ids of those that a reply was drafted from."`
	InputCut  bool            `json:"input_cut,omitempty" doc:"The middle of the input was left out, to fit the context."`
	OutputCut bool            `json:"output_cut,omitempty" doc:"The text stops at the limit on output."`
	Error     string          `json:"error,omitempty" doc:"Why it failed."`

	Calls   []ModelCall `json:"calls" nullable:"false" doc:"Oldest first, without those that the endpoint put off."`
	Usage   Spend       `json:"usage"`
	Repeats int         `json:"repeats" doc:"Requests that got this job instead of a new one."`
	Saved   Spend       `json:"saved" doc:"What those would have used."`

	SubmittedAt time.Time `json:"submitted_at"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	Deadline    time.Time `json:"deadline" doc:"When it fails, unless it has ended."`
}

// A ProposedTicket is for an agent to correct, and raise with POST /v1/tickets.
type ProposedTicket struct {
	Subject     string `json:"subject"`
	Description string `json:"description"`
	Department  string `json:"department" doc:"Empty if the model named none of the site's."`
}

// An Outcome is what became of a call.
type Outcome string

// The outcomes.
const (
	// Pending is stored before the call is made, so that a crash cannot hide it.
	Pending  Outcome = "pending"
	Answered Outcome = "answered"
	// Refused means that the model did no work.
	Refused Outcome = "refused"
	// Unknown means that it may have done all of it.
	Unknown Outcome = "unknown"
)

// A ModelCall is one request to the endpoint.
type ModelCall struct {
	ID      string    `json:"id" doc:"The endpoint gets it in X-Client-Request-Id."`
	Step    string    `json:"step" enum:"reply,summary,description,subject,department"`
	Outcome Outcome   `json:"outcome" enum:"pending,answered,refused,unknown"`
	At      time.Time `json:"at"`
	Usage   Spend     `json:"usage" doc:"While it is pending, and if its outcome is unknown, the most that it could use."`
	Error   string    `json:"error,omitempty"`
}

// A record is a job as it is stored.
type record struct {
	Job
	// Customer is the digest by which an erasure finds it.
	Customer string `json:"customer,omitempty"`
	// Until is when the row expires.
	Until time.Time `json:"until"`
	// Results has the text of each finished step, until the job ends.
	Results []string `json:"results,omitempty"`
	// Turn is when the runner that made its last call took the lease.
	Turn time.Time `json:"turn,omitzero"`
	// Setbacks counts the calls of this step that gave no result, and Halvings those that overran the context.
	Setbacks int       `json:"setbacks,omitempty"`
	Halvings int       `json:"halvings,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

const (
	// An ended job is kept for a day, or for an hour where the tenant has a crowd of them. No idempotency key outlasts its job.
	longLife, shortLife = 24 * time.Hour, time.Hour
	crowd               = 5000
)

var (
	jobs = acd.Table[record]{Name: "assist job"}
	// newJobs is the same table. Only a new row meets the limits, so a job that was taken can always end.
	newJobs = acd.Table[record]{Name: jobs.Name, Limit: 50_000, MiB: 48}
	// waiting is the queue. It has the input of each job that has yet to end, which is so written only once.
	waiting = acd.Table[input]{Name: "waiting job", Limit: 5000, MiB: 64}
)

// deadlineFormat sorts as time does.
const deadlineFormat = "20060102T150405.000"

// place is the job's key in the queue, where the earliest deadline comes first.
func (r *record) place() string { return r.Deadline.UTC().Format(deadlineFormat) + "/" + r.ID }

// move is the only way in which a job's state changes. The commit that stores it is conditional on the record as it was read.
func (r *record) move(to State, now time.Time) error {
	if !slices.Contains(moves[r.State], to) {
		return fmt.Errorf("%w from %s to %s", errIllegalMove, r.State, to)
	}
	if r.State = to; to == Running {
		r.StartedAt = now
	} else {
		r.EndedAt, r.Results = now, nil
	}
	return nil
}

// pending returns the call that has no outcome yet, or nil.
func (r *record) pending() *ModelCall {
	if last := len(r.Calls) - 1; last >= 0 && r.Calls[last].Outcome == Pending {
		return &r.Calls[last]
	}
	return nil
}
