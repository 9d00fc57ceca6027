package pipeline

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/analytics/finding"
	"holdfast/analytics/history"
	"holdfast/routing"
)

// Records of version 1, which every later release must read.
const (
	sampleMessage = `{"type": "message", "id": "7", "time": "2026-01-02T20:00:00+08:00", "conversation": "c-9", "customer": "4711", "queue": "q", "agent": "1001", "from": "customer", "text": "a refund"}`
	sampleEnd     = `{"type": "end", "time": "2026-01-02T12:00:00Z", "conversation": "c-9"}`
	sampleOrder   = `{"type": "order", "id": "7", "time": "2026-01-02T12:00:00Z", "customer": "4711", "amount": 12.5}`
)

func imported(t *testing.T, raw string) *finding.Finding {
	t.Helper()
	f, err := with(shop).Record(t.Context(), []byte(raw), Arrival{At: noon})
	require.NoError(t, err, raw)
	return f
}

func TestARecordIsTheSameHoweverASystemSpellsIt(t *testing.T) {
	want := imported(t, sampleMessage)
	require.Equal(t, []any{noon, "refund", history.CustomerOf("default", "4711")}, []any{want.At, want.Topic, want.Customer})
	require.Equal(t, []string{"0492a20d-0b53-587d-9ead-cca5d5a1d79a", "e98b59f5-ffee-510f-b422-6d87b9c19a7b"}, []string{want.ID, want.Contact}, "a change would count every repeat again")
	const at = `"2026-01-02T20:00:00+08:00"`
	for _, c := range [][2]string{
		{`"7"`, "7"}, {`"4711"`, "4711"}, {`"1001"`, "1001"}, {`"q"`, `" q "`}, {`"from": "customer"`, `"From": "Customer"`}, {"message", "MESSAGE"},
		{at, "1767355200"}, {at, `"1767355200000"`}, {at, `"2026-01-02 20:00:00 +0800"`}, {at, `"2026-01-02 12:00:00.000+00"`}, {at, `"2026-01-02t12:00:00z"`},
		{"{", "\uFEFF" + `{"version": 1, "tenant": "default", "amount": null, "unknown": [1],`},
	} {
		require.Equal(t, want, imported(t, strings.Replace(sampleMessage, c[0], c[1], 1)), c[1])
	}
}

func TestRecordsThatShareAnIDStayApart(t *testing.T) {
	ids := map[string]bool{}
	for _, raw := range []string{sampleMessage, sampleOrder, strings.Replace(sampleMessage, "c-9", "c-10", 1), strings.Replace(sampleMessage, "{", `{"tenant": "other",`, 1)} {
		ids[imported(t, raw).ID] = true
	}
	require.Len(t, ids, 4)
}

func TestAnAnswerInTheSameSecondFollowsItsQuestion(t *testing.T) {
	for i := range 20 {
		question := strings.Replace(sampleMessage, `"7"`, strconv.Itoa(i), 1)
		answer := strings.Replace(sampleMessage, `"from": "customer"`, `"from": "bot"`, 1)
		answer = strings.Replace(answer, `"7"`, strconv.Itoa(100+i), 1)
		require.Less(t, imported(t, question).ID, imported(t, answer).ID)
	}
}

func TestAnEndClosesItsConversationAndAnAnonymousOneCanBeErased(t *testing.T) {
	end := imported(t, sampleEnd)
	require.Equal(t, []string{routing.ContactEnded, imported(t, sampleMessage).Contact}, []string{end.Type, end.Contact})
	require.Equal(t, history.CustomerOf("default", "anonymous:"+end.Contact), end.Customer)
	require.Equal(t, end.ID, imported(t, strings.Replace(sampleEnd, "12:00:00Z", "20:00:00+08:00", 1)).ID)
	require.NotEqual(t, end.ID, imported(t, strings.Replace(sampleEnd, "12:00", "11:00", 1)).ID, "a conversation may end again")
}

func TestAnOrderTakesTheLabelsOfTheChatBeforeIt(t *testing.T) {
	f := imported(t, sampleOrder)
	require.Equal(t, imported(t, sampleMessage).Customer, f.Customer)
	chat := finding.Labels{Tenant: "default", Queue: "q", Agent: "a", Topic: "refund"}
	require.NoError(t, with(shop).Settle(t.Context(), f, finding.Past{ChatAt: noon.Add(-time.Hour), Chat: chat, Orders: 2}))
	require.Equal(t, chat, f.Labels)
	require.Equal(t, values{"orders": 1, "order_amount": 12.5, "sales_after_chat": 12.5, "repeat_purchases": 12.5}, f.Values)
}

func TestABadRecordSaysWhy(t *testing.T) {
	for _, c := range [][4]string{
		{sampleMessage, "message", "note", "type must be"},
		{sampleMessage, `"7"`, "null", "id is missing"},
		{sampleMessage, `"7"`, "{}", "id has the wrong type"},
		{sampleMessage, "c-9", "", "conversation is missing"},
		{sampleMessage, "+08:00", "", "time must have a zone"},
		{sampleMessage, "+08:00", "Z", "in the future"},
		{sampleMessage, "2026", "2025", "more than 90d ago"},
		{sampleMessage, "{", `{"tenant": "other",`, "another tenant"},
		{sampleMessage, "{", `{"version": 2,`, "newer Holdfast"},
		{sampleOrder, "12.5", `"1,250"`, "amount must be"},
		{sampleOrder, "12.5", `"NaN"`, "amount must be"},
		{sampleOrder, "12.5", "-1", "amount must be"},
		{sampleOrder, "12.5", "null", "amount must be"},
	} {
		_, err := with(shop).Record(t.Context(), []byte(strings.Replace(c[0], c[1], c[2], 1)), Arrival{Tenant: "default", At: noon, Log: true})
		var refusal *Refusal
		require.ErrorAs(t, err, &refusal, c[3])
		require.Contains(t, refusal.Reason, c[3])
		require.Equal(t, "default", refusal.Tenant)
	}
}
