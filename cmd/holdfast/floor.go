package main

import (
	"cmp"
	"context"
	"sync"
	"time"

	"holdfast/acd"
	"holdfast/analytics/history"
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
	calls, callsErr := p.history.Today(ctx, tenant, config, history.OfCalls)
	chats, chatsErr := p.history.Today(ctx, tenant, config, history.OfChats)
	days := map[string]acd.Day{}
	for queue := range calls { // Both have every queue that had any contact.
		days[queue] = acd.Day{Calls: visitsOf(calls[queue]), Chats: visitsOf(chats[queue])}
	}
	return days, cmp.Or(callsErr, chatsErr)
}

func visitsOf(f history.Figures) acd.Visits {
	visits := acd.Visits{Tally: f.Tally}
	if f.AnswerSeconds != nil {
		visits.AnswerWait = time.Duration(*f.AnswerSeconds * float64(f.Answered) * float64(time.Second))
	}
	return visits
}
