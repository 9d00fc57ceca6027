package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"holdfast/internal/simulate"
	"holdfast/internal/telephony"
	"holdfast/routing"
)

const (
	// glance is how often a person notices what they hear.
	glance = 250 * time.Millisecond
	// missedShare is the share of rings that an agent lets pass.
	missedShare = 0.02
	// holdPatience is how long someone who has been answered stays on hold.
	holdPatience = 10 * time.Minute
)

func (f *Floor) caller(ctx context.Context, call simulate.Call) {
	leg, err := f.Switch.Dial(telephony.Party{Number: call.Caller}, call.Dialled)
	if err != nil {
		return
	}
	if call.Queue == "orders" && wait(ctx, time.Second, leg.Ended()) {
		_ = leg.Press('2') // A call that has ended needs no key.
	}
	converse(ctx, leg, call.Talk, call.Patience)
}

// converse hangs up once the customer has had their say, or has waited too long. Agents never
// hang up, so no hold or transfer is cut short, and a customer has more to say to each new one.
func converse(ctx context.Context, leg telephony.Leg, talk, patience time.Duration) {
	var agent telephony.Leg
	for talk > 0 && patience > 0 && wait(ctx, glance, leg.Ended()) {
		switch heard := leg.Hears().Leg; heard {
		case nil:
			patience -= glance
		case agent:
			talk -= glance
		default:
			agent, talk, patience = heard, max(talk, shortestTalk), holdPatience
		}
	}
	leg.Hangup()
}

func answerAll(ctx context.Context, phone telephony.Phone, answer func(context.Context, telephony.Leg)) {
	for {
		select {
		case leg := <-phone.Incoming():
			answer(ctx, leg)
		case <-ctx.Done():
			return
		}
	}
}

// customer takes a call from the site.
func (f *Floor) customer(ctx context.Context, leg telephony.Leg) {
	if wait(ctx, between(2, 4), leg.Ended()) && leg.Answer() == nil {
		converse(ctx, leg, between(30, 60), time.Minute)
	}
}

// agent answers a call and codes it afterwards. What the API refuses, because of something done in the console, is left undone.
func (f *Floor) agent(id string) func(context.Context, telephony.Leg) {
	played := id != deskAgent && id != supervisor
	return func(ctx context.Context, leg telephony.Leg) {
		me, _ := f.api.Agent(ctx, id)
		contact, _ := f.api.Contact(ctx, me.Contact)
		// A ring that someone asked for in the console is always answered.
		missed := played && contact.State == routing.Ringing && !contact.Outbound && rand.Float64() < missedShare
		if missed || !wait(ctx, between(1.5, 4), leg.Ended()) || leg.Answer() != nil || !played {
			return
		}
		f.people.Go(func() {
			if wait(ctx, routing.MaxWrapUp, leg.Ended()); wait(ctx, between(2, 6), nil) {
				_, _ = f.api.Code(ctx, id, f.codeFor(contact.Queue))
			}
		})
	}
}

// keepHours follows the script, unless someone has given the agent another state meanwhile.
func (f *Floor) keepHours(ctx context.Context, i int, was choice) {
	for id := f.config.Agents[i].ID; wait(ctx, time.Second, nil); {
		now := f.choiceOf(i, time.Now())
		if now == was {
			continue
		}
		if me, err := f.api.Agent(ctx, id); err == nil && me.State == was.state && (me.State == routing.Offline || me.Reason == was.reason) {
			_, _ = f.api.SetState(ctx, id, now.state, now.reason) // It fails only as the demo stops.
		}
		was = now
	}
}
