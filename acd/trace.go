package acd

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"holdfast/routing"
)

// Tracing says where spans go. Its zero value is off.
//
// A call's trace id is its channel's UUID, and the id of each visit's root span
// follows from that, so processes need pass each other nothing. A span is made
// whole once it is over. None holds a contact's key, which has the caller's number.
type Tracing struct {
	// Tracer must never block, and must take its ids from TraceIDs.
	Tracer trace.Tracer
	// Share is the fraction of calls to trace. Processes with the same one pick the same calls.
	Share float64
}

// rootOf names the root span of a visit, and says whether the call is traced.
func (g Tracing) rootOf(channel string, visit int) (trace.SpanContext, bool) {
	if g.Tracer == nil || channel == "" {
		return trace.SpanContext{}, false
	}
	digest, ofVisit := sha256.Sum256([]byte(channel)), sha256.Sum256(fmt.Append(nil, channel, "/", visit))
	id, err := uuid.Parse(channel)
	if err != nil { // A site may name its channels as it likes.
		id = uuid.UUID(digest[:16])
	}
	root := trace.SpanContextConfig{TraceID: trace.TraceID(id), SpanID: trace.SpanID(ofVisit[:8]), TraceFlags: trace.FlagsSampled, Remote: true}
	// The SDK's samplers would draw on bits that are fixed in a UUID.
	return trace.NewSpanContext(root), float64(binary.BigEndian.Uint32(digest[:])) < g.Share*(1<<32)
}

type rootKey struct{}

// TraceIDs is the SDK's IDGenerator. It gives a root span the ids that its children have used.
type TraceIDs struct{}

// NewIDs names a root span.
func (TraceIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	root, _ := ctx.Value(rootKey{}).(trace.SpanContext)
	return root.TraceID(), root.SpanID()
}

// NewSpanID names any other span.
func (TraceIDs) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	_, _ = rand.Read(id[:]) // It cannot fail.
	return id
}

// Span records a part of a visit that has just ended. Details are pairs of a name and a value.
func (t *Tenant) Span(call routing.Call, name string, began time.Time, details ...string) {
	if root, traced := t.service.Tracing.rootOf(call.Channel, call.Visit); traced {
		now := t.Now()
		span := t.startSpan(trace.ContextWithSpanContext(context.Background(), root), name, now.Add(-time.Since(began)), call, details)
		span.End(trace.WithTimestamp(now))
	}
}

func (t *Tenant) startSpan(ctx context.Context, name string, at time.Time, call routing.Call, details []string) trace.Span {
	attributes := []attribute.KeyValue{attribute.String("holdfast.tenant", t.name), attribute.Int("holdfast.visit", call.Visit)}
	details = append([]string{"queue", call.Queue}, details...)
	for ; len(details) > 1; details = details[2:] {
		if details[1] != "" {
			attributes = append(attributes, attribute.String("holdfast."+details[0], details[1]))
		}
	}
	_, span := t.service.Tracing.Tracer.Start(ctx, name, trace.WithTimestamp(at), trace.WithAttributes(attributes...))
	return span
}

// traceCommit records the offers of a commit, and the root span of each visit that it ends.
func (t *Tenant) traceCommit(c *routing.Change, began time.Time) {
	if t.service.Tracing.Tracer == nil {
		return
	}
	for _, e := range c.Events {
		data, ofContact := e.Data.(routing.ContactData)
		call := routing.Call{Channel: data.Channel, Visit: data.Visit, Queue: data.Queue}
		if ofContact && e.Type == routing.ContactOffered {
			t.Span(call, "offer", began, "agent", data.Agent, "offer", data.Offer, "role", string(data.Role))
		}
		if !ofContact || e.Type != routing.ContactEnded {
			continue
		}
		if root, traced := t.service.Tracing.rootOf(call.Channel, call.Visit); traced {
			ctx := context.WithValue(context.Background(), rootKey{}, root)
			span := t.startSpan(ctx, "visit", arrivalOf(c, data, e.Time), call, []string{"agent", data.Agent, "outcome", string(data.Outcome)})
			if data.Outcome == routing.Lost {
				span.SetStatus(codes.Error, "lost")
			}
			span.End(trace.WithTimestamp(e.Time))
		}
	}
}

// arrivalOf returns when a visit that a change ends had begun. The change may hold the next visit already.
func arrivalOf(c *routing.Change, data routing.ContactData, ended time.Time) time.Time {
	if ct := c.Contacts[data.Key]; ct != nil && ct.Visit == data.Visit {
		return ct.ArrivedAt
	}
	if data.JoinedAt.IsZero() {
		return ended
	}
	return data.JoinedAt
}
