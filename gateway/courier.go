package gateway

import (
	"time"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
	"holdfast/webhook"
)

// UndeliveredData is the data of the event that says that a platform never took a message.
type UndeliveredData struct {
	Key     string          `json:"key"`
	Channel string          `json:"channel"`
	Gateway string          `json:"gateway"`
	ID      string          `json:"id"`
	From    routing.Speaker `json:"from"`
	Error   string          `json:"error"`
}

// A result is what came of one attempt.
type result struct {
	webhook.Attempt
	// final says that the parcel will never be taken, and muted that it may be once the visitor writes.
	final, muted bool
}

// A courier delivers one visitor's parcels, in order.
type courier struct {
	*depot
	road    *road
	visitor string
	hurry   chan struct{}
}

func (c *courier) run() {
	for key, p, found := c.next(); found && c.ctx.Err() == nil; key, p, found = c.next() {
		last := c.deliver(key, p)
		for c.ctx.Err() == nil && c.settle(key, p, last) != nil {
			pause(c.ctx, lookInterval, nil)
		}
	}
}

// next returns the oldest parcel, or retires the courier. One that comes just then finds no courier, and starts another.
func (c *courier) next() (key string, p parcel, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, p := range outbox.All(c.tenant.PeekRows(), c.visitor+"/") {
		return key, p, true
	}
	delete(c.couriers, c.visitor)
	return "", p, false
}

// deliver returns once the parcel is taken, given up or erased, or the turn is over.
func (c *courier) deliver(key string, p parcel) result {
	for failures, lane := 1, c.road.first; ; failures, lane = failures+1, c.road.again {
		select {
		case lane <- struct{}{}:
		case <-c.ctx.Done():
			return result{}
		}
		r := c.attempt(p)
		<-lane
		if r.Error == "" || r.final || c.tenant.Now().Sub(p.At) > patience || c.ctx.Err() != nil {
			return r
		}
		c.attempts.WithLabelValues(c.tenant.Name(), p.Gateway, "failed").Inc()
		if failures == 1 {
			c.warn("a platform has not taken a message, which will be tried again", p, r)
		}
		wait := r.Wait(failures)
		if r.muted {
			wait = time.Hour
		}
		pause(c.ctx, wait, c.hurry)
		if _, owed := outbox.Get(c.tenant.PeekRows(), key); !owed {
			return r
		}
	}
}

func (c *courier) attempt(p parcel) result {
	switch g, _ := c.tenant.Config().Gateway(p.Gateway); {
	case g.LacksSecret():
		return result{Attempt: webhook.Attempt{Error: "the gateway needs its secrets"}}
	case g.Kind == routing.WebhookGateway:
		return postParcel(c.ctx, c.Client, g, c.tenant.Name(), p)
	case g.Kind == routing.WeChatGateway:
		return c.road.weChat.send(c.ctx, c.Client, g, p)
	}
	return result{Attempt: webhook.Attempt{Error: "the gateway has been removed"}, final: true}
}

func (c *courier) settle(key string, p parcel, last result) error {
	err := c.tenant.Transact(c.ctx, func(tx *acd.Tx) error {
		if outbox.Delete(tx, key) && last.Error != "" && p.Message != "" {
			data := UndeliveredData{Key: p.Key, Channel: p.Chat, Gateway: p.Gateway, ID: p.Message, From: p.From, Error: last.Error}
			tx.Events = append(tx.Events, routing.Event{Type: routing.ChatUndelivered, Subject: p.Key, Time: tx.Rows.Now(), Identity: p.ID + "/undelivered", Data: data})
		}
		return nil
	})
	switch {
	case err != nil:
	case last.Error == "":
		c.attempts.WithLabelValues(c.tenant.Name(), p.Gateway, "delivered").Inc()
	default:
		c.attempts.WithLabelValues(c.tenant.Name(), p.Gateway, "given_up").Inc()
		c.warn("a message to a platform is given up", p, last)
	}
	return err
}

func (c *courier) warn(what string, p parcel, r result) {
	c.Log.Warn(what, zap.String("tenant", c.tenant.Name()), zap.String("gateway", p.Gateway), zap.String("chat", p.Chat), zap.String("error", r.Error))
}
