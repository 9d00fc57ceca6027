package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/acd"
	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/routing"
)

const chatID = "3a07a75a-5086-58ec-8790-82ceb203c46f"

type values = map[string]float64

var (
	noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	shop = routing.Analytics{Topics: map[string][]string{"refund": {"refund", "退款"}}, Menus: map[string]string{"5001/2": "orders"}}
)

func with(a routing.Analytics) *Pipeline { return New(Options{Settings: Fixed(a)}) }

func event(kind, data string) acd.Event {
	return acd.Event{ID: "e1", Type: acd.EventPrefix + kind, Time: noon, Tenant: "default", SchemaVersion: 1, Data: []byte(data)}
}

func message(from, text string) acd.Event {
	return event(routing.ChatMessage, fmt.Sprintf(`{"key": "+442079460123:%s", "queue": "q", "agent": "a", "from": %q, "text": %q}`, chatID, from, text))
}

func found(t *testing.T, p *Pipeline, e acd.Event) *finding.Finding {
	t.Helper()
	f, err := p.Event(t.Context(), e)
	require.NoError(t, err)
	require.NotNil(t, f)
	return f
}

func TestAMessageIsMaskedSolvedAndJudgedAndNamesNoCustomer(t *testing.T) {
	raw, err := json.Marshal(message("customer", "垃圾！骗子！我要投诉，马上退款到 4111 1111 1111 1111，电话13800138000"))
	require.NoError(t, err)
	f, err := with(shop).Raw(t.Context(), raw)
	require.NoError(t, err)
	require.Equal(t, finding.Labels{Tenant: "default", Queue: "q", Agent: "a", Topic: "refund"}, f.Labels)
	require.Equal(t, []string{"e1", chatID, history.Customer("default", "00442079460123")}, []string{f.ID, f.Contact, f.Customer})
	require.Equal(t, []string{finding.Angry}, f.Alerts)
	require.Equal(t, values{"messages": 1, "mentions": 1, "angry": 1, "sentiment": f.Facts.Sentiment}, f.Values)
	stored, err := json.Marshal(f)
	require.NoError(t, err)
	require.NotRegexp(t, "4111|13800138000|2079460123", string(stored))
}

func TestACallsTopicIsItsMenuChoiceOrItsCode(t *testing.T) {
	const waited = `"queue": "q", "joined_at": "2026-01-02T11:59:00Z"`
	for _, c := range []struct {
		kind, data, topic string
		want              values
	}{
		{"queued", waited, "", values{"queued": 1}},
		{"queued", waited + `, "menu": "5001/1"`, "menu 5001/1", values{"queued": 1, "mentions": 1}},
		{"queued", waited + `, "menu": "5001/21"`, "menu 5001/21", values{"queued": 1, "mentions": 1}},
		{"answered", waited + `, "menu": "5001/2/3", "answered_at": "2026-01-02T12:00:00Z"`, "orders", values{"answered": 1, "wait_seconds": 60}},
		{"missed", waited + `, "cause": "busy"`, "", values{"missed": 1}},
		{"ended", waited + `, "menu": "5001/2", "outcome": "completed", "answered_at": "2026-01-02T11:59:15Z"`, "orders", values{"ended": 1, "handle_seconds": 45}},
		{"ended", waited + `, "outcome": "abandoned"`, "", values{"ended": 1, "abandoned": 1}},
		{"ended", `"menu": "5001/2", "outcome": "abandoned"`, "orders", values{"ended": 1, "mentions": 1}},
		{"coded", `"queue": "q", "code": "sold"`, "sold", values{"mentions": 1}},
	} {
		f := found(t, with(shop), event("contact."+c.kind, `{"key": "100:`+chatID+`", `+c.data+`}`))
		require.Equal(t, []any{chatID, c.topic, c.want}, []any{f.Contact, f.Topic, f.Values}, c.data)
	}
}

func TestEachCallbackIsAContactWithAUUIDOfItsOwn(t *testing.T) {
	contact := func(kind string, visit int) string {
		return found(t, with(shop), event(kind, fmt.Sprintf(`{"key": "100:callback-q", "visit": %d}`, visit))).Contact
	}
	first := contact(routing.ContactQueued, 1_767_355_200)
	require.True(t, isUUID(first))
	require.Equal(t, first, contact(routing.ContactCoded, 1_767_355_200))
	require.NotEqual(t, first, contact(routing.ContactQueued, 1_767_355_201))
}

func TestOtherEventsArePassedOverUnread(t *testing.T) {
	p := New(Options{}) // It would panic if it asked for settings.
	for _, e := range []acd.Event{
		event(routing.AgentStateChanged, "not even JSON"), event(routing.ContactOffered, "{}"), event("some.later_type", "{}"),
		event(routing.ContactQueued, `{"key": "1:u", "outbound": true}`), event(routing.ContactMissed, `{"key": "1:u", "role": "listen"}`),
	} {
		f, err := p.Event(t.Context(), e)
		require.NoError(t, err)
		require.Nil(t, f)
	}
}

