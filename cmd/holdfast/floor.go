package main

import (
	"context"
	"sync"
)

// showFloor does this process's part for wallboards, until ctx ends.
func (p *process) showFloor(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	if p.has("api") {
		watching.Go(func() { p.service.Watch(ctx, nil) })
	}
	p.service.Introduce(ctx, p.roles, version(), func() map[string]bool {
		if !p.has("worker") {
			return nil
		}
		return p.switches.Reached()
	})
	return nil
}
