package demo

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

// pastChats plays the chats from a time until the demo's start, among the agents who take no calls.
// It gives each change to keep, and returns the orders of that time.
func (f *Floor) pastChats(ctx context.Context, from time.Time, keep func(*routing.Change)) (orders []byte, err error) {
	floor, config := routing.NewFloor(), f.config
	config.Agents = slices.DeleteFunc(slices.Clone(config.Agents), func(p routing.Profile) bool { return p.TakesCalls() })
	commit := func(c *routing.Change) {
		floor.Apply(c.Records)
		keep(c)
	}
	var open []string
	// It goes on past the start, so that the last chats are known to be unfinished.
	for now := from; err == nil && (now.Before(f.start) || len(open) > 0 && now.Sub(f.start) < time.Hour); now = now.Add(chatTick) {
		change := func(do func(*routing.Change) error) {
			c := floor.Begin(now)
			err = cmp.Or(err, do(c), ctx.Err())
			commit(c)
		}
		if now.Equal(from) {
			change(func(c *routing.Change) error { c.Configure(config, false); return nil })
		}
		for i, p := range f.config.Agents {
			if p.TakesCalls() || now.Sub(from)%time.Minute != 0 {
				continue
			}
			if want := f.choiceOf(i, now); want.state != routing.Offline { // Routing ends a shift by itself.
				change(func(c *routing.Change) error { return c.SetState(p.ID, want.state, want.reason) })
			}
		}
		if v, came := f.visitorAt(now); came && now.Before(f.start) {
			open = append(open, v.id)
			change(v.open)
		}
		if f.happens(now, ordersPerHour) && now.Before(f.start) {
			orders = append(orders, order(pick(customers), now)...)
		}
		if wake, set := floor.NextWake(); set && !wake.After(now) {
			commit(floor.Expire(now, math.MaxInt))
		}
		commit(floor.Dispatch(now, math.MaxInt, uuid.NewString))
		open = slices.DeleteFunc(open, func(id string) bool { return floor.Chat(id).Phase == routing.Ended })
		for _, id := range open {
			ct := floor.Chat(id)
			s := scene{phase: ct.Phase, said: floor.Transcript(id, 0)}
			if len(ct.Offers) > 0 {
				s.agent = ct.Offers[0].Agent
			}
			m := f.talk.next(s, now)
			if m.buys && now.Before(f.start) {
				orders = append(orders, order(ct.Caller, now)...)
			}
			if m != (move{}) {
				change(func(c *routing.Change) error { return f.playPast(c, ct, s, m) })
			}
		}
	}
	return orders, err
}

func (v visitor) open(c *routing.Change) error {
	key, err := c.OpenChat(routing.Opening{ID: v.id, Customer: v.customer, To: routing.Destination{Queue: v.Queue}, Chat: routing.Chat{Pages: v.pages()}})
	if err == nil {
		_, err = c.Say(key, v.greeting())
	}
	return err
}

func (f *Floor) playPast(c *routing.Change, ct *routing.Contact, s scene, m move) (err error) {
	switch {
	case m.accept:
		return c.AcceptChat(ct.Key, s.agent)
	case m.say != nil:
		_, err = c.Say(ct.Key, *m.say)
		return err
	}
	if err = c.CloseChat(ct.Key); err != nil || s.phase != routing.Talking {
		return err
	}
	if m.stars > 0 {
		err = c.RateChat(ct.Key, m.stars, "")
	}
	return cmp.Or(err, c.CodeChat(ct.Key, f.codeFor(ct.Queue)))
}
