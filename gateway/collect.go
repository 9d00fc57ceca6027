package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast/acd"
	"holdfast/routing"
)

const (
	// reader names the cursor on the log, and the row that goes with it.
	reader = "gateways"
	// forkSlack allows for events whose times are not quite in the order of their commits.
	forkSlack = 2 * time.Second
)

var errOvertaken = errors.New("another process has collected these events")

var (
	// outbox holds what platforms are owed, by visitor and in order. It lets the
	// cursor pass a chat that is stuck, and outlasts the chat's own transcript.
	outbox = acd.Table[parcel]{Name: "parcel"}
	places = acd.Table[place]{Name: "gateway-place"}
)

// A place is how far the log has been copied to the outbox. It commits with the parcels, so none is copied twice.
type place struct {
	At acd.Position `json:"at"`
	// Count numbers the parcels, and Latest is the time of the last.
	Count  uint64    `json:"count"`
	Latest time.Time `json:"latest,omitzero"`
	// Since leaves out older events, which a failover makes the reader meet again.
	Since time.Time `json:"since,omitzero"`
}

// beginCollecting marks where the log first holds something for a platform, so that a sender that starts late misses nothing.
func beginCollecting(tx *acd.Tx) error {
	if _, begun := places.Get(tx.Rows, reader); begun {
		return nil
	}
	return places.Put(tx, reader, place{At: tx.After})
}

// A parcel is one request that a platform is owed: a message, or with a Reason the end of a chat.
type parcel struct {
	ID      string          `json:"id"`
	Gateway string          `json:"gateway"`
	Visitor string          `json:"visitor"`
	Chat    string          `json:"chat"`
	From    routing.Speaker `json:"from,omitempty"`
	Text    string          `json:"text,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	At      time.Time       `json:"at"`
	// Key and Message are the contact's and the message's own. No platform sees them.
	Key     string `json:"key,omitempty"`
	Message string `json:"message,omitempty"`
}

func (p parcel) event(tenant string) acd.Event {
	e := routing.Event{Type: "gateway.message", Subject: p.Chat, Time: p.At, Identity: p.ID}
	if p.Reason != "" {
		e.Type = "gateway.ended"
	}
	p.Key, p.Message = "", ""
	e.Data = p
	return acd.NewEvents(tenant, "", []routing.Event{e})[0]
}

// collect copies the log to the outbox until something fails.
func (d *depot) collect(ctx context.Context) error {
	rows, err := d.tenant.Rows(ctx)
	if err != nil {
		return err
	}
	d.rouseAll(rows) // A commit that seemed to fail may have been made.
	at, _ := places.Get(rows, reader)
	from, err := d.tenant.Cursor(ctx, reader)
	if err != nil {
		return err
	}
	if from.Seq <= at.At.Seq { // The cursor also passes entries that had nothing to copy.
		from = at.At
	}
	return d.tenant.ReadLog(ctx, reader, from, func(ctx context.Context, events []acd.Event, reached acd.Position) error {
		next := at
		if slices.ContainsFunc(events, isFailover) {
			next.Since = at.Latest.Add(-forkSlack)
		}
		parcels, heard := parcelsOf(d.tenant.Config(), events, next.Since)
		if len(parcels) > 0 || next != at {
			next.At = reached
			if err := d.store(ctx, at.Count, &next, parcels); err != nil {
				return err
			}
			at = next
		}
		for _, p := range parcels {
			d.rouse(visitorKey(p.Gateway, p.Visitor), false)
		}
		for _, visitor := range heard {
			d.rouse(visitor, true)
		}
		return nil
	})
}

func isFailover(e acd.Event) bool {
	var gap acd.GapData
	return e.Type == acd.GapType && json.Unmarshal(e.Data, &gap) == nil && gap.Cause == "failover"
}

func (d *depot) store(ctx context.Context, count uint64, next *place, parcels []parcel) error {
	return d.tenant.Transact(ctx, func(tx *acd.Tx) error {
		if was, _ := places.Get(tx.Rows, reader); was.Count != count {
			return errOvertaken
		}
		next.Count = count
		for _, p := range parcels {
			next.Count, next.Latest = next.Count+1, p.At
			if err := outbox.Put(tx, fmt.Sprintf("%s/%020d", visitorKey(p.Gateway, p.Visitor), next.Count), p); err != nil {
				return err
			}
		}
		return places.Put(tx, reader, *next)
	})
}

// parcelsOf returns what some events owe to platforms, and the visitors who have written.
func parcelsOf(config *routing.Config, events []acd.Event, since time.Time) (parcels []parcel, heard []string) {
	for i, e := range events {
		var data struct {
			routing.MessageData
			Outcome routing.Outcome `json:"outcome"`
		}
		ended := e.Type == acd.EventPrefix+routing.ContactEnded
		if !ended && e.Type != acd.EventPrefix+routing.ChatMessage || json.Unmarshal(e.Data, &data) != nil || data.Visitor == "" {
			continue
		}
		p := parcel{ID: e.ID, Gateway: data.Gateway, Visitor: data.Visitor, Chat: data.Channel, From: data.From, Text: data.Text, At: e.Time, Key: data.Key, Message: data.ID}
		if ended {
			p.Reason = reasonOf(data.Outcome)
		}
		switch g, _ := config.Gateway(p.Gateway); {
		case e.Time.Before(since), ended && goesOn(e, events[i+1:]):
		case p.From == routing.FromCustomer:
			heard = append(heard, visitorKey(p.Gateway, p.Visitor))
		case g.Kind == routing.WebhookGateway:
			parcels = append(parcels, p)
		case g.Kind == routing.WeChatGateway:
			parcels = append(parcels, forWeChat(g, p)...)
		}
	}
	return parcels, heard
}

// goesOn reports whether only a visit has ended, as in a transfer. The next begins in the same commit, and so in the same batch.
func goesOn(end acd.Event, later []acd.Event) bool {
	return slices.ContainsFunc(later, func(e acd.Event) bool {
		return e.Subject == end.Subject && e.Type == acd.EventPrefix+routing.ContactArrived
	})
}
