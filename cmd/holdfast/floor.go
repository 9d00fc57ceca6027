package main

import (
	"context"
	"sync"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// showFloor does this process's part for wallboards and desks, until ctx ends.
func (p *process) showFloor(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	if p.has("api") {
		var today acd.DayReader
		if p.history != nil {
			today = p.today
		}
		watching.Go(func() { p.service.Watch(ctx, today) })
		watching.Go(func() { p.chats.JudgeDesks(ctx) })
	}
	p.service.Introduce(ctx, p.roles, version(), func(self *acd.Process) {
		if self.Desks = p.chats.Desks(); p.has("worker") {
			self.Switches = p.switches.Reached()
		}
	})
	return nil
}

func (p *process) today(ctx context.Context, tenant string, config *routing.Config) (map[string]acd.Day, error) {
	figures, err := p.history.Today(ctx, tenant, config)
	days := map[string]acd.Day{}
	for queue, f := range figures {
		day := acd.Day{Tally: f.Tally}
		if f.AnswerSeconds != nil {
			day.AnswerWait = time.Duration(*f.AnswerSeconds * float64(f.Answered) * float64(time.Second))
		}
		days[queue] = day
	}
	return days, err
}
