package assist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"holdfast/acd"
)

const (
	// maxFailures is how many calls of one step may give no result, not counting those that the endpoint put off.
	maxFailures = 3
	// A pause doubles from a second, this many times.
	maxDoublings = 5
	// maxPause bounds the rest that an endpoint can ask for.
	maxPause = time.Hour
)

var errDeposed = errors.New("a later runner has the job")

// pause says how long to leave the endpoint alone, after a call that followed so many setbacks.
func (a Answer) pause(setbacks int) time.Duration {
	switch {
	case a.Remedy != Retry && a.Remedy != Wait:
		return 0
	case a.RetryAfter > 0:
		return min(a.RetryAfter, maxPause)
	}
	return time.Second << min(setbacks, maxDoublings)
}

// A round is one attempt at a batch's commit.
type round struct {
	*runner
	tx      *acd.Tx
	life    time.Duration
	entries entries
	// What is done or counted once the commit is made.
	begun   []*flight
	ended   [][2]string
	illegal int
}

// commit stores a batch, and then makes its calls. After an error, a later round tries again.
func (r *runner) commit(ctx context.Context, b *batch) error {
	if len(b.landed)+len(b.boarding)+len(b.grounded) == 0 {
		return nil
	}
	life, kept := longLife, 0
	for range jobs.Keys(b.rows, "") {
		if kept++; kept > crowd {
			life = shortLife
			break
		}
	}
	var done round
	err := b.tenant.Transact(ctx, func(tx *acd.Tx) error {
		done = round{runner: r, tx: tx, life: life, entries: entries{}}
		var errs []error
		for _, f := range b.landed {
			errs = append(errs, done.settle(f))
		}
		for _, g := range b.grounded {
			errs = append(errs, done.ground(g))
		}
		for _, f := range b.boarding {
			errs = append(errs, done.begin(f))
		}
		for _, err := range errs {
			if errors.Is(err, errIllegalMove) {
				done.illegal++
			} else if err != nil {
				return err
			}
		}
		return done.entries.post(tx, b.zone)
	})
	if err == nil {
		r.follow(ctx, b, done)
	}
	for _, f := range b.boarding {
		if r.flights[f.job.ID] != f {
			f.place.Release()
		}
	}
	return err
}

func (r *runner) follow(ctx context.Context, b *batch, done round) {
	for _, f := range b.landed {
		delete(r.flights, f.job.ID)
	}
	for _, f := range done.begun {
		r.launch(ctx, f)
	}
	for _, call := range done.ended {
		r.metrics.calls.WithLabelValues(b.tenant.Name(), call[0], call[1]).Inc()
	}
	r.metrics.count(b.tenant.Name(), done.entries)
	r.metrics.illegal.WithLabelValues(b.tenant.Name()).Add(float64(done.illegal))
}

// begin stores a call that is about to be made.
func (d *round) begin(f *flight) error {
	job, found := jobs.Get(d.tx.Rows, f.job.ID)
	switch {
	case job.Turn.After(d.began):
		return errDeposed
	case !found || len(job.Calls) != len(f.job.Calls) || job.pending() != nil: // The plan was made from rows that were behind.
		return nil
	case job.State != Running:
		if err := job.move(Running, d.tx.Rows.Now()); err != nil {
			return err
		}
		d.entries.add(job.Kind, Tally{Executed: 1})
	}
	f.call.At = d.tx.Rows.Now()
	job.Calls, job.Turn, d.begun = append(job.Calls, f.call), d.began, append(d.begun, f)
	return d.put(job)
}

