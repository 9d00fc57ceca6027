package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	fastjson "github.com/goccy/go-json"
	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/routing"
)

// MaxRecord bounds one event or record, in bytes. The longest text fits with every character escaped.
const MaxRecord = 256 << 10

// eventData is what analytics reads of a contact's or a chat's event.
type eventData struct {
	routing.ContactData
	From    string `json:"from"`
	Text    string `json:"text"`
	Code    string `json:"code"`
	Rating  int    `json:"rating"`
	Comment string `json:"comment"`
}

// Raw is Event for one that is still JSON.
func (p *Pipeline) Raw(ctx context.Context, raw []byte) (*finding.Finding, error) {
	var e acd.Event
	if reason := decodeOwn(raw, &e); reason != "" {
		return nil, refuse(&finding.Finding{ID: e.ID, Labels: finding.Labels{Tenant: e.Tenant}}, "%s", reason)
	}
	return p.Event(ctx, e)
}

// Event takes one of Holdfast's own events.
func (p *Pipeline) Event(ctx context.Context, e acd.Event) (*finding.Finding, error) {
	f := &finding.Finding{ID: e.ID, Type: strings.TrimPrefix(e.Type, acd.EventPrefix), At: e.Time, Labels: finding.Labels{Tenant: e.Tenant}}
	switch f.Type {
	case routing.ChatMessage:
		f.Kind = finding.Message
	case routing.ContactQueued, routing.ContactMissed, routing.ContactAnswered, routing.ContactEnded, routing.ContactCoded, routing.ChatRated:
		f.Kind = finding.Step
	case "":
		return nil, refuse(f, "type is missing, so it is not an event")
	default:
		return nil, nil
	}
	var d eventData
	switch reason := decodeOwn(e.Data, &d); {
	case e.SchemaVersion > 1:
		return nil, refuse(f, "its schemaversion needs a newer Holdfast")
	case reason != "":
		return nil, refuse(f, "data: %s", reason)
	case routing.CheckName(e.ID) != nil:
		return nil, refuse(f, "id is missing, or is not a name of up to %d characters", routing.MaxNameLength)
	case d.Key == "":
		return nil, refuse(f, "data: key is missing")
	case f.Type == routing.ChatRated && (d.Rating < 1 || d.Rating > 5):
		return nil, refuse(f, "data: rating must be from 1 to 5")
	case d.Outbound, d.Role != "" && f.Type == routing.ContactMissed: // No customer waited for these.
		return nil, nil
	}
	d.describe(f)
	t, err := p.admit(ctx, f)
	if err != nil {
		return nil, err
	}
	t.date(f, e.RecordedTime)
	t.solve(f)
	t.judge(f)
	return f, nil
}

func (d *eventData) describe(f *finding.Finding) {
	chat := d.Chat || f.Type == routing.ChatMessage || f.Type == routing.ChatRated
	f.Queue, f.Agent, f.From, f.Text = d.Queue, d.Agent, d.From, cmp.Or(d.Text, d.Comment)
	f.Customer = history.CustomerBehind(f.Tenant, d.Key, chat)
	// A key ends in its contact's UUID. A callback's does not, and is the same for each callback to one number.
	if f.Contact = d.Key[strings.LastIndexByte(d.Key, ':')+1:]; !isUUID(f.Contact) {
		f.Contact = derive(f.Tenant, "key", d.Key)
	}
	if d.Visit >= firstCallbackVisit {
		f.Contact = derive(f.Tenant, "callback", d.Key, strconv.Itoa(d.Visit))
	}
	f.Facts = finding.Facts{Chat: chat, Class: d.Class, Menu: d.Menu, Cause: string(d.Cause), Outcome: string(d.Outcome), Code: d.Code, Rating: d.Rating}
	if f.Type == routing.ContactAnswered || f.Type == routing.ContactEnded {
		f.Facts.WaitSeconds = seconds(d.JoinedAt, cmp.Or(d.AnsweredAt, f.At))
	}
	if f.Type == routing.ContactEnded {
		f.Facts.HandleSeconds = seconds(d.AnsweredAt, f.At)
	}
}

// firstCallbackVisit tells a callback's visits, which are numbered by the second, from a call's.
const firstCallbackVisit = 1_000_000_000

func seconds(from, to time.Time) float64 {
	if from.IsZero() {
		return 0
	}
	return max(0, to.Sub(from)).Round(time.Millisecond).Seconds()
}

func isUUID(text string) bool { return len(text) == 36 && uuid.Validate(text) == nil }

// derive makes a UUID that stands for a name, which may hold a customer's number.
func derive(parts ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(strings.Join(parts, "\x00"))).String()
}

// decodeOwn is decode for Holdfast's own events. The library that wrote them is far faster, and words its errors worse.
func decodeOwn(raw []byte, into any) (reason string) {
	if len(raw) <= MaxRecord && utf8.Valid(raw) && fastjson.Unmarshal(raw, into) == nil {
		return ""
	}
	return decode(raw, into)
}

// decode returns why a record cannot be read, if it cannot, in words that quote none of it.
func decode(raw []byte, into any) (reason string) {
	switch {
	case len(raw) > MaxRecord:
		return "it is larger than " + strconv.Itoa(MaxRecord>>10) + " KiB"
	case !utf8.Valid(raw):
		return "it is not UTF-8"
	}
	err := json.Unmarshal(raw, into)
	if err == nil {
		return ""
	}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "it is not JSON, at byte " + strconv.FormatInt(bad.Offset, 10)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && bad.Field != "" {
		return bad.Field[strings.LastIndexByte(bad.Field, '.')+1:] + " has the wrong type"
	} else if ok {
		return "it is not a JSON object"
	}
	return "a time is not in RFC 3339"
}
