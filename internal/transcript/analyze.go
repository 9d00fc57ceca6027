package transcript

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/mask"
	"holdfast/analytics/pipeline"
	"holdfast/routing"
)

// A Job is a file to analyse, and a site's settings.
type Job struct {
	Options
	Path     string
	Tenant   string
	Settings routing.Analytics
	// Models is the folder of the models that Settings name.
	Models string
	// Progress is called after each line.
	Progress func(done, total int)
}

// Analyze returns the report on a file. A record that the pipeline refuses is listed, and holds up no other.
func Analyze(ctx context.Context, job Job) (*Report, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	if job.Tenant == "" {
		job.Tenant = acd.DefaultTenant
	}
	p := pipeline.New(pipeline.Options{Settings: pipeline.Fixed(job.Settings), Models: job.Models})
	status, err := p.Status(ctx, job.Tenant)
	if err != nil {
		return nil, err
	}
	for _, model := range status.Models {
		if model.Problem != "" { // A node would go on without it, but this report would then mislead.
			return nil, fmt.Errorf("%s: %s", model.Key, model.Problem)
		}
	}
	lines, err := job.read(job.Path)
	if err != nil {
		return nil, err
	}
	r := &Report{File: filepath.Base(job.Path), names: map[string]string{}}
	if lines, err = job.complete(lines, r); err == nil {
		err = job.run(ctx, p, lines, r)
	}
	if err == nil {
		err = settle(ctx, p, r.Findings)
	}
	if err == nil {
		status, err = p.Status(ctx, job.Tenant)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Path, err)
	}
	for _, rule := range slices.Sorted(maps.Keys(status.Failures)) {
		r.Notes = append(r.Notes, fmt.Sprintf("The rule %s failed %d times, and counts there as not met: %s", rule, status.Failures[rule].Count, status.Failures[rule].Last))
	}
	r.sum(job.Settings.WithDefaults().Unanswered)
	return r, nil
}

// run leaves the findings in order of time, and of the file where times are equal.
func (job Job) run(ctx context.Context, p *pipeline.Pipeline, lines []line, r *Report) error {
	seen, repeats := map[string]bool{}, 0
	for i, l := range lines {
		f, err := job.find(ctx, p, l)
		if refusal, refused := errors.AsType[*pipeline.Refusal](err); refused {
			r.Refused = append(r.Refused, l.place+": "+refusal.Reason)
		} else if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		} else if f != nil && seen[f.ID] {
			repeats++
		} else if f != nil {
			if seen[f.ID], r.Findings = true, append(r.Findings, f); l.event == nil && r.names[f.Contact] == "" {
				r.names[f.Contact] = mask.Text(l.fields["conversation"])
			}
		}
		if job.Progress != nil {
			job.Progress(i+1, len(lines))
		}
	}
	switch {
	case len(r.Findings) == 0 && len(r.Refused) > 0:
		return fmt.Errorf("no record can be used; %s", r.Refused[0])
	case len(r.Findings) == 0:
		return errors.New("it holds no messages")
	case repeats > 0:
		r.Notes = append(r.Notes, fmt.Sprintf("Records that repeat an id within a conversation count once: %d are left out.", repeats))
	}
	slices.SortStableFunc(r.Findings, func(a, b *finding.Finding) int { return a.At.Compare(b.At) })
	return nil
}

func (job Job) find(ctx context.Context, p *pipeline.Pipeline, l line) (*finding.Finding, error) {
	if l.event != nil {
		return p.Raw(ctx, l.event)
	}
	record, err := json.Marshal(l.fields)
	if err != nil {
		return nil, err
	}
	return p.Record(ctx, record, pipeline.Arrival{Tenant: job.Tenant, Log: true})
}

// settle gives each order its customer's past, as far as the file has it.
func settle(ctx context.Context, p *pipeline.Pipeline, findings []*finding.Finding) error {
	pasts := map[string]finding.Past{}
	for _, f := range findings {
		past := pasts[f.Customer]
		switch {
		case f.Kind == finding.Order:
			if err := p.Settle(ctx, f, past); err != nil {
				return err
			}
			past.Orders, past.LastOrderAt = past.Orders+1, f.At
		case f.From == string(routing.FromAgent):
			past.ChatAt, past.Chat = f.At, f.Labels
		}
		if f.Customer != "" {
			pasts[f.Customer] = past
		}
	}
	return nil
}
