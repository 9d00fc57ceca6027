package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/analytics/rules"
	"holdfast/routing"
)

const (
	// recordVersion is the format of other systems' records.
	recordVersion = 1
	// maxAhead allows for another system's clock.
	maxAhead = 5 * time.Minute
	// firstMillisecond tells Unix times in milliseconds from those in seconds: it is 1973 or 5138.
	firstMillisecond = 1e11
)

// An Arrival says how another system's record came.
type Arrival struct {
	// Tenant, if set, is the only one that the record may belong to. Otherwise the record names its own, or is the default tenant's.
	Tenant string
	// At is when it was received, or appended to its topic.
	At time.Time
	// Log marks a record of the past, which is never late.
	Log bool
}

// A record is a message, the end of a conversation, or an order.
type record struct {
	Version      int    `json:"version"`
	Type         string `json:"type"`
	Tenant       string `json:"tenant"`
	ID           scalar `json:"id"`
	Time         scalar `json:"time"`
	Customer     scalar `json:"customer"`
	Conversation scalar `json:"conversation"`
	Queue        scalar `json:"queue"`
	Agent        scalar `json:"agent"`
	From         string `json:"from"`
	Text         string `json:"text"`
	Amount       scalar `json:"amount"`
}

// A scalar is a string or a number, as ids and amounts are from one system or another.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	switch c := raw[0]; {
	case c == '-', c >= '0' && c <= '9':
		*s = scalar(raw)
	case c == '"', c == 'n':
		var text string
		if err := json.Unmarshal(raw, &text); err != nil {
			return err
		}
		*s = scalar(strings.TrimSpace(text))
	default:
		return &json.UnmarshalTypeError{Value: "value", Type: reflect.TypeFor[string]()}
	}
	return nil
}

// Record takes another system's record. An order has met no rule until it is given to Settle.
func (p *Pipeline) Record(ctx context.Context, raw []byte, a Arrival) (*finding.Finding, error) {
	var r record
	reason := decode(bytes.TrimPrefix(raw, []byte("\uFEFF")), &r)
	f := &finding.Finding{Labels: finding.Labels{Tenant: cmp.Or(a.Tenant, r.Tenant, acd.DefaultTenant)}}
	if reason == "" {
		reason = r.describe(f)
	}
	if reason != "" {
		return nil, refuse(f, "%s", reason)
	}
	t, err := p.admit(ctx, f)
	if err != nil {
		return nil, err
	}
	switch age, kept := a.At.Sub(f.At), t.settings.Retention.Findings; {
	case a.At.IsZero():
	case age < -maxAhead:
		return nil, refuse(f, "time is in the future; check its zone")
	case age > kept: // Nothing would remember its id, so a repeat would count again.
		return nil, refuse(f, "time is more than %dd ago, which is analytics.retention.findings", kept/(24*time.Hour))
	}
	if a.Log { // Its messages keep their own order, whichever batch brings each.
		a.At = time.Time{}
	}
	t.date(f, a.At)
	if f.Kind != finding.Order {
		t.solve(f)
		t.judge(f)
	}
	return f, nil
}

// describe fills in a finding that has its tenant, or returns why it cannot.
func (r *record) describe(f *finding.Finding) (reason string) {
	kind := strings.ToLower(strings.TrimSpace(r.Type))
	switch {
	case r.Version > recordVersion:
		return "its version needs a newer Holdfast"
	case r.Tenant != "" && r.Tenant != f.Tenant:
		return "it names another tenant"
	case kind != "message" && kind != "end" && kind != "order":
		return "type must be message, end or order"
	case r.ID == "" && kind != "end":
		return "id is missing"
	case r.Conversation == "" && kind != "order":
		return "conversation is missing"
	}
	if kind == "order" { // Its id is its own, whatever conversation it names.
		r.Conversation = ""
	}
	if f.At = readTime(string(r.Time)); r.ID == "" { // A platform may keep one conversation for a customer, which ends many times.
		r.ID = scalar(strconv.FormatInt(f.At.UnixMilli(), 10))
	}
	f.ID, f.Customer = derive(f.Tenant, "record", kind, string(r.Conversation), string(r.ID)), history.CustomerOf(f.Tenant, string(r.Customer))
	if f.At.IsZero() {
		return "time must have a zone, as in 2026-01-02T15:04:05+08:00, or be Unix seconds or milliseconds"
	}
	if kind == "order" {
		amount, err := strconv.ParseFloat(string(r.Amount), 64)
		if inRange := amount >= 0 && amount <= rules.MaxValue; err != nil || !inRange {
			return "amount must be a number from 0 to 10^12, such as 1299.50"
		}
		f.Kind, f.Type, f.Facts.Amount = finding.Order, finding.Order, amount
		return ""
	}
	f.Contact = ContactOf(f.Tenant, string(r.Conversation))
	if f.Customer == "" { // As with Holdfast's own chats, an anonymous one is a customer of its own.
		f.Customer = history.CustomerOf(f.Tenant, routing.Anonymous+":"+f.Contact)
	}
	f.Kind, f.Type, f.Queue, f.Agent, f.Facts.Chat = finding.Step, routing.ContactEnded, string(r.Queue), string(r.Agent), true
	if kind == "message" {
		f.Kind, f.Type, f.From, f.Text = finding.Message, routing.ChatMessage, strings.ToLower(strings.TrimSpace(r.From)), r.Text
		// Ids order the messages of one instant, and a log's clock may count whole seconds. So an answer's sorts after a question's.
		if f.ID = "f" + f.ID[1:]; f.From == string(routing.FromCustomer) {
			f.ID = "0" + f.ID[1:]
		}
	}
	return ""
}

// ContactOf returns the UUID of what another system calls a conversation.
func ContactOf(tenant, conversation string) string {
	if id := strings.ToLower(conversation); isUUID(id) {
		return id
	}
	return derive(tenant, "conversation", conversation)
}

// readTime returns zero for a time that it cannot read, or that has no zone.
func readTime(text string) time.Time {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 && n < 1000*firstMillisecond {
		if n < firstMillisecond {
			n *= 1000
		}
		return time.UnixMilli(int64(n + 0.5))
	}
	text = strings.ToUpper(strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", ""))
	for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
		if at, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil {
			return at
		}
	}
	return time.Time{}
}
