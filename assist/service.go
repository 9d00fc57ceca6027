// Package assist has a language model draft replies, summarise chats and propose tickets.
//
// Any process stores a job, with its input already masked and cut to fit. The one process that holds
// the cluster's lease makes every call, so its own cap is the cluster's. It stores each call before
// making it, and each result before the next step, so its successor repeats no finished step and knows
// which calls may have cost something. The ledger changes in the same commits as the jobs.
//
// Routing never waits for any of it, and nothing here writes to a customer.
package assist

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"holdfast/acd"
	"holdfast/callout"
	"holdfast/knowledge"
)

// Options says which model helps, and within what bounds.
type Options struct {
	Model Model
	// Name is the model's, for display.
	Name string
	// Concurrency caps the whole cluster's calls in flight.
	Concurrency int
	// Context is the tokens that one call may hold, and MaxOutput is the part of them that is kept for the answer.
	Context, MaxOutput int
	// Timeout bounds a call, and Deadline a job with its wait.
	Timeout, Deadline time.Duration
	// The prices are of a million tokens.
	PromptPrice, CompletionPrice float64
	// The budgets are each tenant's. Zero means none.
	DailyTokens int64
	DailyBudget float64
}

// Defaults returns all but the model and its prices.
func Defaults() Options {
	return Options{Concurrency: 4, Context: 4096, MaxOutput: 512, Timeout: 2 * time.Minute, Deadline: time.Hour, DailyTokens: 20_000_000}
}

// A Model answers prompts.
type Model interface {
	// Complete makes one request through the place, and never repeats it. It shows grew the whole text so far.
	Complete(ctx context.Context, place *callout.Place, p Prompt, grew func(string)) Answer
}

// A Prompt is all that leaves the site in one call.
type Prompt struct {
	System, User    string
	MaxOutput       int
	TraceID, CallID string
}

// An Answer is how a call ended.
type Answer struct {
	Outcome Outcome
	Text    string
	// Cut says that the text stops at a limit.
	Cut bool
	// Counted says that the endpoint gave the tokens.
	Counted                        bool
	PromptTokens, CompletionTokens int64
	// Problem says why there is no text, in words that an agent may see.
	Problem string
	Remedy  Remedy
	// RetryAfter is how long the endpoint asks to be left alone, if it says.
	RetryAfter time.Duration
}

// A Remedy is what may get past a problem.
type Remedy int

// The remedies.
const (
	GiveUp Remedy = iota
	// Retry is tried a few times, and Wait until the job's deadline.
	Retry
	Wait
	Shorten
)

// A Service is one process's part in every tenant's jobs.
type Service struct {
	Options
	cluster *acd.Service
	library *knowledge.Library
	metrics metrics
	briefs  acd.Mirror[record, Brief]
	// repeating has repeats metered one at a time. They all write the day's row, so side by side they would only conflict.
	repeating sync.Mutex
	drafts    drafts
}

// New returns a service that takes jobs. Some process must run one for them to be done.
func New(o Options, cluster *acd.Service, library *knowledge.Library, registry prometheus.Registerer) *Service {
	return &Service{
		Options: o, cluster: cluster, library: library, metrics: newMetrics(registry),
		briefs: acd.Mirror[record, Brief]{Table: jobs, Derive: func(r record) Brief { return r.Brief() }},
	}
}
