package webhook

import (
	"context"
	"net/http"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

// eventPatience is how long the refusal of one event may be a passing fault of the endpoint's.
const eventPatience = 15 * time.Minute

// A Skip is an event that an endpoint would not take, though it took another between two tries.
// It outlives an erasure, so it does not have the event's subject.
type Skip struct {
	ID    string    `json:"id"`
	Type  string    `json:"type"`
	Time  time.Time `json:"time"`
	Error string    `json:"error"`
}

type skipData struct {
	Webhook string `json:"webhook"`
	Skip
}

// mayBlameEvent reports whether an answer may be about the event, and not the endpoint.
func (s Status) mayBlameEvent(a Attempt, now time.Time) bool {
	lasting := s.Failure != nil && now.Sub(s.Failure.Since) >= eventPatience
	switch a.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		// An endpoint that has meant it once may refuse a whole type, and could not keep up if each waited.
		return lasting || s.LastSkipped != nil && s.LastSkipped.Error == a.Error
	case http.StatusForbidden, http.StatusNotFound, http.StatusConflict, http.StatusInternalServerError:
		return lasting
	}
	return false
}

// maySkip lets a spell of failure pay for one event only. An endpoint whose database
// is down can still take a witness, which it drops as a repeat or ignores.
func (r *outcome) maySkip(a Attempt) bool {
	return len(r.skips) == 0 || Status{LastSkipped: &r.skips[0]}.mayBlameEvent(a, time.Time{})
}

// offer sends an event, and reports whether it is hopeless. An endpoint that refuses
// everything, as with the wrong secret, also refuses the witness, and so loses nothing.
func (c *courier) offer(ctx context.Context, e acd.Event) (a Attempt, hopeless bool) {
	if a = c.send(ctx, e); !c.hook.SkipRefused || !c.status.mayBlameEvent(a, c.tenant.Now()) {
		return a, false
	}
	witness := c.witness.Load()
	if witness == nil {
		witness = new(testEvent(c.tenant.Name(), c.hook))
	}
	if c.send(ctx, *witness).Error != "" {
		return a, false
	}
	a = c.send(ctx, e)
	return a, c.status.mayBlameEvent(a, c.tenant.Now())
}

func (c *courier) send(ctx context.Context, e acd.Event) Attempt {
	a := c.Client.post(ctx, c.hook, e)
	if a.Error != "" {
		c.count(c.tenant, "failed")
		return a
	}
	c.count(c.tenant, "delivered")
	c.witness.Store(&e)
	return a
}

// announce returns the events that tell of skips. None tells of its own kind, which would never end.
func (c *courier) announce(skips []Skip) (events []routing.Event) {
	for _, s := range skips {
		if s.Type != acd.EventPrefix+skippedType {
			events = append(events, routing.Event{Type: skippedType, Subject: c.hook.ID, Time: c.tenant.Now(), Data: skipData{c.hook.ID, s}})
		}
	}
	return events
}
