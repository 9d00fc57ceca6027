package pipeline

import (
	"context"

	"holdfast/analytics/finding"
)

// Again solves and judges a stored finding by today's settings. Its times and lateness stay. An order goes to Settle instead.
func (p *Pipeline) Again(ctx context.Context, f *finding.Finding) error {
	t, err := p.toolsOf(ctx, f.Tenant)
	if err != nil {
		return err
	}
	f.Topic = ""
	t.solve(f)
	t.judge(f)
	return nil
}