// settle stores a call's outcome.
func (d *round) settle(f *flight) error {
	a, used := f.answer, f.call.Usage
	switch {
	case a.Counted:
		used = d.counted(a.PromptTokens, a.CompletionTokens)
	case a.Outcome == Refused:
		used = Spend{}
	case a.Outcome == Answered:
		used = d.estimated(f.prompt.tokens(), min(estimate(a.Text), f.prompt.MaxOutput))
	}
	job, found := jobs.Get(d.tx.Rows, f.job.ID)
	if !found { // Its customer has been erased, but the tokens were used.
		d.meter(&f.job, a.Outcome, used)
		return nil
	}
	if call := job.pending(); call == nil || call.ID != f.call.ID {
		if job.Turn.Equal(d.began) { // An earlier commit of ours got through, though its reply did not.
			return nil
		}
		return fmt.Errorf("%w: the call has an outcome already", errIllegalMove)
	}
	if err := d.close(&job, a, used); err != nil {
		return err
	}
	if a.Problem == "" {
		job.Results, job.Setbacks, job.Halvings = append(job.Results, a.Text), 0, 0
		job.OutputCut = job.OutputCut || a.Cut && len(job.Results) == 1
		if len(job.Results) == len(stepsOf(job.Kind, f.input)) {
			job.conclude(f.input)
			if err := d.end(&job, Succeeded, ""); err != nil {
				return err
			}
		}
	}
	return d.put(job)
}

// ground records as unknown a call whose runner has gone, and fails the job if there is a reason.
func (d *round) ground(g grounding) (err error) {
	job, found := jobs.Get(d.tx.Rows, jobAt(g.place))
	switch {
	case !found || job.State.Over():
		waiting.Delete(d.tx, g.place)
		return nil
	case job.Turn.After(d.began):
		return errDeposed
	case job.pending() != nil:
		err = d.close(&job, Answer{Outcome: Unknown, Problem: "the process that made the call stopped, or lost the store", Remedy: Retry}, job.pending().Usage)
		job.Turn = d.began
	}
	if g.why != "" && !job.State.Over() {
		err = d.end(&job, Failed, g.why)
	}
	if err != nil {
		return err
	}
	return d.put(job)
}

// close gives the pending call its outcome. After a problem, it decides whether the step is tried again.
func (d *round) close(job *record, a Answer, used Spend) error {
	call := job.pending()
	call.Outcome, call.Usage, call.Error = a.Outcome, used, a.Problem
	if d.meter(job, a.Outcome, used); a.Problem == "" {
		return nil
	}
	failures := 0
	for _, c := range job.Calls {
		if c.Step == call.Step {
			failures++
		}
	}
	job.RetryAt, job.Setbacks = d.tx.Rows.Now().Add(a.pause(job.Setbacks)), job.Setbacks+1
	switch {
	case a.Remedy == GiveUp || a.Remedy != Wait && failures >= maxFailures || !job.RetryAt.Before(job.Deadline):
		return d.end(job, Failed, a.Problem)
	case a.Remedy == Wait: // There may be any number of these, so they are not listed.
		job.Calls = job.Calls[:len(job.Calls)-1]
	case a.Remedy == Shorten:
		job.Halvings, job.InputCut = job.Halvings+1, true
	}
	return nil
}

func (d *round) meter(job *record, outcome Outcome, used Spend) {
	t := Tally{Usage: used, Saved: Spend{}.plus(job.Repeats, used)}
	if outcome == Unknown {
		t.UnknownCalls = 1
	}
	job.Usage, job.Saved = job.Usage.plus(1, used), job.Saved.plus(1, t.Saved)
	d.entries.add(job.Kind, t)
	d.ended = append(d.ended, [2]string{string(job.Kind), string(outcome)})
}

func (d *round) end(job *record, state State, why string) error {
	if err := job.move(state, d.tx.Rows.Now()); err != nil {
		return err
	}
	job.Error, job.Until = why, job.EndedAt.Add(d.life)
	waiting.Delete(d.tx, job.place())
	d.entries.add(job.Kind, map[State]Tally{Succeeded: {Succeeded: 1}, Failed: {Failed: 1}}[state])
	return nil
}

func (d *round) put(job record) error { return jobs.PutUntil(d.tx, job.ID, job, job.Until) }
