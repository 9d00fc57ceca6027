package demo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/internal/simulate"
	"holdfast/routing"
)

const (
	pastLength = 24 * time.Hour
	pastRing   = 3 * time.Second
)

// Past returns the events of the day before the demo began, as the simulator's run of the same script makes them,
// and the batch of that day's orders.
func (f *Floor) Past(ctx context.Context) ([]acd.Event, []byte, error) {
	from := f.start.Add(-pastLength).Truncate(time.Hour)
	var calls []simulate.Call
	for hour := from; hour.Before(f.start); hour = hour.Add(time.Hour) {
		more, err := f.callsFrom(hour)
		if err != nil {
			return nil, nil, err
		}
		calls = append(calls, more...)
	}
	config := f.config
	config.Agents = slices.DeleteFunc(slices.Clone(config.Agents), func(p routing.Profile) bool { return !p.TakesCalls() }) // Those come last.
	var acts []simulate.Act
	for i, p := range config.Agents {
		// The simulator would log these in.
		if p.ID == missingAgent || p.ID == supervisor {
			config.Agents[i].Shifts = &routing.Schedule{Zone: "UTC"}
		}
		for at, was := from, (choice{state: routing.Offline}); at.Before(f.start); at = at.Add(time.Minute) {
			now := f.choiceOf(i, at)
			if now != was && now.state != routing.Offline {
				acts = append(acts, simulate.Act{At: at, Do: func(c *routing.Change) { _ = c.SetState(p.ID, now.state, now.reason) }}) // They exist.
			}
			was = now
		}
	}
	var events []routing.Event
	unfinished := map[string]bool{}
	keep := func(c *routing.Change) {
		for _, e := range c.Events {
			data, ofContact := e.Data.(routing.ContactData)
			if e.Time.After(f.start) {
				unfinished[e.Subject] = ofContact || unfinished[e.Subject]
				continue
			}
			if events = append(events, e); e.Type == routing.ContactAnswered && data.Recording != "" {
				f.record(data.Recording)
			}
		}
	}
	_, err := simulate.Run(ctx, config, calls, simulate.Options{AnswerAfter: pastRing, Acts: acts, Watch: func(c *routing.Change) {
		for _, e := range c.Events {
			if data, _ := e.Data.(routing.ContactData); e.Type == routing.ContactEnded && data.Outcome == routing.Completed {
				_ = c.Code(data.Agent, f.codeFor(data.Queue)) // They have just answered one of that queue's.
			}
		}
		keep(c)
	}})
	orders, chatsErr := f.pastChats(ctx, from, keep)
	slices.SortStableFunc(events, func(a, b routing.Event) int { return a.Time.Compare(b.Time) })
	// The live floor has no caller to finish these.
	events = slices.DeleteFunc(events, func(e routing.Event) bool { return unfinished[e.Subject] })
	return acd.NewEvents(acd.DefaultTenant, "past", events), append(orders, badOrder...), cmp.Or(err, chatsErr)
}

func (f *Floor) codeFor(queue string) string {
	q, _ := f.config.Queue(queue)
	if len(q.WrapUpCodes) == 0 { // The queue was added through the console.
		return ""
	}
	return pick(append(q.WrapUpCodes[:1:1], q.WrapUpCodes...))
}