func TestTheEndOfAVisitCountsWhoeverWasListening(t *testing.T) {
	f := found(t, with(shop), event(routing.ContactEnded, `{"key": "1:u", "queue": "q", "outcome": "completed", "role": "listen"}`))
	require.Equal(t, values{"ended": 1}, f.Values)
}

func TestLatenessFollowsFromWhenARecordWasRecorded(t *testing.T) {
	for delay, due := range map[time.Duration]time.Duration{-time.Second: 0, 15 * time.Second: 0, 15*time.Second + time.Millisecond: time.Millisecond, time.Hour: time.Hour - 15*time.Second} {
		e := message("bot", "hello")
		e.RecordedTime = noon.Add(delay)
		f := found(t, with(shop), e)
		require.Equal(t, []any{due > 0, noon.Add(due), due > 0}, []any{f.Late, f.Due, f.Values["late"] == 1})
		require.False(t, found(t, with(routing.Analytics{Allowance: time.Hour}), e).Late)
		for log, due := range map[bool]time.Duration{false: due, true: 0} {
			f, err := with(shop).Record(t.Context(), []byte(sampleMessage), Arrival{At: noon.Add(delay), Log: log})
			require.NoError(t, err)
			require.Equal(t, []any{due > 0, noon.Add(due)}, []any{f.Late, f.Due})
		}
	}
}

func TestABadEventIsRefusedWithAReasonThatQuotesNothing(t *testing.T) {
	const good = `{"id": "e", "type": "holdfast.chat.message", "tenant": "default", "time": "2026-01-02T12:00:00Z", "data": {"key": "k:u", "from": "agent", "text": "hi"}}`
	for _, c := range [][3]string{
		{good, "secret", "it is not JSON"},
		{good, `["secret"]`, "it is not a JSON object"},
		{good, `{}`, "type is missing"},
		{`"id": "e"`, `"id": ""`, "id is missing"},
		{`"id": "e"`, `"id": "e", "schemaversion": 2`, "newer Holdfast"},
		{"2026-01-02T12:00:00Z", "secret", "a time is not in RFC 3339"},
		{"2026", "1970", "time is missing"},
		{"default", "Secret!", "tenant is missing"},
		{`"key": "k:u"`, `"key": ""`, "data: key is missing"},
		{`"hi"`, `["secret"]`, "data: text has the wrong type"},
		{`"hi"`, `"hi", "queue": "secret\u0000"`, "queue: it holds a control character"},
		{"agent", "secret", "from must be"},
		{"hi", "", "text is missing"},
		{"hi", "\xc4\xe3", "not UTF-8"},
		{"hi", strings.Repeat("好", routing.MaxMessageLength+1), "longer than 10000"},
		{"hi", strings.Repeat("a", MaxRecord), "larger than 256 KiB"},
	} {
		_, err := with(shop).Raw(t.Context(), []byte(strings.Replace(good, c[0], c[1], 1)))
		require.ErrorAs(t, err, new(*Refusal), c[2])
		require.ErrorContains(t, err, c[2])
		require.NotContains(t, strings.ToLower(err.Error()), "secret")
	}
}

func TestAnOutageIsNoRefusalButAnUnknownTenantIs(t *testing.T) {
	for cause, refused := range map[error]bool{acd.ErrUnavailable: false, ErrNoTenant: true} {
		p := New(Options{Settings: func(context.Context, string) (*routing.Analytics, error) { return nil, cause }})
		_, err := p.Event(t.Context(), message("agent", "hi"))
		require.ErrorContains(t, err, cause.Error())
		require.Equal(t, refused, errors.As(err, new(*Refusal)))
	}
}

func TestDamagedInputGivesAFindingThatCanBeStoredOrARefusal(t *testing.T) {
	p := with(shop)
	own, err := json.Marshal(message("customer", "a refund please"))
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		raw := rapid.SampledFrom([]string{string(own), sampleMessage, sampleOrder}).Draw(t, "record")
		from := rapid.IntRange(0, len(raw)).Draw(t, "from")
		patch := rapid.SampledFrom([]string{"", `"`, `\u0000`, `\ud800`, "e999", "null", "{", "-", `\`}).Draw(t, "patch")
		damaged := []byte(raw[:from] + patch + raw[min(len(raw), from+rapid.IntRange(0, 9).Draw(t, "cut")):])
		f, err := p.Record(t.Context(), damaged, Arrival{At: noon})
		if raw == string(own) {
			f, err = p.Raw(t.Context(), damaged)
		}
		if err != nil {
			require.ErrorAs(t, err, new(*Refusal))
			return
		}
		stored, err := json.Marshal(f)
		require.NoError(t, err)
		require.NotContains(t, strings.ReplaceAll(string(stored), `\\`, ""), `\u0000`)
	})
}
